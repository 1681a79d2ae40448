"""The facade that Python, the command line and HTTP all use. Heavy modules load when a method needs them."""

from ontokin.knowledge.base import CYPHER_ROWS, CYPHER_SECONDS, KnowledgeBase, connect

__all__ = ["CYPHER_ROWS", "CYPHER_SECONDS", "KnowledgeBase", "connect"]
