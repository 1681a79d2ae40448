"""Information content: -ln of the share of something that a concept or any of its descendants holds."""

import numpy as np

from ontokin.taxonomy.hierarchy import UP_BITS, Hierarchy
from ontokin.taxonomy.ragged import Floats, Ragged, batches, distinct, offsets_of


def from_counts(hierarchy: Hierarchy, counts: Floats) -> Floats:
    """`counts` are each concept's own. With 1 for each, this is the information in the graph's shape."""
    own = np.bincount(hierarchy.leader, counts, len(hierarchy))
    held = np.bincount(hierarchy.lineage.values >> UP_BITS, np.repeat(own, hierarchy.lineage.lengths()), len(hierarchy))
    return from_shares(hierarchy, held / (counts.sum() or 1))


def from_sets(hierarchy: Hierarchy, sets: Ragged) -> Floats:
    return from_shares(hierarchy, holders(hierarchy, sets).lengths() / max(int(np.count_nonzero(sets.lengths())), 1))


def holders(hierarchy: Hierarchy, sets: Ragged) -> Ragged:
    """For each leader, the sets that hold it or a descendant."""
    found = [np.zeros(0, np.int64)]
    for part in batches(sets.lengths(), 1 << 16):
        owner, members = sets.gather(np.arange(part.start, part.stop))
        place, entries = hierarchy.lineage.gather(hierarchy.leader[members])
        found.append(distinct((entries >> UP_BITS) * len(sets) + owner[place] + part.start))
    concept, holder = np.divmod(np.sort(np.concatenate(found)), max(len(sets), 1))
    return Ragged(offsets_of(np.bincount(concept, minlength=len(hierarchy))), holder)


def from_shares(hierarchy: Hierarchy, shares: Floats) -> Floats:
    """A concept that was never seen is as informative as its most informative ancestor, which keeps Lin within 1."""
    seen = np.abs(np.log(np.minimum(shares, 1), out=np.zeros(len(shares)), where=shares > 0))
    leaders = np.flatnonzero(hierarchy.lineage.lengths())
    seen[leaders] = np.maximum.reduceat(seen[hierarchy.lineage.values >> UP_BITS], hierarchy.lineage.offsets[leaders])
    information: Floats = seen[hierarchy.leader]
    return information
