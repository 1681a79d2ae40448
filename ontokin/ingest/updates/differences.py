"""How one release of an ontology differs from another, and whether the second can be a release of the first at all."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ontokin.schema.graph import IS_A, ConceptKind
from ontokin.schema.records import Concept
from ontokin.schema.releases import Entry, Release
from ontokin.schema.results import Changes, ConceptChange
from ontokin.taxonomy.index import replacements

KINDS = ("added", "removed", "merged", "obsoleted", "renamed", "redefined", "moved", "revised")
# A file that lacks this much of the end of the last one was probably cut short between two statements.
_CUT_SHARE, _CUT_CONCEPTS = 0.2, 20


def find_survivors(old: Release, new: Release, concepts: Sequence[Concept]) -> dict[str, str]:
    """For each concept that `new` merges into another, that other's id. `concepts` are those of `new`.

    A merged concept has become an alternative id, or obsolete with a replacement, or has the IRI of another id.
    """
    by_iri = {concept.iri: concept.id for concept in concepts if concept.iri}
    candidates, gone = set(), []
    for concept_id in filter(old.__contains__, new.differing_from(old)):
        before, after = old[concept_id].properties, new.get(concept_id)
        if after is None:
            heirs = [by_iri[before["iri"]]] if before.get("iri") in by_iri else before.get("replaced_by", ())
            gone.append(Concept(concept_id, concept_id, obsolete=True, replaced_by=heirs))
            candidates.add(concept_id)
        elif not before.get("obsolete") or before.get("replaced_by") != after.properties.get("replaced_by"):
            candidates.add(concept_id)
    every = [*concepts, *gone]
    return {
        concept.id: every[place].id
        for concept, place in zip(every, replacements(every).tolist(), strict=True)
        if concept.id in candidates and every[place] is not concept
    }


def compare(old: Release, new: Release, survivors: Mapping[str, str], ignored: Collection[str] = ()) -> Changes:
    """A concept may be renamed, redefined and moved at once. Each other kind of change stands alone."""
    details = [
        difference
        for concept_id in sorted(new.differing_from(old))
        if concept_id not in ignored
        for difference in _differences(concept_id, old, new, survivors.get(concept_id))
    ]
    details.sort(key=lambda difference: KINDS.index(difference.change))
    ids = {kind: [difference.id for difference in details if difference.change == kind] for kind in KINDS}
    return Changes(**ids, details=details, kept=[], links_moved=0, clashes=[])


def why_unrelated(old: Release, new: Release, survivors: Mapping[str, str]) -> str | None:
    """What makes `new` look like a cut or an unrelated file, if anything does."""
    dropped, relabelled = set(), []
    for concept_id in filter(old.is_current, new.differing_from(old)):
        before, after = old[concept_id], new.get(concept_id)
        if concept_id in survivors:
            continue
        if after is None or (_is_reference(after) and not _is_reference(before)):
            dropped.add(concept_id)
        elif _is_called_otherwise(concept_id, before, after):
            relabelled.append(f"{concept_id} from {_label(concept_id, before)!r} to {_label(concept_id, after)!r}")
    total = sum(map(old.is_current, old))
    if 2 * (len(dropped) + len(relabelled)) > total:
        deeds = [f"drops {len(dropped):,}"] if dropped else []
        if relabelled:
            deeds.append(f"relabels {len(relabelled):,} (such as {relabelled[0]})")
        return f"Of its {total:,} concepts, this file {' and '.join(deeds)}"
    lost_end = 0
    for concept_id in reversed(old.lines):
        if old.is_current(concept_id) and not _is_reference(old[concept_id]):
            if concept_id not in dropped and concept_id not in survivors:
                break
            lost_end += concept_id in dropped
    if lost_end >= max(_CUT_CONCEPTS, _CUT_SHARE * total):
        return f"This file lacks the last {lost_end:,} of its {total:,} concepts"
    return None


def _differences(concept_id: str, old: Release, new: Release, survivor: str | None) -> Iterator[ConceptChange]:
    before = old[concept_id] if old.is_current(concept_id) else None
    after = new[concept_id] if new.is_current(concept_id) else None
    if before is None:
        if after:
            yield ConceptChange("added", concept_id, _label(concept_id, after))
    elif survivor:
        yield ConceptChange("merged", concept_id, _label(concept_id, before), after=_named(survivor, new))
    elif after is None:
        yield ConceptChange("removed", concept_id, _label(concept_id, before))
    elif _is_obsolete(after) and not _is_obsolete(before):
        yield ConceptChange("obsoleted", concept_id, _label(concept_id, before))
    elif _is_obsolete(before) and not _is_obsolete(after):
        yield ConceptChange("added", concept_id, _label(concept_id, after), before="obsolete")
    else:
        label = _label(concept_id, after)
        sides = {
            "renamed": (_label(concept_id, before), label),
            "redefined": (before.properties.get("definition"), after.properties.get("definition")),
        }
        found = [ConceptChange(kind, concept_id, label, *pair) for kind, pair in sides.items() if pair[0] != pair[1]]
        if _parents(before) != _parents(after):
            earlier = ", ".join(_named(parent, old) for parent in _parents(before))
            later = ", ".join(_named(parent, new) for parent in _parents(after))
            found.append(ConceptChange("moved", concept_id, label, earlier or None, later or None))
        yield from found or [
            ConceptChange("revised", concept_id, label, after=", ".join(_changed_parts(before, after)))
        ]


def _changed_parts(before: Entry, after: Entry) -> list[str]:
    """The names of the properties, and the types of the links, that differ."""
    keys = before.properties.keys() | after.properties.keys()
    links = before.links.keys() | after.links.keys()
    return [
        *sorted(key for key in keys if before.properties.get(key) != after.properties.get(key)),
        *sorted({link[0] for link in links if before.links.get(link) != after.links.get(link)}),
    ]


def _is_called_otherwise(concept_id: str, before: Entry, after: Entry) -> bool:
    """Not if it had no label, or if the two share any name, as they do when another language is chosen."""
    if _label(concept_id, before) == concept_id or _is_obsolete(after):
        return False
    earlier, later = ({_label(concept_id, one), *one.properties.get("synonyms", ())} for one in (before, after))
    return {name.casefold() for name in earlier}.isdisjoint(name.casefold() for name in later)


def _label(concept_id: str, entry: Entry) -> str:
    return str(entry.properties.get("label", concept_id))


def _named(concept_id: str, release: Release) -> str:
    label = _label(concept_id, release[concept_id]) if concept_id in release else concept_id
    return label if label == concept_id else f"{label} ({concept_id})"


def _parents(entry: Entry) -> list[str]:
    return sorted({end for link_type, end, _ in entry.links if link_type == IS_A})


def _is_obsolete(entry: Entry) -> bool:
    return entry.properties.get("obsolete") is True


def _is_reference(entry: Entry) -> bool:
    return entry.properties.get("kind") == ConceptKind.REFERENCE
