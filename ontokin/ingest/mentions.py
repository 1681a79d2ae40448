"""MENTIONS edges from documents to concepts, kept right when either side changes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from ontokin.store import concepts, derived, documents, nodes, staging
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
    writer.declare(types=[MENTIONS], keys=["count"])
    edges = (
        Edge(document, MENTIONS, concept, "", properties)
        for _, found in _found_in(writer.progress, tagger, texts, ends, count)
        for (document, concept), properties in found.items()
    )
    staging.add_edges(writer, staged, edges, lambda amount: None)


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
) -> int:
    """Tags the documents again, and adds what differs to the change. Returns how many mentions there will be."""
    connection, of_source, total = catalog.database.connect(), set(elements), 0
    texts, count = documents.read_all(connection, collection), documents.count(connection, collection)
    tagger = Tagger(catalog, encoders, source)
    for tagged, found in _found_in(catalog.progress, tagger, texts, lambda mentioned: elements, count):
        stored = (one for one in nodes.links_from(connection, tagged, MENTIONS) if one.end in of_source)
        derived.update(change, MENTIONS, stored, found)
        total += len(found)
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


def _found_in(
    progress: Progress, tagger: Tagger, texts: Texts, ends: Ends, count: int
) -> Iterator[tuple[list[str], dict[tuple[str, str], Properties]]]:
    """For one slice after another: the documents' element ids, and their mentions by the element ids of both ends."""
    with progress.step("Finding concepts in the documents", count) as advance:
        while part := dict(islice(texts, _DOCUMENTS_AT_ONCE)):
            tagged = tagger.tag([document.content for document in part.values()])
            counted = [Counter(mention.concept for mention in found) for found in tagged]
            elements = ends(set().union(*counted))
            mentions = {
                (document, elements[concept]): {"count": times}
                for document, counts in zip(part, counted, strict=True)
                for concept, times in counts.items()
            }
            yield list(part), mentions
            advance(len(part))
