"""Finding a data set on this machine, or else downloading it."""

import hashlib
import logging
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from lmms_pl.storage.errors import DownloadError
from lmms_pl.storage.files import staged
from lmms_pl.storage.folders import data_folders, download_folder
from lmms_pl.storage.sources import Source
from lmms_pl.storage.transfer import cause, download

log = logging.getLogger(__name__)

_FAULTS = (OSError, ValueError, EOFError, tarfile.TarError, zipfile.BadZipFile)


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
    except _FAULTS as error:
        wanted = " and ".join(str(folder / landmark) for landmark in source.landmarks)
        raise DownloadError(
            f"Could not download {source.title}: {cause(error)}.\n"
            f"Get it from {' or '.join((source.url, *source.mirrors))} and unpack it so that this "
            f"exists: {wanted}"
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
    """Download a data set from the first of its addresses that gives the right files."""
    log.info("Downloading %s (%s; %s)", source.title, source.makers, source.terms)
    *first, last = source.url, *source.mirrors
    for url in first:
        try:
            return _download_from(url, source, folder)
        except _FAULTS as error:
            log.info("%s failed: %s. Trying a mirror.", url, cause(error))
    return _download_from(last, source, folder)


def _download_from(url: str, source: Source, folder: Path) -> None:
    with staged(folder) as draft:
        draft.mkdir()
        file, unpacked = draft.with_name("download"), draft.with_name("unpacked")
        download(url, file, source.checksum, may_be_plain=bool(source.contents))
        if url.endswith(".zip"):
            with zipfile.ZipFile(file) as zipped:
                zipped.extractall(unpacked)
        elif url.endswith((".tgz", ".tar.gz")):
            _untar(file, unpacked)
        else:
            if file.read_bytes().lstrip().lower().startswith((b"<!doctype html", b"<html")):
                raise ValueError("the server sent a web page")
            unpacked.mkdir()
            file.rename(unpacked / source.landmarks[0])
        _take(unpacked, source.landmarks, draft)
        if source.contents:
            _keep_checked(draft, *source.contents)


def _untar(archive: Path, folder: Path) -> None:
    """Unpack plain files, and only inside the folder. `filter="data"` needs Python 3.11.4."""
    with tarfile.open(archive, "r:gz") as tarred:
        for member in tarred:
            path = (folder / member.name).resolve()
            if not path.is_relative_to(folder.resolve()):
                raise ValueError(f"{member.name} would lie outside the destination")
            if member.isfile() and (content := tarred.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)


def _keep_checked(folder: Path, pattern: str, checksum: str) -> None:
    """Delete all but the files that match the pattern, and verify their joint checksum."""
    found = hashlib.sha256()
    for file in sorted(filter(Path.is_file, folder.rglob("*")), key=Path.as_posix):
        if re.fullmatch(pattern, file.relative_to(folder).as_posix()):
            found.update(file.read_bytes().replace(b"\r\n", b"\n"))
        else:
            file.unlink()
    if found.hexdigest() != checksum:
        raise ValueError("the checksum of its files does not match the known one")


def _take(unpacked: Path, landmarks: tuple[str, ...], folder: Path) -> None:
    """Copy into `folder` the part of an unpacked archive that holds each landmark file.

    If several parts do, prefer one whose path has the folder's name, and then the shallowest.
    """
    for landmark in landmarks:
        paths = unpacked.rglob(landmark)
        found = min(paths, key=lambda p: (folder.name not in p.parts, len(p.parts)), default=None)
        if found is None:
            raise ValueError(f"the archive has no {landmark}")
        shutil.copytree(found.parents[landmark.count("/")], folder, dirs_exist_ok=True)
