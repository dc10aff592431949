"""The ways to name a table: `bundled`, a folder, a zip file, `hf://owner/name` or a web address."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

from lmms_pl.encoding.names import HUB_IDS
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.storage.folders import user_path

BUNDLED, MULTILINGUAL = "bundled", "bundled-multilingual"
BUNDLED_FOLDER = Path(__file__).with_name("english")
MULTILINGUAL_FOLDER = Path(__file__).with_name("multilingual")  # it shares the other's inventory
BUNDLED_MODEL, MULTILINGUAL_MODEL = HUB_IDS["bert-base-uncased"], HUB_IDS["xlm-roberta-base"]
_FOLDERS = {BUNDLED: BUNDLED_FOLDER, MULTILINGUAL: MULTILINGUAL_FOLDER}

HUB = "hf://"
WEB = ("https://", "http://")


def is_bundled(address: object) -> bool:
    """Whether it names a table in this package. A table of the user's by that name wins."""
    return str(address) in _FOLDERS and not Path(str(address), "table.json").exists()


def bundled_for(model: str | None, language: str | None) -> str | None:
    """The address of the bundled table for a model, or else for a language, if there is one."""
    usual = BUNDLED_MODEL if language in (None, ENGLISH) else MULTILINGUAL_MODEL
    names = {BUNDLED_MODEL: BUNDLED, MULTILINGUAL_MODEL: MULTILINGUAL}
    name = names.get(usual if model is None else HUB_IDS.get(model, model))
    return name if name is None or is_bundled(name) else str(_FOLDERS[name])


def names_a_table(name: str) -> bool:
    """Whether a name that may be a model's or a table's is a table's."""
    path = user_path(name)
    is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
    return (
        name.startswith((HUB, *WEB)) or name in _FOLDERS or is_zip or (path / "table.json").exists()
    )


def table_for(member: str, language: str | None) -> str | None:
    """The address for one of `table=[a,b]`, or None if it names a model."""
    if member == BUNDLED and is_bundled(member):
        return bundled_for(None, language)
    return member if names_a_table(member) else None


def listed_tables(table: object) -> list[str]:
    """The members of `table=[a,b]`, or the one table, or none."""
    if isinstance(table, str) or not isinstance(table, Sequence):
        return [] if table is None else [str(table)]
    if not table or not all(isinstance(own, str | int | PathLike) for own in table):
        raise ConfigError("A list of tables needs a name for each, as in [bundled,roberta-base].")
    return [str(own) for own in table]


def folder_of(address: object) -> Path:
    """The table's folder on this machine. It is downloaded or unpacked at its first use."""
    if is_bundled(address):
        return _FOLDERS[str(address)]
    name, path = str(address), user_path(address)
    if not (name.startswith((HUB, *WEB)) or path.is_file()):
        return path
    from lmms_pl.tables import fetching  # slow to import

    if name.startswith(HUB):
        return fetching.from_hub(name.removeprefix(HUB))
    return fetching.from_web(name, shown(name)) if name.startswith(WEB) else fetching.from_zip(path)


def shown(address: object) -> str:
    """An address without its password or query, which may be a secret.

    >>> shown("https://me:secret@example.org/table.zip?token=secret")
    'https://example.org/table.zip'
    """
    if not (name := str(address)).startswith(WEB):
        return name
    parts = urlsplit(name)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
