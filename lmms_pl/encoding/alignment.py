"""Which subwords make each target's vector, in sentences of any length."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from lmms_pl.corpora.sentence import Sentence
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.keys import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")

_WORDS_REMEMBERED = 2**16


class Share(NamedTuple):
    """One subword's part in one target's vector."""

    position: int
    target: int
    weight: float


class Window(NamedTuple):
    """One input to the model: a whole sentence, or a stretch of one that is too long."""

    ids: list[int]
    shares: list[Share]


class Aligner:
    """Turns sentences into windows of at most `limit` subwords.

    Each word is tokenized by itself. That needs no offsets from the tokenizer, so it works with
    all of them, and no subword can straddle two words.

    Args:
        causal: the model sees only what precedes a word, so a window ends at its last target.
    """

    def __init__(self, tokenizer: Any, limit: int, causal: bool = False) -> None:
        self.tokenizer, self.causal = tokenizer, causal
        self.padding: int = tokenizer.pad_token_id or 0
        self.unknown: int = tokenizer.unk_token_id or 0
        sample = tokenizer("a", return_special_tokens_mask=True)
        ids, special = sample["input_ids"], sample["special_tokens_mask"]
        self.prefix: list[int] = ids[: special.index(0)]
        self.suffix: list[int] = ids[len(ids) - special[::-1].index(0) :]
        self._remembered: dict[str, list[int]] = {}  # each word's subwords
        self.space = self._space_before_words()
        self.room = limit - len(self.prefix) - len(self.suffix)
        if self.room < 1:
            raise ConfigError(f"model.max_length={limit} leaves room for special tokens only.")

    def windows(self, sentences: Sequence[Sentence]) -> list[Window]:
        """The windows that hold targets, which are numbered through all the sentences."""
        subwords = self._remembered if len(self._remembered) < _WORDS_REMEMBERED else {}
        if new := list({word for s in sentences for word in s.words} - subwords.keys()):
            subwords.update(self._subwords(new))
        self._remembered = subwords
        windows: list[Window] = []
        first_target = 0
        for sentence in sentences:
            words = [subwords[word] for word in sentence.words]
            starts = [0, *accumulate(map(len, words))]
            # A target is the mean of its words, and a word is the mean of its subwords.
            shares = [
                Share(position, number, 1 / (len(words[word]) * (target.end - target.start)))
                for number, target in enumerate(sentence.targets, first_target)
                for word in range(target.start, target.end)
                for position in range(starts[word], starts[word + 1])
            ]
            windows += self._cover([subword for word in words for subword in word], shares)
            first_target += len(sentence.targets)
        return windows

    def _space_before_words(self) -> str:
        """Byte-level tokenizers know a word's start only by a space. Llama's adds one itself."""
        bare, spaced, running = self._ids(["the", " the", "the the"])
        return "" if running == bare + bare != bare + spaced else " "

    def _ids(self, texts: list[str]) -> list[list[int]]:
        encoded = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def _subwords(self, words: list[str]) -> dict[str, list[int]]:
        found = self._ids([self.space + word for word in words])
        pairs = zip(words, map(self._as_in_running_text, words, found), strict=True)
        # A unigram vocabulary holds its special tokens as pieces, which a word can then spell.
        special = dict.fromkeys(self.tokenizer.all_special_ids, self.unknown)
        return {word: [special.get(i, i) for i in ids] or [self.unknown] for word, ids in pairs}

    def _as_in_running_text(self, word: str, ids: list[int]) -> list[int]:
        """Chinese has no spaces, so SentencePiece's bare mark of one is no part of its words."""
        if _UNSPACED.match(word) and self.tokenizer.convert_ids_to_tokens(ids[:1]) == ["\u2581"]:
            return ids[1:]
        return ids

    def _cover(self, ids: list[int], shares: list[Share]) -> Iterator[Window]:
        for seen, owned in overlapping_spans(len(ids), self.room):
            shift = len(self.prefix) - seen.start
            if own := [Share(p + shift, t, w) for p, t, w in shares if p in owned]:
                window = self.prefix + ids[seen.start : seen.stop] + self.suffix
                end = max(share.position for share in own) + 1 if self.causal else len(window)
                yield Window(window[:end], own)


def overlapping_spans(length: int, room: int) -> Iterator[tuple[range, range]]:
    """What each window sees, and the positions whose vectors are taken from it.

    Every position is owned once, and has a quarter of a window of context on each side,
    or all that there is.

    >>> list(overlapping_spans(12, room=8))
    [(range(0, 8), range(0, 6)), (range(4, 12), range(6, 12))]
    """
    margin = room // 4
    done = 0
    while done < length:
        start = max(0, min(done - margin, length - room))
        stop = min(start + room, length)
        until = length if stop == length else stop - margin
        yield range(start, stop), range(done, until)
        done = until
