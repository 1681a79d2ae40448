"""Keeps ontokin's libraries from reporting to their makers. docs/privacy.md lists what each would do.

A variable that the user has set is left as it is. This module loads with `import ontokin`, so it imports those
libraries only when they are needed.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

Result = TypeVar("Result")

_ONNX_RUNTIME_SWITCH = "ORT_DISABLE_TELEMETRY"
_REFUSALS = (401, 403, 404)  # the hub answers for a private model as for a missing one
# The hub's settings belong to the whole process, so only one thread at a time may change and restore them.
_hub_settings = threading.RLock()


def disable_onnx_runtime_telemetry() -> None:
    """Importing onnxruntime writes a device id and starts an uploader, unless the variable is set by then.

    If a host program has imported it already, all that can be done is to stop further events.
    """
    if not os.environ.get(_ONNX_RUNTIME_SWITCH):
        os.environ[_ONNX_RUNTIME_SWITCH] = "1"
    onnxruntime = sys.modules.get("onnxruntime")
    if onnxruntime is not None and os.environ[_ONNX_RUNTIME_SWITCH] != "0":
        onnxruntime.disable_telemetry_events()


def load_from_hub(load: Callable[[], Result]) -> Result:
    """Returns `load()`, during which Hugging Face's libraries ask for a model's files and tell nothing else.

    A login saved by `hf auth login` would tie the download to an account, so it is sent only after a refusal.
    """
    from huggingface_hub import get_token

    try:
        with _quiet_hub(anonymous=not os.environ.get("HF_TOKEN")):
            return load()
    except Exception as error:
        if not _was_refused(error) or not get_token():
            raise
    with _quiet_hub(anonymous=False):
        return load()


@contextmanager
def _quiet_hub(anonymous: bool) -> Iterator[None]:
    """Puts every setting back afterwards, so that a host program's own use of the hub is as it was."""
    from huggingface_hub import constants

    switches = [
        "HF_HUB_DISABLE_TELEMETRY",  # else it looks for coding agents, and names them and PyTorch in each request
        "HF_HUB_DISABLE_XET",  # that downloader has reports and log files of its own; plain HTTP gets the same files
    ]
    if anonymous:
        switches.append("HF_HUB_DISABLE_IMPLICIT_TOKEN")
    with _hub_settings, ExitStack() as changes:
        # The hub copies these variables into constants on import, which a host program may have done already.
        for switch in switches:
            if not os.environ.get(switch):
                changes.enter_context(_attribute_set(constants, switch, True))
        # For a model without safetensors weights, transformers asks a service to convert it, even with
        # `local_files_only`.
        changes.enter_context(_variable_defaulted("DISABLE_SAFETENSORS_CONVERSION", "1"))
        # transformers puts a session id and PyTorch's version in its user agent, and has no setting to stop that.
        transformers_hub = sys.modules.get("transformers.utils.hub")
        if constants.HF_HUB_DISABLE_TELEMETRY and hasattr(transformers_hub, "http_user_agent"):
            changes.enter_context(_attribute_set(transformers_hub, "http_user_agent", _plain_user_agent))
        yield


def _plain_user_agent(user_agent: object = None) -> str:
    return "transformers"


def _was_refused(error: BaseException | None) -> bool:
    """Looks at the causes too, because the libraries wrap the hub's answer in errors of their own."""
    while error is not None:
        response = getattr(error, "response", None)
        if getattr(response, "status_code", None) in _REFUSALS:
            return True
        error = error.__cause__ or error.__context__
    return False


@contextmanager
def _attribute_set(module: object, name: str, value: object) -> Iterator[None]:
    before = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)


@contextmanager
def _variable_defaulted(name: str, value: str) -> Iterator[None]:
    if name in os.environ:
        yield
        return
    os.environ[name] = value
    try:
        yield
    finally:
        os.environ.pop(name, None)
