"""A wordnet's example sentences, as annotations of the senses that they illustrate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.inventory.morphology import base_forms


def example_sentences(
    inventory: Inventory, examples: Sequence[Sequence[str]]
) -> Iterator[Sentence]:
    """The examples that contain a lemma of their synset. The longest such lemma is the target."""
    from nltk import word_tokenize  # slow to import, and not needed once examples are cached

    senses_in = defaultdict(list)
    for sense, synset in enumerate(inventory.synset_of.tolist()):
        senses_in[synset].append(sense)
    for synset, texts in enumerate(examples):
        pos = PARTS_OF_SPEECH[inventory.pos_of[synset]]
        for position, text in enumerate(texts):
            # The tokenizer respells double quotes, as the Penn Treebank does.
            tokens = word_tokenize(text, preserve_line=True)
            words = ['"' if token in ("``", "''") else token for token in tokens]
            forms = [{word.lower(), *base_forms(word, pos, inventory)} for word in words]
            found = [t for s in senses_in[synset] for t in _occurrences(inventory, s, pos, forms)]
            if found:
                longest = max(found, key=lambda target: target.end - target.start)
                yield Sentence(inventory.synset_names[synset], position, words, [longest])


def _occurrences(
    inventory: Inventory, sense: int, pos: str, forms: list[set[str]]
) -> Iterator[Target]:
    lemma = inventory.lemmas[sense].lower()
    parts = lemma.split("_")
    for start in range(len(forms) - len(parts) + 1):
        if all(part in forms[place] for place, part in enumerate(parts, start)):
            yield Target(start, start + len(parts), "", lemma, pos, (inventory.keys[sense],))
