"""The weights that the scripts have fitted."""

import json
from functools import cache
from pathlib import Path


@cache
def fitted(file: Path) -> dict[str, dict[str, float]]:
    """For each model in the file, the weight of each part."""
    loaded: dict[str, dict[str, float]] = json.loads(file.read_bytes())
    return loaded
