"""Keeping the relationships that others attached to a source's concepts when it is imported again."""

from typing import NamedTuple

from ontokin.schema.records import Generation
from ontokin.store.connection import Transaction


class Carried(NamedTuple):
    kept: int = 0
    dropped: int = 0
    structural: bool = False  # some join two concepts, and so may shape the hierarchy


def carry(tx: Transaction, old: Generation, new: Generation | None) -> Carried:
    """Copies each link to the concept with the same id or IRI. The originals go with the old nodes."""
    rows = tx.run(f"""
        MATCH (c:{old.label})-[r]-() WHERE r.imported IS NULL OR NOT startNode(r):{old.label}
        WITH DISTINCT r
        RETURN elementId(r), [n IN [startNode(r), endNode(r)] | [elementId(n), n:{old.label}, n.id, n.iri]],
            all(n IN [startNode(r), endNode(r)] WHERE n:Concept OR n:{old.label})
    """).values()
    if not rows or new is None:
        return Carried(0, len(rows))
    ends = [end for _, pair, _ in rows for end in pair if end[1]]
    heirs = tx.run(
        f"MATCH (c:{new.label}:Concept) WHERE c.id IN $ids OR c.iri IN $iris RETURN c.id, c.iri, elementId(c)",
        ids=list({str(end[2]) for end in ends}),
        iris=list({str(end[3]) for end in ends}),
    ).values()
    by_id = {concept_id: element for concept_id, _, element in heirs}
    by_iri = {iri: element for _, iri, element in heirs if iri}

    def heir(element: str, replaced: bool, concept_id: object, iri: object) -> str | None:
        return (by_id.get(str(concept_id)) or by_iri.get(str(iri))) if replaced else element

    moves = [move for link, (start, end), _ in rows if all(move := [link, heir(*start), heir(*end)])]
    tx.run(
        """UNWIND $moves AS move
        MATCH ()-[r]->() WHERE elementId(r) = move[0]
        MATCH (a) WHERE elementId(a) = move[1] MATCH (b) WHERE elementId(b) = move[2]
        CREATE (a)-[copy:$(type(r))]->(b) SET copy = properties(r) DELETE r""",
        moves=moves,
    ).consume()
    return Carried(len(moves), len(rows) - len(moves), any(structural for _, _, structural in rows))
