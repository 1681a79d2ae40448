"""The facade that Python, the command line and HTTP all use. Heavy modules load when a method needs them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Self

from ontokin.catalog.shelf import Shelf
from ontokin.catalog.sources import Catalog
from ontokin.files.paths import PathLike
from ontokin.language.encoder import Vectors
from ontokin.language.models import Encoders
from ontokin.progress import Progress
from ontokin.queries import browse, lookup, measures, similarity
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.queries.nearest import nearest
from ontokin.queries.pairs import Pairs, check_aligned
from ontokin.queries.scope import Scope
from ontokin.schema import results
from ontokin.settings import Settings
from ontokin.store.database import Database
from ontokin.taxonomy.ragged import Floats

CYPHER_ROWS = 1_000_000
CYPHER_SECONDS = 120.0


class KnowledgeBase:
    """Safe to share between threads. `source` may be left out while only one source knows the terms."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.database = Database(settings, progress)
        self._catalog = Catalog(self.database, Shelf(settings))
        self._encoders = Encoders(progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """The private server stays up for the next client, and stops by itself when idle."""
        self.database.close()

    def import_ontology(
        self,
        *inputs: Any,
        name: str | None = None,
        reason: bool = False,
        lang: str | None = None,
        fetch_imports: bool = False,
    ) -> results.ImportReport:
        """Reads paths, URLs, short names or `rdflib.Graph`s as one source, which replaces any of that name."""
        from ontokin.ingest import importing, reading

        given = [one for some in inputs for one in (some if isinstance(some, list | tuple) else [some])]
        return importing.run(self._catalog, self._encoders, given, name, reading.Options(lang, reason, fetch_imports))

    def sources(self) -> list[results.Source]:
        return browse.sources(self._catalog)

    def remove(self, name: str) -> int:
        """Returns how many relationships from other nodes went with the source."""
        from ontokin.ingest import loading

        return loading.remove(self._catalog, name)

    def export(self, name: str, path: PathLike) -> None:
        """The file's ending chooses the format."""
        from ontokin.ingest import exporting

        exporting.export(self._catalog, name, Path(path))

    def embed(self, name: str, model: str | None = None) -> results.EmbedReport:
        from ontokin.ingest import embedding

        return embedding.embed(self._catalog, self._encoders, name, model)

    def show(self, term: str, source: str | None = None) -> results.Description:
        return browse.describe(self._catalog, self._scope(source, [term]).source, term)

    def tree(self, term: str | None = None, depth: int = 3, source: str | None = None) -> list[results.Branch]:
        return browse.tree(self._scope(source, [term] if term else []).source, term, depth)

    def search(self, text: str, k: int = 10, source: str | None = None) -> list[results.Match]:
        return browse.search(self._catalog, text, source, k)

    def similarity(
        self, a: str, b: str, measure: str = DEFAULT_MEASURE, source: str | None = None, **options: Any
    ) -> results.Similarity:
        """One score with its evidence. The options, here and below, are `via` and `ic`: see docs/measures.md."""
        return similarity.explain(self._scope(source, [a, b], **options), measures.named(measure), a, b)

    def scores(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Any,
    ) -> Floats:
        """One score for each pair. An unknown term raises."""
        left, right = check_aligned(left, right)
        scope = self._scope(source, chain.from_iterable(zip(left, right, strict=True)), **options)
        return measures.named(measure).score(scope, Pairs.of(scope.source, left, right)).scores

    def score_pairs(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Any,
    ) -> list[results.PairScore]:
        """As `scores`, with the senses chosen. A pair with an unknown term keeps its row, and gets the reason."""
        left, right = check_aligned(left, right)
        scope = self._scope(source, chain.from_iterable(zip(left, right, strict=True)), **options)
        return similarity.score_rows(scope, measures.named(measure), left, right)

    def nearest(
        self,
        term: str,
        k: int = 10,
        under: str | None = None,
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Any,
    ) -> list[results.Match]:
        scope = self._scope(source, [term, under] if under else [term], **options)
        return nearest(scope, measures.named(measure), term, k, under)

    def encode(self, texts: Sequence[str], model: str | None = None) -> Vectors:
        """One unit row for each text."""
        return self._encoders.get(model).encode(texts)

    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        write: bool = False,
        limit: int = CYPHER_ROWS,
        timeout: float = CYPHER_SECONDS,
    ) -> results.Rows:
        """A list of dictionaries. Its `cut` says that `limit` ended it early."""
        from ontokin.queries import cypher

        return cypher.run(self._catalog, query, parameters or {}, write, limit, timeout)

    def _scope(self, source: str | None, terms: Iterable[str], **options: Any) -> Scope:
        return Scope(self._catalog, self._encoders, lookup.choose_source(self._catalog, source, terms), **options)


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    *,
    home: PathLike | None = None,
    progress: Progress | None = None,
) -> KnowledgeBase:
    """Arguments win over the environment. With no address, the private server starts when a call needs it."""
    return KnowledgeBase(Settings.resolve(home, uri, username, password, database), progress or Progress())
