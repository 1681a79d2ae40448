"""`KnowledgeBase`, and `connect`, which makes one."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from ontokin.files.paths import PathLike
from ontokin.knowledge.concepts import ConceptMethods
from ontokin.knowledge.profiles import ProfileMethods
from ontokin.knowledge.sources import SourceMethods
from ontokin.knowledge.texts import TextMethods
from ontokin.progress import Progress
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.schema import results
from ontokin.settings import Settings

if TYPE_CHECKING:
    from ontokin.knowledge.documents import Documents

CYPHER_ROWS = 1_000_000
CYPHER_SECONDS = 120.0


class KnowledgeBase(SourceMethods, ConceptMethods, ProfileMethods, TextMethods):
    """Safe in threads and after a fork. `source` may be left out while only one source knows the terms."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """The private server stays up for the next client, and stops by itself when idle."""
        self.database.close()

    @property
    def docs(self) -> "Documents":
        from ontokin.knowledge.documents import Documents

        return Documents(self)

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
