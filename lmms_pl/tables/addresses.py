"""The ways to name a table: `bundled`, a folder, a zip file, `hf://owner/name` or a web address."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.folders import BUNDLED_FOLDER, MULTILINGUAL_FOLDER, user_path

BUNDLED, MULTILINGUAL = "bundled", "bundled-multilingual"
_FOLDERS = {BUNDLED: BUNDLED_FOLDER, MULTILINGUAL: MULTILINGUAL_FOLDER}

HUB = "hf://"
WEB = ("https://", "http://")


def is_bundled(address: object) -> bool:
    """Whether it names a table in this package. A table of the user's by that name wins."""
    return str(address) in _FOLDERS and not Path(str(address), "table.json").exists()


def bundled_address(name: str) -> str:
    """Return a bundled table's address: its folder, if a table of the user's has its name."""
    return name if is_bundled(name) else str(_FOLDERS[name])


def names_a_table(name: str) -> bool:
    """Whether a name that may be a model's or a table's is a table's."""
    path = user_path(name)
    is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
    return (
        name.startswith((HUB, *WEB)) or name in _FOLDERS or is_zip or (path / "table.json").exists()
    )


def listed_tables(table: object) -> list[str]:
    """The members of `table=[a,b]`, or the one table, or none."""
    if isinstance(table, str) or not isinstance(table, Sequence):
        return [] if table is None else [str(table)]
    if not table or not all(isinstance(name, str | int | PathLike) for name in table):
        raise ConfigError("A list of tables needs a name for each, as in [bundled,roberta-base].")
    return [str(name) for name in table]


def folder_of(address: object) -> Path:
    """The table's folder on this machine. It is downloaded or unpacked at its first use."""
    if is_bundled(address):
        return _FOLDERS[str(address)]
    name, path = str(address), user_path(address)
    if not (name.startswith((HUB, *WEB)) or path.is_file()):
        return path
    from lmms_pl.tables import downloads  # slow to import

    if name.startswith(HUB):
        return downloads.from_hub(name.removeprefix(HUB))
    return (
        downloads.from_web(name, shown(name)) if name.startswith(WEB) else downloads.from_zip(path)
    )


def shown(address: object) -> str:
    """An address without its password or query, which may be a secret.

    >>> shown("https://me:secret@example.org/table.zip?token=secret")
    'https://example.org/table.zip'
    """
    if not (name := str(address)).startswith(WEB):
        return name
    parts = urlsplit(name)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
