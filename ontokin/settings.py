"""Where ontokin keeps its files, and which Neo4j it uses."""

import ipaddress
import os
import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from ontokin.errors import BadInputError

PRIVATE_FOLDER = "neo4j"  # within a home
_BOLT_PORT = 7687
_PRIVATE_HOST = "127.0.0.1"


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
        """Arguments win over the environment. An address of this home's private server counts as none."""
        variable = os.environ.get
        home = home or variable("ONTOKIN_HOME") or platformdirs.user_data_dir("ontokin", appauthor=False)
        folder = Path(home).expanduser().resolve()
        login = None
        if uri := uri or variable("NEO4J_URI"):
            login = Login(
                uri,
                username or variable("NEO4J_USERNAME") or "neo4j",
                password or variable("NEO4J_PASSWORD"),
                database or variable("NEO4J_DATABASE") or None,
            )
            if _names_private_server(login, folder / PRIVATE_FOLDER):
                login = None
        return cls(folder, login)


def cache_folder() -> Path:
    """Holds downloads, which all homes share."""
    folder = os.environ.get("ONTOKIN_CACHE") or platformdirs.user_cache_dir("ontokin", appauthor=False)
    return Path(folder).expanduser().resolve()


def whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise BadInputError(f"{variable} is {text!r}.", f"Set it to a whole number, such as {default}.")
    return int(text)


def _names_private_server(login: Login, folder: Path) -> bool:
    """The port alone can't tell: the server moves when its port is taken, and any server may take a free one."""
    try:
        address = urlsplit(login.uri)
        host, port = _loopback_address(address.hostname or ""), address.port or _BOLT_PORT
        current_port, password = (folder / "port").read_text(), (folder / "password").read_text()
        former_ports = (folder / "former-ports").read_text().split() if (folder / "former-ports").exists() else []
    except (OSError, ValueError):  # no address at all, or a home whose server never ran
        return False
    if host is None or str(port) not in (current_port, *former_ports):
        return False
    if login.password == password:  # it is random, so no other server has it
        return True
    runs_on_this_port = str(port) == current_port and _private_server_runs(folder)
    if runs_on_this_port and host == _PRIVATE_HOST:
        return True
    if _something_listens(host, port):
        return False
    # A password that isn't the private server's is meant for another server, which is down.
    return runs_on_this_port or login.password is None


def _loopback_address(host: str) -> str | None:
    """The IP address that this host stands for, if it is this machine's loopback. Asks no name server."""
    if host.rstrip(".") == "localhost":
        return _PRIVATE_HOST
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))  # which reads "127.1" too
    except (OSError, ValueError):
        return None
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_unspecified:  # a connection to 0.0.0.0 goes to loopback
        return _PRIVATE_HOST
    return str(address) if address.is_loopback else None


def _private_server_runs(folder: Path) -> bool:
    import psutil

    try:
        process = psutil.Process(int((folder / "run" / "neo4j.pid").read_text()))
        return f"--home-dir={folder}" in process.cmdline()  # after a kill, the id may be another program's
    except (OSError, ValueError, psutil.Error):
        return False


def _something_listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=2).close()
    except OSError:
        return False
    return True
