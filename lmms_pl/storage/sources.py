"""The table of public data sets: who made each, where it comes from, and on what terms."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Source:
    """A data set that its makers publish as a zip archive with one top folder."""

    title: str
    makers: str
    terms: str
    url: str
    folder: str  # where that top folder goes, under the data folder
    checksum: str | None = None  # "algorithm:hex", where the makers' archive has a known one


_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"

SOURCES = {
    "wordnet": Source(
        title="WordNet 3.0",
        makers="Princeton University",
        terms="WordNet licence",
        url=f"{_NLTK}/wordnet.zip",
        folder="nltk_data/corpora/wordnet",
    ),
    "semcor": Source(
        title="SemCor 3.0",
        makers="Princeton University, mapped by R. Mihalcea",
        terms="WordNet licence",
        url=f"{_NLTK}/semcor.zip",
        folder="nltk_data/corpora/semcor",
    ),
    "wsd-framework": Source(
        title="WSD Evaluation Framework",
        makers="Raganato, Camacho-Collados and Navigli",
        terms="research use",
        url="http://lcl.uniroma1.it/wsdeval/data/WSD_Evaluation_Framework.zip",
        folder="WSD_Evaluation_Framework",
    ),
    "masc": Source(
        title="MASC with word senses",
        makers="Yuan, Richardson, Doherty, Evans and Altendorf",
        terms="CC BY 4.0",
        url="https://github.com/google-research-datasets/word_sense_disambigation_corpora"
        "/archive/894bf257296d1994df55c17fde0b09192644c74f.zip",
        folder="masc_google",
    ),
}
