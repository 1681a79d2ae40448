"""Ids for documents that are files. Two files with one name, in different folders, never replace each other."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from ontokin.errors import WouldLoseDataError
from ontokin.progress import Progress
from ontokin.schema.records import Document


def assign(
    given: list[Document], text_hashes: Mapping[str, int], files: Mapping[str, str], overwrite: bool, progress: Progress
) -> list[Document]:
    """`text_hashes` and `files` are those of the stored documents, by id.

    A file whose id is another file's gets its folder's name in front. In the result, `file` is the path to record.
    """
    known_folders = _folders_seen_before(given, text_hashes)
    taken = {document.id for document in given if document.file is None}
    assigned, renamed = [], []

    def may_take(document: Document, candidate: str) -> bool:
        if candidate not in text_hashes or overwrite or text_hashes[candidate] == document.text_hash():
            return True
        if candidate in files:
            return _folder_of(document) in known_folders and not os.path.exists(files[candidate])
        if _folder_of(document) in known_folders:
            return True
        raise WouldLoseDataError(
            f"{document.file} would replace the document {candidate!r}, which has another text and no record of"
            " coming from that file.",
            "Nothing was added. Add --replace if it is a new version of that document. To keep both, rename the file.",
        )

    for document in given:
        if document.file is not None:
            free = [candidate for candidate in _candidates(document) if candidate not in taken]
            chosen = next((candidate for candidate in free if files.get(candidate) == document.file), None)
            chosen = chosen or next((candidate for candidate in free if may_take(document, candidate)), document.file)
            if chosen != document.id and chosen not in text_hashes:
                renamed.append((document.id, chosen))
            # A copy of a stored file changes nothing, and the original stays the one that may update it.
            is_copy = text_hashes.get(chosen) == document.text_hash() and os.path.exists(files.get(chosen, ""))
            document = replace(document, id=chosen, file=files[chosen] if is_copy else document.file)
            taken.add(chosen)
        assigned.append(document)
    if renamed:
        more = f" So were {len(renamed) - 1:,} more." if len(renamed) > 1 else ""
        progress.note(f"The id {renamed[0][0]!r} is another file's, so this one was added as {renamed[0][1]!r}.{more}")
    return assigned


def _candidates(document: Document) -> list[str]:
    """Its path within the folder given, and then with more and more of the folders above."""
    above = _folder_of(document).parts[1:]
    return ["/".join([*above[len(above) - count :], document.id]) for count in range(len(above) + 1)]


def _folder_of(document: Document) -> PurePath:
    return PurePath(str(document.file)).parents[document.id.count("/")]


def _folders_seen_before(given: list[Document], text_hashes: Mapping[str, int]) -> set[PurePath]:
    """Those in which most files with a stored id have the stored text, as in a folder that was only moved."""
    balance: defaultdict[PurePath, int] = defaultdict(int)
    for document in given:
        if document.file is not None and document.id in text_hashes:
            balance[_folder_of(document)] += 1 if text_hashes[document.id] == document.text_hash() else -1
    return {folder for folder, lead in balance.items() if lead > 0}
