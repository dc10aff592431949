"""The arguments of a tagger, in a form that means the same in any folder and any process."""

from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple, Self

from lmms_pl.inventory.language_codes import known_language
from lmms_pl.storage.folders import user_path
from lmms_pl.tables.addresses import is_bundled, listed_tables

Name = str | PathLike[str] | None


class Settings(NamedTuple):
    """The arguments of `SenseTagger`, which describes each."""

    model: str | None
    table: str | tuple[str, ...] | None
    corpus: str | None
    with_semcor: bool
    inventory: str | None
    device: str
    min_confidence: float
    terms: str | None
    corrections: str | None
    language: str | None = None
    precision: str = "auto"

    @classmethod
    def of(
        cls,
        model: Name,
        table: Name | Sequence[str | PathLike[str]],
        corpus: Name,
        with_semcor: bool,
        inventory: Name,
        device: str,
        min_confidence: float,
        terms: Name,
        corrections: Name,
        language: str | None = None,
        precision: int | str = "auto",
    ) -> Self:
        """Each name of an existing file or folder becomes an absolute path."""
        each = tuple(own if is_bundled(own) else str(_full(own)) for own in listed_tables(table))
        tables = each if isinstance(table, list | tuple) else next(iter(each), None)
        senses = _full(model), tables, _full(corpus), with_semcor, _full(inventory)
        code = None if language is None else known_language(language).code
        lessons = _full(terms), _full(corrections)
        return cls(*senses, device, min_confidence, *lessons, code, str(precision))


def _full(name: Name) -> str | None:
    if name is None:
        return None
    return str(user_path(name).absolute() if user_path(name).exists() else name)
