"""English: spaCy's analysis, WordNet's morphology, and the words that are left alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from lmms_pl.lexicon import morphology
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, pos_of_tag, unaccented
from lmms_pl.text.languages import english_spelling, spacy_analysis
from lmms_pl.text.languages.cleaning import Passage, passages
from lmms_pl.text.languages.english_spelling import Vocabulary
from lmms_pl.text.languages.identification import foreign_words
from lmms_pl.text.languages.language import Language, Parsed, Penalties, Reading, Token

PIPELINE = "en_core_web_sm"

_FUNCTION_CLASSES = ("ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ")
_NO_SENSE_IN_WORDNET = ("INTJ", "NUM", "SYM")
_INFLECTED = ("NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS")
_PARTICIPLES = ("VBG", "VBN")
_BEFORE_AN_INFINITIVE = ("have", "has", "had", "having", "going")
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")
_HALVES = ("ai", "ca", "sha", "wo")  # of `ain't`, `can't`, `shan't` and `won't`

# The words of exclamations, such as `Oh my God!`
_INTERJECTIONS = {"ah", "aw", "o", "oh", "ooh"}
_OATHS = {"christ", "crap", "damn", "dear", "god", "golly", "goodness", "gosh", "gracious"}
_OATHS |= {"heavens", "hell", "jesus", "shit"}
_EVERYDAY_NOUNS = {"boy", "brother", "lord", "man"}  # exclamations only on more evidence
_BESIDE_AN_OATH = {"good", "great", "holy", "me", "my", "no", "well"}
_EXCLAMATION_WORDS = _INTERJECTIONS | _OATHS | _EVERYDAY_NOUNS | _BESIDE_AN_OATH


class English(Language):
    @property
    def version(self) -> str:
        return str(_pipeline().meta["version"])

    def analyse(self, texts: Iterable[str], inventory: Inventory) -> Iterator[Parsed]:
        return spacy_analysis.analyse(texts, _pipeline(), partial(_cleaned, Vocabulary(inventory)))

    def analyse_tokens(self, sentences: Sequence[Sequence[Token]]) -> list[list[Token]]:
        return spacy_analysis.analyse_tokens(sentences, _pipeline())

    def foreign(self, tokens: Sequence[Token], inventory: Inventory) -> dict[int, str]:
        """Find the foreign words, but only with a wordnet: a glossary has too few to tell by."""
        knows = Vocabulary(inventory).knows
        return foreign_words(tokens, "en", knows) if inventory.is_wordnet else {}

    def slots(self, tokens: Sequence[Token], place: int) -> Sequence[str]:
        word, following = tokens[place].text.lower(), tokens[place + 1 : place + 2]
        if word in _POSSESSIVES:
            return "one's", "someone's", "somebody's"
        if word.endswith(("self", "selves")) and tokens[place].pos == "PRON":
            return ("oneself",)
        return ("one", "someone", "somebody") if following and following[0].tag == "POS" else ()

    def base_forms(self, word: str, pos: str, inventory: Inventory) -> list[str]:
        return morphology.base_forms(word, pos, inventory)

    def lemmas(self, phrase: str, inventory: Inventory) -> list[str]:
        found = morphology.lemmas_of(phrase, inventory)
        return found or morphology.lemmas_of(unaccented(phrase), inventory)

    def readings(
        self, tokens: Sequence[Token], place: int, inventory: Inventory, penalties: Penalties
    ) -> Iterator[Reading]:
        """Yield every lemma and part of speech that a word may have, as spaCy may err on both."""
        token = tokens[place]
        yield from self._single_readings(token, inventory, penalties)
        particles = (t.text for t in tokens[place:] if t.head == place and self.is_particle(t))
        if tokens[place + 1 :] and not self.is_particle(tokens[place + 1]):  # gave it up
            yield Reading(f"{token.lemma}_{next(particles, '')}", "verb", penalties.parted)

    def is_function_word(self, tokens: Sequence[Token], place: int) -> bool:
        token, following = tokens[place], [token.tag for token in tokens[place + 1 : place + 2]]
        return (
            token.pos in _FUNCTION_CLASSES
            or token.tag == "MD"
            or (token.text.lower() in _HALVES and _is_contracted(tokens, place))
            or (token.pos in ("AUX", "VERB") and token.dependency in ("aux", "auxpass"))
            or (token.text.lower() in _BEFORE_AN_INFINITIVE and following == ["TO"])
        )

    def is_particle(self, token: Token) -> bool:
        return token.dependency == "prt"

    def leaves_alone(self, tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
        """Whether a word gets no sense, as function words, letters and people's names do not.

        WordNet has `a` for ampere and `may` for a month, which they almost never are.
        """
        token = tokens[place]
        if not inventory.is_wordnet:
            spellings = (inventory.lemmas[sense] for sense in inventory.candidates(token.text))
            if token.text.isupper() and token.text in spellings:  # such as IT
                return False
        elif token.pos in _NO_SENSE_IN_WORDNET or len(token.text) == 1 or _is_person(token):
            return True
        exclaimed = inventory.is_wordnet and is_exclaimed(tokens, place)
        return exclaimed or self.is_function_word(tokens, place)

    def _single_readings(
        self, token: Token, inventory: Inventory, penalties: Penalties
    ) -> Iterator[Reading]:
        tagged, form, lemma = pos_of_tag(token.pos), token.text.lower(), token.lemma
        if not (inventory.candidates(form) or inventory.candidates(lemma)):
            form, lemma = unaccented(form), unaccented(lemma)
        for pos in PARTS_OF_SPEECH:
            penalty = 0.0 if pos == tagged else penalties.other_pos
            if (pos == "adj" and token.tag in _PARTICIPLES) or (pos, tagged) == ("verb", "adj"):
                is_verb = inventory.candidates(form, "verb")
                penalty = penalties.other_pos if is_verb else penalties.participle
            # The word as written comes first unless it is tagged as inflected: `boss` is not `bos`.
            bases = self.base_forms(form, pos, inventory)
            inflected = pos == tagged and token.tag in _INFLECTED
            likeliest = [lemma] if pos == tagged else []
            likeliest += [*bases, form] if inflected else [form, *bases]
            known = [word for word in dict.fromkeys(likeliest) if inventory.candidates(word, pos)]
            for rank, word in enumerate(known):
                further = (
                    penalties.other_lemma if inflected or word == form else penalties.other_pos
                )
                yield Reading(word, pos, penalty + further if rank else penalty)


def is_exclaimed(tokens: Sequence[Token], place: int) -> bool:
    """Whether a word stands in a clause that has only the words of exclamations."""
    if tokens[place].text.lower() not in _EXCLAMATION_WORDS:
        return False
    before, after = _words(reversed(tokens[:place])), _words(tokens[place:])
    clause, start, end = {*before, *after}, place - len(before), place + len(after)
    if not (clause <= _EXCLAMATION_WORDS and clause & (_OATHS | _EVERYDAY_NOUNS)):
        return False
    lead = {token.text.lower() for token in tokens[max(0, start - 2) : start]}
    if (clause | lead) & _INTERJECTIONS:
        return True
    mark, following, *_ = [*tokens[end : end + 2], None, None]
    if mark is None or any(word[:1].isalnum() for word in lead):
        return False
    opens_a_clause = following is not None and following.pos in ("PRON", "AUX")
    if clause & _OATHS:
        return mark.text == "!" or (mark.text == "," and (opens_a_clause or len(clause) > 1))
    return len(clause) == 1 and (mark.text == "!" or (mark.text == "," and opens_a_clause))


def _words(tokens: Iterable[Token]) -> list[str]:
    """The words as far as the first mark of punctuation."""
    return list(takewhile(lambda word: word[:1].isalnum(), (t.text.lower() for t in tokens)))


def _pipeline() -> Any:
    return spacy_analysis.load(PIPELINE, english_spelling.ALSO_WORDS)


def _cleaned(vocabulary: Vocabulary, text: str) -> Iterator[Passage]:
    for passage in passages(text, vocabulary.has):
        passage = passage._replace(
            text=english_spelling.in_sentence_case(passage.text, vocabulary).replace("\n", " ")
        )
        yield english_spelling.respelled(passage, vocabulary.has)


def _is_contracted(tokens: Sequence[Token], place: int) -> bool:
    return any(token.text.lower() in ("n't", "nt") for token in tokens[place + 1 : place + 2])


def _is_person(token: Token) -> bool:
    return token.pos == "PROPN" and token.entity == "PERSON" and not token.text.islower()
