"""The spaCy component `lmms`.

spaCy imports this module whenever it makes any pipeline, so it must stay quick to import.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from lmms_pl.inventory.language_codes import ENGLISH, KNOWN
from lmms_pl.languages.language import Parsed
from lmms_pl.languages.spacy_analysis import sentences_of
from lmms_pl.storage.files import write_text
from lmms_pl.tagging import extensions
from lmms_pl.tagging.settings import Settings
from lmms_pl.tagging.words import Word
from lmms_pl.threads import one_at_a_time

if TYPE_CHECKING:
    from lmms_pl.tagging.annotator import Annotator

_SAVED = "settings.json"


class SenseComponent:
    """Sets `token._.sense`, `span._.sense`, `doc._.senses` and `doc.spans["senses"]`.

    It opens its table at the first document, since a saved pipeline gives it its paths only after
    making it.
    """

    def __init__(self, nlp: Language, settings: Settings) -> None:
        self._nlp, self._settings = nlp, settings
        self._annotator: Annotator | None = None
        extensions.register()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, self._settings), {"_nlp": self._nlp}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            found: list[list[Word]] = [[] for _ in batch]
            texts = [doc.text for doc in batch]
            for number, sentence in self._opened().tagged(texts, self._sentences(batch)):
                found[number] += sentence.words
            for doc, words in zip(batch, found, strict=True):
                extensions.annotate(doc, words)
                yield doc

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self._settings._asdict()).encode()

    def from_bytes(self, saved: bytes, **_: Any) -> Self:
        """Take the full paths that were saved, but for those that this machine lacks."""
        given = self._nlp.get_pipe_config(next(n for n, c in self._nlp.components if c is self))
        before = json.loads(saved)
        self._settings = Settings(
            *(
                _restored(before.get(name), given.get(name), now)
                for name, now in self._settings._asdict().items()
            )
        )
        self._annotator = None
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        write_text(Path(path, _SAVED), self.to_bytes().decode())

    def from_disk(self, path: Path, **_: Any) -> Self:
        file = Path(path, _SAVED)
        return self.from_bytes(file.read_bytes()) if file.exists() else self

    @one_at_a_time()
    def _opened(self) -> "Annotator":
        from lmms_pl.tagging.opening import open_teacher  # slow to import

        self._annotator = self._annotator or open_teacher(self._settings).annotator
        return self._annotator

    def _sentences(self, docs: list[Doc]) -> Iterator[Parsed]:
        """The documents' sentences, as the pipeline has analysed them, or else as we do."""
        factories = {self._nlp.get_pipe_meta(name).factory for name in self._nlp.pipe_names}
        finds_names = any("ner" in factory.split("_") for factory in factories)
        annotator, bare = self._opened(), []
        suits = finds_names and self._nlp.lang == annotator.inventory.language
        for number, doc in enumerate(docs):
            analysed = all(map(doc.has_annotation, ("POS", "TAG", "LEMMA", "DEP", "ENT_IOB")))
            merged = any(len(token.text.split()) > 1 for token in doc)
            if suits and analysed and not merged:
                offsets = range(len(doc.text) + 1)
                yield from (Parsed(number, own) for own in sentences_of(doc, offsets, offsets[1:]))
            else:
                bare.append(number)
        texts = (docs[number].text for number in bare)
        for place, tokens in annotator.language.analyse(texts, annotator.inventory) if bare else ():
            yield Parsed(bare[place], tokens)


def _restored(saved: Any, given: Any, now: Any) -> Any:
    """The saved path, unless `spacy.load(config=…)` has named another file, or it is missing."""
    if isinstance(saved, list) and isinstance(now, tuple) and len(saved) == len(now):
        return tuple(map(_restored, saved, given, now))
    is_path = isinstance(saved, str) and Path(saved).is_absolute() and Path(saved).exists()
    return saved if is_path and isinstance(given, str) and saved.endswith(str(Path(given))) else now


@Language.factory("lmms")
def make_component(
    nlp: Language,
    name: str,
    model: str | None = None,
    table: str | list[str] | None = None,
    corpus: str | None = None,
    with_semcor: bool = False,
    inventory: str | None = None,
    device: str = "auto",
    min_confidence: float = 0.0,
    terms: str | None = None,
    corrections: str | None = None,
    language: str | None = None,
    precision: int | str = "auto",
) -> SenseComponent:
    """Make the component for `nlp.add_pipe`. Its settings are the arguments of `SenseTagger`.

    Unless a model, a table or a corpus is named, the language is by default the pipeline's.
    """
    if (language, model, table, corpus) == (None,) * 4 and nlp.lang in KNOWN.keys() - {ENGLISH}:
        language = nlp.lang
    senses = model, table, corpus, with_semcor, inventory
    lessons = terms, corrections
    settings = Settings.of(*senses, device, min_confidence, *lessons, language, precision)
    return SenseComponent(nlp, settings)
