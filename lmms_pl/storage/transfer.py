"""Downloading one file, with progress, a checksum, a size limit and retries."""

import hashlib
import logging
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import urljoin

import requests

from lmms_pl.storage.progress import ProgressMeter

log = logging.getLogger(__name__)

MOST_BYTES = 5_000_000_000

_PAUSES = (1, 4)  # seconds before each retry
_TIMEOUT = 30  # seconds before a request times out
_BLOCK = 2**18


def download(url: str, file: Path, checksum: str | None = None, may_be_plain: bool = False) -> None:
    """Download a URL to a file, or raise `OSError` or `ValueError`.

    An interrupted transfer, or a temporary server error, is retried.

    Args:
        checksum: `algorithm:hex`.
        may_be_plain: follow a redirect from HTTPS to HTTP, even without a checksum.
    """
    hooks = {} if checksum or may_be_plain else {"response": _refuse_downgrade}
    for pause in (*_PAUSES, None):
        try:
            _save(url, file, hooks)
            break
        except requests.RequestException as error:
            status = 500 if error.response is None else error.response.status_code
            if pause is None or (status < 500 and status != 429):
                raise
            log.info("%s. Trying again.", cause(error))
            sleep(pause)
    if checksum:
        algorithm, known = checksum.split(":")
        with file.open("rb") as stream:
            found = hashlib.file_digest(stream, algorithm).hexdigest()
        if found != known.lower():
            raise ValueError(f"its {algorithm} checksum {found} does not match the known one")


def cause(error: BaseException) -> str:
    """Return an error's innermost message, which the HTTP client wraps in lines of its own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error).partition(" for url: ")[0].rstrip(".")


def _save(url: str, file: Path, hooks: dict[str, Any]) -> None:
    with requests.get(url, stream=True, timeout=_TIMEOUT, hooks=hooks) as response:
        response.raise_for_status()
        announced = int(response.headers.get("Content-Length", 0))
        meter = ProgressMeter("Downloading", announced, drawn=announced > 0)
        try:
            with file.open("wb") as stream:
                for block in response.iter_content(_BLOCK):
                    meter.advance(stream.write(block))
                    if max(announced, stream.tell()) > MOST_BYTES:
                        raise ValueError(f"it has over {MOST_BYTES:,} bytes")
        finally:
            meter.stop()


def _refuse_downgrade(response: requests.Response, **_: Any) -> None:
    following = urljoin(response.url, response.headers.get("Location", ""))
    if response.url.startswith("https:") and not following.startswith("https:"):
        raise ValueError("the server redirects to plain HTTP, which is not secure")
