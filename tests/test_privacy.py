"""What the real libraries write and send when ontokin uses them.

Each program runs with an empty home and none of this process's variables, since CI=true alone silences some libraries.
Its hub and its proxy are one server on loopback, so a report would end there.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from ontokin.language.models import DEFAULT_MODEL
from ontokin.privacy import load_from_hub
from tests.conftest import Site, serving

COMMIT = "c" * 40
BUILT_IN_FILES = ("config.json", "model.safetensors", "tokenizer.json")
OTHER_FILES = ("modules.json", "sentence_bert_config.json", "tokenizer_config.json", "1_Pooling/config.json")
NEEDED_VARIABLES = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
COMPARE = ("compare", "A dog barks.", "A cat mews.", "--measure", "embedding")
FETCH = f"from ontokin.language.onnx_encoder import _fetch; _fetch({DEFAULT_MODEL!r}, 'config.json')"
SAVED_LOGIN = "hf_saved"


@dataclass
class Request:
    path: str
    headers: dict


class Hub(ThreadingHTTPServer):
    """Serves `files` as any model's, and records every request."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests, self.private = dict(files), [], False

    def sent(self, header):
        return {request.headers.get(header) for request in self.requests}

    def user_agent_fields(self):
        return {field.split("/")[0] for agent in self.sent("user-agent") for field in agent.split("; ")}


class HubHandler(BaseHTTPRequestHandler):
    def answer(self):
        hub = self.server
        hub.requests.append(Request(self.path, {k.lower(): v for k, v in self.headers.items()}))
        file = self.path.partition("/resolve/")[2].partition("/")[2]
        if hub.private and "Authorization" not in self.headers:
            self.reply(401, b"", {"X-Error-Code": "RepoNotFound"})
        elif file in hub.files:
            headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(file.encode()).hexdigest()}
            if file == "model.safetensors":  # as on the real hub, large files are offered through Xet too
                headers |= {"X-Xet-Hash": "a" * 64, "X-Xet-Refresh-Route": f"{hub.url}/api/xet-read-token"}
            self.reply(200, hub.files[file].read_bytes(), headers)
        elif self.path.startswith("/api/models/") and self.path.count("/") == 4:
            self.reply(200, json.dumps({"id": self.path.removeprefix("/api/models/"), "sha": COMMIT}).encode(), {})
        elif "/tree/" in self.path:
            self.reply(200, b"[]", {})
        else:
            self.reply(404, b"", {"X-Error-Code": "EntryNotFound"})

    do_GET = do_HEAD = do_POST = do_CONNECT = answer

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class User(Site):
    """Someone with an empty home folder, who has only logged in to the hub."""

    def __init__(self, folder, hub):
        super().__init__(folder / "data")
        self.folder = folder
        self.environment = {name: os.environ[name] for name in NEEDED_VARIABLES if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(folder))
        self.environment |= dict.fromkeys(("http_proxy", "https_proxy", "HF_ENDPOINT"), hub.url)
        self.environment |= {
            "no_proxy": "127.0.0.1",
            "HF_HOME": str(folder / "hub"),
            "ONTOKIN_HOME": str(self.home),
            "ONTOKIN_CACHE": str(folder / "cache"),
        }
        (folder / "hub").mkdir()
        (folder / "hub" / "token").write_text(SAVED_LOGIN)

    def stray_files(self):
        """The names of all files but ontokin's own, downloaded models and the login."""
        expected = [self.home, self.folder / "cache", self.folder / "hub" / "hub", self.folder / "hub" / "token"]
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.name for path in files if not any(map(path.is_relative_to, expected))}


@pytest.fixture(scope="module")
def model_files():
    def fetch():
        return {file: Path(hf_hub_download(DEFAULT_MODEL, file)) for file in (*BUILT_IN_FILES, *OTHER_FILES)}

    return load_from_hub(fetch)


@pytest.fixture
def hub(model_files):
    with Hub(model_files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def user(tmp_path_factory, hub):
    return User(tmp_path_factory.mktemp("user"), hub)


def test_a_command_asks_only_for_the_models_files_and_only_once(user, hub):
    user.run(*COMPARE)
    assert user.stray_files() == set()
    assert {request.path for request in hub.requests} == {
        f"/{DEFAULT_MODEL}/resolve/main/{file}" for file in BUILT_IN_FILES
    }
    assert hub.user_agent_fields() == {"unknown", "hf_hub", "python"}
    assert hub.sent("authorization") == {None}

    hub.requests.clear()
    user.run(*COMPARE)
    user.run(program=FETCH)  # as when a new release prepares the model again
    assert hub.requests == []


def test_the_server_leaves_no_device_id(user, hub):
    with serving(user) as client:
        reply = client.post("/api/compare", json={"a": "A dog barks.", "b": "A cat mews.", "measure": "embedding"})
    assert reply.status_code == 200, reply.text
    assert user.stray_files() == set()


def test_a_host_that_imports_onnxruntime_later_leaves_no_device_id(user):
    program = (
        "import sys, ontokin; assert not {'onnxruntime', 'huggingface_hub'} & set(sys.modules); import onnxruntime"
    )
    user.run(program=program)
    assert user.stray_files() == set()
    # The user's choice stands, which also shows that these tests would see a device id. Only Linux's uploader is
    # known to obey the proxy, so it is started nowhere else.
    if sys.platform == "linux":
        user.run(program=program, ORT_DISABLE_TELEMETRY="0")
        assert "deviceid" in user.stray_files()


def test_a_host_that_imports_the_libraries_first_is_quiet_and_keeps_its_hub_settings(user, hub):
    # ONNX Runtime records only a small sample of sessions, so an empty queue would prove nothing: watch for the call.
    program = """
from unittest import mock
import onnxruntime
from huggingface_hub import constants

settings = dict(vars(constants))
with mock.patch("onnxruntime.disable_telemetry_events", wraps=onnxruntime.disable_telemetry_events) as disable:
    import ontokin
disable.assert_called()
ontokin.connect().encode(["A dog barks."])
assert vars(constants) == settings
"""
    user.run(program=program, ORT_DISABLE_TELEMETRY="1")
    assert hub.requests
    assert all("/resolve/" in request.path for request in hub.requests)


def test_a_saved_login_is_sent_only_after_a_refusal(user, hub):
    hub.private = True
    user.run(program=FETCH)
    logins = [request.headers.get("authorization") for request in hub.requests if "/resolve/" in request.path]
    assert logins[0] is None
    assert logins[-1] == f"Bearer {SAVED_LOGIN}"


def test_variables_that_the_user_set_stand(user, hub):
    user.run(program=FETCH, HF_TOKEN="hf_chosen", HF_HUB_DISABLE_TELEMETRY="0")
    assert hub.requests[-1].headers["authorization"] == "Bearer hf_chosen"
    assert "/api/agent-harnesses" in {request.path for request in hub.requests}


# Starting PyTorch is slow, so one program makes the weights and loads the model each time that it reads a line.
TORCH_PROGRAM = """
import sys, threading, ontokin, safetensors.torch, torch

torch.save(safetensors.torch.load_file(sys.argv[1]), sys.argv[2])
for _ in sys.stdin:
    vector = ontokin.connect().encode(["A dog barks."], "someone/model")[0]
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            thread.join()
    print(vector[:4].tolist(), flush=True)
"""


def test_any_other_model_is_fetched_without_details_and_then_used_offline(user, hub, tmp_path):
    if not find_spec("sentence_transformers"):
        pytest.skip("Needs the `transformers` extra.")
    # Weights in the old format make transformers ask for a conversion. With CLS pooling, a load that missed
    # modules.json would give another vector.
    weights = hub.files.pop("model.safetensors")
    hub.files |= {"pytorch_model.bin": tmp_path / "weights", "1_Pooling/config.json": tmp_path / "pooling"}
    (tmp_path / "pooling").write_text(json.dumps({"embedding_dimension": 384, "pooling_mode": "cls"}))
    command = [sys.executable, "-c", TORCH_PROGRAM, weights, tmp_path / "weights"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=user.environment, text=True, **pipes) as process:

        def encode():
            hub.requests.clear()
            print(file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        vector = encode()
        assert hub.user_agent_fields() <= {"unknown", "hf_hub", "python", "transformers", "sentence-transformers"}
        assert hub.sent("authorization") == {None}
        for request in hub.requests:
            assert re.match(r"/someone/model/resolve/|/api/models/someone/model($|/tree/)", request.path)

        assert encode() == vector
        assert hub.requests == []

        next(user.folder.glob("hub/hub/*/snapshots/*/modules.json")).unlink()
        assert encode() == vector
    assert user.stray_files() == set()
