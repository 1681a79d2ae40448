"""Adding documents to a collection and taking them out, whole or not at all."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ontokin.catalog.collections import Collection, Entry, Vocabulary, open_collection, with_vectors
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.catalog.tagging import Tagger
from ontokin.catalog.vectors import VectorFile
from ontokin.errors import BadInputError
from ontokin.ingest import gathering, loading, mentions
from ontokin.language.models import DEFAULT_MODEL, MULTILINGUAL_MODEL, Encoders, model_for, not_english
from ontokin.schema.graph import Holding
from ontokin.schema.records import DOCUMENT_PROPERTIES, Document, Generation, Omissions
from ontokin.schema.results import CollectionReport
from ontokin.store import documents, generations, staging, vectors
from ontokin.store.writer import Writer


def add(
    catalog: Catalog, encoders: Encoders, inputs: Iterable[Any], name: str | None, model: str | None, skip_bad: bool
) -> CollectionReport:
    name = catalog.generation(None, Holding.COLLECTION).name if name is None else name
    loading.check_name(name)
    with catalog.progress.step("Reading documents"):
        given = gathering.gather(inputs, skip_bad, skipped := Omissions())
    with catalog.writing() as (writer, live):
        old = open_collection(catalog, encoders, name) if (Holding.COLLECTION, name) in live else None
        sources = catalog.all_sources()
        earlier = old.index.entries if old else {}
        vocabulary = Vocabulary(old.index if old else None)
        changed = [one for one in given if one.id not in earlier or earlier[one.id].fingerprint != one.fingerprint()]
        entries = {document.id: vocabulary.entry(document) for document in changed}
        added, updated = len(entries.keys() - earlier.keys()), len(entries.keys() & earlier.keys())
        model = model or _fitting_model(catalog, old, changed, entries)
        replaces = old is None or old.generation.model != model
        if old and replaces:  # vectors are never mixed, so every document gets a new one
            stored = documents.read_all(writer.connection, old.generation)
            changed += [document for _, document in stored if document.id not in entries]
        known = [VectorFile(str(old.generation.model), old.index.text_hashes, old.index.matrix)] if old else []
        file, encoded = with_vectors(known, {one.text_hash(): one.content for one in changed}, catalog, encoders, model)
        tagged_with = [
            source
            for source in sources
            if (source.name in old.generation.tagged_with if old else mentions.is_automatic(source, len(given)))
        ]
        if changed:
            new = live.begin(Holding.COLLECTION if replaces else Holding.BATCH, name)
            if replaces:
                new.model, new.dimensions, new.tagged_with = (
                    model,
                    file.matrix.shape[1],
                    [one.name for one in tagged_with],
                )
            elements = _stage(writer, new, changed, file)
            for source in tagged_with:
                texts, ends = zip(elements, changed, strict=True), mentions.ends_of(writer, source)
                mentions.link(writer, new, Tagger(catalog, encoders, source), texts, ends, len(changed))
            compiled = Collection.build((earlier | entries).values(), vocabulary, file)
            if old and not replaces:
                generations.merge(writer, new, live)
                catalog.vouch(old.generation, compiled)
            else:
                generations.switch(writer, old.generation if old else None, new)
                catalog.vouch(new, compiled)
    return CollectionReport(
        collection=name,
        documents=len(earlier) + added,
        added=added,
        updated=updated,
        encoded=encoded,
        model=model,
        tagged_with=[source.name for source in tagged_with],
        skipped=dict(skipped.counts),
        examples=skipped.examples,
    )


def remove(catalog: Catalog, encoders: Encoders, ids: Sequence[str], name: str | None) -> int:
    """With no ids, the whole collection, which must then be named. Returns how many documents went."""
    if not ids:
        if name is None:
            raise BadInputError(
                "There is nothing to remove.", "Give documents' ids, or --collection NAME for all of it."
            )
        count = documents.count(catalog.database.connect(), catalog.generation(name, Holding.COLLECTION))
        loading.remove(catalog, name, Holding.COLLECTION)
        return count
    with catalog.writing() as (writer, live):
        old = open_collection(catalog, encoders, name)
        doomed = {old.index.ids[old.index.position(one)] for one in ids}
        batch = live.begin(Holding.BATCH, old.name)
        staging.begin(writer, batch, (), DOCUMENT_PROPERTIES)
        marks = ({"collection": old.name, "id": one, "ontokin_removed": True} for one in doomed)
        staging.add_nodes(writer, batch, batch.permanent, marks, len(doomed), lambda amount: None)
        generations.merge(writer, batch, live)
        rest = (entry for entry in old.index.entries.values() if entry.id not in doomed)
        file = VectorFile(str(old.generation.model), old.index.text_hashes, old.index.matrix)
        catalog.vouch(old.generation, Collection.build(rest, Vocabulary(old.index), file))
    return len(doomed)


def _fitting_model(
    catalog: Catalog, old: Opened[Collection] | None, changed: list[Document], entries: dict[str, Entry]
) -> str:
    foreign = next((one for one in changed if model_for([entries[one.id].language]) != DEFAULT_MODEL), None)
    if old is None and foreign:
        catalog.progress.note(f"{foreign.id} isn't English, so the collection gets the multilingual model.")
        return MULTILINGUAL_MODEL
    if old and foreign and old.generation.model == DEFAULT_MODEL:
        remedy = "Add --model multilingual, which encodes the collection again; or --model english, if it is English."
        raise not_english(f"{foreign.id}: {foreign.text}", remedy)
    return str(old.generation.model) if old else DEFAULT_MODEL


def _stage(writer: Writer, generation: Generation, staged: list[Document], file: VectorFile) -> list[str]:
    staging.begin(writer, generation, (), {*DOCUMENT_PROPERTIES, *(key for one in staged for key in one.extras)})
    hashes = [document.text_hash() for document in staged]
    rows = file.rows_for(np.array(hashes, np.int64)).tolist()
    with writer.progress.step("Writing documents", 2 * len(staged)) as advance:
        nodes = (document.properties() | {"collection": generation.name} for document in staged)
        elements = staging.add_nodes(writer, generation, generation.permanent, nodes, len(staged), advance)
        vectors.write(
            writer, generation, zip(elements, hashes, (file.matrix[row].tolist() for row in rows), strict=True), advance
        )
    return elements
