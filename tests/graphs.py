"""Small graphs, and ways to compare them."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import neo4j

from ontokin.ingest import reading
from ontokin.progress import Progress

PREFIXES = """@prefix : <http://example.org/zoo#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix zoo: <http://example.org/zoo#> . @prefix skosxl: <http://www.w3.org/2008/05/skos-xl#> .
"""
ANIMALS = """id,parent,label
animal,,animal
mammal,animal,mammal
pet,animal,pet
dog,mammal|pet,dog
cat,mammal|pet,cat
whale,mammal,whale
goldfish,pet,goldfish
"""


def read(*paths, **options):
    return reading.read(
        [str(path) if hasattr(path, "suffix") else path for path in paths], reading.Options(**options), Progress()
    )


def by_id(ontology):
    return {concept.id: concept for concept in ontology.concepts}


def facts(ontology):
    return {edge[:3] for edge in ontology.edges}


def bolt(kb, query, **parameters):
    """As any other client would."""
    login = kb.database.login()
    with neo4j.GraphDatabase.driver(login.uri, auth=(login.username, login.password)) as driver:
        return [record.data() for record in driver.execute_query(query, parameters).records]


def everything(kb):
    """Every node with its links, but for ontokin's records and slots. Values are text, so that any date can be read."""
    shown = """COLLECT {{ UNWIND keys({0}) AS key WITH key, {0}[key] AS value ORDER BY key
        RETURN [key, valueType(value), CASE WHEN key <> 'page'
            THEN [one IN [] + value | CASE WHEN one IS :: FLOAT THEN one ELSE toString(one) END] END] }}"""
    query = f"""MATCH (n) WHERE NOT n:OntokinStore|OntokinSource
        RETURN [label IN labels(n) WHERE NOT label STARTS WITH 'OntokinSet'] AS labels, {shown.format("n")} AS facts,
        COLLECT {{ MATCH (n)-[r]->(m) RETURN [type(r), toString(m.id), {shown.format("r")}] }} AS links"""
    nodes = ((sorted(row["labels"]), row["facts"], sorted(map(repr, row["links"]))) for row in bolt(kb, query))
    return sorted(nodes, key=repr)


def stored(kb, source):
    """Everything about a source that Cypher can see."""
    nodes = "MATCH (c:Concept|OntokinResource {source: $s}) RETURN c {.*, source: null} AS c ORDER BY c.id"
    edges = """MATCH (a:Concept {source: $s})-[r]->(b) RETURN a.id, type(r), b.id, properties(r)
        ORDER BY a.id, type(r), b.id, r.predicate"""
    return list(kb.cypher(nodes, {"s": source})), list(kb.cypher(edges, {"s": source}))


@contextmanager
def serving(folder):
    """Yields the folder's address on loopback, and the list of paths asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
