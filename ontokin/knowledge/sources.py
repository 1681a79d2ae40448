"""The methods that store, list and remove sources."""

from pathlib import Path
from typing import Any

from ontokin.files.paths import PathLike
from ontokin.knowledge.core import Core, asked_again
from ontokin.language.models import canonical
from ontokin.queries import browse
from ontokin.queries.pairs import flattened
from ontokin.schema import results
from ontokin.schema.graph import Holding


class SourceMethods(Core):
    def import_ontology(
        self,
        *inputs: Any,
        name: str | None = None,
        reason: bool = False,
        lang: str | None = None,
        fetch_imports: bool = False,
        prefer: str | None = None,
        discard_edits: bool = False,
        force: bool = False,
    ) -> results.ImportReport:
        """Reads paths, URLs, short names or `rdflib.Graph`s as one source, or as a new release of the one so named.

        Raises WouldLoseDataError if the file changes what the user also changed, unless `prefer` is "file" or "mine";
        and if it looks cut short or unrelated, unless `force` is set. `discard_edits` undoes edits of imported values.
        """
        from ontokin.ingest import importing, reading
        from ontokin.ingest.updates.plan import Policy

        options, policy = reading.Options(lang, reason, fetch_imports), Policy(prefer, discard_edits, force)
        return importing.run(self.catalog, self.encoders, flattened(inputs), name, options, policy)

    @asked_again
    def preview_import(
        self,
        *inputs: Any,
        name: str | None = None,
        reason: bool = False,
        lang: str | None = None,
        fetch_imports: bool = False,
        prefer: str | None = None,
        discard_edits: bool = False,
        force: bool = False,
    ) -> results.ImportPreview:
        """Says what `import_ontology` would do with these arguments, or why it would stop. It writes nothing."""
        from ontokin.ingest import importing, reading
        from ontokin.ingest.updates.plan import Policy

        options, policy = reading.Options(lang, reason, fetch_imports), Policy(prefer, discard_edits, force)
        return importing.preview(self.catalog, flattened(inputs), name, options, policy)

    @asked_again
    def diff(self, old: Any, new: Any, lang: str | None = None) -> results.Changes:
        """Compares two releases. Each is a source's name, or anything that `import_ontology` reads."""
        from ontokin.ingest import reading
        from ontokin.ingest.updates import comparing

        return comparing.diff(self.catalog, old, new, reading.Options(lang))

    def sources(self) -> list[results.Source]:
        return browse.sources(self.catalog)

    def remove(self, name: str, force: bool = False) -> int:
        """Deletes a source, and returns how many of the user's links went with it.

        Without `force`, raises WouldLoseDataError if it has profile sets, or users' links, labels or properties.
        """
        from ontokin.ingest import removal

        return removal.remove(self.catalog, name, Holding.SOURCE, force)

    @asked_again
    def export(self, name: str, path: PathLike, force: bool = False) -> None:
        """The file's ending chooses the format. Only with `force` may it be a file that something was imported from."""
        from ontokin.ingest import exporting

        exporting.export(self.catalog, name, Path(path), force)

    def embed(self, name: str, model: str | None = None) -> results.EmbedReport:
        from ontokin.ingest import embedding

        return embedding.embed(self.catalog, self.encoders, name, canonical(model))

    def semspace(self, name: str, export: PathLike | None = None) -> results.SpaceReport:
        """Trains the source's semantic space, and stores each concept's point as its `semspace`."""
        from ontokin.ingest import embedding

        return embedding.store_semspace(self.catalog, name, Path(export) if export else None)

    def backup(self, path: PathLike) -> results.BackupReport:
        """All that ontokin stores. From the private server, also users' nodes, links, constraints and indexes."""
        from ontokin.backups import saving

        return saving.backup(self.catalog, Path(path))

    def restore(self, path: PathLike, replace: bool = False) -> results.RestoreReport:
        """Into this server, whichever the backup came from. `replace` lets it undo what has changed since."""
        from ontokin.backups import restoring

        return restoring.restore(self.catalog, Path(path), replace)
