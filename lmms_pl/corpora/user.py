"""The user's own annotations, as CSV or JSON Lines, and the inventory that their labels make."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.lexicon.glossary import UserInventory, pos_in
from lmms_pl.lexicon.inventory import Entry, Inventory
from lmms_pl.lexicon.keys import (
    is_wordnet_label,
    normal_key,
    normal_lemma,
)
from lmms_pl.lexicon.morphology import base_forms, lemmas_of
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.text import text_lines
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.sentences import Sentence, Target, forms_of, locate, unpunctuated

log = logging.getLogger(__name__)


@dataclass
class UserCorpus(FileCorpus):
    """A user's file of annotated rows.

    Each row has `text`, `target` and `sense`, and may have `start`, `lemma`, `pos` and `id`.

    Args:
        labelled: rows must have a sense. Otherwise all of them may, or none.
    """

    labelled: bool = True
    inventory: Inventory | None = field(default=None, repr=False)

    def rows(self) -> Iterator[Record]:
        required = ("text", "target", "sense") if self.labelled else ("text", "target")
        return records(text_lines(self.path, self.read_as), self.path, required)

    @cached_property
    def has_own_labels(self) -> bool:
        """Whether most of the corpus's labels are not spelled as WordNet's keys or synsets."""
        kinds = Counter(is_wordnet_label(s) for row in self.rows() for s in row.words("sense"))
        return kinds[False] > kinds[True]

    def against(self, inventory: Inventory) -> Self:
        return replace(self, inventory=inventory)

    def read(self) -> Iterator[Sentence]:
        assert self.inventory, "a corpus is read against an inventory"
        repeated, ids = [], set()
        labelled = self.labelled or any(row.words("sense") for row in self.rows())
        for number, row in enumerate(self.rows(), 1):
            if labelled and not row.words("sense"):
                raise row.error("sense is empty")
            name = "_".join(row.text("id").split()) or str(number)
            if name in ids:
                raise row.error(f"the id {name} appears twice")
            ids.add(name)
            words, spans, _ = locate(row, self.inventory)
            repeated += [row.line] * (len(spans) > 1)
            lemma, pos, keys = _describe(row, self.inventory)
            yield Sentence(name, 0, words, [Target(*spans[0], name, lemma, pos, keys)])
        if repeated:
            log.warning(
                "%s: the target is in the text more than once in %s of the rows, from line %s. "
                "The first is taken. To choose, give its offset in a column named start.",
                self.path, f"{len(repeated):,}", repeated[0],
            )  # fmt: skip


def _describe(row: Record, inventory: Inventory) -> tuple[str, str | None, tuple[str, ...]]:
    """The target's lemma, its part of speech and its keys."""
    word = word_of(row, inventory)
    lemmas = lemmas_of(word, inventory) or [word]
    keys = tuple(dict.fromkeys(_key(row, label, lemmas, inventory) for label in row.words("sense")))
    if keys and keys[0] in inventory.ids and inventory.is_wordnet:
        # As in the benchmarks, which give each instance the lemma and the part of speech.
        sense = inventory.ids[keys[0]]
        return inventory.lemmas[sense].lower(), inventory.pos(inventory.synset_of[sense]), keys
    pos = pos_in(row)
    fitting = [lemma for lemma in lemmas if inventory.candidates(lemma, pos)] or lemmas
    # `banks` is more likely a form of `bank` than the name `Banks`.
    common = (w for w in fitting if any(inventory.lemmas[s] == w for s in inventory.candidates(w)))
    return next(common, fitting[0]), pos, keys


def word_of(row: Record, inventory: Inventory) -> str:
    """A row's lemma if it gives one, or else its target, spelled as the inventory's index is."""
    return normal_lemma(unpunctuated(row.text("lemma").strip() or row.word("target"), inventory)[1])


def _key(row: Record, label: str, lemmas: list[str], inventory: Inventory) -> str:
    """The key of the target's sense that a label names, whether by its key or by its synset."""
    key = normal_key(label)
    if (synset := inventory.synset(label)) is None:
        if key not in inventory.ids:
            return key  # it is counted and reported with the others that the inventory lacks
        synset = int(inventory.synset_of[inventory.ids[key]])
    senses = [sense for lemma in lemmas for sense in inventory.candidates(lemma)]
    if synset_keys := [inventory.keys[s] for s in senses if inventory.synset_of[s] == synset]:
        return key if key in synset_keys else synset_keys[0]

    # `gave` may stand for `give up`; and a glossary's example may use a word that it does not list.
    named = [inventory.ids[key]] if key in inventory.ids else inventory.senses_in([synset])
    forms = {form for lemma in lemmas for form in forms_of(lemma, inventory)}
    wider = [s for s in named if any(f"_{f}_" in f"_{inventory.lemmas[s].lower()}_" for f in forms)]
    if wider or not (senses or inventory.is_wordnet):
        return inventory.keys[(wider or named)[0]]
    names = dict.fromkeys(inventory.synset_names[inventory.synset_of[sense]] for sense in senses)
    hint = (
        f"Its senses are {', '.join(names)}" if names else "Give its lemma in a column named lemma"
    )
    raise row.error(f"{label} is not a sense of {lemmas[0]!r}. {hint}")


@dataclass
class Labels(UserInventory):
    """An inventory of a corpus's labels, most frequent first.

    Each label is a sense of the words that have it.
    """

    corpus: UserCorpus

    @property
    def name(self) -> str:
        return f"the labels of {self.corpus.path.name}"

    def entries(self, wordnet: Inventory) -> list[Entry]:
        rows = self.corpus.rows()
        counts = Counter(
            (label, word_of(row, wordnet)) for row in rows for label in row.words("sense")
        )
        words = {word for _, word in counts}
        lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for (label, word), count in counts.items():
            lemmas[label][_lemma(word, words, wordnet)] += count
        labels = sorted(lemmas, key=lambda label: (-lemmas[label].total(), label))
        return [Entry(label, sorted(lemmas[label])) for label in labels]


def _lemma(word: str, words: Collection[str], wordnet: Inventory) -> str:
    """Return the lemma under which to list one of a corpus's target `words`.

    `mice` becomes `mouse`. `building` is a word of its own, so it becomes `build` only if that is
    among `words` too.
    """
    known = lemmas_of(word, wordnet)
    bases = [base for base in (*known, *base_forms(word, "noun", wordnet)) if base in words]
    if not any(wordnet.lemmas[sense] == word for sense in wordnet.candidates(word)):
        bases += known
    return next((base for base in bases if base != word), word)
