"""Text as it is really written. These need WordNet's words, but no model."""

from functools import cache

import pytest

from lmms_pl.lexicon.wordnet import WordNet, bundled_wordnet
from lmms_pl.storage.cache import Cache
from lmms_pl.text.languages.english import English
from lmms_pl.text.mentions import MentionFinder
from tests.corpora.test_real_data import need

pytestmark = [pytest.mark.real_data, pytest.mark.english]

_finders = []

# Each text, its spans that may get a sense, and their lemmas where those need saying.
WRITTEN = {
    "She had an opera-\ntion with-\nout fear.": "had|opera-\ntion=operation|fear",
    "An old-\r\nfashioned clock": "old|old-\r\nfashioned=old-fashioned|fashioned|clock",
    "Iron[a] rusts.[12][13] Zinc† melts.4 Tin² bends": "Iron|rusts|Zinc|melts|Tin|bends",
    "I ain't hungry, and I won't eat.": "hungry|eat",
    "We wanna swim but we cant.": "wanna=want|swim",
    "He kept talkin' and laughin about the 'cabin'.": "kept|talkin=talk|laughin=laugh|cabin=cabin",
    "Show your id.": "Show|id",
    "Mayor Signs Bill To Save Park": "Mayor|Signs|Bill=bill|Save|Park=park",
    "They lost their tempers": "lost|lost their tempers=lose_one's_temper|tempers",
    "Stop pulling Ann's leg!": "Stop|pulling|pulling Ann's leg=pull_someone's_leg|leg",
    "She dragged her feet.": "dragged|dragged her feet=drag_one's_feet|feet",
    "Tea <div id='body'>&quot;caf&eacute;&quot;<br/>milk</div>": "Tea|caf&eacute;=cafe|milk",
    "A _bold_ idea--a **fine** [plan](maps/site.png)": "bold|idea|fine|plan",
    "Good heavens, a ghost! Oh boy.": "ghost",
    "My brother, the doctor, came.": "brother|doctor|came",
    "Das Kind war mit der Hand in der Tasche.": "",
    'He said "il a du pain dans la main" twice.': "said|twice",
    "Kubernetes pods autoscale via kubectl": "pods",
}


@pytest.fixture
def finder():
    need("wordnet")
    if not _finders:
        _finders.append(MentionFinder(WordNet().load(Cache()), English()))
    return _finders[0]


@pytest.mark.parametrize(("text", "expected"), WRITTEN.items(), ids=range(len(WRITTEN)))
def test_the_words_that_may_get_a_sense(finder, text, expected):
    found, inventory = {}, finder.inventory
    for _, tokens in finder.language.analyse([text], inventory):
        for _, start, end, senses, *_ in finder.mentions(tokens):
            span = text[tokens[start].start : tokens[end - 1].end]
            found[span] = {inventory.lemmas[sense] for sense in senses}
    spans = [item.partition("=") for item in expected.split("|") if item]
    assert list(found) == [span for span, _, _ in spans]
    assert [lemma for span, _, lemma in spans if lemma and lemma not in found[span]] == []


@cache
def wordnet():
    return bundled_wordnet()


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("His fiancée owns a café.", False),
        ("She ordered spaghetti alla carbonara.", False),
        ("Heat the chili con carne, or use fresh chili con carne.", False),
        (
            "The swabs yielded Candida albicans, Klebsiella aerogenes and Serratia marcescens.",
            False,
        ),
        ("El banco está cerrado.", True),
        ("Das ist nicht gut.", True),
    ],
)
def test_a_sentence_is_foreign_only_on_strong_evidence(text, is_foreign):
    inventory = wordnet()
    (sentence,) = English().analyse([text], inventory)
    assert bool(English().foreign(sentence.tokens, inventory)) == is_foreign
