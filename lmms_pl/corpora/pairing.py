"""Which inventory goes with a corpus, and which corpora teach an inventory's senses."""

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.labels import Labels
from lmms_pl.corpora.own import OwnCorpus
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.own import OwnInventory
from lmms_pl.inventory.source import InventorySource
from lmms_pl.inventory.wordnet import WordNet


def source_for(corpus: Corpus, chosen: InventorySource | None) -> InventorySource:
    """The chosen inventory; or else WordNet, or the corpus's labels if those are not WordNet's."""
    chosen = chosen or WordNet()
    if chosen == WordNet() and isinstance(corpus, OwnCorpus) and corpus.has_own_labels:
        return Labels(corpus)
    return chosen


def source_for_validation(corpus: Corpus, chosen: InventorySource | None) -> InventorySource:
    """The inventory to probe with. For SemCor it is a wordnet, even if a glossary was chosen."""
    foreign = isinstance(chosen, OwnInventory) and corpus.has_semcor
    return source_for(corpus, None if foreign else chosen)


def corpora_for(corpus: Corpus, source: InventorySource) -> list[Corpus]:
    """The corpora to learn from. SemCor cannot teach a glossary's senses, so it is left out."""
    if isinstance(source, OwnInventory):
        if corpus.with_semcor:
            raise ConfigError(
                f"SemCor can be added only to WordNet's senses, and these are {source.name}. "
                "Leave out corpus.with_semcor, or label the corpus with WordNet's sense keys."
            )
        return [] if corpus.has_semcor else [corpus]
    if corpus.with_semcor and not corpus.has_semcor:
        return [corpus, SemCor(lemmas=corpus.lemmas)]
    return [corpus]
