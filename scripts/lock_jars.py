"""List the jars of one Neo4j release with their SHA-256 sums. Needs Maven.

python scripts/lock_jars.py 2026.08.1 > ontokin/store/neo4j-2026.08.1.sha256
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>jars</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
</dependency></dependencies></project>"""


def main(version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "pom.xml").write_text(POM.format(version=version))
        options = [f"-Dmaven.repo.local={work}/jars", "-Dmdep.outputFile=jars.txt", "-DincludeScope=runtime"]
        command = ["mvn", "--batch-mode", "--strict-checksums", *options, "dependency:build-classpath"]
        subprocess.run(command, cwd=work, check=True, stdout=sys.stderr)
        for jar in map(Path, (work / "jars.txt").read_text().split(os.pathsep)):
            digest = hashlib.sha256(jar.read_bytes()).hexdigest()
            print(f"{digest}  {jar.relative_to(work / 'jars').as_posix()}")


if __name__ == "__main__":
    main(sys.argv[1])
