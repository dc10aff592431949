"""Tiny random Transformers, each with its family's kind of tokenizer."""

import string

import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

# Whole subwords. Every other word falls into its letters.
WORDS = ["the", "a", "of", "bank", "mouse", "run", "bright", "river", "hot", "dog"]
LETTERS = string.ascii_lowercase + string.digits + string.punctuation
LIMIT = 64
SHAPE = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
# Large weights, so that context moves a word's vector well past any rounding.
COMMON = {"initializer_range": 0.3}


def word_pieces(kind):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *LETTERS]
    pieces += [f"##{letter}" for letter in LETTERS]
    return kind(vocab=numbered(pieces), model_max_length=LIMIT)


def byte_pairs():
    merges = [(f"Ġ{word[:i]}", word[i]) for word in WORDS for i in range(len(word))]
    merges = list(dict.fromkeys(merges))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    pieces += [left + right for left, right in merges]
    return hf.RobertaTokenizer(vocab=numbered(pieces), merges=merges, model_max_length=LIMIT)


def unigrams(kind, special, **options):
    pieces = [*special, "▁", *(f"▁{word}" for word in WORDS), *LETTERS]
    return kind(vocab=[(piece, -1.0) for piece in pieces], **options)


def numbered(pieces):
    return {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}


def bert():
    config = hf.BertConfig(intermediate_size=32, max_position_embeddings=LIMIT, **SHAPE, **COMMON)
    return config, word_pieces(hf.BertTokenizer)


def distilbert():
    config = hf.DistilBertConfig(dim=16, n_layers=2, n_heads=2, hidden_dim=32, **COMMON)
    return config, word_pieces(hf.DistilBertTokenizer)


def roberta():
    sizes = {"intermediate_size": 32, "max_position_embeddings": LIMIT + 2}
    return hf.RobertaConfig(**sizes, **SHAPE, **COMMON), byte_pairs()


def albert():
    config = hf.AlbertConfig(embedding_size=8, intermediate_size=32, **SHAPE, **COMMON)
    special = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]
    return config, unigrams(hf.AlbertTokenizer, special, model_max_length=LIMIT)


def xlnet():
    config = hf.XLNetConfig(d_model=16, n_layer=4, n_head=2, d_inner=32, **COMMON)
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    return config, unigrams(hf.XLNetTokenizer, special)


FAMILIES = {family.__name__: family for family in (bert, distilbert, roberta, albert, xlnet)}


def write_model(folder, family="bert", seed=0):
    config, tokenizer = FAMILIES[family]()
    config.vocab_size = len(tokenizer)
    torch.manual_seed(seed)
    hf.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
