"""Ontologies in Neo4j, and an answer to: how similar, and why?"""

from ontokin.errors import (
    BadInputError,
    DownloadError,
    LimitError,
    OntokinError,
    StoreError,
    UnknownSourceError,
    UnknownTermError,
    WouldLoseDataError,
)
from ontokin.knowledge import KnowledgeBase, connect
from ontokin.privacy import disable_onnx_runtime_telemetry

# Now, and not when a model is first used: by then the host program or another library may have imported onnxruntime.
disable_onnx_runtime_telemetry()

__all__ = [
    "BadInputError",
    "DownloadError",
    "KnowledgeBase",
    "LimitError",
    "OntokinError",
    "StoreError",
    "UnknownSourceError",
    "UnknownTermError",
    "WouldLoseDataError",
    "connect",
]
