"""Tiny random Transformers, each with its family's kind of tokenizer."""

import json
import string
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers as hf
from tokenizers import Tokenizer, models, normalizers
from tokenizers.pre_tokenizers import ByteLevel

# Whole subwords. Every other word falls into its letters.
WORDS = ["the", "a", "of", "bank", "mouse", "run", "bright", "river", "hot", "dog"]
LETTERS = string.ascii_lowercase + string.digits + string.punctuation
LIMIT = 64
SHAPE = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
# Large weights, so that context moves a word's vector well past any rounding.
COMMON = {"initializer_range": 0.3}
CAUSAL = {"n_embd": 16, "n_layer": 4, "n_head": 2, **COMMON}


def word_pieces(kind):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *LETTERS]
    pieces += [f"##{letter}" for letter in LETTERS]
    return kind(vocab=numbered(pieces), model_max_length=LIMIT)


def byte_pairs(kind=hf.RobertaTokenizer, **options):
    merges = [(f"Ġ{word[:i]}", word[i]) for word in WORDS for i in range(len(word))]
    merges = list(dict.fromkeys(merges))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    pieces += [left + right for left, right in merges]
    return kind(vocab=numbered(pieces), merges=merges, model_max_length=LIMIT, **options)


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


def xlm():
    sizes = {"intermediate_size": 32, "max_position_embeddings": LIMIT + 2}
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    config = hf.XLMRobertaConfig(**sizes, **SHAPE, **COMMON)
    return config, unigrams(hf.XLMRobertaTokenizer, special)


def albert():
    config = hf.AlbertConfig(embedding_size=8, intermediate_size=32, **SHAPE, **COMMON)
    special = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]
    return config, unigrams(hf.AlbertTokenizer, special, model_max_length=LIMIT)


def xlnet():
    config = hf.XLNetConfig(d_model=16, n_layer=4, n_head=2, d_inner=32, **COMMON)
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    return config, unigrams(hf.XLNetTokenizer, special)


def electra():
    config = hf.ElectraConfig(embedding_size=8, intermediate_size=32, **SHAPE, **COMMON)
    return config, word_pieces(hf.BertTokenizer)


def modernbert():
    ids = {
        f"{name}_token_id": i
        for name, i in {"bos": 0, "cls": 0, "pad": 1, "eos": 2, "sep": 2}.items()
    }
    sizes = {"intermediate_size": 32, "local_attention": 8}
    return hf.ModernBertConfig(**sizes, **ids, **SHAPE, **COMMON), byte_pairs()


def deberta():
    relative = {"relative_attention": True, "position_buckets": 8, "pos_att_type": ["p2c", "c2p"]}
    config = hf.DebertaV2Config(intermediate_size=32, **relative, **SHAPE, **COMMON)
    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]
    return config, unigrams(hf.DebertaV2Tokenizer, special, unk_id=3, model_max_length=LIMIT)


def word_ends():
    """The merges of GPT and CTRL, which mark the end of a word."""
    letters = ([*word[:-1], f"{word[-1]}</w>"] for word in WORDS)
    return [*{("".join(own[:i]), own[i]): 0 for own in letters for i in range(1, len(own))}]


def gpt():
    pieces = ["<unk>", *LETTERS, *(f"{c}</w>" for c in LETTERS), *map("".join, word_ends())]
    tokenizer = hf.OpenAIGPTTokenizer(numbered(pieces), word_ends(), model_max_length=LIMIT)
    return hf.OpenAIGPTConfig(n_positions=LIMIT, **CAUSAL), tokenizer


def gpt2():
    config = hf.GPT2Config(n_positions=LIMIT, bos_token_id=0, eos_token_id=0, **CAUSAL)
    return config, byte_pairs(hf.GPT2Tokenizer)


def ctrl():
    """Its tokenizer is written in Python, and gives no offsets."""
    joined = ("".join(merge) for merge in word_ends())
    pieces = [p.removesuffix("</w>") if p.endswith("</w>") else f"{p}@@" for p in joined]
    pieces += ["<unk>", *LETTERS, *(f"{letter}@@" for letter in LETTERS)]
    with TemporaryDirectory() as folder:
        vocabulary, merges = Path(folder, "vocab.json"), Path(folder, "merges.txt")
        vocabulary.write_text(json.dumps(numbered(pieces)))
        merges.write_text("#version\n" + "".join(f"{a} {b}\n" for a, b in word_ends()))
        tokenizer = hf.CTRLTokenizer(str(vocabulary), str(merges), model_max_length=LIMIT)
    return hf.CTRLConfig(dff=32, n_positions=LIMIT, **CAUSAL), tokenizer


def llama():
    """As in Llama 2, the tokenizer puts a space before any text, even one that has its own."""
    merges = list({(f"▁{word[:i]}", word[i]): 0 for word in WORDS for i in range(len(word))})
    pieces = numbered(["<unk>", "▁", *LETTERS, *map("".join, merges)])
    backend = Tokenizer(models.BPE(pieces, merges, unk_token="<unk>"))
    backend.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=backend, unk_token="<unk>", model_max_length=LIMIT
    )
    return hf.LlamaConfig(intermediate_size=32, **SHAPE, **COMMON), tokenizer


def t5():
    config = hf.T5Config(
        d_model=16, d_kv=8, d_ff=32, num_layers=3, num_decoder_layers=1, num_heads=2
    )
    return config, unigrams(
        hf.T5Tokenizer, ["<pad>", "</s>", "<unk>"], extra_ids=0, model_max_length=LIMIT
    )


def bart():
    sizes = {"attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{part}_{name}": n for part in ("encoder", "decoder") for name, n in sizes.items()}
    return hf.BartConfig(
        d_model=16, encoder_layers=3, decoder_layers=1, init_std=0.3, **sizes
    ), byte_pairs()


def marian():
    """Its positions are sinusoids, which are not saved."""
    ids = {"pad_token_id": 1, "decoder_start_token_id": 1, "decoder_vocab_size": None}
    config, tokenizer = bart()
    sizes = {name: n for name, n in vars(config).items() if name.startswith(("encoder", "decoder"))}
    return hf.MarianConfig(d_model=16, init_std=0.3, **sizes | ids), tokenizer


def convbert():
    """Its convolution reads the padding, whatever the mask says."""
    config = hf.ConvBertConfig(embedding_size=8, intermediate_size=32, **SHAPE, **COMMON)
    return config, word_pieces(hf.BertTokenizer)


def t5gemma():
    half = {"intermediate_size": 32, "head_dim": 8, "num_key_value_heads": 2, **SHAPE, **COMMON}
    tokenizer = byte_pairs()
    return hf.T5GemmaConfig(encoder=half, decoder=half, vocab_size=len(tokenizer)), tokenizer


# Those of conf/model, and then some that only `model.name` reaches.
FAMILIES = {
    family.__name__: family
    for family in (
        *(bert, distilbert, roberta, albert, xlnet, electra, modernbert, deberta, gpt, gpt2, ctrl),
        *(xlm, llama, t5, bart, marian, convbert, t5gemma),
    )
}


def write_model(folder, family="bert", seed=0):
    config, tokenizer = FAMILIES[family]()
    config.vocab_size = len(tokenizer)
    torch.manual_seed(seed)
    hf.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
