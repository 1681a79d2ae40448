"""Adding documents to a collection and taking them out, whole or not at all."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ontokin.catalog.collections import Collection, Entry, Vocabulary, open_collection, with_vectors
from ontokin.catalog.opened import Opened, OpenSource
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.catalog.tagging import Tagger
from ontokin.catalog.vectors import VectorFile
from ontokin.errors import BadInputError
from ontokin.ingest import document_ids, gathering, loading, mentions
from ontokin.language.models import DEFAULT_MODEL, MULTILINGUAL_MODEL, Encoders, model_for, not_english
from ontokin.schema.graph import Holding
from ontokin.schema.records import DOCUMENT_PROPERTIES, Document, Generation, Omissions
from ontokin.schema.results import CollectionReport
from ontokin.store import documents, generations, staging, vectors
from ontokin.store.writer import Writer


def add(
    catalog: Catalog,
    encoders: Encoders,
    inputs: Iterable[Any],
    name: str | None,
    model: str | None,
    skip_bad: bool,
    overwrite: bool,
) -> CollectionReport:
    name = catalog.generation(None, Holding.COLLECTION).name if name is None else name
    loading.check_name(name)
    with catalog.progress.step("Reading documents"):
        given = gathering.gather(inputs, skip_bad, skipped := Omissions())
    with catalog.writing() as session:
        writer, live = session.writer, session.live
        old = open_collection(catalog, encoders, name) if (Holding.COLLECTION, name) in live else None
        earlier = old.index.entries if old else {}
        files = documents.files_of(writer.connection, old.generation) if old and any(one.file for one in given) else {}
        text_hashes = {one: entry.text_hash for one, entry in earlier.items()}
        given = document_ids.assign(given, text_hashes, files, overwrite, catalog.progress)
        vocabulary = Vocabulary(old.index if old else None)
        changed = [one for one in given if one.id not in earlier or earlier[one.id].fingerprint != one.fingerprint()]
        entries = {document.id: vocabulary.entry(document) for document in changed}
        added, updated = len(entries.keys() - earlier.keys()), len(entries.keys() & earlier.keys())
        model = model or _fitting_model(catalog, old, changed, entries)
        others = []
        if old and old.generation.model != model:  # vectors are never mixed, so every document gets a new one
            others = [one for _, one in documents.read_all(writer.connection, old.generation) if one.id not in entries]
        known = [VectorFile(str(old.generation.model), old.index.text_hashes, old.index.matrix)] if old else []
        texts = {one.text_hash(): one.content for one in (*changed, *others)}
        file, encoded = with_vectors(known, texts, catalog, encoders, model)
        tagged_with = _sources_to_tag_with(catalog, old, len(given))
        if changed or others:
            new = live.begin(Holding.BATCH if old else Holding.COLLECTION, name)
            new.tagged_with = [source.name for source in tagged_with]
            if old is None or old.generation.model != model:
                new.model, new.dimensions = model, file.matrix.shape[1]
            elements = _stage(writer, new, changed, others, file)
            for source in tagged_with:
                staged, ends = zip(elements, changed, strict=True), mentions.ends_of(writer.connection, source)
                mentions.link(writer, new, Tagger(catalog, encoders, source), staged, ends, len(changed))
            compiled = Collection.build((earlier | entries).values(), vocabulary, file)
            if old:
                generations.merge(writer, new, live)
            else:
                generations.switch(writer, arriving=[new])
            session.mark_fresh(old.generation if old else new, compiled)
        if old and any(one.file for one in given):
            unchanged = (one for one in given if one.id not in entries)
            moved = {one.id: one.file for one in unchanged if one.file and one.file != files.get(one.id)}
            documents.record_files(writer, old.generation, moved)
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


def remove(catalog: Catalog, encoders: Encoders, ids: Sequence[str], name: str | None, everything: bool) -> int:
    """Returns how many documents went."""
    if bool(ids) == everything:
        raise BadInputError(
            "Both ids and --all were given." if ids else "No ids were given.",
            "Give documents' ids, or --all (in Python, all=True) for the whole collection.",
        )
    with catalog.writing() as session:
        writer, collection = session.writer, catalog.generation(name, Holding.COLLECTION)
        doomed = None if everything else set(map(str, ids))
        links = documents.count_users_links(writer.connection, collection, doomed)
        if doomed is None:
            count = documents.count(writer.connection, collection)
            generations.switch(writer, leaving=[collection])
        else:
            count = len(doomed)
            _remove_some(session, open_collection(catalog, encoders, collection.name), doomed)
    if links:
        catalog.progress.note(f"Your own links to them went too: {links:,}.")
    return count


def _remove_some(session: WriteSession, old: Opened[Collection], doomed: set[str]) -> None:
    if unknown := sorted(one for one in doomed if old.index.ids.find(one) is None):
        raise BadInputError(
            f"There is no document with the id {unknown[0]!r}, so nothing was removed.",
            "Give each id in full, as `ontokin docs list` shows it.",
        )
    writer, batch = session.writer, session.live.begin(Holding.BATCH, old.name)
    staging.begin(writer, batch, (), DOCUMENT_PROPERTIES)
    marks = ({"collection": old.name, "id": one, "ontokin_removed": True} for one in doomed)
    staging.add_nodes(writer, batch, batch.permanent, marks, len(doomed), lambda amount: None)
    generations.merge(writer, batch, session.live)
    rest = (entry for entry in old.index.entries.values() if entry.id not in doomed)
    file = VectorFile(str(old.generation.model), old.index.text_hashes, old.index.matrix)
    session.mark_fresh(old.generation, Collection.build(rest, Vocabulary(old.index), file))


def _sources_to_tag_with(catalog: Catalog, old: Opened[Collection] | None, count: int) -> list[OpenSource]:
    """A broken source that the collection is linked to raises, since the new documents would lack its mentions."""
    if old:
        return [catalog.source(name) for name in catalog.generations() if name in old.generation.tagged_with]
    return [source for source in catalog.all_sources() if mentions.is_automatic(source, count)]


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


def _stage(
    writer: Writer, generation: Generation, changed: list[Document], others: list[Document], file: VectorFile
) -> list[str]:
    """`others` only get a vector. Returns the element ids of `changed`."""
    staging.begin(writer, generation, (), {*DOCUMENT_PROPERTIES, *(key for one in changed for key in one.extras)})
    hashes = [document.text_hash() for document in (*changed, *others)]
    rows = file.rows_for(np.array(hashes, np.int64)).tolist()
    whole = (one.properties() | {"collection": generation.name, "ontokin_file": one.file} for one in changed)
    bare = ({"collection": generation.name, "id": one.id} for one in others)
    with writer.progress.step("Writing documents", 2 * len(hashes)) as advance:
        elements = staging.add_nodes(writer, generation, generation.permanent, chain(whole, bare), len(hashes), advance)
        vectors.write(
            writer, generation, zip(elements, hashes, (file.matrix[row].tolist() for row in rows), strict=True), advance
        )
    return elements[: len(changed)]
