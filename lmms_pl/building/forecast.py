"""How long a table will take to build, told before the work starts."""

import logging
from collections.abc import Iterator
from time import perf_counter

import numpy as np

from lmms_pl.building.evidence import CachedEvidence
from lmms_pl.building.passes import Passes
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.glosses import gloss_sentences
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.resident import ResidentEncoder
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.method import Method
from lmms_pl.senses.smoothed import Smoothed

log = logging.getLogger(__name__)

_GLOSSES_COUNTED = 200


def announce(
    method: Method, own: CachedEvidence, validation: list[Chunks], every_gloss: bool
) -> None:
    """Only if the cache lacks some annotated text: a pass of glosses alone shows its own time."""
    passes, evidence = own.passes, own
    texts, glosses = [*own.training.texts, *validation], set[int]()
    if isinstance(method, Smoothed):
        evidence = own.teacher or own
        fitted = [*evidence.training.texts, *([evidence.example_text] if method.examples else [])]
        texts += [*fitted, evidence.sample_text]
        annotated = (evidence.inventory.ids[key] for text in fitted for key in text.counts)
        glosses = {sense for sense in annotated if evidence.inventory.ambiguous[sense]}
    if every_gloss and evidence is own:
        glosses = set(range(len(own.inventory.keys)))
    if not (texts := list({t.fingerprint: t for t in texts if t and not passes.has(t)}.values())):
        return
    missing = evidence.gloss_store.missing(sorted(glosses) * (method.options["glosses"] != "none"))
    words = sum(sum(text.words) for text in texts) + _gloss_words(evidence.inventory, missing)
    names = [text.name for text in texts] + [f"{len(missing):,} glosses"] * bool(missing)
    log.warning(  # so that it shows in a program that has not set up logging
        "Building the sense table of %s, once: this will take %s. It encodes %s words (%s).",
        passes.model.short_name,
        duration(words / _words_per_second(passes, max(texts, key=len))),
        f"{words:,}",
        ", ".join(names),
    )


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (20, 70, 1000, 9000)]
    ['under a minute', 'about 2 minutes', 'about 17 minutes', 'about 2.5 hours']
    """
    if seconds < 60:
        return "under a minute"
    minutes = int(-(-seconds // 60))
    return f"about {minutes} minutes" if minutes < 100 else f"about {minutes / 60:.1f} hours"


def _gloss_words(inventory: Inventory, senses: list[int]) -> int:
    counted = senses[:: len(senses) // _GLOSSES_COUNTED + 1]
    lengths = [len(sentence.words) for sentence in gloss_sentences(inventory, counted)]
    return int(np.mean(lengths or 0) * len(senses))


def _words_per_second(passes: Passes, text: Chunks) -> float:
    """On one batch of sentences of middling length."""
    hardware = passes.hardware
    sentences = sorted(text.sentences(0), key=lambda sentence: len(sentence.words))
    batch = list(_up_to(sentences[len(sentences) // 2 :], hardware.budget // 2))
    encoder = ResidentEncoder(passes.model, hardware)
    encoder.states(batch[:1])  # the first is slow
    start = perf_counter()
    encoder.states(batch)
    speed = sum(len(sentence.words) for sentence in batch) / (perf_counter() - start)
    return speed if hardware.kind == "cpu" else speed * hardware.processes


def _up_to(sentences: list[Sentence], words: int) -> Iterator[Sentence]:
    for sentence in sentences:
        yield sentence
        if (words := words - len(sentence.words)) <= 0:
            return
