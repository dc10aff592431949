"""A tagger as a folder: its table, and beside that its terms and corrections as plain text."""

from collections.abc import Mapping
from pathlib import Path

from lmms_pl.errors import ConfigError
from lmms_pl.senses.stored import CONTENTS, CORRECTIONS, TERMS, copy_table, lessons_in
from lmms_pl.storage.files import staged, write_together
from lmms_pl.storage.outputs import check_output
from lmms_pl.storage.saved_rows import json_lines
from lmms_pl.tables.ensemble import Ensemble
from lmms_pl.tables.source import SenseSource
from lmms_pl.tagging.teaching import Teacher


class Saver:
    """Saves what a teacher knows, and never over lessons that it has not seen."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, source = teacher, teacher.annotator.source
        # The lessons in each folder, as they were when they were read or written.
        self._seen = {source.folder.resolve(): teacher.lessons_read} if source.folder else {}

    def save(self, folder: Path) -> None:
        folder, annotator = folder.resolve(), self._teacher.annotator
        inventory = annotator.source.inventory
        lessons = {
            TERMS: json_lines(term.saved_row(inventory) for term in annotator.terms),
            CORRECTIONS: json_lines(own.saved_row(inventory) for own in self._teacher.lessons),
        }
        if folder.is_dir() and any(folder.iterdir()):
            self._check_replaceable(folder)
            _write(lessons, folder)
        else:
            check_output(folder, CONTENTS)
            with staged(folder, private=True) as draft:
                if isinstance(annotator.source, Ensemble):
                    draft.mkdir(exist_ok=True)
                else:
                    _copy_table(annotator.source, draft)
                _write(lessons, draft)
        self._seen[folder] = {name: text.encode() for name, text in lessons.items()}

    def _check_replaceable(self, folder: Path) -> None:
        if not (found := lessons_in(folder)):
            raise ConfigError(f"{folder} is not empty, nor a saved tagger. Name a new folder.")
        if folder not in self._seen:
            raise ConfigError(
                f"{folder} holds another tagger's terms and corrections. Name a new folder, or add "
                "to those by opening it as the table."
            )
        if found != self._seen[folder]:
            raise ConfigError(
                f"The terms or corrections in {folder} have changed since this tagger read them. "
                "Name a new folder."
            )


def _write(lessons: Mapping[str, str], folder: Path) -> None:
    write_together({folder / name: text for name, text in lessons.items()})


def _copy_table(source: SenseSource, folder: Path) -> None:
    if source.folder is None:
        source.whole_table().save(folder, examples=source.examples())
    else:
        copy_table(source.folder, folder, source.inventory.credits)
