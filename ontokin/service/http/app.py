"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from ontokin.errors import OntokinError
from ontokin.knowledge import KnowledgeBase, connect
from ontokin.service.http import bodies, concepts, replies, texts
from ontokin.service.http.guard import Guard

_PAGE = Path(__file__).with_name("page")
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {}}},
    **{status: {"model": replies.Problem} for status in (400, 401, 404, 408, 413, 422, 503)},
}


def create() -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with connect() as app.state.kb:
            app.state.kb.catalog.serving = True
            app.state.kb.encoders.fetches_multilingual = False
            yield

    # FastAPI's own documentation pages would load scripts from outside.
    app = FastAPI(title="ontokin", version=version("ontokin"), lifespan=lifespan, docs_url=None, redoc_url=None)
    for subject in (concepts, texts):
        app.include_router(subject.router, prefix="/api", responses=_PROBLEMS)
    app.add_api_route("/health", health, response_model=bodies.Health, responses={503: {"model": replies.Problem}})
    app.add_api_route("/", lambda: FileResponse(_PAGE / "index.html"), include_in_schema=False)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_exception_handler(OntokinError, replies.explain_error)
    app.add_exception_handler(RequestValidationError, replies.explain_invalid)
    app.add_exception_handler(ValidationError, replies.explain_invalid)
    app.add_exception_handler(HTTPException, replies.explain_status)
    app.add_middleware(Guard)
    return app


async def health(request: Request) -> Response:
    """Whether queries can be answered. It needs no token, so it tells nothing more."""

    def ask(kb: KnowledgeBase) -> bodies.Health:
        kb.catalog.changes.version()
        return bodies.Health("ok")

    try:
        return await replies.answer(request, ask)
    except OntokinError:
        return replies.problem(503, "Neo4j can't be reached.", "Check that it runs.")
