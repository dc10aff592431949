"""Where configs, data and the cache live."""

import os
import re
from pathlib import Path

import platformdirs

APP = "lmms_pl"
PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED_FOLDER = PACKAGE / "tables/english"
MULTILINGUAL_FOLDER = PACKAGE / "tables/multilingual"  # shares the English table's inventory


def config_folder() -> Path:
    """The Hydra configs: inside the package in a wheel, beside it in a checkout."""
    return PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"


def cache_folder() -> Path:
    return _from_environment("LMMS_CACHE") or platformdirs.user_cache_path(APP)


def data_folders() -> list[Path]:
    """The folders that may hold data sets, in the order in which they are searched."""
    chosen = _from_environment("LMMS_DATA")
    return [*([chosen] if chosen else []), platformdirs.user_data_path(APP)]


def download_folder() -> Path:
    """`LMMS_DATA`, or the user's data folder if that is unset or read-only."""
    first, *_ = folders = data_folders()
    existing = next(folder for folder in (first, *first.parents) if folder.exists())
    return first if os.access(existing, os.W_OK) else folders[-1]


def lessons_folder(inventory: str) -> Path:
    """Where a server keeps its lessons. It is never in `LMMS_DATA`, which others may share."""
    return platformdirs.user_data_path(APP) / "lessons" / re.sub(r"[^\w.]+", "-", inventory)


def user_path(path: object) -> Path:
    """Convert an option's value to a path, and expand `~`.

    Hydra reads `2024` as a number, and no shell expands `option=~/x`.
    """
    return Path(str(path)).expanduser()


def _from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return user_path(value).absolute() if value else None
