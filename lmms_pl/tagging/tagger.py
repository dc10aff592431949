"""The Python API."""

from collections.abc import Sequence
from os import PathLike

from lmms_pl.storage.folders import user_path
from lmms_pl.tagging.answering import Answerer, checked_text
from lmms_pl.tagging.opening import open_teacher
from lmms_pl.tagging.pins import Correction
from lmms_pl.tagging.saving import Saver
from lmms_pl.tagging.settings import Settings
from lmms_pl.tagging.spans import Span, offsets
from lmms_pl.tagging.words import Sense
from lmms_pl.threads import one_at_a_time


class SenseTagger(Answerer):
    """Gives the words of plain text their senses.

    By default it uses a bundled table, which is for `bert-base-uncased`, or in another language
    for `xlm-roberta-base`. The first use of another model, corpus or inventory builds a table, and
    keeps it in the cache.
    Threads may share a tagger. Pickled, it holds only its arguments and its corrections, and
    opens its files anew.

    Args:
        model: a name such as `roberta-base`, a Hugging Face id or a folder; or a table.
        language: of the text, such as `es`. With it, an `inventory` is a dictionary whose senses
            come from their definitions alone, and nothing is built.
        table: a folder from `task=embed`, a zip file of one or its web address, `hf://owner/name`,
            or `bundled`. `model` is then needed only if its model has moved. Several in a list
            score together, and a model in that list stands for the table that is built for it.
        corpus: your own annotations, as CSV or JSON Lines, in place of SemCor.
        with_semcor: learn from SemCor as well as from `corpus`.
        inventory: your own senses, as CSV or JSON Lines, or another wordnet's folder.
        terms: your own senses on top of the inventory's, as CSV or JSON Lines.
        corrections: words with their right senses, as CSV or JSON Lines.
        device: `auto` takes a GPU if there is one; or `cpu`, `cuda`, `mps`.
        precision: of the model's weights: `32`, `bf16` or `int8`. `auto` is the fastest that is
            known to keep the model's answers.
        min_confidence: `tag` and `tag_many` leave out the words that have less, from 0 to 1.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        language: str | None = None,
        table: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
        corpus: str | PathLike[str] | None = None,
        with_semcor: bool = False,
        inventory: str | PathLike[str] | None = None,
        terms: str | PathLike[str] | None = None,
        corrections: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: int | str = "auto",
        min_confidence: float = 0.0,
    ) -> None:
        senses = model, table, corpus, with_semcor, inventory
        lessons = terms, corrections
        settings = Settings.of(*senses, device, min_confidence, *lessons, language, precision)
        self.__setstate__((settings, []))

    @property
    def credits(self) -> list[str]:
        """For a language's wordnets, and any spaCy pipeline of its own, the name and licence."""
        return self._annotator.credits

    @one_at_a_time()
    def __getstate__(self) -> tuple[Settings, list[Correction]]:
        return self._settings, self._teacher.corrections

    @one_at_a_time()
    def __setstate__(self, state: tuple[Settings, list[Correction]]) -> None:
        self._settings, corrections = state
        self._teacher = teacher = open_teacher(self._settings)
        super().__init__(teacher.annotator)
        self._saver = Saver(teacher)
        known = set(teacher.corrections)
        teacher.relearn(own for own in corrections if own not in known)

    @one_at_a_time()
    def learn(self, text: str, span: Span, sense: str | Sense) -> None:
        """Correct a word. Its sentence is right from now on, and similar uses follow.

        Args:
            span: `(start, end)` in characters, or a word or phrase of the text.
            sense: one of the word's: a key, a synset's name, your label, or a `Sense`.
        """
        name = sense.key if isinstance(sense, Sense) else sense
        self._teacher.learn(text, *offsets(checked_text(text), span), name)

    @one_at_a_time()
    def save(self, folder: str | PathLike[str]) -> None:
        """Write a copy of the table, with the terms and corrections. Open it as `table`.

        With several tables, it writes only the two files that `terms` and `corrections` take.
        """
        self._saver.save(user_path(folder))
