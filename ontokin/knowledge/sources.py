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

    @asked_again
    def export(self, name: str, path: PathLike) -> None:
        """The file's ending chooses the format."""
        from ontokin.ingest import exporting

        exporting.export(self.catalog, name, Path(path))

    def embed(self, name: str, model: str | None = None) -> results.EmbedReport:
        from ontokin.ingest import embedding

        return embedding.embed(self.catalog, self.encoders, name, canonical(model))

    def semspace(self, name: str, export: PathLike | None = None) -> results.SpaceReport:
        """Trains the source's semantic space, and stores each concept's point as its `semspace`."""
        from ontokin.ingest import embedding

        return embedding.store_semspace(self.catalog, name, Path(export) if export else None)

    def backup(self, path: PathLike) -> results.BackupReport:
        """Everything that ontokin stores. From the private server, also the nodes and links that users added."""
        from ontokin.ingest import backups

        return backups.write(self.catalog, Path(path))

    def restore(self, path: PathLike, replace: bool = False) -> results.BackupReport:
        """Into this server, whichever the backup came from. `replace` lets it replace what has the same name."""
        from ontokin.ingest import backups

        return backups.restore(self.catalog, Path(path), replace)
