"""The English lexical samples of Senseval-2 and Senseval-3, as their makers ship them.

Neither is XML that a parser takes: one has entities that only a DTD explains, and the other has no
root. Their senses are from WordNet 1.7 and Wordsmyth, and serve as plain labels.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html.entities import html5
from pathlib import Path
from typing import Self

from lmms_pl.corpora.corpus import Corpus, repeated_id
from lmms_pl.lexicon.keys import normal_lemma, pos_of_tag
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.text import numbered_lines
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.sentences import Sentence, Target

_ELEMENT = re.compile(
    r'<lexelt item="(?P<item>[^"]+)"'
    r'|<instance id="(?P<id>[^"]+)"(?: docsrc="(?P<source>[^"]*)")?[^>]*>'
    r".*?<context>(?P<context>.*?)</context>",
    re.S,
)
_LINE_WITH_HEAD = re.compile(r"^(.*?)<head\b[^>]*>(.*?)</head>(.*)", re.M)
# Tags, and the British National Corpus's own markup, such as [p] and [/div2].
_MARKUP = re.compile(r"</?(?:head|sat|context)\b[^>]*>|\[/?[a-z]+\d?\]")
_ENTITY = re.compile(r"&(\w+) ?;")
_BNC_ENTITIES = {"bquo": '"', "equo": '"', "rehy": "-", "ins": '"', "ft": "'"}
_STOPS = (".", "?", "!")
# A stop before a capital, unless it may be an abbreviation's: Mr., Corp., U.S., J.
_SENTENCE_END = re.compile(
    r"""(?<!\S)(?![^\w\s]*[A-Z][a-z]{0,4}\.\s)[^\s.]+[.?!]['")]*(?=\s+[`"(]*[A-Z])"""
)
_NO_SENSES = ("U", "P")  # unassignable, and part of a proper name


@dataclass
class LexicalSample(Corpus):
    """A Senseval lexical sample, in which an instance is the sentence of its first `<head>`.

    An instance labelled only `U` or `P` has no keys.

    `files` gives the text, and then its key file.
    """

    part: str = "train"

    def test_set(self) -> Self:
        return replace(self, part="test")

    def read(self) -> Iterator[Sentence]:
        data, key_file = self.files()
        gold = _read_gold(key_file)
        lemma, tag = "", ""
        for match in _ELEMENT.finditer(_read(data)):
            if match["item"]:
                lemma, _, tag = match["item"].rpartition(".")
                continue
            name = match["id"]
            lines = self._lines(match["context"], match["source"] or "")
            if not (head := _LINE_WITH_HEAD.search(lines)):
                raise DataError(f"{data}: the instance {name} has no <head>.")
            if name not in gold:
                raise DataError(f"{data}: {name} appears twice, or {key_file} lacks it.")
            target = Target(0, 0, name, normal_lemma(lemma), pos_of_tag(tag), gold.pop(name))
            before, marked, after = map(_words, head.groups())
            yield _sentence(before, marked, after, target)
        if gold:
            raise DataError(f"{data} has no instance {next(iter(gold))}. Is the file cut short?")

    def key_file(self, answers: Mapping[str, Sequence[str]]) -> str:
        """Format answers for Senseval's scorer, which wants each id after its word."""
        return super().key_file({f"{self._items[id_]} {id_}": k for id_, k in answers.items()})

    @cached_property
    def _items(self) -> dict[str, str]:
        """Each instance's word, as the gold spells it."""
        return dict(line.split()[1::-1] for _, line in numbered_lines(self.files()[1]))

    def _lines(self, context: str, source: str) -> str:
        """Return a context with no line break inside a sentence."""
        return context


class Senseval2(LexicalSample):
    @property
    def name(self) -> str:
        return "Senseval-2" + " test" * (self.part == "test")

    def files(self) -> list[Path]:
        folder = fetch(SOURCES["senseval2-ls"]) / self.part
        if self.part == "train":
            return [folder / f"eng-lex-sample.training.{kind}" for kind in ("xml", "key")]
        if not (folder / "key").exists():
            raise DataError(
                "Senseval-2's test key is published apart from its corpora. Get the key of the "
                "English lexical sample from https://www.hipposmond.com/senseval2/ and save it as "
                f"{folder / 'key'}"
            )
        return [folder / "eng-lex-samp.evaluation.xml", folder / "key"]

    def _lines(self, context: str, source: str) -> str:
        """Return a context with line breaks between its sentences, and none inside them.

        The BNC's text already has a sentence on each line. That of other named sources is wrapped.
        The verbs name no source, and have one or more sentences on a line.
        """
        if source.startswith("bnc"):
            return context
        if source:
            context = context.replace("\n", " ").replace("-LCB-", "{").replace("-RCB-", "}")
        return _SENTENCE_END.sub(r"\g<0>\n", context.replace("&amp; hellip", "&hellip;"))


class Senseval3(LexicalSample):
    @property
    def name(self) -> str:
        return "Senseval-3" + " test" * (self.part == "test")

    def files(self) -> list[Path]:
        folder = fetch(SOURCES[f"senseval3-ls-{self.part}"])
        return [folder / f"EnglishLS.{self.part}{ending}" for ending in ("", ".key")]

    def definitions(self) -> dict[str, str]:
        """Return each label's gloss, without its examples or the brackets around WordNet's."""
        text = _read(self.files()[0].with_name("EnglishLS.dictionary.xml"))
        senses = re.findall(r'<sense id="([^"]+)".* gloss="\(?([^"]*)"', text)
        return {label: _unbracketed(gloss.strip(" ;")) for label, gloss in senses}


def _unbracketed(gloss: str) -> str:
    return gloss.removesuffix(")") if gloss.count(")") > gloss.count("(") else gloss


def _read(path: Path) -> str:
    """Read a file as cp1252: it is declared as Latin-1, but has Windows' dashes."""
    return path.read_text(encoding="cp1252", errors="replace")


def _read_gold(path: Path) -> dict[str, tuple[str, ...]]:
    """Read a key file, whose lines each have a word, an id and its senses."""
    gold = {}
    for number, line in numbered_lines(path):
        if len(fields := line.split()) < 3:
            raise DataError(f"{path}, line {number}: expected a word, an id and its senses.")
        _, name, *labels = fields
        if name in gold:
            raise repeated_id(path, number, name)
        gold[name] = tuple(label for label in dict.fromkeys(labels) if label not in _NO_SENSES)
    return gold


def _words(text: str) -> list[str]:
    def character(match: re.Match[str]) -> str:
        return _BNC_ENTITIES.get(match[1]) or html5.get(f"{match[1]};", match[1])

    return _ENTITY.sub(character, _MARKUP.sub(" ", text)).split()


def _sentence(before: list[str], head: list[str], after: list[str], target: Target) -> Sentence:
    """Cut out the sentence around the head. Senseval-3 separates sentences only by stop tokens."""
    start = max((i + 1 for i, word in enumerate(before) if word in _STOPS), default=0)
    end = min((i + 1 for i, word in enumerate(after) if word in _STOPS), default=len(after))
    before, head = before[start:], head or [target.lemma]
    target = target._replace(start=len(before), end=len(before) + len(head))
    return Sentence(target.id, 0, before + head + after[:end], [target])
