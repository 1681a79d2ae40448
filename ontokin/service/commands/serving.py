"""The command that starts the HTTP service."""

import os
from typing import Annotated

import typer

from ontokin.service.output import warn

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs ONTOKIN_TOKEN.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that clients reach it by.", metavar="NAME")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="How many processes.")] = 1,
) -> None:
    """Serve the read queries over HTTP, and a page that shows them.

    Example: ontokin serve --port 8000
    """
    import uvicorn

    from ontokin.service.http.guard import HOSTS_VARIABLE, check_address

    check_address(host, port)
    os.environ[HOSTS_VARIABLE] = ",".join([os.environ.get(HOSTS_VARIABLE, ""), host, *(allow_host or ())])
    warn(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}/")
    options = {"host": host, "port": port, "workers": workers, "log_level": "warning", "server_header": False}
    uvicorn.run("ontokin.service.http.app:create", factory=True, proxy_headers=False, **options)  # type: ignore[arg-type]
