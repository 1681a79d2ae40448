"""Results and errors as responses."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import anyio
from starlette.requests import Request
from starlette.responses import Response

from ontokin import errors
from ontokin.knowledge import KnowledgeBase
from ontokin.service.http import limits
from ontokin.service.output import Format, as_json, as_rows, emit_rows

Style = Literal["json", "csv"]
_STATUSES: dict[type[Exception], int] = {
    errors.UnknownTermError: 404,
    errors.UnknownSourceError: 404,
    errors.LimitError: 413,
    errors.BadInputError: 400,
}


@dataclass
class Problem:
    cause: str
    remedy: str


def problem(status: int, cause: str, remedy: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return Response(
        as_json(Problem(cause.encode(errors="replace").decode(), remedy)), status, headers, "application/json"
    )


def reply(result: Any, style: Style = "json") -> Response:
    if style == "json":
        return Response(as_json(result), media_type="application/json")
    emit_rows(*as_rows(result), Format.CSV, text := io.StringIO())
    return Response(text.getvalue(), media_type="text/csv")


async def answer(request: Request, ask: Callable[[KnowledgeBase], Any], style: Style = "json") -> Response:
    """In a thread, within the time limit."""
    kb: KnowledgeBase = request.app.state.kb

    def work() -> Response:
        try:
            return reply(ask(kb), style)
        except (errors.StoreError, errors.UnknownSourceError):
            kb.catalog.look_again()  # a source may just have arrived, or the server restarted
        return reply(ask(kb), style)

    with anyio.move_on_after(limits.SECONDS):
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
    return problem(
        408, f"The request is past the time limit of {limits.SECONDS:g} s.", "Ask for less, or ask again later."
    )


async def explain_error(request: Request, error: Any) -> Response:
    return problem(_STATUSES.get(type(error), 503), error.cause, error.remedy)


async def explain_invalid(request: Request, error: Any) -> Response:
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
    return problem(422, f"{'; '.join(faults)}.", "/openapi.json gives each field and its limit.")


async def explain_status(request: Request, error: Any) -> Response:
    response = problem(error.status_code, f"{error.detail}.", "/openapi.json lists the requests.")
    response.headers.update(error.headers or {})
    return response
