"""Keeping the relationships that others attached to our nodes when those are replaced."""

from dataclasses import dataclass

from ontokin.schema.records import Generation
from ontokin.store.connection import Transaction


@dataclass(frozen=True)
class Carried:
    kept: int = 0
    dropped: int = 0
    structural: bool = False  # some join two concepts, and so may shape the hierarchy

    def __add__(self, other: "Carried") -> "Carried":
        return Carried(self.kept + other.kept, self.dropped + other.dropped, self.structural or other.structural)


def carry(tx: Transaction, old: Generation, new: Generation | None, limit: int) -> Carried:
    """Moves up to `limit` links to the node with the same id or IRI, and deletes those that have none."""
    rows = tx.run(
        f"""MATCH (c:{old.label})-[r]-()
        WHERE r.imported IS NULL OR NOT startNode(r):{old.label}|OntokinProfile|OntokinDocument
        WITH DISTINCT r LIMIT $limit WITH r, [startNode(r), endNode(r)] AS ends
        RETURN elementId(r), [n IN ends | [elementId(n), n:{old.label}, n.id, n.iri]],
            all(n IN ends WHERE n:Concept|OntokinTerm)""",
        limit=limit,
    ).values()
    if not rows:
        return Carried()
    ends = [end for _, pair, _ in rows for end in pair if end[1]]
    heirs = []
    if new:
        heirs = tx.run(
            f"""MATCH (c:{new.label}:{new.visible}) WHERE c.id IN $ids OR c.iri IN $iris
            RETURN c.id, c.iri, elementId(c)""",
            ids=list({str(end[2]) for end in ends}),
            iris=list({str(end[3]) for end in ends}),
        ).values()
    by_id = {name: element for name, _, element in heirs}
    by_iri = {iri: element for _, iri, element in heirs if iri}

    def heir(element: str, replaced: bool, name: object, iri: object) -> str | None:
        return (by_id.get(str(name)) or by_iri.get(str(iri))) if replaced else element

    moves = [move for link, (start, end), _ in rows if all(move := [link, heir(*start), heir(*end)])]
    tx.run(
        """UNWIND $moves AS move
        MATCH ()-[r]->() WHERE elementId(r) = move[0]
        MATCH (a) WHERE elementId(a) = move[1] MATCH (b) WHERE elementId(b) = move[2]
        CREATE (a)-[copy:$(type(r))]->(b) SET copy = properties(r)""",
        moves=moves,
    ).consume()
    query = "UNWIND $links AS link MATCH ()-[r]->() WHERE elementId(r) = link DELETE r"
    tx.run(query, links=[link for link, _, _ in rows]).consume()
    return Carried(len(moves), len(rows) - len(moves), any(structural for _, _, structural in rows))
