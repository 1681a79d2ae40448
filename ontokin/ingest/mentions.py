"""MENTIONS edges from documents to concepts, kept right when either side changes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import islice

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.catalog.tagging import Tagger
from ontokin.language.models import Encoders
from ontokin.progress import Progress
from ontokin.schema.graph import MENTIONS, Holding
from ontokin.schema.records import Document, Edge, Generation, Properties
from ontokin.store import concepts, derived, documents, staging
from ontokin.store.connection import Connection
from ontokin.store.pending import Change
from ontokin.store.writer import Writer

# Nearly every word is in a wordnet, and needs its sense chosen, so more than this wait for `docs tag`.
MOST_TAGGED_WITH_A_WORDNET = 1_000
_DOCUMENTS_AT_ONCE = 2_000
Texts = Iterator[tuple[str, Document]]  # with their element ids
Ends = Callable[[set[int]], Mapping[int, str] | Sequence[str]]  # finds the element ids of concepts, by position


def is_automatic(source: OpenSource, count: int) -> bool:
    return count <= MOST_TAGGED_WITH_A_WORDNET or not source.index.pos.any()


def link(writer: Writer, staged: Generation, tagger: Tagger, texts: Texts, ends: Ends, count: int) -> None:
    """For documents or concepts that are still staged, and so have no mentions yet."""

    def edges() -> Iterator[Edge]:
        for part in _in_slices(writer.progress, texts, count):
            counted = list(tagger.count(list(part.values())))
            for (document, concept), facts in _as_links(part, counted, ends(set().union(*counted))).items():
                yield Edge(document, MENTIONS, concept, "", facts)

    writer.declare(types=[MENTIONS], keys=["count"])
    staging.add_edges(writer, staged, edges(), lambda amount: None)


def ends_of(connection: Connection, source: OpenSource) -> Ends:
    def find(mentioned: set[int]) -> dict[int, str]:
        ids = {concept: source.index.ids[concept] for concept in mentioned}
        elements = concepts.element_ids(connection, source.generation, ids.values())
        return {concept: elements.get(name, "") for concept, name in ids.items()}

    return find


def link_to_new_source(
    catalog: Catalog, encoders: Encoders, session: WriteSession, source: OpenSource, elements: Sequence[str]
) -> None:
    """`elements` are those of the source's concepts, in the index's order."""
    writer = session.writer
    for collection in session.live.holding(Holding.COLLECTION).values():
        count = documents.count(writer.connection, collection)
        if source.name in collection.tagged_with or is_automatic(source, count):
            texts, tagger = documents.read_all(writer.connection, collection), Tagger(catalog, encoders, source)
            link(writer, source.generation, tagger, texts, lambda mentioned: elements, count)
            documents.record_tagging(writer, collection, {*collection.tagged_with, source.name})


def update(
    catalog: Catalog,
    encoders: Encoders,
    change: Change,
    collection: Generation,
    source: OpenSource,
    elements: Sequence[str],
    changed: Set[int] | None = None,
) -> int:
    """Tags the documents again, and adds what differs to the change. Returns how many mentions there will be.

    If `changed` gives the only concepts whose texts or parents are new, the choices among the others are kept.
    """
    connection, tagger, total = catalog.database.connect(), Tagger(catalog, encoders, source), 0
    positions = {element: position for position, element in enumerate(elements)}
    texts, count = documents.read_all(connection, collection), documents.count(connection, collection)
    for part in _in_slices(catalog.progress, texts, count):
        stored = [one for one in documents.mentions_of(connection, list(part)) if one.end in positions]
        earlier: dict[str, dict[int, int]] = {document: {} for document in part}
        for mention in stored if changed is not None else ():
            earlier[mention.start][positions[mention.end]] = mention.properties["count"]
        counted = tagger.count(list(part.values()), list(earlier.values()), changed or frozenset())
        wanted = _as_links(part, counted, elements)
        derived.update(change, MENTIONS, stored, wanted)
        total += len(wanted)
    return total


def tag_collection(catalog: Catalog, encoders: Encoders, name: str | None, source_name: str | None) -> int:
    with catalog.writing() as session:
        collection = session.live[catalog.generation(name, Holding.COLLECTION).key]
        source = catalog.source(catalog.generation(source_name).name)
        ids = source.index.ids.tolist()
        by_id = concepts.element_ids(session.writer.connection, source.generation, ids)
        change = Change(session.writer, session.live, collection.name)
        total = update(catalog, encoders, change, collection, source, [by_id.get(one, "") for one in ids])
        change.put_record(collection, replace(collection, tagged_with=sorted({*collection.tagged_with, source.name})))
        change.commit()
    return total


def _in_slices(progress: Progress, texts: Texts, count: int) -> Iterator[dict[str, str]]:
    """Documents' contents, by element id."""
    with progress.step("Finding concepts in the documents", count) as advance:
        while part := {element: document.content for element, document in islice(texts, _DOCUMENTS_AT_ONCE)}:
            yield part
            advance(len(part))


def _as_links(
    tagged: Iterable[str], counted: Iterable[Counter[int]], elements: Mapping[int, str] | Sequence[str]
) -> dict[tuple[str, str], Properties]:
    """By the element ids of the document and the concept."""
    return {
        (document, elements[concept]): {"count": times}
        for document, counts in zip(tagged, counted, strict=True)
        for concept, times in counts.items()
    }
