"""Released versions of ontokin, taken from git's history, to make the data that later ones must open."""

import io
import subprocess
import tarfile

import pytest

from tests.conftest import Site
from tests.inputs import ROOT

FORMAT_1 = "45669a0"


def released_site(commit, home, folder):
    """A site whose commands run that commit's code, which is unpacked into `folder`."""
    archive = subprocess.run(["git", "archive", commit, "ontokin"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"This checkout's history lacks the commit {commit}. Clone the whole repository.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    site = Site(home)
    site.environment |= {"PYTHONPATH": str(folder), "PYTHONSAFEPATH": "1", "ORT_DISABLE_TELEMETRY": "1"}
    return site
