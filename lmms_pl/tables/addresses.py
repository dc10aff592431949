"""The ways to name a table: `bundled`, a folder, a zip file, `hf://owner/name` or a web address."""

from pathlib import Path
from urllib.parse import urlsplit

from lmms_pl.storage.folders import user_path

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).with_name("english")
BUNDLED_MODEL = "google-bert/bert-base-uncased"

HUB = "hf://"
WEB = ("https://", "http://")


def is_bundled(address: object) -> bool:
    """Whether it names the table in this package. A table of the user's by that name wins."""
    return address == BUNDLED and not Path(BUNDLED, "table.json").exists()


def names_a_table(name: str) -> bool:
    """Whether a name that may be a model's or a table's is a table's."""
    path = user_path(name)
    is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
    return (
        name.startswith((HUB, *WEB)) or name == BUNDLED or is_zip or (path / "table.json").exists()
    )


def folder_of(address: object) -> Path:
    """The table's folder on this machine. It is downloaded or unpacked at its first use."""
    if is_bundled(address):
        return BUNDLED_FOLDER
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
