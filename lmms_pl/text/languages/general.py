"""Any language but English: by spaCy's pipeline if one is installed, or else by word lists."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_lemma, pos_of_tag
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.languages import cleaning, spacy_analysis
from lmms_pl.text.languages.cleaning import Passage, passages
from lmms_pl.text.languages.identification import foreign_words
from lmms_pl.text.languages.language import Language, Parsed, Penalties, Reading, Token
from lmms_pl.text.languages.word_lists import base_forms, is_stop_word, usual_lemma

_FUNCTION_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ")
_NO_SENSE_IN_WORDNET = ("INTJ", "NUM", "SYM")
_PARTICLES = ("svp", "compound:prt")
_PEOPLE = ("PER", "PERSON", "persName")

_WITHOUT_SPACES = ("ja", "km", "lo", "my", "th", "zh")
_NOUNS_HAVE_CAPITALS = ("de",)
_BEFORE_A_CAPITAL = (*'"«„¿¡:-', "--")


@dataclass(frozen=True)
class GeneralLanguage(Language):
    """A language other than English, by its code.

    Without a spaCy pipeline, tokens have no part of speech, and the model chooses among them all.
    """

    code: str

    @property
    def version(self) -> str:
        return f"{self._nlp.meta['name']} {self._nlp.meta['version']}"

    @property
    def credits(self) -> list[str]:
        return [spacy_analysis.credit_for(self._pipeline)] if self._pipeline else []

    def analyse(self, texts: Iterable[str], inventory: Inventory) -> Iterator[Parsed]:
        found = spacy_analysis.analyse(texts, self._nlp, partial(self._cleaned, inventory))
        return (Parsed(number, self._with_lemmas(tokens)) for number, tokens in found)

    def analyse_tokens(self, sentences: Sequence[Sequence[Token]]) -> list[list[Token]]:
        return list(map(self._with_lemmas, spacy_analysis.analyse_tokens(sentences, self._nlp)))

    def foreign(self, tokens: Sequence[Token], inventory: Inventory) -> dict[int, str]:
        def knows(token: Token) -> bool:
            return self._is_stop_word(token) or bool(self.lemmas(token.text, inventory))

        return foreign_words(tokens, self.code, knows)

    def base_forms(self, word: str, pos: str, inventory: Inventory) -> list[str]:
        return base_forms(word, pos, self.code)

    def lemmas(self, phrase: str, inventory: Inventory) -> list[str]:
        found = (self._lemmas(phrase, pos, inventory) for pos in PARTS_OF_SPEECH)
        return list(dict.fromkeys(lemma for lemmas in found for lemma in lemmas))

    def readings(
        self, tokens: Sequence[Token], place: int, inventory: Inventory, penalties: Penalties
    ) -> Iterator[Reading]:
        token, tagged = tokens[place], pos_of_tag(tokens[place].pos)
        # Only a pipeline has seen the context. Without one, the word as written is as likely.
        likeliest = (token.lemma,) if token.pos else (token.lemma, token.text.lower())
        for pos in PARTS_OF_SPEECH:
            penalty = 0.0 if tagged in (pos, None) else penalties.other_pos
            for lemma in filter(None, [token.lemma, *self._lemmas(token.text, pos, inventory)]):
                yield Reading(
                    lemma, pos, penalty + penalties.other_lemma * (lemma not in likeliest)
                )
        for particle in (t for t in tokens if t.head == place and self.is_particle(t)):
            yield Reading(particle.text.lower() + token.lemma, "verb", penalties.parted)

    def is_function_word(self, tokens: Sequence[Token], place: int) -> bool:
        token = tokens[place]
        if token.pos:
            return token.pos in _FUNCTION_CLASSES or self.is_particle(token)
        return not any(map(str.isalpha, token.text)) or self._is_stop_word(token)

    def is_particle(self, token: Token) -> bool:
        return token.dependency in _PARTICLES

    def leaves_alone(self, tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
        token = tokens[place]
        is_letter = len(token.text) == 1 and token.text.lower() != token.text.upper()
        if inventory.is_wordnet and (is_letter or token.pos in _NO_SENSE_IN_WORDNET):
            return True
        return self.is_function_word(tokens, place) or self._is_a_name(tokens, place, inventory)

    def _is_a_name(self, tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
        """Whether a word is a name.

        Without a pipeline, a name shows by a capital that the inventory's word lacks.
        """
        token = tokens[place]
        if token.pos:
            return token.pos == "PROPN" and token.entity in _PEOPLE and not token.text.islower()
        if not token.text.istitle() or self.code in _NOUNS_HAVE_CAPITALS:
            return False
        opens = place == 0 or tokens[place - 1].text in _BEFORE_A_CAPITAL
        in_a_title = all(t.text[:1].isupper() for t in tokens if len(t.text) > 3)
        senses = (
            s for word in self.lemmas(token.text, inventory) for s in inventory.candidates(word)
        )
        return not (opens or in_a_title) and all(inventory.lemmas[s].islower() for s in senses)

    def _is_stop_word(self, token: Token) -> bool:
        is_grammar = self.code == "ja" and cleaning.is_hiragana(token.text)
        return is_grammar or is_stop_word(token.text.lower(), token.lemma, self.code)

    def _with_lemmas(self, tokens: list[Token]) -> list[Token]:
        return [t if t.lemma else t._replace(lemma=usual_lemma(t.text, self.code)) for t in tokens]

    def _lemmas(self, phrase: str, pos: str, inventory: Inventory) -> list[str]:
        """Return a phrase's lemmas in the inventory. Its first or last word may be inflected."""
        first, *rest = words = phrase.replace("_", " ").split() or [phrase]
        forms = [words, *([base, *rest] for base in base_forms(first, pos, self.code))]
        forms += [[*words[:-1], base] for base in base_forms(words[-1], pos, self.code) if rest]
        spelled = (normal_lemma(" ".join(form)) for form in forms)
        return [lemma for lemma in spelled if lemma and inventory.candidates(lemma, pos)]

    def _cleaned(self, inventory: Inventory, text: str) -> Iterator[Passage]:
        def is_word(word: str) -> bool:
            return not cleaning.is_hiragana(word) and bool(self.lemmas(word, inventory))

        for passage in passages(text, is_word):
            passage = passage._replace(text=passage.text.replace("\n", " "))
            by_inventory = self.code in _WITHOUT_SPACES and self._pipeline is None
            yield cleaning.segmented(passage, is_word) if by_inventory else passage

    @cached_property
    def _pipeline(self) -> str | None:
        return spacy_analysis.installed_pipeline(self.code)

    @cached_property
    def _nlp(self) -> Any:
        if self._pipeline:
            return spacy_analysis.load(self._pipeline)
        return spacy_analysis.tokenizer("xx" if self.code in _WITHOUT_SPACES else self.code)
