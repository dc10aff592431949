"""Vectors for every WordNet sense, from any frozen Transformer."""

from typing import TYPE_CHECKING

from lmms_pl.errors import ConfigError, DataError, DownloadError, LmmsError
from lmms_pl.tagging.words import Candidate, Neighbour, Word

__all__ = [
    "Candidate",
    "ConfigError",
    "DataError",
    "DownloadError",
    "LmmsError",
    "Neighbour",
    "SenseTagger",
    "Word",
]

if TYPE_CHECKING:
    from lmms_pl.tagging.tagger import SenseTagger
else:

    def __getattr__(name: str) -> object:
        """`SenseTagger` brings torch, which takes seconds to import."""
        if name != "SenseTagger":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lmms_pl.tagging.tagger import SenseTagger

        return SenseTagger
