"""A three-way merge of the last import (the baseline), the new file, and what is stored now.

Only what differs between the baseline and the file is written, so all that the user added or edited stays. Where the
user has changed the same thing, there is a clash. Where the store already has what the file brings, as after an
export, it remains the user's: the new baseline leaves it out, so that no later file takes it away.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from ontokin.ingest.updates import leaving
from ontokin.ingest.updates.plan import NewLink, Plan, Policy
from ontokin.ingest.updates.stored import Stored
from ontokin.schema.graph import IMPORTED
from ontokin.schema.records import CONCEPT_FIELDS, Concept, Properties
from ontokin.schema.releases import Entry, LinkKey, Release
from ontokin.schema.results import Clash
from ontokin.store.nodes import Link

_NOTHING = Entry({}, {})
_LONGEST_SHOWN = 80


def make_plan(
    stored: Stored, baseline: Release, is_guessed: bool, release: Release, survivors: Mapping[str, str], policy: Policy
) -> Plan:
    """`survivors` gives, for each node that the file merges into another, that other's id."""
    plan = Plan(stored, Release(dict(release.lines)), is_guessed)
    _Merge(plan, baseline, release, policy).run(survivors)
    plan.baseline_changed = is_guessed or plan.baseline.lines != baseline.lines
    return plan


class _Merge:
    def __init__(self, plan: Plan, baseline: Release, release: Release, policy: Policy) -> None:
        self._plan, self._stored, self._policy = plan, plan.stored, policy
        self._baseline, self._release = baseline, release
        self._revived: set[str] = set()

    def run(self, survivors: Mapping[str, str]) -> None:
        differing = self._release.differing_from(self._baseline)
        dropped = [node_id for node_id in differing if node_id not in self._release]
        changed = [node_id for node_id in differing if node_id in self._release]
        if self._policy.discard_edits:
            changed = list(self._release)
        changed = self._with_revived(changed)
        self._stored.load([*changed, *dropped, *survivors.values()])
        for node_id in changed:
            is_new = node_id in self._revived or not self._baseline.is_current(node_id)
            if node_id not in self._stored.elements and is_new:
                self._plan.create(node_id, self._release[node_id].properties)
        for node_id in changed:
            self._merge_node(node_id)
        for node_id in dropped:
            if node_id in self._stored.nodes:
                self._merge_links(node_id, self._baseline[node_id], _NOTHING)
        leaving.settle(self._plan, self._baseline, dropped, survivors, self._policy.discard_edits)

    def _with_revived(self, changed: list[str]) -> list[str]:
        """A node that the user deleted stays deleted, unless the file now changes it or adds a link to it."""
        deleted = {node_id for node_id in self._release if node_id not in self._stored.elements}
        deleted = set(filter(self._baseline.is_current, deleted))
        if not deleted:
            return changed
        needed = deleted.intersection(changed)
        if self._stored.link_ends is None:
            for node_id in changed:
                before = self._baseline.get(node_id) or _NOTHING
                needed |= deleted & {key[1] for key in self._release[node_id].links if key not in before.links}
        for node_id in sorted(needed):
            if self._file_wins(node_id, "the node", "as deleted", "changed or linked to"):
                self._revived.add(node_id)
        if not self._revived:
            return changed
        linking = (one for one in self._release if any(key[1] in self._revived for key in self._release[one].links))
        return list(dict.fromkeys((*changed, *sorted(self._revived), *linking)))

    def _merge_node(self, node_id: str) -> None:
        new, node = self._release[node_id], self._stored.nodes.get(node_id)
        if node is None:
            if self._plan.reference(node_id):
                for key, properties in new.links.items():
                    self._create_link(node_id, key, properties)
            return
        stored, before, is_own = node.properties, self._baseline.get(node_id), node_id in self._stored.users_own
        if is_own:  # as an export gives it, with the defaults for what the user left out
            stored = stored | Concept.from_properties(stored).properties()
        elif before is None:  # left as obsolete by a restore
            before = Entry({key: stored[key] for key in (*new.properties, "obsolete") if key in stored}, {})
        before = before or _NOTHING
        also_reset = CONCEPT_FIELDS if self._policy.discard_edits and not is_own else ()
        updates, properties = self._merge_properties(node_id, "", before.properties, stored, new.properties, also_reset)
        self._plan.update(node.element, updates)
        as_imported = (key for key in updates if node.properties.get(key) == before.properties.get(key))
        self._plan.unedited[node.element] = {key: before.properties.get(key) for key in as_imported}
        links = self._merge_links(node_id, before, new)
        if properties or links:
            still_dropped = before.dropped and properties.get("obsolete") is True  # an export lists these too
            self._plan.baseline[node_id] = Entry(properties, links, still_dropped)
        else:
            del self._plan.baseline.lines[node_id]

    def _merge_properties(
        self,
        node_id: str,
        place: str,
        before: Properties,
        stored: Properties,
        new: Properties,
        also_reset: Collection[str] = (),
    ) -> tuple[Properties, Properties]:
        """Returns the values to write, with None for one to remove, and the properties for the new baseline."""
        updates, recorded, resets = {}, dict(new), self._policy.discard_edits
        for key in sorted({*before, *new, *also_reset}):
            old, mine, theirs = before.get(key), stored.get(key), new.get(key)
            if old == theirs and not resets:
                continue
            if leaving.same_value(mine, theirs):
                if theirs is not None and not resets:
                    recorded[key] = old
                continue
            is_unedited = leaving.same_value(mine, old) and not self._plan.is_guessed
            if is_unedited or self._file_wins(node_id, f"{place}{key}", _shown(mine), _shown(theirs)):
                updates[key] = theirs
        return updates, {key: value for key, value in recorded.items() if value is not None}

    def _merge_links(self, node_id: str, before: Entry, new: Entry) -> dict[LinkKey, Properties]:
        """Returns the links for the new baseline."""
        stored: defaultdict[LinkKey | None, list[Link]] = defaultdict(list)
        for link in self._stored.links_from[node_id]:
            stored[self._stored.key_of(link)].append(link)
        recorded, removed = dict(new.links), before.links.keys() - new.links.keys()
        for key in sorted(removed):
            if imported := _imported_among(stored[key], before.links[key]):
                self._remove_link(node_id, key, imported, before.links[key])
        for key, properties in new.links.items():
            old = before.links.get(key)
            if old is None and stored[key]:
                del recorded[key]
            elif old is None:
                # With no baseline, a link that is merely missing may be one that the user deleted.
                in_doubt = self._plan.is_guessed and not removed and self._existed(key[1])
                if not in_doubt or self._file_wins(node_id, _link_name(key), "as absent", "present"):
                    self._create_link(node_id, key, properties)
            elif imported := _imported_among(stored[key], old):
                place = f"{_link_name(key)}, "
                updates, recorded[key] = self._merge_properties(node_id, place, old, imported.properties, properties)
                if updates:
                    self._plan.link_updates[imported.element] = imported, updates
            elif not stored[key] and self._comes_back(node_id, key, is_changed=old != properties):
                self._create_link(node_id, key, properties)
        return recorded

    def _remove_link(self, node_id: str, key: LinkKey, link: Link, before: Properties) -> None:
        edits = {name: value for name, value in link.properties.items() if value != before.get(name)}
        del edits[IMPORTED]
        if not edits or self._file_wins(node_id, _link_name(key), f"with {_shown(edits)}", "removed"):
            self._plan.deleted_links[link.element] = link
        else:
            self._plan.link_updates[link.element] = link, {IMPORTED: None}

    def _comes_back(self, node_id: str, key: LinkKey, is_changed: bool) -> bool:
        """Of an imported link that the user deleted."""
        if self._policy.discard_edits or key[1] in self._revived:
            return True
        return is_changed and self._file_wins(node_id, _link_name(key), "as deleted", "changed")

    def _create_link(self, node_id: str, key: LinkKey, properties: Properties) -> None:
        ends = self._stored.link_ends
        start, end = self._plan.reference(node_id), self._plan.reference(key[1]) if ends is None else ends.get(key[1])
        if start and end:
            self._plan.new_links.append(NewLink(start, key[0], end, {**properties, IMPORTED: True}))

    def _existed(self, end: str) -> bool:
        return self._stored.link_ends is not None or end in self._stored.elements

    def _file_wins(self, node_id: str, what: str, stored: str, file: str) -> bool:
        """Records a clash, and says which side the user chose."""
        self._plan.clashes.append(Clash(node_id, what, stored, file))
        return self._policy.file_wins


def _imported_among(links: list[Link], properties: Properties) -> Link | None:
    """A user may have made a twin of an imported link, even with its mark. The one most like the import's is ours."""
    marked = [link for link in links if link.properties.get(IMPORTED) is True]
    as_imported = {**properties, IMPORTED: True}
    return max(
        marked,
        key=lambda link: (link.properties == as_imported, link.properties.keys() >= as_imported.keys()),
        default=None,
    )


def _link_name(key: LinkKey) -> str:
    return f"{key[0]} {key[1]}"


def _shown(value: Any) -> str:
    text = "nothing" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
