"""The method the slow and obvious way, with none of the package's encoding or tensor code."""

from collections import defaultdict
from functools import cache

import torch
import transformers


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
        for key in target.keys:
            vectors[key].append(vector)
    return {key: torch.stack(found).mean(0) for key, found in vectors.items()}


def nearest(query, vectors):
    return max(vectors, key=lambda key: float(torch.cosine_similarity(query, vectors[key], dim=0)))
