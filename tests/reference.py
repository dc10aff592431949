"""The method the slow and obvious way, with none of the package's encoding or tensor code."""

from collections import defaultdict
from functools import cache

import torch
import transformers

from tests.miniature.wordnet import SYNSETS, key


@cache
def load(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return tokenizer, transformers.AutoModel.from_pretrained(folder).eval()


@torch.no_grad()
def span_vector(folder, words, start, end):
    """`[layers, dimension]`, from the running text of one sentence and the tokenizer's offsets."""
    tokenizer, network = load(folder)
    text = "".join(f" {word}" for word in words)
    encoded = tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
    output = network(torch.tensor([encoded["input_ids"]]), output_hidden_states=True)
    states = torch.stack(output.hidden_states)[:, 0]
    # A subword belongs to the word whose leading space comes last at or before its start.
    owners = [
        None if special else text[: first + 1].count(" ") - 1
        for (first, _), special in zip(
            encoded["offset_mapping"], encoded["special_tokens_mask"], strict=True
        )
    ]
    pieces = [[i for i, owner in enumerate(owners) if owner == word] for word in range(start, end)]
    return torch.stack([states[:, own].mean(1) for own in pieces]).mean(0)


def target_vectors(folder, sentences):
    return [(t, span_vector(folder, s.words, t.start, t.end)) for s in sentences for t in s.targets]


def centroids(folder, sentences):
    """Each key's `[layers, dimension]`."""
    vectors = defaultdict(list)
    for target, vector in target_vectors(folder, sentences):
        for name in target.keys:
            vectors[name].append(vector)
    return {name: torch.stack(found).mean(0) for name, found in vectors.items()}


def nearest(query, vectors):
    return max(vectors, key=lambda name: cosine(query, vectors[name]))


def gloss_vector(folder, synset, lemma=None):
    """Of a sense of the miniature WordNet, or without a lemma of its synset."""
    _, _, lemmas, _, gloss = SYNSETS[synset]
    text = " - ".join([*filter(None, [lemma]), " , ".join(lemmas), gloss.split(";")[0]])
    words = text.replace("(p)", "").replace("_", " ").split()
    return span_vector(folder, words, 0, len(words))


def gloss_table(folder, weights):
    """Each sense's vector under `method.glosses=only`, by its key."""
    return {
        key(synset, lemma.removesuffix("(p)")): weights @ gloss_vector(folder, synset, lemma)
        for synset, (_, _, lemmas, _, _) in SYNSETS.items()
        for lemma in lemmas
    }


def cosine(left, right):
    return float(torch.cosine_similarity(left, right, dim=0))
