"""The table of public data sets: who made each, where it comes from, and on what terms."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Source:
    """A data set that its makers publish as a zip or tar archive, or as one file."""

    title: str
    makers: str
    terms: str
    url: str
    folder: str  # under the data folder
    landmarks: tuple[str, ...]  # files in that folder, which locate the data within an archive
    mirrors: tuple[str, ...] = ()  # other addresses, tried in turn
    checksum: str | None = None  # "algorithm:hex", where the makers' archive has a known one
    # Where archives differ but hold the same files: a pattern for the only files to take, and the
    # SHA-256 of them all, in the order of their names and with Unix line endings.
    contents: tuple[str, str] | None = None


_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
_NLTK_MIRROR = "https://cdn.jsdelivr.net/gh/nltk/nltk_data@gh-pages/packages/corpora"
_LMMS = "https://raw.githubusercontent.com/danlou/LMMS/65f5829a5c9d91a0c46db3633ddf3beb8a0af4e1"
_SENSEVAL3 = "https://web.eecs.umich.edu/~mihalcea/senseval/senseval3/data/EnglishLS"

_COARSEWSD = Source(
    title="CoarseWSD-20",
    makers="Loureiro, Rezaee, Pilehvar and Camacho-Collados",
    terms="CC BY-NC 4.0",
    url="https://github.com/danlou/bert-disambiguation"
    "/archive/d8728bc5f0bbd2a14cdeb19aa71844fb89a31cb6.zip",
    folder="CoarseWSD-20",
    landmarks=("bank/train.data.txt",),
)

SOURCES = {
    "wordnet": Source(
        title="WordNet 3.0",
        makers="Princeton University",
        terms="WordNet licence",
        url=f"{_NLTK}/wordnet.zip",
        mirrors=(f"{_NLTK_MIRROR}/wordnet.zip",),
        folder="nltk_data/corpora/wordnet",
        landmarks=("data.noun",),
    ),
    "semcor": Source(
        title="SemCor 3.0",
        makers="Princeton University, mapped by R. Mihalcea",
        terms="WordNet licence",
        url=f"{_NLTK}/semcor.zip",
        mirrors=(f"{_NLTK_MIRROR}/semcor.zip",),
        folder="nltk_data/corpora/semcor",
        landmarks=("brown1/tagfiles/br-a01.xml",),
        checksum="sha256:126fa2e829ab63edd5b3fd9de45ef1d60d6880e01e25abc55b5ac7918a824655",
    ),
    "omw": Source(
        title="Open Multilingual Wordnet 1.4",
        makers="Bond, Foster and each wordnet's makers",
        terms="each wordnet's own licence",
        url=f"{_NLTK}/omw-1.4.zip",
        mirrors=(f"{_NLTK_MIRROR}/omw-1.4.zip",),
        folder="nltk_data/corpora/omw-1.4",
        landmarks=("mcr/wn-data-spa.tab",),
    ),
    "omw-wiktionary": Source(
        title="Extended Open Multilingual Wordnet",
        makers="Bond and Foster, from Wiktionary",
        terms="CC BY-SA",
        url=f"{_NLTK}/extended_omw.zip",
        mirrors=(f"{_NLTK_MIRROR}/extended_omw.zip",),
        folder="nltk_data/corpora/extended_omw",
        landmarks=("wikt/wn-wikt-spa.tab",),
    ),
    "wsd-framework": Source(
        title="WSD Evaluation Framework",
        makers="Raganato, Camacho-Collados and Navigli",
        terms="research use",
        url="http://lcl.uniroma1.it/wsdeval/data/WSD_Evaluation_Framework.zip",
        mirrors=(
            "https://github.com/HSLCY/GlossBERT"
            "/archive/64d282d5bae75064fc1a0b35fae8b250538411ec.zip",
        ),
        folder="WSD_Evaluation_Framework",
        landmarks=("Evaluation_Datasets/ALL/ALL.data.xml",),
        contents=(
            r"Evaluation_Datasets/(ALL|senseval[23]|semeval20(?:07|13|15))"
            r"/\1\.(data\.xml|gold\.key\.txt)",
            "dbce13694b5c3baafc7f3c038438e3f6ab0358ed214fbce15d59c0ed4af3eaf2",
        ),
    ),
    "masc": Source(
        title="MASC with word senses",
        makers="Yuan, Richardson, Doherty, Evans and Altendorf",
        terms="CC BY 4.0",
        url="https://github.com/google-research-datasets/word_sense_disambigation_corpora"
        "/archive/894bf257296d1994df55c17fde0b09192644c74f.zip",
        folder="masc_google",
        landmarks=("manual_map.txt",),
    ),
    "wic": Source(
        title="WiC",
        makers="Pilehvar and Camacho-Collados",
        terms="CC BY-NC 4.0",
        url="https://pilehvar.github.io/wic/package/WiC_dataset.zip",
        folder="WiC_dataset",
        landmarks=("dev/dev.data.txt",),
        checksum="sha256:f1a2fb67d903c5b9b1180f1035d4228f7c0254e8f5f868d556235457046bd4b2",
    ),
    "mcl-wic": Source(
        title="MCL-WiC",
        makers="Martelli, Kalach, Tola and Navigli",
        terms="CC BY-NC 4.0",
        url="https://raw.githubusercontent.com/SapienzaNLP/mcl-wic"
        "/30d05d85a9902081bec8ca2eb2ba552e7570b1e7/SemEval-2021_MCL-WiC_all-datasets.zip",
        folder="MCL-WiC",
        landmarks=("dev/multilingual/dev.en-en.data",),
    ),
    "cosimlex": Source(
        title="CoSimLex",
        makers="Armendariz et al.",
        terms="GPL-3.0",
        url="https://www.clarin.si/repository/xmlui/bitstream/handle/11356/1308/cosimlex_en.csv",
        folder="cosimlex",
        landmarks=("cosimlex_en.csv",),
    ),
    "scws": Source(
        title="SCWS",
        makers="Huang, Socher, Manning and Ng",
        terms="no terms stated",
        url=f"{_LMMS}/external/scws/ratings.txt",
        folder="SCWS",
        landmarks=("ratings.txt",),
    ),
    "semeval2017": Source(
        title="SemEval-2017 Task 2",
        makers="Camacho-Collados et al.",
        terms="no terms stated",
        url="http://alt.qcri.org/semeval2017/task2/data/uploads/semeval2017-task2.zip",
        folder="semeval2017_task2",
        landmarks=("en.test.data.txt", "en.test.gold.txt"),
        checksum="sha1:b29860553f98b057303815817dfb60b9fe79cfba",
    ),
    "senseval2-ls": Source(
        title="Senseval-2 lexical sample",
        makers="Kilgarriff, Palmer et al.",
        terms="no terms stated; has an LDC notice",
        url="https://www.hipposmond.com/senseval2/Results/senseval2-corpora.tgz",
        folder="senseval2_ls",
        landmarks=("train/eng-lex-sample.training.xml",),
    ),
    **{
        f"senseval3-ls-{part}": Source(
            title=f"Senseval-3 lexical sample, {part}",
            makers="Mihalcea, Chklovski, Kilgarriff and volunteers",
            terms="no terms stated",
            url=f"{_SENSEVAL3}/EnglishLS.{part}.tar.gz",
            folder=f"senseval3_ls/EnglishLS.{part}",
            landmarks=(f"EnglishLS.{part}.key",),
        )
        for part in ("train", "test")
    },
    "coarsewsd20": _COARSEWSD,
    "coarsewsd20-nshot": replace(
        _COARSEWSD,
        title="CoarseWSD-20, few-shot sets",
        folder="CoarseWSD-20_nshot",
        landmarks=("set1/bank_10/train.data.txt",),
    ),
}
