"""How many words of other languages would get an English sense, and how many English ones lose it.

python -m benchmarks.foreign semcor FILE.conllu [FILE.conllu ...]

It counts the words that have candidates, with and without the check on a sentence's language.
"""

import argparse
from itertools import islice
from pathlib import Path

from lmms_pl.corpora.all_words import SemCor
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.text.documents.collection import Documents
from lmms_pl.text.languages.english import English
from lmms_pl.text.mentions import MentionFinder


class Trusting(English):
    """English, without the check for sentences in other languages."""

    def foreign(self, *_: object) -> dict[int, str]:
        return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", help="semcor, or anything that task=tag reads")
    parser.add_argument("--documents", type=int, default=500, help="the most to take of each")
    options = parser.parse_args()

    inventory = WordNet().load(Cache())
    finders = [MentionFinder(inventory, language) for language in (Trusting(), English())]
    print("text", "words with candidates", "% that keep them", sep="\t")
    for name in options.texts:
        texts = (" ".join(sentence.words) for sentence in islice(SemCor().read(), 0, None, 10))
        if name != "semcor":
            texts = (document.text for document in Documents(Path(name)))
        sentences = [*English().analyse(islice(texts, options.documents), inventory)]
        before, after = (sum(len(f.mentions(s.tokens)) for s in sentences) for f in finders)
        print(Path(name).name, f"{before:,}", f"{100 * after / before:.1f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
