"""Runs the benchmarks, or the named ones: python -m benchmarks [NAME...]

They need scripts/fetch_test_data.sh, and keep their data in .data/benchmarks.
"""

import importlib
import sys

from benchmarks.bench import SITE

NAMES = (
    "wordnet",
    "imports",
    "reimports",
    "phenotypes",
    "encoding",
    "documents",
    "quality",
    "papers",
    "service",
    "interfaces",
)

try:
    for name in sys.argv[1:] or NAMES:
        module, _, job = name.partition(".")
        print(f"\n## {name}", flush=True)
        found = importlib.import_module(f"benchmarks.{module}")
        for run in [getattr(found, job)] if job else found.JOBS:
            run()
finally:
    SITE.stop()
