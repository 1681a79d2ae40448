"""Questions about ICF triads: a concept's opposite, its forms, and its view under another."""

import numpy as np

from ontokin.algebra import Address
from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.queries.numbers import number_of
from ontokin.schema.graph import ANTONYM, CONTRARY_TO, FORM_OF
from ontokin.schema.results import Term, View


def opposites(source: OpenSource, term: str) -> list[Term]:
    """Stated opposites. Without any: concepts with the same parents but for one, which is swapped for its contrary."""
    index, parents = source.index, source.index.hierarchy.parents
    concepts = lookup.resolve(source, term).concepts
    found = index.relations.neighbours({CONTRARY_TO, ANTONYM}).gather(np.array(concepts))[1].tolist()
    own, contraries = set(parents[concepts[0]].tolist()), index.relations.neighbours({CONTRARY_TO})
    for parent in sorted(own) if len(own) > 1 and not found else ():
        for contrary in contraries[parent].tolist():
            wanted = own - {parent} | {contrary}
            found += [
                one for one in index.hierarchy.children[contrary].tolist() if set(parents[one].tolist()) == wanted
            ]
    return [index.term(concept) for concept in dict.fromkeys(found)]


def forms(source: OpenSource, term: str) -> list[Term]:
    index, whole = source.index, lookup.resolve(source, term).concepts[0]
    form, of = index.relations.of_types({FORM_OF})
    found = [index.term(concept) for concept in form[of == whole].tolist()]
    return sorted(found, key=lambda one: Address.parse(one.number or "0").steps)


def view(source: OpenSource, term: str, under: str) -> View:
    """The paper's polymorphism: the composite of the two, with the most general stored concepts that are both."""
    index, hierarchy = source.index, source.index.hierarchy
    a, b = (lookup.resolve(source, one).concepts[0] for one in (term, under))
    composite = Address.parse(number_of(index, a)).inherit(Address.parse(number_of(index, b)))
    both = hierarchy.under(np.array([a])) & hierarchy.under(np.array([b]))
    members = np.flatnonzero(both)
    place, parent = hierarchy.parents.gather(members)
    lower = both[parent] & (hierarchy.leader[parent] != hierarchy.leader[members[place]])
    tops = [index.term(concept) for concept in np.delete(members, place[lower]).tolist()]
    return View(index.term(a), index.term(b), str(composite), str(composite.trace()), tops)
