"""Where an import comes from: a path, a URL that the user typed, or a short name."""

import os
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, WouldLoseDataError
from ontokin.files.inputs import Input
from ontokin.files.paths import BUNDLED
from ontokin.ingest.formats import wordnet
from ontokin.progress import Progress
from ontokin.schema.graph import Holding

_BUNDLED_NAMES = {"political-events": "political-events.yaml"}
# A variable points each at a mirror.
_PLACES = {
    "wordnet": (
        "ONTOKIN_WORDNET_URL",
        "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip",
    ),
    "oewn": ("ONTOKIN_OEWN_URL", "https://en-word.net/static/english-wordnet-2024.xml.gz"),
    "obo": ("ONTOKIN_OBO_URL", "https://purl.obolibrary.org/obo"),
}
_OBO_NAME = re.compile(r"obo:([\w-]+)((?:/[\w.-]+)*\.\w+)?", re.IGNORECASE)


def fetch(origin: str, progress: Progress) -> Input | Path:
    """A file's content, or a folder. An existing path wins over a short name."""
    path = Path(origin).expanduser()
    if is_url(origin):
        return download(origin, progress)
    if not os.path.exists(path):
        if found := _OBO_NAME.fullmatch(origin):
            return download(f"{_place('obo')}/{found[1].lower()}{found[2] or '.obo'}", progress)
        if origin.lower() in _BUNDLED_NAMES:
            return Input.open(BUNDLED / _BUNDLED_NAMES[origin.lower()], origin)
        if origin.lower() == "wordnet" and _PLACES["wordnet"][0] not in os.environ and (local := _local_wordnet()):
            progress.note(f"Using the WordNet in {local}.")
            return local if local.is_dir() else Input.open(local)
        if origin.lower() in ("wordnet", "oewn"):
            return download(_place(origin.lower()), progress)
        if origin != "-":
            raise BadInputError(
                f"There is no file {origin}.",
                "Check the path, or give a URL or a short name: wordnet, oewn, obo:NAME, political-events.",
            )
    return path if path.is_dir() else Input.open(origin)


def download(url: str, progress: Progress) -> Input:
    from ontokin import downloads

    with tempfile.TemporaryDirectory() as folder, progress.step(f"Downloading {shown(url)}") as advance:
        downloads.download(url, Path(folder, "download"), advance)
        file = Input.open(Path(folder, "download"), shown(url))
    return Input(file.name, file.data)


def is_url(origin: str) -> bool:
    return origin.lower().startswith(("http://", "https://"))


def shown(origin: str) -> str:
    """As it is stored: a URL loses its password and query, which may be secrets."""
    if is_url(origin):
        return re.sub(r"//[^/]*@", "//", re.split("[?#]", origin)[0])
    return str(Path(origin).expanduser().resolve()) if os.path.exists(Path(origin).expanduser()) else origin


def check_not_imported(catalog: Catalog, path: Path, remedy: str) -> None:
    """Before writing to `path`. An export lacks what the import left out, so it can't stand in for the original."""
    target = path.expanduser()
    if not target.exists():
        return
    for holding in (Holding.SOURCE, Holding.PROFILES):
        for generation in catalog.generations(holding).values():
            if any(os.path.isabs(one) and os.path.exists(one) and target.samefile(one) for one in generation.origin):
                raise WouldLoseDataError(f"The {holding} {generation.name!r} was imported from {path}.", remedy)


def default_name(origin: str) -> str:
    if found := _OBO_NAME.fullmatch(origin):
        return found[1].lower()
    path = Path(urlsplit(origin).path if is_url(origin) else shown(origin))
    if not is_url(origin) and wordnet.folder_of(path):
        return "wordnet"
    stem = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name)).stem
    return re.sub(r"[^\w.-]+", "-", stem).strip("-.")[:64] or "ontology"


def _place(name: str) -> str:
    variable, default = _PLACES[name]
    return (os.environ.get(variable) or default).rstrip("/")


def _local_wordnet() -> Path | None:
    nltk_folders = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), "~/nltk_data"]
    folders = [os.environ.get("WNSEARCHDIR"), *(f"{one}/corpora/wordnet" for one in nltk_folders), "/usr/share/wordnet"]
    for folder in (Path(one).expanduser() for one in folders if one):
        if wordnet.folder_of(folder):
            return folder
        if folder.with_suffix(".zip").is_file():
            return folder.with_suffix(".zip")
    return None
