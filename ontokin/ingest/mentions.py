"""MENTIONS edges from documents to concepts, kept right when either side changes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.catalog.tagging import Tagger
from ontokin.ingest.loading import Staged
from ontokin.language.models import Encoders
from ontokin.schema.graph import MENTIONS, Holding
from ontokin.schema.records import Document, Edge, Generation
from ontokin.store import concepts, documents, staging
from ontokin.store.writer import Writer

# Nearly every word is in a wordnet, and needs its sense chosen, so more than this wait for `docs tag`.
MOST_TAGGED_WITH_A_WORDNET = 1_000
_DOCUMENTS_AT_ONCE = 2_000
Ends = Callable[[set[int]], Mapping[int, str] | Sequence[str]]


def is_automatic(source: OpenSource, count: int) -> bool:
    return count <= MOST_TAGGED_WITH_A_WORDNET or not source.index.pos.any()


def link(
    writer: Writer,
    guard: Generation,
    tagger: Tagger,
    texts: Iterator[tuple[str, Document]],
    ends: Ends,
    count: int,
) -> int:
    """`texts` come with their element ids, and `ends` finds those of concepts. Returns how many edges were made."""
    made = 0

    def edges() -> Iterator[Edge]:
        nonlocal made
        while part := list(islice(texts, _DOCUMENTS_AT_ONCE)):
            tagged = tagger.tag([document.content for _, document in part])
            counted = [Counter(mention.concept for mention in found) for found in tagged]
            concept_elements = ends(set().union(*counted))
            for (element, _), counts in zip(part, counted, strict=True):
                made += len(counts)
                yield from (
                    Edge(element, MENTIONS, concept_elements[concept], "", {"count": times})
                    for concept, times in counts.items()
                )
            advance(len(part))

    writer.declare(types=[MENTIONS], keys=["count"])
    with writer.progress.step("Finding concepts in the documents", count) as advance:
        staging.add_edges(writer, guard, edges(), lambda amount: None)
    return made


def ends_of(writer: Writer, source: OpenSource) -> Ends:
    def find(mentioned: set[int]) -> dict[int, str]:
        ids = {concept: source.index.ids[concept] for concept in mentioned}
        elements = concepts.element_ids(writer.connection, source.generation, ids.values())
        return {concept: elements.get(name, "") for concept, name in ids.items()}

    return find


def before_source_switch(catalog: Catalog, encoders: Encoders, staged: Staged) -> None:
    """Links every collection to the new concepts. The links to the old ones go with those."""
    writer, source = staged.writer, staged.new
    for collection in staged.live.holding(Holding.COLLECTION).values():
        count = documents.count(writer.connection, collection)
        if source.name in collection.tagged_with or (staged.old is None and is_automatic(source, count)):
            texts = documents.read_all(writer.connection, collection)
            tagger = Tagger(catalog, encoders, source)
            link(writer, source.generation, tagger, texts, lambda mentioned: staged.element_ids, count)
            documents.record_tagging(writer, collection, {*collection.tagged_with, source.name})


def tag_collection(catalog: Catalog, encoders: Encoders, name: str | None, source_name: str | None) -> int:
    with catalog.writing() as (writer, live):
        collection = live[catalog.generation(name, Holding.COLLECTION).key]
        source = catalog.source(catalog.generation(source_name).name)
        # Until the last edge is written the collection counts as untagged, so no query trusts a part.
        documents.record_tagging(writer, collection, set(collection.tagged_with) - {source.name})
        documents.delete_mentions(writer, collection, source.name)
        texts, count = documents.read_all(writer.connection, collection), documents.count(writer.connection, collection)
        made = link(writer, collection, Tagger(catalog, encoders, source), texts, ends_of(writer, source), count)
        documents.record_tagging(writer, collection, {*collection.tagged_with, source.name})
    return made
