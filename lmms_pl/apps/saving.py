"""A tagger as a folder: its table, and beside that its terms and corrections as plain text."""

from pathlib import Path

from lmms_pl.disambiguate.ensembles import members_of
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.disambiguate.store import CorrectionStore, SavedRows
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.files import check_output, staged
from lmms_pl.tables.stored import CONTENTS, copy_table, lessons_in, save_table


def save_tagger(
    model: SenseModel,
    folder: Path,
    store: CorrectionStore | None,
    terms: SavedRows,
    corrections: SavedRows,
) -> CorrectionStore:
    """Save a tagger to a folder, but never over terms or corrections that it has not seen.

    Args:
        store: the one that last read or wrote this folder, if any. The one to use next is returned.
    """
    if folder.is_dir() and any(folder.iterdir()):
        store = _checked(folder, store)
        store.write(terms, corrections)
        return store
    check_output(folder, CONTENTS)
    with staged(folder, private=True) as draft:
        if model.folder:
            copy_table(model.folder, draft, model.inventory.credits)
        elif len(members_of(model)) == 1:
            save_table(model.whole_table(), draft)
        (store := CorrectionStore(draft)).write(terms, corrections)
    store.folder = folder
    return store


def _checked(folder: Path, store: CorrectionStore | None) -> CorrectionStore:
    if not lessons_in(folder):
        raise ConfigError(f"{folder} is not empty, nor a saved tagger. Name a new folder.")
    if store is None:
        raise ConfigError(
            f"{folder} holds another tagger's terms and corrections. Name a new folder, or add to "
            "those by opening it as the table."
        )
    if store.has_changed:
        raise ConfigError(
            f"The terms or corrections in {folder} have changed since this tagger read them. "
            "Name a new folder."
        )
    return store
