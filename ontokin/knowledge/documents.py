"""`kb.docs`: collections of documents."""

from collections.abc import Sequence
from typing import Any

from ontokin.catalog.collections import Collection, open_collection
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.knowledge.core import Core, asked_again
from ontokin.language.models import Encoders, canonical
from ontokin.queries.documents import hierarchy, retrieval, stories
from ontokin.queries.pairs import flattened
from ontokin.schema import results
from ontokin.schema.graph import BUILDS_ON, RELATED_TO, Holding


class Documents:
    """`collection` may be left out while there is only one."""

    def __init__(self, core: Core) -> None:
        self._core = core

    # A fork gives the knowledge base new ones, so these are looked up at each use.
    @property
    def _catalog(self) -> Catalog:
        return self._core.catalog

    @property
    def _encoders(self) -> Encoders:
        return self._core.encoders

    def add(
        self,
        *inputs: Any,
        collection: str | None = None,
        model: str | None = None,
        layers: str | None = None,
        pooling: str | None = None,
        skip_bad: bool = False,
        replace: bool = False,
    ) -> results.CollectionReport:
        """Takes files, folders, and mappings with `id` and `text`. A known id is updated.

        A file whose id is another file's gets its folder's name in front, unless `replace` is set.
        """
        from ontokin.ingest import collections

        chosen = canonical(model, layers, pooling)
        return collections.add(self._catalog, self._encoders, flattened(inputs), collection, chosen, skip_bad, replace)

    def remove(self, *ids: str, collection: str | None = None, all: bool = False) -> int:
        """Deletes the documents with exactly these ids or, with `all`, the collection. Returns how many went."""
        from ontokin.ingest import collections

        return collections.remove(self._catalog, self._encoders, flattened(ids), collection, all)

    def tag(self, collection: str | None = None, source: str | None = None) -> int:
        """Links the documents to a source's concepts, and keeps them linked from then on. Returns how many links."""
        from ontokin.ingest import mentions

        return mentions.tag_collection(self._catalog, self._encoders, collection, source)

    def collections(self) -> Sequence[results.CollectionSummary]:
        sources = self._catalog.generations()
        return [
            results.CollectionSummary(
                name,
                len(self._open(name).index),
                str(stored.model),
                [one for one in stored.tagged_with if one in sources],
            )
            for name, stored in self._catalog.generations(Holding.COLLECTION).items()
        ]

    @asked_again
    def related(self, document_id: str, k: int = 10, collection: str | None = None) -> Sequence[results.DocumentMatch]:
        return retrieval.related(self._catalog, self._holding(document_id, collection), document_id, k)

    @asked_again
    def search(
        self, text: str, k: int = 10, about: str | None = None, collection: str | None = None, source: str | None = None
    ) -> Sequence[results.DocumentMatch]:
        """`about` admits only documents that mention that concept, or any under it."""
        return retrieval.search(self._catalog, self._encoders, self._open(collection), text, k, about, source)

    def stories(
        self, collection: str | None = None, threshold: float | None = None, days: int | None = None, store: bool = True
    ) -> Sequence[results.Story]:
        opened = self._open(collection)
        threshold, days = stories.THRESHOLD if threshold is None else threshold, stories.DAYS if days is None else days
        key = "stories", threshold, days
        found, links = opened.remember(key, lambda: stories.find(opened.index, threshold, days))
        if store:
            ids, rows = opened.index.ids.tolist(), zip(*(column.tolist() for column in links), strict=True)
            self._store(opened, RELATED_TO, [(ids[one], ids[other], {"score": score}) for one, other, score, _ in rows])
        return found

    @asked_again
    def hierarchy(
        self,
        collection: str | None = None,
        method: str = "generality",
        to: str | None = None,
        reference: str | None = None,
        partial: bool = False,
        need_combinations: bool = False,
        store: bool = True,
    ) -> Sequence[results.Reading]:
        """In reading order; with `to`, only the way to that document."""
        opened, options = self._open(collection), hierarchy.Options(method, reference, partial, need_combinations)
        goal = None if to is None else opened.index.ids[opened.index.position(to)]
        key = options, reference and self._open(reference).entry.file
        readings = opened.remember(key, lambda: hierarchy.build(self._catalog, self._encoders, opened, options))
        if store:
            links = [
                (one.id, one.parent, {"terms": one.terms, "method": method, **one.figures})
                for one in readings
                if one.parent
            ]
            self._store(opened, BUILDS_ON, links)
        return readings if goal is None else hierarchy.path_to(readings, goal)

    def vectors(self, collection: str | None = None) -> Any:
        """One row for each document of `list`."""
        return self._open(collection).index.matrix

    def list(self, collection: str | None = None) -> Sequence[results.Listed]:
        """With no name, the documents of every collection."""
        names = self._catalog.generations(Holding.COLLECTION) if collection is None else [collection]
        return [document for name in names for document in retrieval.listing(self._open(name))]

    def _open(self, name: str | None) -> Opened[Collection]:
        return open_collection(self._catalog, self._encoders, name)

    def _holding(self, document_id: str, name: str | None) -> Opened[Collection]:
        names = self._catalog.generations(Holding.COLLECTION) if name is None else ()
        knowing = [one for one in names if self._open(one).index.ids.find(str(document_id)) is not None]
        return self._open(knowing[0] if len(knowing) == 1 else name)

    def _store(self, opened: Opened[Collection], name: str, rows: Any) -> None:
        from ontokin.ingest import linking

        linking.replace(self._catalog, opened, name, rows)
