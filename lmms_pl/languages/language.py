"""What tagging asks of a language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lmms_pl.inventory.inventory import Inventory


class Token(NamedTuple):
    text: str  # cleaned
    start: int  # in the text as it was given
    end: int
    lemma: str  # in lower case
    pos: str  # Universal
    tag: str  # the language's own finer tag, such as Penn's
    dependency: str
    head: int  # a place in its sentence
    entity: str  # it may be lacking unless the token is a proper noun
    lowered: bool = False  # it had a capital that meant nothing, as in a headline


class Parsed(NamedTuple):
    """One sentence."""

    document: int  # the place of its text among those that were given
    tokens: list[Token]


class Reading(NamedTuple):
    """A lemma and a part of speech that a word may have."""

    lemma: str
    pos: str
    penalty: float


@dataclass(frozen=True)
class Penalties:
    """What counts against a sense before the model is heard, in logits. A negative one favours it.

    They were chosen on development data, which `benchmarks.plain_text` scores.
    """

    other_lemma: float = 1.5  # for a lemma that is not the analyser's
    other_pos: float = 2.0
    participle: float = 1.0  # in place of that, between a participle and an adjective
    capitals: float = 3.0  # for a name, where the word is in lower case
    parted: float = -3.0  # for the lemma of a verb and its distant particle, against the verb alone
    expression: float = -1.0  # for an expression, against its head word alone
    compound: float = -2.0  # in place of that, for a noun, or a verb with its particle
    scattered: float = 2.0  # added to either, if it is not parsed as one phrase


class Language(Protocol):
    """`place` is that of a token among its sentence's `tokens`."""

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
        """Sentences that have their tokens already. A given lemma or part of speech is kept."""

    def foreign(self, tokens: Sequence[Token], inventory: Inventory) -> Mapping[int, str]:
        """The places of the words that are in another language, each with that one's code."""
        return {}

    def slots(self, tokens: Sequence[Token], place: int) -> Sequence[str]:
        """What a word may stand for in an idiom, as `his` does for `one's`."""
        return ()

    def base_forms(self, word: str, pos: str, inventory: Inventory) -> list[str]:
        """All that a word may be an inflection of, whether they are real words or not."""

    def lemmas(self, phrase: str, inventory: Inventory) -> list[str]:
        """The inventory's lemmas of which a word or a phrase may be a form, with no context."""

    def readings(
        self, tokens: Sequence[Token], place: int, inventory: Inventory, penalties: Penalties
    ) -> Iterable[Reading]:
        """All that a word may be, in its context."""

    def is_function_word(self, tokens: Sequence[Token], place: int) -> bool:
        """Whether a word is only grammar, as an article or an auxiliary is."""

    def is_particle(self, token: Token) -> bool:
        """Whether a word completes a verb, as `up` does in `give up`."""

    def leaves_alone(self, tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
        """Whether a word gets no sense, even if the inventory has its spelling."""
