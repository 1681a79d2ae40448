"""Downloads that are whole or absent."""

import hashlib
from pathlib import Path

import requests

from ontokin.errors import DownloadError, LimitError
from ontokin.files.atomic import replacing
from ontokin.progress import Advance

MAX_DOWNLOAD_BYTES = 8 << 30
_CONNECT_AND_READ_SECONDS = (15, 120)


def download(url: str, target: Path, advance: Advance, sha256: str | None = None) -> None:
    """Fetch `url` to `target`, calling `advance` with each count of bytes."""
    digest = hashlib.sha256()
    try:
        with (
            requests.get(url, stream=True, timeout=_CONNECT_AND_READ_SECONDS) as response,
            replacing(target) as file,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(1 << 18):
                file.write(chunk)
                digest.update(chunk)
                advance(len(chunk))
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise LimitError(f"{url} is larger than 8 GB.", "Import a smaller part of it.")
            if sha256 and digest.hexdigest() != sha256:
                raise DownloadError(
                    f"The download of {url} has the wrong checksum, and was discarded.",
                    "Run the command again. If that fails too, check your proxy or mirror.",
                )
    except requests.RequestException as error:
        raise DownloadError(
            f"Couldn't download {url}: {_reason(error)}.",
            "Check the address, your connection and any proxy (HTTPS_PROXY), then run the command again.",
        ) from error


def _reason(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    root: BaseException = error
    while root.__context__:
        root = root.__context__
    return str(root)
