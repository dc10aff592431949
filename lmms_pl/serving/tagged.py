"""Tagged text as JSON: the words of `task=tag`, and the details that the page shows."""

from collections.abc import Container, Iterator, Sequence

from lmms_pl.languages.identifying import advice
from lmms_pl.languages.language import Token
from lmms_pl.serving.notebook import id_of
from lmms_pl.tagging.finding import Finder
from lmms_pl.tagging.words import TaggedSentence, Word
from lmms_pl.writing.tagged import word_fields

Json = dict[str, object]


def plain_document(text: str, sentences: Sequence[TaggedSentence]) -> Json:
    words = [word_fields(word) for sentence in sentences for word in sentence.words]
    return {"text": text, "words": words, "sentences": _spans(sentences)}


def detailed_document(text: str, sentences: Sequence[TaggedSentence], finder: Finder) -> Json:
    words, unknown = [], list[tuple[int, int]]()
    inventory, others = finder.inventory, set[str]()
    for tokens, own in filter(lambda sentence: sentence.tokens, sentences):
        ids = {tokens[pin.start].start: id_of(pin.correction) for pin in finder.pins.of(tokens)}
        words += [detailed_word(word) | {"correction": ids.get(word.start)} for word in own]
        foreign = finder.language.foreign(tokens, inventory)
        unknown += _unknown(tokens, own, finder, foreign)
        others.update(foreign.values())
    notes = [advice(other, inventory.language) for other in sorted(others)]
    spans = _spans(sentences)
    return {"text": text, "words": words, "sentences": spans, "unknown": unknown, "notes": notes}


def _spans(sentences: Sequence[TaggedSentence]) -> list[tuple[int, int]]:
    return [(tokens[0].start, tokens[-1].end) for tokens, _ in sentences if tokens]


def detailed_word(word: Word) -> Json:
    others = [word_fields(other, ("key", "confidence")) for other in word.others]
    return word_fields(word) | {"others": others}


def _unknown(
    tokens: Sequence[Token], words: Sequence[Word], finder: Finder, foreign: Container[int]
) -> Iterator[tuple[int, int]]:
    """The spans of the words that could be given a term: names too, but no grammar."""
    language, inventory = finder.language, finder.inventory
    covered = {offset for word in words for offset in range(word.start, word.end)}
    for place, token in enumerate(tokens):
        is_word = len(token.text) > 1 and token.text[0].isalpha() and token.text.isalnum()
        if (
            is_word
            and covered.isdisjoint(span := range(token.start, token.end))
            and not (place in foreign or language.is_function_word(tokens, place))
            and (token.text.istitle() or not language.lemmas(token.text, inventory))
        ):
            covered.update(span)
            yield token.start, token.end
