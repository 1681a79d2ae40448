"""`KnowledgeBase`, and `connect`, which makes one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from ontokin.catalog import lookup
from ontokin.catalog.profiles import Profiles, open_profiles
from ontokin.catalog.shelf import Shelf
from ontokin.catalog.sources import Catalog, Opened
from ontokin.files.paths import PathLike
from ontokin.language.encoder import Vectors
from ontokin.language.models import DEFAULT_MODEL, Encoders, canonical, mostly_foreign, not_english
from ontokin.progress import Progress
from ontokin.queries import browse, measures, numbers, similarity, triads
from ontokin.queries import profiles as sets
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.queries.nearest import nearest
from ontokin.queries.pairs import Pairs, as_list, check_aligned, flattened
from ontokin.queries.scope import MeasureOptions, Scope
from ontokin.schema import results
from ontokin.schema.graph import Holding
from ontokin.settings import Settings
from ontokin.store.database import Database
from ontokin.taxonomy.ragged import Floats

if TYPE_CHECKING:
    from ontokin.knowledge.documents import Documents
    from ontokin.queries.texts.comparison import Comparer

CYPHER_ROWS = 1_000_000
CYPHER_SECONDS = 120.0


class KnowledgeBase:
    """Safe to share between threads. `source` may be left out while only one source knows the terms."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.database = Database(settings, progress)
        self.catalog = Catalog(self.database, Shelf(settings))
        self.encoders = Encoders(progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """The private server stays up for the next client, and stops by itself when idle."""
        self.database.close()

    @cached_property
    def docs(self) -> "Documents":
        from ontokin.knowledge.documents import Documents

        return Documents(self.catalog, self.encoders)

    def backup(self, path: PathLike) -> results.BackupReport:
        """Everything that ontokin stores. From the private server, also the nodes and links that users added."""
        from ontokin.ingest import backups

        return backups.write(self.catalog, Path(path))

    def restore(self, path: PathLike, replace: bool = False) -> results.BackupReport:
        """Into this server, whichever the backup came from. `replace` lets it replace what has the same name."""
        from ontokin.ingest import backups

        return backups.restore(self.catalog, Path(path), replace)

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

        options = reading.Options(lang, reason, fetch_imports)
        return importing.run(self.catalog, self.encoders, flattened(inputs), name, options)

    def sources(self) -> list[results.Source]:
        return browse.sources(self.catalog)

    def remove(self, name: str) -> int:
        """Returns how many relationships from other nodes went with the source."""
        from ontokin.ingest import loading

        return loading.remove(self.catalog, name, Holding.SOURCE)

    def export(self, name: str, path: PathLike) -> None:
        """The file's ending chooses the format."""
        from ontokin.ingest import exporting

        exporting.export(self.catalog, name, Path(path))

    def embed(self, name: str, model: str | None = None) -> results.EmbedReport:
        from ontokin.ingest import embedding

        return embedding.embed(self.catalog, self.encoders, name, canonical(model))

    def show(self, term: str, source: str | None = None) -> results.Description:
        return browse.describe(self.catalog, self.scope(source, [term]).source, term)

    def tree(self, term: str | None = None, depth: int = 3, source: str | None = None) -> list[results.Branch]:
        return browse.tree(self.scope(source, [term] if term else []).source, term, depth)

    def search(self, text: str, k: int = 10, source: str | None = None) -> list[results.Match]:
        return browse.search(self.catalog, text, source, k)

    def similarity(
        self,
        a: str,
        b: str,
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> results.Similarity:
        """One score with its evidence. docs/measures.md has the options."""
        return similarity.explain(self.scope(source, [a, b], **options), measures.named(measure), a, b)

    def scores(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> Floats:
        """One score for each pair. An unknown term raises."""
        left, right = check_aligned(left, right)
        scope = self.scope(source, chain.from_iterable(zip(left, right, strict=True)), **options)
        return measures.named(measure).score(scope, Pairs.of(scope.source, left, right)).scores

    def score_pairs(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> list[results.PairScore]:
        """As `scores`, with the senses chosen. A pair with an unknown term keeps its row, and gets the reason."""
        left, right = check_aligned(left, right)
        scope = self.scope(source, chain.from_iterable(zip(left, right, strict=True)), **options)
        return similarity.score_rows(scope, measures.named(measure), left, right)

    def nearest(
        self,
        term: str,
        k: int = 10,
        under: str | None = None,
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> list[results.Match]:
        scope = self.scope(source, [term, under] if under else [term], **options)
        return nearest(scope, measures.named(measure), term, k, under)

    def matrix(
        self,
        terms: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> Floats:
        terms = as_list(terms)
        return similarity.matrix(self.scope(source, terms, **options), measures.named(measure), terms)

    def semspace(self, name: str, export: PathLike | None = None) -> results.SpaceReport:
        """Trains the source's semantic space, and stores each concept's point as its `semspace`."""
        from ontokin.ingest import embedding

        return embedding.store_semspace(self.catalog, name, Path(export) if export else None)

    def number(
        self,
        operation: str,
        *arguments: str,
        source: str | None = None,
        base: int | None = None,
        logarithmic: bool = False,
    ) -> results.Calculation:
        """An operation of `ontokin.algebra`, on numbers or stored terms."""
        source_for = partial(lookup.choose_source, self.catalog, source)
        return numbers.calculate(operation, list(map(str, arguments)), source_for, base, logarithmic)

    def opposites(self, term: str, source: str | None = None) -> list[results.Term]:
        return triads.opposites(self.scope(source, [term]).source, term)

    def forms(self, term: str, source: str | None = None) -> list[results.Term]:
        return triads.forms(self.scope(source, [term]).source, term)

    def view(self, term: str, under: str, source: str | None = None) -> results.View:
        return triads.view(self.scope(source, [term, under]).source, term, under)

    def add_profiles(
        self, path: PathLike, name: str, source: str | None = None, prefix: str | None = None
    ) -> results.ProfileReport:
        """From HPOA, GAF or a table of two columns. `prefix` keeps only the profiles whose id starts with it."""
        from ontokin.ingest.profiles import add

        return add(self.catalog, path, name, source, prefix)

    def profiles(self) -> list[results.ProfileSet]:
        return sets.listing(self.catalog)

    def remove_profiles(self, name: str) -> int:
        from ontokin.ingest import loading

        return loading.remove(self.catalog, name, Holding.PROFILES)

    def rank(
        self,
        terms: Sequence[str],
        profiles: str | None = None,
        k: int = 10,
        measure: str = "resnik",
        explain: bool = True,
        **options: Unpack[MeasureOptions],
    ) -> list[results.Ranked]:
        """Information content comes from the ranked set, unless an option says otherwise.

        Without `explain`, the best matches are left out, which halves the time.
        """
        opened = open_profiles(self.catalog, profiles)
        return sets.rank(self._scope_of(opened, options), opened, measures.named(measure), as_list(terms), k, explain)

    def compare_sets(
        self,
        a: Sequence[str],
        b: Sequence[str],
        profiles: str | None = None,
        measure: str = "resnik",
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> results.SetSimilarity:
        """With `profiles`, a profile's id stands for its concepts, and that set gives the information content."""
        a, b = as_list(a), as_list(b)
        opened = None if profiles is None else open_profiles(self.catalog, profiles)
        scope = self._scope_of(opened, options) if opened else self.scope(source, [*a, *b], **options)
        return sets.compare(scope, opened, measures.named(measure), a, b)

    def compare(
        self, a: str, b: str, measure: str = DEFAULT_MEASURE, source: str | None = None, **options: Any
    ) -> results.TextSimilarity:
        """Two texts, with the evidence. docs/texts.md has the options."""
        return self._comparer(measure, source, **options).explain(a, b)

    def compare_pairs(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Any,
    ) -> list[results.PairScore]:
        return self._comparer(measure, source, **options).score_rows(*check_aligned(left, right))

    def evaluate(
        self,
        rated: PathLike | Sequence[tuple[str, str, float]],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        level: str | None = None,
        **options: Any,
    ) -> results.Evaluation:
        """Correlates a measure with ratings: rows of a, b and score, or a table's file with those columns.

        `level` is "word" or "text"; by default, the length of the cells tells.
        """
        from ontokin.queries import evaluation

        left, right, ratings = evaluation.columns_of(rated)
        score = self.compare_pairs if evaluation.is_of_texts(left, level, options) else self.score_pairs
        return evaluation.evaluate(measure, score(left, right, measure, source, **options), ratings)

    def tag(self, text: str, source: str | None = None) -> list[results.Tag]:
        """The concepts that a text names, from every source unless one is chosen."""
        return self.tag_all([text], source)[0]

    def tag_all(self, texts: Sequence[str], source: str | None = None) -> list[list[results.Tag]]:
        from ontokin.queries.texts.tags import tags

        return tags(self.catalog, self.encoders, as_list(texts), source)

    def encode(
        self, texts: Sequence[str], model: str | None = None, layers: str | None = None, pooling: str | None = None
    ) -> Vectors:
        """One unit row for each text. The default model is English, and other languages must name theirs."""
        texts = as_list(texts)
        if model is None and (foreign := mostly_foreign(texts, 0.1)):
            raise not_english(foreign, 'Pass model="multilingual", or model="english" if it is English.')
        return self.encoders.get(canonical(model, layers, pooling) or DEFAULT_MODEL).encode(texts)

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

        return cypher.run(self.catalog, query, parameters or {}, write, limit, timeout)

    def scope(self, source: str | None, terms: Iterable[str], **options: Unpack[MeasureOptions]) -> Scope:
        return Scope(self.catalog, self.encoders, lookup.choose_source(self.catalog, source, terms), **options)

    def _comparer(
        self,
        measure: str,
        source: str | None,
        model: str | None = None,
        layers: str | None = None,
        pooling: str | None = None,
        **options: Any,
    ) -> "Comparer":
        from ontokin.queries.texts.comparison import Comparer
        from ontokin.queries.texts.pairs import TextOptions

        return Comparer(
            self.catalog, self.encoders, measure, source, TextOptions(canonical(model, layers, pooling), **options)
        )

    def _scope_of(self, profiles: Opened[Profiles], options: MeasureOptions) -> Scope:
        if not options.get("ic") and not options.get("counts"):
            options["ic"] = profiles.name
        return self.scope(profiles.generation.source, (), **options)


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
