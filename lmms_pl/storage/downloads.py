"""Finding a data set on this machine, or else downloading it."""

import logging
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from time import sleep

import pooch
import requests
from filelock import FileLock

from lmms_pl.errors import DownloadError
from lmms_pl.storage.files import staged
from lmms_pl.storage.folders import data_folders, download_folder
from lmms_pl.storage.sources import Source

log = logging.getLogger(__name__)

_PAUSES = (1, 4)  # in seconds


def locate(source: Source) -> Path | None:
    """The data set's folder, or one of NLTK's zipped corpora, if this machine has it."""
    return next((path for path in _places(source) if path.is_file() or any(path.glob("*"))), None)


def fetch(source: Source) -> Path:
    """Locate the data set, downloading it on first use."""
    if found := locate(source):
        return found
    folder = download_folder() / source.folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not locate(source):
                _download(source, folder)
    except (OSError, ValueError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        wanted = " and ".join(str(folder / landmark) for landmark in source.landmarks)
        raise DownloadError(
            f"Could not download {source.title}: {_cause(error)}.\n"
            f"Get it from {source.url} and put its files where they give {wanted}"
        ) from error
    return folder


def _places(source: Source) -> Iterator[Path]:
    if not source.folder.startswith("nltk_data/"):
        yield from (root / source.folder for root in data_folders())
        return
    corpus = source.folder.removeprefix("nltk_data/")
    for root in _nltk_folders():
        yield from (root / corpus, root / f"{corpus}.zip")


def _nltk_folders() -> Iterator[Path]:
    yield from (root / "nltk_data" for root in data_folders())
    import nltk  # slow to import, and seldom reached

    yield from map(Path, nltk.data.path)


def _download(source: Source, folder: Path) -> None:
    log.info("Downloading %s (%s; %s)", source.title, source.makers, source.terms)
    pooch.get_logger().setLevel(logging.WARNING)
    with staged(folder) as draft:
        draft.mkdir()
        file = _retrieve(source, draft.parent)
        unpacked = draft.with_name("unpacked")
        if source.url.endswith(".zip"):
            with zipfile.ZipFile(file) as zipped:
                zipped.extractall(unpacked)
        elif source.url.endswith((".tgz", ".tar.gz")):
            with tarfile.open(file, "r:gz") as tarred:
                tarred.extractall(unpacked, filter="data")
        else:
            if file.read_bytes().lstrip().lower().startswith((b"<!doctype html", b"<html")):
                raise ValueError("the server sent a web page")
            unpacked.mkdir()
            file.rename(unpacked / source.landmarks[0])
        _take(unpacked, source.landmarks, draft)


def _retrieve(source: Source, folder: Path) -> Path:
    """It tries again after a transfer that was cut, or a server's passing fault."""
    for pause in (*_PAUSES, None):
        try:
            bar = sys.stderr.isatty()
            return Path(
                pooch.retrieve(source.url, source.checksum, "download", folder, progressbar=bar)
            )
        except requests.RequestException as error:
            status = 500 if error.response is None else error.response.status_code
            if pause is None or (status < 500 and status != 429):
                raise
            log.info("%s. Trying again.", _cause(error))
            sleep(pause)
    raise AssertionError("the last attempt returns or raises")


def _take(unpacked: Path, landmarks: tuple[str, ...], folder: Path) -> None:
    """Copy the part that holds each landmark: that with the folder's name, or the shallowest."""
    for landmark in landmarks:
        paths = unpacked.rglob(landmark)
        found = min(paths, key=lambda p: (folder.name not in p.parts, len(p.parts)), default=None)
        if found is None:
            raise ValueError(f"the archive has no {landmark}")
        shutil.copytree(found.parents[landmark.count("/")], folder, dirs_exist_ok=True)


def _cause(error: BaseException) -> str:
    """The innermost message: the HTTP client wraps it in several lines of its own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error).rstrip(".")
