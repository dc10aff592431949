"""From words to windows of subwords, and from windows to padded batches."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lmms_pl.lexicon.keys import UNSPACED
from lmms_pl.storage.errors import ConfigError
from lmms_pl.text.sentences import Sentence

_UNSPACED = re.compile(f"[{UNSPACED}]")

_WORDS_REMEMBERED = 2**16

# The fraction of a full batch that padding may take. Past it, a smaller batch is cheaper.
_MOST_PADDING = 1 / 32


class Share(NamedTuple):
    """One subword's part in one target's vector."""

    position: int
    target: int
    weight: float


class Window(NamedTuple):
    """One input to the model: a whole sentence, or a stretch of one that is too long."""

    ids: list[int]
    shares: list[Share]


class Inputs(NamedTuple):
    """Padded windows, and how to pool their subwords into one vector for each target.

    A target that spans several windows gets a part of its vector from each, and the parts add up.
    """

    ids: Tensor  # [windows, length]
    mask: Tensor  # [windows, length]
    targets: Tensor  # [targets], their numbers in the chunk
    positions: Tensor  # [shares], into the flattened ids
    slots: Tensor  # [shares], into `targets`
    weights: Tensor  # [shares]

    def halves(self) -> Iterator["Inputs"]:
        """Two batches, each with half of the windows and all the targets. Their vectors add up."""
        windows, width = self.ids.shape
        for start, stop in pairwise((0, windows // 2, windows)):
            in_half = (start * width <= self.positions) & (self.positions < stop * width)
            shares = (
                self.positions[in_half] - start * width,
                self.slots[in_half],
                self.weights[in_half],
            )
            yield Inputs(self.ids[start:stop], self.mask[start:stop], self.targets, *shares)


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
        """Return the space, if any, to put before a word that is tokenized by itself.

        Byte-level tokenizers know a word's start only by a space. Llama's adds one itself.
        """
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
        """Drop SentencePiece's bare space mark before a word of an unspaced script like Chinese."""
        if _UNSPACED.match(word) and self.tokenizer.convert_ids_to_tokens(ids[:1]) == ["\u2581"]:
            return ids[1:]
        return ids

    def _cover(self, ids: list[int], shares: list[Share]) -> Iterator[Window]:
        for seen, owned in overlapping_spans(len(ids), self.room):
            shift = len(self.prefix) - seen.start
            if window_shares := [Share(p + shift, t, w) for p, t, w in shares if p in owned]:
                window = self.prefix + ids[seen.start : seen.stop] + self.suffix
                end = (
                    max(share.position for share in window_shares) + 1
                    if self.causal
                    else len(window)
                )
                yield Window(window[:end], window_shares)


def overlapping_spans(length: int, room: int) -> Iterator[tuple[range, range]]:
    """Yield the positions that each window sees, and those whose vectors are taken from it.

    Every position's vector comes from one window, in which it has a quarter of a window of context
    on each side, or all that there is.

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


def group_by_length(
    windows: Sequence[Window], max_tokens: int, padding_is_free: bool = False
) -> Iterator[list[Window]]:
    """Group windows into batches of at most `max_tokens` once padded. A longer one goes alone."""
    group: list[Window] = []
    padding = 0
    for window in sorted(windows, key=lambda window: -len(window.ids)):
        if group:
            width = len(group[0].ids)
            padding += 0 if padding_is_free else width - len(window.ids)
            if width * (len(group) + 1) > max_tokens or padding > max_tokens * _MOST_PADDING:
                yield group
                group, padding = [], 0
        group.append(window)
    if group:
        yield group


def collate(windows: Sequence[Window], padding: int) -> Inputs:
    """Stack windows into a batch.

    Padding goes on the right, where it moves no position and no causal model attends to it.
    """
    lengths = torch.tensor([len(window.ids) for window in windows])
    width = int(lengths.max())
    ids = np.full((len(windows), width), padding, dtype=np.int64)
    for row, window in enumerate(windows):
        ids[row, : len(window.ids)] = window.ids
    flat = chain.from_iterable(share for window in windows for share in window.shares)
    places, numbers, weights = torch.from_numpy(np.fromiter(flat, np.float64)).view(-1, 3).T
    counts = torch.tensor([len(window.shares) for window in windows])
    positions = places.long() + width * torch.repeat_interleave(counts)
    targets, slots = numbers.long().unique(return_inverse=True)
    mask = (torch.arange(width) < lengths[:, None]).long()
    return Inputs(torch.from_numpy(ids), mask, targets, positions, slots, weights.float())
