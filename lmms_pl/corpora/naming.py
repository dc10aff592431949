"""From a name or a path, as the Python API takes them, to a corpus."""

from collections.abc import Collection
from os import PathLike

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.masc import Masc
from lmms_pl.corpora.own import OwnCorpus
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.corpora.ufsac import Ufsac
from lmms_pl.corpora.usage import UsageCorpus
from lmms_pl.corpora.uwa import SemCorUwa
from lmms_pl.errors import check_choice
from lmms_pl.storage.folders import user_path

_NAMED: dict[str, type[Corpus]] = {
    "semcor": SemCor,
    "semcor-uwa10": SemCorUwa,
    "masc": Masc,
    "usage": UsageCorpus,
}


def corpus_named(name: str | PathLike[str], lemmas: Collection[str] | None = None) -> Corpus:
    """A public corpus; or a file of rows, of Raganato's `X.data.xml`, or of UFSAC's XML."""
    path = user_path(name)
    if not (path.suffix or path.is_file()):
        check_choice("corpus", name, _NAMED)
        return _NAMED[str(name)](lemmas=lemmas)
    if path.suffix.lower() != ".xml":
        return OwnCorpus(path, lemmas=lemmas)
    return (Raganato if path.name.endswith(".data.xml") else Ufsac)(path, lemmas=lemmas)
