"""The errors that ontokin raises. Each gives a cause and a remedy."""


class OntokinError(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class BadInputError(OntokinError):
    """A file, an option or a query can't be used as it is."""


class LimitError(BadInputError):
    """The input is past one of the limits in docs/limits.md."""


class UnknownTermError(BadInputError):
    """No concept has this id or name."""


class UnknownSourceError(BadInputError):
    """The source is missing, or can't be told from the others."""


class WouldLoseDataError(BadInputError):
    """The command would drop or overwrite something of the user's, and wasn't told to."""


class DownloadError(OntokinError):
    """Something couldn't be fetched whole."""


class StoreError(OntokinError):
    """Neo4j can't be started, reached or used."""


class BrokenSourceError(StoreError):
    """Edits have left a source in a state that can't be compiled, such as two concepts with one id."""


class ChangedError(StoreError):
    """What was being read was replaced meanwhile. Asking again will do."""


def interrupt_behind(error: BaseException | None) -> bool:
    """A library that Ctrl-C cuts short often fails as it cleans up, and raises that instead."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
