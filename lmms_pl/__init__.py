"""Vectors for every WordNet sense, from any frozen Transformer."""

from lmms_pl.errors import ConfigError, DataError, DownloadError, LmmsError

__all__ = ["ConfigError", "DataError", "DownloadError", "LmmsError"]
