"""The results of tagging: senses, candidates, neighbours and words."""

import math
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Sense:
    """A sense of a lemma. In an inventory of your own, `key` and `synset` are both your label."""

    key: str  # such as `bank%1:17:01::`
    synset: str  # such as `bank.n.01`
    lemma: str  # in lower case, with underscores for spaces
    pos: str | None  # noun, verb, adj or adv; None where your inventory gives none
    gloss: str
    _: KW_ONLY
    # Each is None or empty where the inventory does not say.
    offset: str | None = None  # such as `09213565-n`
    ili: str | None = None  # such as `i85041`, which other languages' wordnets share
    supersense: str | None = None  # such as `noun.object`
    synonyms: tuple[str, ...] = ()  # the synset's other lemmas, with their capitals
    hypernyms: tuple[str, ...] = ()  # the names of the synsets just above it
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate(Sense):
    confidence: float


@dataclass(frozen=True)
class Neighbour(Sense):
    similarity: float  # a cosine


@dataclass(frozen=True)
class Word(Candidate):
    """A word or an expression, with its likeliest sense. `text` is the input's `[start:end]`."""

    start: int
    end: int
    text: str
    others: tuple[Candidate, ...]  # likeliest first
    _: KW_ONLY
    # The chance that the inventory lacks its sense, and the sum of the confidences of its senses
    # that have this supersense. Unless they are given, both follow from the confidences.
    none_fits: float = math.nan
    supersense_confidence: float = math.nan

    def __post_init__(self) -> None:
        if math.isnan(self.none_fits):
            rest = 1 - self.confidence - sum(other.confidence for other in self.others)
            object.__setattr__(self, "none_fits", max(0.0, rest))
        if math.isnan(self.supersense_confidence):
            same = (o for o in self.others if self.supersense and o.supersense == self.supersense)
            total = self.confidence + sum(other.confidence for other in same)
            object.__setattr__(self, "supersense_confidence", min(1.0, total))

    def __repr__(self) -> str:
        return f"<Word {self.text!r} at {self.start}: {self.key} ({self.confidence:.0%})>"
