"""The method the slow and obvious way, with none of the package's encoding or tensor code."""

from collections import defaultdict
from functools import cache
from itertools import chain, pairwise

import torch
import transformers

from tests.miniature.wordnet import SYNSETS, key


@cache
def load(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModel.from_pretrained(folder).eval()
    return tokenizer, network.get_encoder() if network.config.is_encoder_decoder else network


def subwords(folder, words):
    """Each word's ids: those that it adds to the running text, or else the unknown token."""
    tokenizer, _ = load(folder)
    # Some text goes first, so that the first word too stands after a space.
    texts = [" ".join(["the", *words[:count]]) for count in range(len(words) + 1)]
    running = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    return [after[len(before) :] or [tokenizer.unk_token_id] for before, after in pairwise(running)]


@torch.no_grad()
def states(folder, ids):
    """`[layers, ids, dimension]`, from one pass of them alone, among the special tokens."""
    tokenizer, network = load(folder)
    frame = tokenizer("a")["input_ids"]
    (word,) = tokenizer("a", add_special_tokens=False)["input_ids"]
    start = frame.index(word)
    framed = [*frame[:start], *ids, *frame[start + 1 :]]
    batch = torch.tensor([framed])
    output = network(batch, attention_mask=torch.ones_like(batch), output_hidden_states=True)
    return torch.stack(output.hidden_states)[:, 0, start : start + len(ids)]


def word_vectors(folder, words):
    """`[layers, words, dimension]`."""
    own = subwords(folder, words)
    parts = states(folder, list(chain(*own))).split([*map(len, own)], dim=1)
    return torch.stack([part.mean(1) for part in parts], dim=1)


def span_vector(folder, words, start, end):
    return word_vectors(folder, words)[:, start:end].mean(1)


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
