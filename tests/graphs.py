"""Small graphs, and ways to compare them."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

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
