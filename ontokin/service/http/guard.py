"""Who may ask: the Host header, the token, and the size of the body."""

import hmac
import ipaddress
import os
import socket
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontokin.errors import BadInputError
from ontokin.service.http import limits
from ontokin.service.http.replies import problem

HOSTS_VARIABLE = "ONTOKIN_HOSTS"
TOKEN_VARIABLE = "ONTOKIN_TOKEN"
_SHORTEST_TOKEN = 16
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"),
    (b"x-content-type-options", b"nosniff"),
]


def check_address(host: str, port: int) -> None:
    if not _is_loopback(host) and len(os.environ.get(TOKEN_VARIABLE, "")) < _SHORTEST_TOKEN:
        raise BadInputError(
            f"Serving on {host!r} would let others read the data, so it needs a token.",
            f"Set {TOKEN_VARIABLE} to a secret of {_SHORTEST_TOKEN} characters or more, for clients to send.",
        )
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BadInputError(
            f"Can't listen on {host}:{port}: {error.strerror}.", "Choose another --port or --host."
        ) from error


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._token = os.environ.get(TOKEN_VARIABLE, "").encode()
        named = (name.strip().lower() for name in os.environ.get(HOSTS_VARIABLE, "").split(","))
        self._hosts = {"localhost", "127.0.0.1", "::1", *filter(None, named)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal = self._refusal(scope)
        await (problem(*refusal) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str, str] | None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # A web page can point its own name at this machine, but not an address.
        if name not in self._hosts and not (self._token and _address(name)):
            return 400, f"The Host {name[:80]!r} isn't allowed.", "Start the server with --allow-host NAME."
        if self._token:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scope["path"].startswith("/api") and not (
                scheme.lower() == b"bearer" and hmac.compare_digest(given, self._token)
            ):
                return 401, "The token is missing or wrong.", "Send the header: Authorization: Bearer TOKEN"
        elif scope.get("client") and not _is_loopback(scope["client"][0]):  # however the server was started
            return 403, "Without a token, only this machine may ask.", f"Set {TOKEN_VARIABLE} for the server."
        if b"transfer-encoding" in headers:
            return 411, "The body's size isn't stated, and there is a limit on it.", "Send a Content-Length."
        if int(headers.get(b"content-length", 0)) > limits.BODY_BYTES:
            return 413, f"The body is past the limit of {limits.BODY_BYTES >> 20} MB.", "Send it in parts."
        return None


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


def _is_loopback(host: str) -> bool:
    return host in ("127.0.0.1", "localhost") or bool((address := _address(host)) and address.is_loopback)
