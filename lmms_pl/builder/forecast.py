"""Telling the user how much a first build has to encode, before the work starts."""

import logging
from collections.abc import Iterable, Mapping

from torch import Tensor

from lmms_pl.builder.features import FeatureStore
from lmms_pl.builder.glosses import GlossStore
from lmms_pl.builder.lightning.progress import Forecast
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.lexicon.inventory import Inventory

log = logging.getLogger(__name__)

_GLOSSES_COUNTED = 200


def announce(
    store: FeatureStore,
    texts: Iterable[Chunks],
    glosses: GlossStore,
    glossed: Mapping[Inventory, Tensor],
) -> Forecast | None:
    """Log the texts that must be encoded, and return a callback that estimates the time.

    Return None and log nothing if every text is cached: a pass of glosses shows its own time.
    """
    lacking = {text.fingerprint: text for text in texts if text and not store.has(text)}.values()
    if not lacking:
        return None
    words, names = sum(sum(text.words) for text in lacking), [text.name for text in lacking]
    for inventory, senses in glossed.items():
        if missing := glosses.missing(inventory, senses).tolist():
            if glosses.shared:  # one sense stands for each synset
                missing = list({inventory.synset_of[sense]: sense for sense in missing}.values())
            counted = missing[:: len(missing) // _GLOSSES_COUNTED + 1]
            length = sum(len(gloss.words) for gloss in glosses.sentences(inventory, counted))
            words += length * len(missing) // len(counted)
            names.append(f"{len(missing):,} glosses")
    log.warning(  # so that it shows in a program that has not set up logging
        "Building the sense vectors of %s, once. It encodes %s words (%s).",
        store.encoder.model.short_name, f"{words:,}", ", ".join(names),
    )  # fmt: skip
    return Forecast(words)
