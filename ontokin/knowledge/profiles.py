"""The methods for sets of concepts."""

from collections.abc import Sequence
from typing import Unpack

from ontokin.catalog.opened import Opened
from ontokin.catalog.profiles import Profiles, open_profiles
from ontokin.files.paths import PathLike
from ontokin.knowledge.core import Core
from ontokin.queries import measures
from ontokin.queries import profiles as sets
from ontokin.queries.pairs import as_list
from ontokin.queries.scope import MeasureOptions, Scope
from ontokin.schema import results
from ontokin.schema.graph import Holding


class ProfileMethods(Core):
    def add_profiles(
        self,
        path: PathLike,
        name: str,
        source: str | None = None,
        prefix: str | None = None,
        prefer: str | None = None,
        discard_edits: bool = False,
        force: bool = False,
    ) -> results.ProfileReport:
        """From HPOA, GAF or a table of two columns. `prefix` keeps only the profiles whose id starts with it.

        A set of that name is updated as a source is by `import_ontology`. `force` lets profiles of another source
        replace a set that users have added to.
        """
        from ontokin.ingest.profiles import add
        from ontokin.ingest.updates.plan import Policy

        return add(self.catalog, path, name, source, prefix, Policy(prefer, discard_edits, force))

    def profiles(self) -> list[results.ProfileSet]:
        return sets.listing(self.catalog)

    def remove_profiles(self, name: str, force: bool = False) -> int:
        """As `remove`, for a profile set."""
        from ontokin.ingest import removal

        return removal.remove(self.catalog, name, Holding.PROFILES, force)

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

    def _scope_of(self, profiles: Opened[Profiles], options: MeasureOptions) -> Scope:
        if not options.get("ic") and not options.get("counts"):
            options["ic"] = profiles.name
        return self.scope(profiles.generation.source, (), **options)
