"""Ontologies in Neo4j, and an answer to: how similar, and why?"""

from ontokin.errors import (
    BadInputError,
    DownloadError,
    LimitError,
    OntokinError,
    StoreError,
    UnknownSourceError,
    UnknownTermError,
)
from ontokin.knowledge import KnowledgeBase, connect

__all__ = [
    "BadInputError",
    "DownloadError",
    "KnowledgeBase",
    "LimitError",
    "OntokinError",
    "StoreError",
    "UnknownSourceError",
    "UnknownTermError",
    "connect",
]
