"""The `ontokin` command."""

import gc
import os
import signal
import sys

from ontokin.errors import OntokinError, interrupt_behind


def main() -> None:
    gc.disable()  # collections would take a tenth of a short command
    from ontokin.service.cli import app
    from ontokin.service.output import printable

    gc.freeze()
    gc.enable()
    if any("\udc80" <= character <= "\udcff" for argument in sys.argv[1:] for character in argument):
        sys.exit("Error: An argument isn't valid UTF-8.\nCheck the terminal's encoding, or rename the file.")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="ontokin")
    except OntokinError as error:
        sys.exit(f"Error: {printable(error.cause)}\n{printable(error.remedy)}")
    except MemoryError:
        sys.exit("Error: Out of memory.\nFree some, or split the job. docs/limits.md says what each job needs.")
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"Error: {error}.\nCheck the free disk space, and the permissions of that path and of ONTOKIN_HOME.")
    except Exception as error:
        if not interrupt_behind(error):
            raise
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a late Ctrl-C prints no traceback
        gc.freeze()  # spares a last collection at exit


if __name__ == "__main__":
    main()
