"""What tagging returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sense:
    """A sense of a lemma. In an inventory of your own, `key` and `synset` are both your label."""

    key: str  # such as `bank%1:17:01::`
    synset: str  # such as `bank.n.01`
    lemma: str  # in lower case, with underscores for spaces
    pos: str | None  # noun, verb, adj or adv; None where your inventory gives none
    gloss: str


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
    others: tuple[Candidate, ...]  # likeliest first; with the word's, their confidences sum to 1

    def __repr__(self) -> str:
        return f"<Word {self.text!r} at {self.start}: {self.key} ({self.confidence:.0%})>"
