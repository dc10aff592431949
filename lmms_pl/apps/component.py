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

from lmms_pl.apps import extensions
from lmms_pl.apps.settings import Settings
from lmms_pl.lexicon.language_codes import ENGLISH, KNOWN
from lmms_pl.lexicon.senses import Word
from lmms_pl.storage.files import write_text
from lmms_pl.storage.threads import one_at_a_time
from lmms_pl.text.languages.language import Parsed
from lmms_pl.text.languages.spacy_analysis import sentences_of

if TYPE_CHECKING:
    from lmms_pl.apps.tagger import SenseTagger

_SAVED = "settings.json"


class SenseComponent:
    """Sets `token._.sense`, `span._.sense`, `doc._.senses` and `doc.spans["senses"]`.

    It opens its table at the first document, since a saved pipeline gives it its paths only after
    making it.
    """

    def __init__(self, nlp: Language, settings: Settings) -> None:
        self._nlp, self._settings = nlp, settings
        self._tagger: SenseTagger | None = None
        extensions.register()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, self._settings), {"_nlp": self._nlp}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            found: list[list[Word]] = [[] for _ in batch]
            texts = [doc.text for doc in batch]
            for number, sentence in self._opened().text_tagger.tag_parsed(
                texts, self._sentences(batch)
            ):
                found[number] += sentence.words
            for doc, words in zip(batch, found, strict=True):
                extensions.annotate(doc, words)
                yield doc

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self._settings._asdict()).encode()

    def from_bytes(self, saved: bytes, **_: Any) -> Self:
        """Restore the saved absolute paths, except those that do not exist on this machine."""
        given = self._nlp.get_pipe_config(next(n for n, c in self._nlp.components if c is self))
        before = json.loads(saved)
        self._settings = Settings(
            *(
                _restored(before.get(name), given.get(name), now)
                for name, now in self._settings._asdict().items()
            )
        )
        self._tagger = None
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        write_text(Path(path, _SAVED), self.to_bytes().decode())

    def from_disk(self, path: Path, **_: Any) -> Self:
        file = Path(path, _SAVED)
        return self.from_bytes(file.read_bytes()) if file.exists() else self

    @one_at_a_time()
    def _opened(self) -> "SenseTagger":
        from lmms_pl.apps.tagger import SenseTagger  # slow to import

        self._tagger = self._tagger or SenseTagger(**self._settings._asdict())
        return self._tagger

    def _sentences(self, docs: list[Doc]) -> Iterator[Parsed]:
        """Yield the documents' sentences, from the pipeline's analysis or else from a new one."""
        factories = {self._nlp.get_pipe_meta(name).factory for name in self._nlp.pipe_names}
        finds_names = any("ner" in factory.split("_") for factory in factories)
        finder, bare = self._opened().finder, []
        suits = finds_names and self._nlp.lang == finder.inventory.language
        for number, doc in enumerate(docs):
            analysed = all(map(doc.has_annotation, ("POS", "TAG", "LEMMA", "DEP", "ENT_IOB")))
            merged = any(len(token.text.split()) > 1 for token in doc)
            if suits and analysed and not merged:
                offsets = range(len(doc.text) + 1)
                sentences = sentences_of(doc, offsets, offsets[1:])
                yield from (Parsed(number, tokens) for tokens in sentences)
            else:
                bare.append(number)
        texts = (docs[number].text for number in bare)
        for place, tokens in finder.language.analyse(texts, finder.inventory) if bare else ():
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
    settings = Settings.of(
        model=model,
        table=table,
        corpus=corpus,
        with_semcor=with_semcor,
        inventory=inventory,
        device=device,
        min_confidence=min_confidence,
        terms=terms,
        corrections=corrections,
        language=language,
        precision=precision,
    )
    return SenseComponent(nlp, settings)
