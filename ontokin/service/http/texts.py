"""Routes for texts and documents."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ontokin.schema import results
from ontokin.service.http import bodies
from ontokin.service.http.bodies import Count, Name
from ontokin.service.http.replies import Style, answer

router = APIRouter()


@router.post("/compare", response_model=results.TextSimilarity)
async def compare(request: Request, body: bodies.Comparison) -> Response:
    return await answer(request, lambda kb: kb.compare(**body.model_dump()))


@router.post("/compare/pairs", response_model=list[results.PairScore])
async def compare_pairs(request: Request, body: bodies.Comparisons, format: Style = "json") -> Response:
    return await answer(
        request, lambda kb: kb.compare_pairs(*bodies.sides(body.pairs), **body.model_dump(exclude={"pairs"})), format
    )


@router.post("/evaluate", response_model=results.Evaluation)
async def evaluate(request: Request, body: bodies.Ratings) -> Response:
    rated = [(pair.a, pair.b, pair.score) for pair in body.pairs]
    return await answer(request, lambda kb: kb.evaluate(rated, body.measure, body.source, body.level))


@router.post("/tag", response_model=list[list[results.Tag]])
async def tag(request: Request, body: bodies.Texts) -> Response:
    """One list for each text."""
    return await answer(request, lambda kb: kb.tag_all(body.texts, body.source))


@router.get("/docs/collections", response_model=list[results.CollectionSummary])
async def collections(request: Request) -> Response:
    return await answer(request, lambda kb: kb.docs.collections())


@router.get("/docs", response_model=list[results.Listed])
async def listing(request: Request, collection: str = "", format: Style = "json") -> Response:
    return await answer(request, lambda kb: kb.docs.list(collection or None), format)


@router.get("/docs/related", response_model=list[results.DocumentMatch])
async def related(request: Request, id: Name, k: Count = 10, collection: str = "") -> Response:
    return await answer(request, lambda kb: kb.docs.related(id, k, collection or None))


@router.get("/docs/search", response_model=list[results.DocumentMatch])
async def search(
    request: Request, text: Name, k: Count = 10, about: str = "", collection: str = "", source: str = ""
) -> Response:
    return await answer(request, lambda kb: kb.docs.search(text, k, about or None, collection or None, source or None))


@router.get("/docs/stories", response_model=list[results.Story])
async def stories(
    request: Request,
    collection: str = "",
    threshold: Annotated[float | None, Query(gt=0, le=1)] = None,
    days: Annotated[int | None, Query(ge=0, le=100_000)] = None,
) -> Response:
    """Stores nothing."""
    return await answer(request, lambda kb: kb.docs.stories(collection or None, threshold, days, store=False))


@router.get("/docs/hierarchy", response_model=list[results.Reading])
async def hierarchy(
    request: Request,
    collection: str = "",
    method: Literal["generality", "standard"] = "generality",
    to: str = "",
    reference: str = "",
) -> Response:
    """Stores nothing."""
    return await answer(
        request, lambda kb: kb.docs.hierarchy(collection or None, method, to or None, reference or None, store=False)
    )
