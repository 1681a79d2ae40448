"""Where ontokin keeps its files, and which Neo4j it uses."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from ontokin.errors import BadInputError


@dataclass(frozen=True)
class Login:
    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None = None


@dataclass(frozen=True)
class Settings:
    home: Path
    login: Login | None  # None: the private server

    @classmethod
    def resolve(
        cls,
        home: str | os.PathLike[str] | None = None,
        uri: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> "Settings":
        """Arguments win over the environment."""
        variable = os.environ.get
        home = home or variable("ONTOKIN_HOME") or platformdirs.user_data_dir("ontokin", appauthor=False)
        login = None
        if uri := uri or variable("NEO4J_URI"):
            login = Login(
                uri,
                username or variable("NEO4J_USERNAME") or "neo4j",
                password or variable("NEO4J_PASSWORD"),
                database or variable("NEO4J_DATABASE") or None,
            )
        return cls(Path(home).expanduser().resolve(), login)


def cache_folder() -> Path:
    """Holds downloads, which all homes share."""
    folder = os.environ.get("ONTOKIN_CACHE") or platformdirs.user_cache_dir("ontokin", appauthor=False)
    return Path(folder).expanduser().resolve()


def whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise BadInputError(f"{variable} is {text!r}.", f"Set it to a whole number, such as {default}.")
    return int(text)
