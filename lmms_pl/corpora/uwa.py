"""SemCor with the Unambiguous Word Annotations of Loureiro and Camacho-Collados (2020)."""

from pathlib import Path
from typing import Any

from lmms_pl.corpora.raganato import Raganato
from lmms_pl.errors import DataError
from lmms_pl.storage.folders import data_folders, download_folder

_FILE = "semcor+uwa10.data.xml"


class SemCorUwa(Raganato):
    """A manual download. Without a `path`, it is sought in the data folders and two levels down."""

    has_semcor = True

    def __init__(self, path: Path | None = None, **options: Any) -> None:
        super().__init__(path or _find(), **options)


def _find() -> Path:
    for folder in data_folders():
        for depth in ("", "*/", "*/*/"):
            if found := sorted(folder.glob(depth + _FILE)):
                return found[0]
    raise DataError(
        f"UWA is a manual download. Get it from http://danlou.github.io/uwa/ and put {_FILE} and "
        f"semcor+uwa10.gold.key.txt in {download_folder() / 'uwa'}, or set corpus.path."
    )
