"""The spellings of sense keys, synsets, lemmas, parts of speech and supersenses."""

import re
import unicodedata

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

# Letters of the scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"

_SENSE_KEY = re.compile(r"(\S+)%([1-5])(:\d\d:\d\d:)([^:]*):(\d*)")
_OFFSET = re.compile(r"(?:wn:)?(\d{1,8})-?([nvasr])")
_SYNSET = re.compile(r"\S+\.[nvasr]\.\d\d|(?:wn:)?\d{8}-?[nvasr]")
_ADJECTIVE_MARKER = re.compile(r"\((a|p|ip)\)")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010", "''\"\"-")
_POS_OF_DIGIT = dict(zip("12345", (*PARTS_OF_SPEECH, "adj"), strict=True))
_POS_OF_TAG = {
    tag: pos
    for pos, tags in {
        "noun": "noun propn n nn nns nnp nnps",
        "verb": "verb aux v vb vbd vbg vbn vbp vbz",
        "adj": "adj adjective a s j jj jjr jjs",
        "adv": "adv adverb r rb rbr rbs",
    }.items()
    for tag in tags.split()
}

_NOUNS = """Tops act animal artifact attribute body cognition communication event feeling food group
    location motive object person phenomenon plant possession process quantity relation shape state
    substance time"""
_VERBS = """body change cognition communication competition consumption contact creation emotion
    motion perception possession social stative weather"""

SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUNS.split()),
    *(f"verb.{name}" for name in _VERBS.split()),
    "adj.ppl",
)


def normal_key(key: str) -> str:
    """A sense key as WordNet spells it. Any other label stays as typed.

    >>> normal_key("Convinced%3:00:00:certain(p):02")
    'convinced%5:00:00:certain:02'
    >>> normal_key("Bank_1")
    'Bank_1'
    """
    match = _SENSE_KEY.fullmatch(_ADJECTIVE_MARKER.sub("", key.lower()))
    if not match:
        return key
    lemma, digit, numbers, head, head_number = match.groups()
    # Only a satellite names a head, but some corpora give it the digit of a plain adjective.
    return f"{lemma}%{'5' if head else digit}{numbers}{head}:{head_number}"


def normal_synset(label: str) -> str:
    """One spelling for a synset's name, and one for its offset.

    >>> [normal_synset(label) for label in ("Bank.n.01", "wn:09213565n", "14358-s")]
    ['bank.n.01', '09213565n', '00014358a']
    """
    label = normal_lemma(label)
    match = _OFFSET.fullmatch(label)
    return f"{int(match[1]):08}{match[2].replace('s', 'a')}" if match else label


def normal_word(word: str) -> str:
    r"""A word as models know it: with accents composed, quotes straight, and nothing invisible.

    >>> normal_word("cafe\u0301\u2019s \ufb01\u00adsh")
    "café's fish"
    """
    if word.isascii() and word.isprintable():
        return word
    seen = (c for c in word if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return unicodedata.normalize("NFKC", "".join(seen)).translate(_PLAIN_MARKS)


def unaccented(word: str) -> str:
    """A word without its accents.

    >>> unaccented("naïve café")
    'naive cafe'
    """
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def normal_lemma(lemma: str) -> str:
    """A lemma as WordNet's index spells it.

    >>> normal_lemma("Hot dog")
    'hot_dog'
    """
    return "_".join(lemma.lower().split())


def listed_lemmas(option: object) -> list[str] | None:
    """Normalise an option that takes one lemma or a list of them into a sorted list, or None."""
    if option is None:
        return None
    listed = option if isinstance(option, list | tuple | set) else [option]
    return sorted({normal_lemma(str(lemma)) for lemma in listed})


def is_wordnet_label(label: str) -> bool:
    """Whether a label is spelled as a sense key, or as a synset's name or offset.

    >>> [is_wordnet_label(label) for label in ("bank%1:17:01::", "bank.n.01", "bank_1", "1a")]
    [True, True, False, False]
    """
    return bool(_SENSE_KEY.fullmatch(label) or _SYNSET.fullmatch(label.lower()))


def pos_of_key(key: str) -> str | None:
    match = _SENSE_KEY.fullmatch(key)
    return _POS_OF_DIGIT[match[2]] if match else None


def pos_of_tag(tag: str) -> str | None:
    """The part of speech for a Universal, Penn or WordNet tag, if it is one that has senses."""
    return _POS_OF_TAG.get(tag.strip().lower())


def supersense_of(key: str) -> str | None:
    """The supersense of one of a wordnet's keys.

    >>> supersense_of("bank%1:17:01::"), supersense_of("bank%2:40:00::")
    ('noun.object', 'verb.possession')
    """
    number = int(key.rpartition("%")[2].split(":")[1])
    return SUPERSENSES[number] if number < len(SUPERSENSES) else None
