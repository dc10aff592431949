"""Bringing a shared table onto this machine: from the hub, from the web, or out of a zip file."""

import logging
import re
import shutil
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import urldefrag, urlsplit
from zipfile import BadZipFile, ZipFile

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

from lmms_pl.storage import transfer
from lmms_pl.storage.cache import Cache, digest_files
from lmms_pl.storage.checksums import CHECKSUMS, damage
from lmms_pl.storage.errors import ConfigError, DataError, DownloadError
from lmms_pl.storage.hub_errors import explaining_failures
from lmms_pl.tables.stored import CONTENTS, EXAMPLES, LESSONS, MANIFEST, NOTICE, files_of

log = logging.getLogger(__name__)

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# The last two are what `zipfile` raises for a password, and for an unknown kind of compression.
_BAD_ZIP = (BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)


def from_hub(address: str) -> Path:
    """The folder of `owner/name[@revision]`. The hub is asked only if this machine lacks a file."""
    name, _, typed = address.rstrip("/").partition("@")
    revision, advice = typed or None, f"download https://huggingface.co/{name} and name its folder"
    with explaining_failures("table", name, advice):
        manifest = try_to_load_from_cache(name, MANIFEST, revision=revision)
        if isinstance(manifest, str) and _is_whole(Path(manifest).parent):
            return Path(manifest).parent
        folder = Path(hf_hub_download(name, MANIFEST, revision=revision)).parent
        # These come first, so that a folder with the rest has them too.
        for file in (CHECKSUMS, EXAMPLES, NOTICE, *LESSONS):
            try:
                hf_hub_download(name, file, revision=folder.name)
            except LocalEntryNotFoundError:  # the hub is out of reach
                raise
            except EntryNotFoundError:
                log.debug("The table %s has no %s, which is optional.", name, file)
        for file in files_of(folder):
            hf_hub_download(name, file, revision=folder.name)
        return folder


def from_web(address: str, shown: str) -> Path:
    """The folder of a zip file on the web. `shown` is its address without any secret."""
    url, fragment = urldefrag(address)
    if fragment and not re.fullmatch("sha256=[0-9a-fA-F]{64}", fragment):
        raise ConfigError(f"After {shown}, # must be followed by sha256= and 64 hex digits.")
    if url.startswith("http:") and not fragment and urlsplit(url).hostname not in _THIS_MACHINE:
        raise ConfigError(f"{shown} is not secure. Use https, or end it in #sha256=ITS_CHECKSUM.")

    def build(entry: Path) -> None:
        log.info("Downloading the table %s, once", shown)
        try:
            transfer.download(url, entry / "zip", fragment.replace("=", ":") or None)
        except (OSError, ValueError) as error:
            cause = transfer.cause(error)
            raise DownloadError(f"Could not download the table {shown}: {cause}.") from None
        _unpack(entry / "zip", entry / "table", shown)
        (entry / "zip").unlink()

    return Cache().entry("tables", {"address": address}, build, f"the table {shown}") / "table"


def from_zip(file: Path) -> Path:
    """The folder of a zip file on this machine."""

    def build(entry: Path) -> None:
        _unpack(file, entry / "table", str(file))

    key = {"zip": digest_files([file])}
    return Cache().entry("tables", key, build, f"the table in {file.name}") / "table"


def _is_whole(folder: Path) -> bool:
    return all((folder / file).is_file() for file in files_of(folder))


def _unpack(file: Path, folder: Path, shown: str) -> None:
    """Copy out a table's own files, under names that are ours and never the archive's."""
    try:
        with ZipFile(file) as archive:
            # Some Windows programs write backslashes.
            paths = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist()}
            tops = [path.parent for path in paths if path.name == MANIFEST]
            if len(tops) != 1:
                raise DataError(f"{shown} must hold one table, but has {len(tops)} {MANIFEST}.")
            ours = {name: tops[0] / name for name in (*CONTENTS, *LESSONS)}
            members = {name: paths[path] for name, path in ours.items() if path in paths}
            members.pop("inventory", None)
            if sum(member.file_size for member in members.values()) > transfer.MOST_BYTES:
                raise DataError(f"{shown} unpacks to over {transfer.MOST_BYTES:,} bytes.")
            (folder / "inventory").mkdir(parents=True)
            for name, member in members.items():
                with archive.open(member) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except _BAD_ZIP as error:
        raise DataError(
            f"{shown} is not a sense table, which is a folder or a sound zip file of one: {error}."
        ) from error
    if missing := [name for name in files_of(folder) if name not in members]:
        raise DataError(f"The table {shown} is damaged: {missing[0]} is missing.")
    if CHECKSUMS in members and (found := damage(folder)):
        raise DataError(f"The table {shown} is damaged: {found}.")
