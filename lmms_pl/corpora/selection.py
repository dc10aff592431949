"""Choosing a corpus by its name or path, and the inventory that goes with it."""

from collections.abc import Collection
from os import PathLike

from lmms_pl.corpora.all_words import Masc, Raganato, SemCor, SemCorUwa, Ufsac
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.usage import UsageCorpus
from lmms_pl.corpora.user import Labels, UserCorpus
from lmms_pl.lexicon.glossary import InventorySource, UserInventory
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.errors import ConfigError, check_choice
from lmms_pl.storage.folders import user_path

_NAMED: dict[str, type[Corpus]] = {
    "semcor": SemCor,
    "semcor-uwa10": SemCorUwa,
    "masc": Masc,
    "usage": UsageCorpus,
}


def corpus_named(name: str | PathLike[str], lemmas: Collection[str] | None = None) -> Corpus:
    """Return a public corpus by name, or a file's: rows, Raganato's `X.data.xml` or UFSAC's XML."""
    path = user_path(name)
    if not (path.suffix or path.is_file()):
        check_choice("corpus", name, _NAMED)
        return _NAMED[str(name)](lemmas=lemmas)
    if path.suffix.lower() != ".xml":
        return UserCorpus(path, lemmas=lemmas)
    return (Raganato if path.name.endswith(".data.xml") else Ufsac)(path, lemmas=lemmas)


def source_for(corpus: Corpus, chosen: InventorySource | None) -> InventorySource:
    """The chosen inventory; or else WordNet, or the corpus's labels if those are not WordNet's."""
    chosen = chosen or WordNet()
    if chosen == WordNet() and isinstance(corpus, UserCorpus) and corpus.has_own_labels:
        return Labels(corpus)
    return chosen


def source_for_validation(corpus: Corpus, chosen: InventorySource | None) -> InventorySource:
    """The inventory to probe with. For SemCor it is a wordnet, even if a glossary was chosen."""
    foreign = isinstance(chosen, UserInventory) and corpus.has_semcor
    return source_for(corpus, None if foreign else chosen)


def corpora_for(corpus: Corpus, source: InventorySource) -> list[Corpus]:
    """The corpora to learn from. SemCor cannot teach a glossary's senses, so it is left out."""
    if isinstance(source, UserInventory):
        if corpus.with_semcor:
            raise ConfigError(
                f"SemCor can be added only to WordNet's senses, and these are {source.name}. "
                "Leave out corpus.with_semcor, or label the corpus with WordNet's sense keys."
            )
        return [] if corpus.has_semcor else [corpus]
    if corpus.with_semcor and not corpus.has_semcor:
        return [corpus, SemCor(lemmas=corpus.lemmas)]
    return [corpus]
