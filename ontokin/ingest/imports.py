"""Resolving `owl:imports` from the given files and Protégé's catalog. Nothing is fetched unless the user asks."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from ontokin.files.inputs import Input
from ontokin.ingest import origins
from ontokin.ingest.formats import xml_guard
from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import LINK, Statements
from ontokin.progress import Progress

MAX_IMPORTS = 1_000


def follow(statements: Statements, folders: list[Path], fetch: bool, progress: Progress) -> Iterator[Input]:
    """The caller reads each file into `statements` before taking the next."""
    tried: set[str] = set()
    catalog = None
    while (wanted := sorted(_unmet(statements) - tried)) and len(tried) < MAX_IMPORTS:
        if catalog is None:
            catalog = {name: path for folder in folders for name, path in _catalog(folder)}
        tried.update(wanted)
        for iri in wanted:
            if iri in catalog:
                yield Input.open(catalog[iri])
            elif fetch and origins.is_url(iri):
                yield origins.download(iri, progress)
            else:
                statements.skipped.add("missing imports", iri)
                progress.note(f"The import {iri} is missing. Give its file too, or use --fetch-imports.")


def _unmet(statements: Statements) -> set[str]:
    wanted, present = set[str](), set[str]()
    for subject, facts in statements.about.items():
        wanted.update(facts.get((terms.IMPORTS, LINK), ()))
        if terms.ONTOLOGY in facts.get((terms.TYPE, LINK), ()):
            present.update((subject, *facts.get((f"{terms.OWL}versionIRI", LINK), ())))
    return {iri for iri in wanted if iri.rstrip("/#") not in {one.rstrip("/#") for one in present}}


def _catalog(folder: Path) -> Iterator[tuple[str, Path]]:
    """Entries that point outside the catalog's own folder are ignored."""
    if not (folder / "catalog-v001.xml").is_file():
        return
    file = Input.open(folder / "catalog-v001.xml")
    for entry in ElementTree.fromstring(xml_guard.checked(file, xml_guard.read_prolog(file))).iterfind(".//{*}uri"):
        path = (folder / unquote(entry.get("uri", ""))).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            yield entry.get("name", "").removeprefix("duplicate:"), path
