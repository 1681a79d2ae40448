"""Triples, and what they mean in OWL, RDFS and SKOS. Every ontology syntax is interpreted here, once."""
