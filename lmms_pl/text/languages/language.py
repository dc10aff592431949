"""The `Language` protocol that tagging relies on, and the types that it uses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from lmms_pl.lexicon.inventory import Inventory

_Item = TypeVar("_Item")


class Token(NamedTuple):
    text: str  # cleaned
    start: int  # in the text as it was given
    end: int
    lemma: str  # in lower case
    pos: str  # Universal
    tag: str  # the language's own finer tag, such as Penn's
    dependency: str
    head: int  # the index of its syntactic head in the sentence
    entity: str  # the named-entity type, which may be empty unless the token is a proper noun
    lowered: bool = False  # it had a capital that meant nothing, as in a headline

    @classmethod
    def bare(cls, words: Iterable[str]) -> "list[Token]":
        """Return unanalysed tokens for some words, as if there were one space between each two."""
        tokens, start = [], 0
        for place, word in enumerate(words):
            tokens.append(cls(word, start, start + len(word), "", "", "", "", place, ""))
            start += len(word) + 1
        return tokens


class Parsed(NamedTuple):
    """One analysed sentence."""

    document: int  # the index of its text among the input texts
    tokens: list[Token]


class Reading(NamedTuple):
    """A lemma and a part of speech that a word may have."""

    lemma: str
    pos: str
    penalty: float


@dataclass(frozen=True)
class Penalties:
    """Penalties on a sense, in logits, set before the model scores it. Negative ones favour it.

    They were chosen on development data, which `benchmarks.plain_text` scores.
    """

    other_lemma: float = 1.5  # for a lemma that is not the analyser's
    other_pos: float = 2.0
    participle: float = 1.0  # in place of `other_pos`, between a participle and an adjective
    capitals: float = 3.0  # for a name, where the word is in lower case
    parted: float = -3.0  # for the lemma of a verb and its distant particle, against the verb alone
    expression: float = -1.0  # for an expression, against its head word alone
    compound: float = -2.0  # in place of `expression`, for a noun, or a verb with its particle
    scattered: float = 2.0  # added to either of those, if the words are not parsed as one phrase


class Language(Protocol):
    """Analyses one language's text. In every method, `place` is an index into `tokens`."""

    @property
    def version(self) -> str:
        """The version of the language's analyser, for cache keys. This loads the analyser."""

    @property
    def credits(self) -> list[str]:
        """The name and licence of an analyser that the user may not know is in use."""
        return []

    def analyse(self, texts: Iterable[str], inventory: Inventory) -> Iterator[Parsed]:
        """The sentences of raw texts, with their lemmas, parts of speech and dependencies."""

    def analyse_tokens(self, sentences: Sequence[Sequence[Token]]) -> Iterable[list[Token]]:
        """Analyse sentences that are already tokenized. A given lemma or part of speech is kept."""

    def foreign(self, tokens: Sequence[Token], inventory: Inventory) -> Mapping[int, str]:
        """Map the index of each foreign word to the code of its language."""
        return {}

    def slots(self, tokens: Sequence[Token], place: int) -> Sequence[str]:
        """Return the placeholders that a word may fill in an idiom, as `his` fills `one's`."""
        return ()

    def base_forms(self, word: str, pos: str, inventory: Inventory) -> list[str]:
        """Return every form that a word may be an inflection of, whether a real word or not."""

    def lemmas(self, phrase: str, inventory: Inventory) -> list[str]:
        """The inventory's lemmas of which a word or a phrase may be a form, with no context."""

    def readings(
        self, tokens: Sequence[Token], place: int, inventory: Inventory, penalties: Penalties
    ) -> Iterable[Reading]:
        """Return every lemma and part of speech that a word may have in its context."""

    def is_function_word(self, tokens: Sequence[Token], place: int) -> bool:
        """Whether a word is only grammar, as an article or an auxiliary is."""

    def is_particle(self, token: Token) -> bool:
        """Whether a word completes a verb, as `up` does in `give up`."""

    def leaves_alone(self, tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
        """Whether a word gets no sense, even if the inventory has its spelling."""


def batches(
    items: Iterable[_Item], size: Callable[[_Item], int], enough: int
) -> Iterator[list[_Item]]:
    """Group items into batches whose sizes add up to at least `enough`.

    A batch ends with the item that fills it, so nothing is read ahead.

    >>> list(batches(["a", "bcd", "ef", "g", "h"], len, 3))
    [['a', 'bcd'], ['ef', 'g'], ['h']]
    """
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + max(1, size(item))) >= enough:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
