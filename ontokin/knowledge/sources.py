"""The methods that store, list and remove sources."""

from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from ontokin.files.paths import PathLike
from ontokin.knowledge.core import Core, asked_again
from ontokin.language.models import canonical
from ontokin.queries import browse
from ontokin.queries.pairs import flattened
from ontokin.schema import results
from ontokin.schema.graph import Holding


class ImportOptions(TypedDict, total=False):
    name: str | None
    reason: bool
    lang: str | None
    fetch_imports: bool
    prefer: str | None
    discard_edits: bool
    force: bool


class SourceMethods(Core):
    @overload
    def import_ontology(
        self, *inputs: Any, dry_run: Literal[False] = False, **options: Unpack[ImportOptions]
    ) -> results.ImportReport: ...

    @overload
    def import_ontology(
        self, *inputs: Any, dry_run: Literal[True], **options: Unpack[ImportOptions]
    ) -> results.ImportPreview: ...

    def import_ontology(
        self,
        *inputs: Any,
        name: str | None = None,
        reason: bool = False,
        lang: str | None = None,
        fetch_imports: bool = False,
        dry_run: bool = False,
        prefer: str | None = None,
        discard_edits: bool = False,
        force: bool = False,
    ) -> results.ImportReport | results.ImportPreview:
        """Reads paths, URLs, short names or `rdflib.Graph`s as one source, or as a new release of the one so named.

        Raises WouldLoseDataError if the file changes what the user also changed, unless `prefer` is "file" or "mine";
        and if it looks cut short or unrelated, unless `force` is set. `discard_edits` undoes edits of imported values.
        `dry_run` writes nothing, and reports what would change, or why the import would stop.
        """
        from ontokin.ingest import importing, reading
        from ontokin.ingest.updates.plan import Policy

        options, policy = reading.Options(lang, reason, fetch_imports), Policy(prefer, discard_edits, force)
        if dry_run:
            return asked_again(importing.preview)(self.catalog, flattened(inputs), name, options, policy)
        return importing.run(self.catalog, self.encoders, flattened(inputs), name, options, policy)

    @asked_again
    def diff(self, old: Any, new: Any, lang: str | None = None, read_files: bool = True) -> results.Changes:
        """Compares two releases. Each is a source's name or, with `read_files`, what `import_ontology` reads."""
        from ontokin.ingest import reading
        from ontokin.ingest.updates import comparing

        return comparing.diff(self.catalog, old, new, reading.Options(lang), read_files)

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
