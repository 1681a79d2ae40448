"""Undoing the edits that would keep an import from finding its own concepts: of their id, source or `Concept` label."""

from collections import Counter

from ontokin.catalog.session import WriteSession
from ontokin.schema.records import Generation, Properties
from ontokin.store import baselines, concepts, nodes
from ontokin.store.pending import Change


def restore_identities(session: WriteSession, source: Generation) -> bool:
    """Returns whether it changed any. One with another id is known by its IRI or, if it has none, by its label."""
    connection = session.writer.connection
    listed = nodes.list_ids(connection, source, source.permanent)
    copies = Counter(concept_id for concept_id, _ in listed)
    baseline = baselines.read(connection, source, source.permanent)
    missing, suspects = {}, set(concepts.disguised(connection, source))
    if baseline is not None:
        missing = {_name(baseline[one].properties): one for one in baseline if one not in copies}
        suspects.update(element for one, element in listed if copies[one] > 1 or one not in baseline)
    if not suspects:
        return False
    change = Change(session.writer, session.live, source.name)
    for node in nodes.read(connection, sorted(suspects)):
        concept_id = missing.pop(_name(node.properties), node.properties.get("id"))
        change.update_node(node.element, None, {"id": concept_id, "source": source.name})
        change.add_labels(node.element, None, [source.visible])
    change.commit()
    session.invalidate(source)
    return True


def _name(properties: Properties) -> str:
    return str(properties.get("iri") or properties.get("label"))
