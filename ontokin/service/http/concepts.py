"""Routes for concepts, numbers, profiles and Cypher."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response

from ontokin.errors import LimitError
from ontokin.knowledge import KnowledgeBase
from ontokin.schema import results
from ontokin.service.http import bodies, limits
from ontokin.service.http.bodies import Count, Measure, Name
from ontokin.service.http.replies import Style, answer, reply

router = APIRouter()
_INSTANT = frozenset({"path", "wup", "lch", "jaccard"})


@router.get("/similarity", response_model=results.Similarity, openapi_extra=bodies.as_query(bodies.TwoTerms))
async def similarity(request: Request) -> Response:
    """As `sim`. `via` takes relations with commas between."""
    # FastAPI would take as long to read the parameters one by one as the answer takes.
    asked = bodies.TwoTerms.model_validate(dict(parse_qsl(request.scope["query_string"].decode(errors="replace"))))

    def ask(kb: KnowledgeBase) -> results.Similarity:
        return kb.similarity(
            asked.a, asked.b, asked.measure, asked.source or None, via=asked.via or (), ic=asked.ic or None
        )

    kb = request.app.state.kb
    if asked.measure in _INSTANT and not asked.via and not asked.ic and kb.catalog.is_loaded(asked.source or None):
        return reply(ask(kb))  # quicker than handing it to a thread
    return await answer(request, ask)


@router.post("/similarity", response_model=list[results.PairScore])
async def score_pairs(request: Request, body: bodies.Pairs, format: Style = "json") -> Response:
    """As `sim --pairs`."""
    left, right = bodies.sides(body.pairs)
    return await answer(
        request, lambda kb: kb.score_pairs(left, right, body.measure, body.source, via=body.via, ic=body.ic), format
    )


@router.post("/matrix", response_model=bodies.Scores)
async def matrix(request: Request, body: bodies.Matrix) -> Response:
    return await answer(
        request,
        lambda kb: bodies.Scores(
            body.terms, kb.matrix(body.terms, body.measure, body.source, via=body.via, ic=body.ic).tolist()
        ),
    )


@router.get("/nearest", response_model=list[results.Match])
async def nearest(
    request: Request,
    term: Name,
    k: Count = 10,
    under: str = "",
    measure: Measure = "hybrid",
    source: str = "",
    via: str = "",
    ic: str = "",
) -> Response:
    return await answer(
        request, lambda kb: kb.nearest(term, k, under or None, measure, source or None, via=via or (), ic=ic or None)
    )


@router.get("/sources", response_model=list[results.Source])
async def sources(request: Request) -> Response:
    return await answer(request, KnowledgeBase.sources)


@router.get("/diff", response_model=results.Changes)
async def diff(request: Request, old: Name, new: Name) -> Response:
    """As `diff`, for two stored sources."""
    return await answer(request, lambda kb: kb.diff(old, new, read_files=False))


@router.get("/concept", response_model=results.Description)
async def concept(request: Request, term: Name, source: str = "") -> Response:
    """As `show`."""
    return await answer(request, lambda kb: kb.show(term, source or None))


@router.get("/tree", response_model=list[results.Branch])
async def tree(
    request: Request, term: str = "", depth: Annotated[int, Query(ge=0, le=1000)] = 3, source: str = ""
) -> Response:
    return await answer(request, lambda kb: kb.tree(term or None, depth, source or None))


@router.get("/search", response_model=list[results.Match])
async def search(request: Request, text: Name, k: Count = 10, source: str = "") -> Response:
    """A word may be unfinished."""
    return await answer(request, lambda kb: kb.search(text, k, source or None))


@router.get("/number", response_model=results.Calculation)
async def number(
    request: Request,
    operation: Name,
    argument: Annotated[list[Name], Query(min_length=1, max_length=20)],
    base: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
    logarithmic: bool = False,
    source: str = "",
) -> Response:
    return await answer(
        request,
        lambda kb: kb.number(operation, *argument, source=source or None, base=base or None, logarithmic=logarithmic),
    )


@router.get("/icf/opposite", response_model=list[results.Term])
async def opposite(request: Request, term: Name, source: str = "") -> Response:
    return await answer(request, lambda kb: kb.opposites(term, source or None))


@router.get("/icf/forms", response_model=list[results.Term])
async def forms(request: Request, term: Name, source: str = "") -> Response:
    return await answer(request, lambda kb: kb.forms(term, source or None))


@router.get("/icf/view", response_model=results.View)
async def view(request: Request, term: Name, under: Name, source: str = "") -> Response:
    return await answer(request, lambda kb: kb.view(term, under, source or None))


@router.get("/profiles", response_model=list[results.ProfileSet])
async def profiles(request: Request) -> Response:
    return await answer(request, KnowledgeBase.profiles)


@router.post("/profiles/rank", response_model=list[results.Ranked])
async def rank(request: Request, body: bodies.Query, format: Style = "json") -> Response:
    return await answer(
        request, lambda kb: kb.rank(body.terms, body.profiles, body.k, body.measure, via=body.via, ic=body.ic), format
    )


@router.post("/profiles/compare", response_model=results.SetSimilarity)
async def compare_sets(request: Request, body: bodies.Sets) -> Response:
    return await answer(
        request,
        lambda kb: kb.compare_sets(body.a, body.b, body.profiles, body.measure, body.source, via=body.via, ic=body.ic),
    )


@router.post("/cypher", response_model=bodies.Table)
async def cypher(request: Request, body: bodies.Cypher, format: Style = "json") -> Response:
    """Only reads."""

    def ask(kb: KnowledgeBase) -> results.Rows | bodies.Table:
        rows = kb.cypher(body.query, body.parameters, False, limits.CYPHER_ROWS, limits.CYPHER_SECONDS)
        if format == "csv" and rows.cut:  # a CSV file has no place to say so
            raise LimitError(
                f"The result is past the limit of {limits.CYPHER_ROWS:,} rows.", "Page it with SKIP and LIMIT."
            )
        return rows if format == "csv" else bodies.Table(rows.columns, rows, rows.cut)

    return await answer(request, ask, format)
