"""Where files are."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]
BUNDLED = Path(__file__).parent.parent / "data"
