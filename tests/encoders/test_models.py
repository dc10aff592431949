"""Every family of models, as a tiny one with its kind of tokenizer, and how models load."""

import json
import random
from itertools import chain

import pytest
import torch
import transformers
from omegaconf import OmegaConf
from safetensors.torch import load_file, save_file

from lmms_pl import ConfigError, DataError, DownloadError
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.encoders.batching import Aligner, Share, Window, collate, overlapping_spans
from lmms_pl.encoders.names import HUB_IDS
from lmms_pl.encoders.network import Network
from lmms_pl.encoders.pretrained import Model
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import config_folder
from lmms_pl.text.sentences import Sentence, Target
from tests import reference
from tests.conftest import encoder_of, store_of
from tests.miniature.models import FAMILIES, LIMIT, SHAPE, WORDS, word_pieces, write_model

SENTENCES = [
    ["the", "banks", "of", "a", "river", "don't", "run", "."],
    ["Mouse", "🙂", "cafe\u0301", "hot", "👩\u200d🔬", "dog"],
    ["\u200b", "the", "\ufffd", "bank", "\u00ad"],  # for some tokenizers these are no subword
    ["bright"],
]


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, tmp_path_factory):
    return write_model(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture
def encode():
    """`[layers, words, dimension]`, and then a vector for each sentence as one span."""

    def vectors(model, sentences, max_tokens=4096, precision=32):
        spans = [[(i, i + 1) for i in range(len(s))] + [(0, len(s))] for s in sentences]
        pairs = zip(sentences, spans, strict=True)
        text = [Sentence("d", 0, words, [Target(*span) for span in own]) for words, own in pairs]
        return torch.from_numpy(encoder_of(model, precision, max_tokens).encode(text))

    return vectors


def with_mean(words):
    return torch.cat([words, words.mean(1, keepdim=True)], dim=1)


def test_every_model_file_has_its_family_here():
    names = {path.stem for path in (config_folder() / "model").glob("*.yaml")}
    families = {name.replace("distilroberta", "roberta").split("-")[0] for name in names}
    assert families - {*FAMILIES, "mbert"} == {"transformer"}  # it needs transformers 4.57


@pytest.mark.parametrize("max_tokens", [1, 4096], ids=["alone", "in a padded batch"])
def test_each_word_gets_its_own_subwords_and_no_others(family, encode, max_tokens):
    expected = torch.cat([with_mean(reference.word_vectors(family, s)) for s in SENTENCES], dim=1)
    found = encode(Model(family), SENTENCES, max_tokens)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_past_the_length_limit_each_subword_gets_the_vector_from_its_window(family, encode):
    model = Model(family)
    words = [*random.Random(0).choices(WORDS, k=model.window), "ab" * 45, *chain(*SENTENCES)]
    own = reference.subwords(family, words)
    ids, room = list(chain(*own)), model.window - model.tokenizer.num_special_tokens_to_add()
    windows = [
        reference.states(family, ids[seen.start : seen.stop])[:, [i - seen.start for i in owned]]
        for seen, owned in overlapping_spans(len(ids), room)
    ]
    parts = torch.cat(windows, dim=1).split([*map(len, own)], dim=1)
    expected = with_mean(torch.stack([part.mean(1) for part in parts], dim=1))
    assert len(windows) > 1
    torch.testing.assert_close(encode(model, [words]), expected, atol=1e-4, rtol=1e-4)


def test_words_after_the_last_target_are_skipped_only_where_they_cannot_matter(family, tmp_path):
    words = SENTENCES[0]
    store = store_of(family, Cache(tmp_path))
    (batch,) = store.vectors(write_chunks([Sentence("d", 0, words, [Target(1, 2)])], tmp_path, ""))
    expected = reference.word_vectors(family, words)[:, 1:2]
    torch.testing.assert_close(batch.vectors, expected, atol=1e-4, rtol=1e-4)
    skipped = store.encoder.subwords < sum(map(len, reference.subwords(family, words)))
    assert skipped == family.name.startswith(("gpt", "ctrl"))


def test_an_empty_word_gets_a_vector(family, encode):
    assert encode(Model(family), [["the", "", "bank"]])[:, 1].norm(dim=1).min() > 0


def test_bf16_is_near_float32(family, encode):
    exact, fast = (encode(Model(family), SENTENCES, precision=kind) for kind in (32, "bf16"))
    assert not fast.equal(exact)
    assert torch.cosine_similarity(fast, exact, dim=2).mean() > 0.99


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
def test_int8_is_near_float32(family, encode):
    exact, fast = (encode(Model(family), SENTENCES, precision=kind) for kind in (32, "int8"))
    assert fast.equal(exact) == family.name.startswith("gpt")  # whose layers are not `Linear`
    assert torch.cosine_similarity(fast, exact, dim=2).mean() > 0.98


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
def test_berts_kin_run_unpadded_and_agree_with_transformers(family, encode, monkeypatch):
    encoder = encoder_of(family, 32)
    kin = ("bert", "distilbert", "roberta", "xlm-roberta")
    assert bool(encoder.network.unpadded) == (encoder.model.config.model_type in kin)
    monkeypatch.setattr("lmms_pl.encoders.unpadded._SUBWORDS_AT_ONCE", 7)
    expected = torch.cat([with_mean(reference.word_vectors(family, s)) for s in SENTENCES], dim=1)
    torch.testing.assert_close(encode(Model(family), SENTENCES), expected, atol=1e-4, rtol=1e-4)


def test_text_that_spells_a_special_token_is_text(family):
    tokenizer = Model(family).tokenizer
    sentence = Sentence("d", 0, tokenizer.all_special_tokens)
    sentence.targets = [Target(0, len(sentence.words))]
    (window,) = Aligner(tokenizer, 10 * LIMIT).windows([sentence])
    spelled = {window.ids[share.position] for share in window.shares}
    assert spelled & set(tokenizer.all_special_ids) <= {tokenizer.unk_token_id}


@pytest.mark.parametrize(
    ("kind", "sizes", "message"),
    [
        ("opt", {"word_embed_proj_dim": 8, "ffn_dim": 32, **SHAPE}, "each subword a vector"),
        (
            "funnel",
            {"d_model": 16, "d_inner": 32, "block_sizes": [1, 1], "architectures": ["FunnelModel"]},
            "each subword a vector",
        ),
        ("whisper", {"d_model": 12, "pad_token_id": 0}, "not a Transformer of text alone"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(encode, tmp_path, kind, sizes, message):
    tokenizer = word_pieces(transformers.BertTokenizer)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / kind)
    tokenizer.save_pretrained(tmp_path / kind)
    with pytest.raises(ConfigError, match=message):
        encode(Model(tmp_path / kind), SENTENCES)


def test_only_a_model_that_reads_padding_gives_up_batches(family):
    encoder = Network(Model(family), torch.float32, torch.device("cpu"))
    encoder(collate([Window([5, 6], [Share(0, 0, 1.0)])], padding=0))
    assert bool(encoder.reads_padding) == family.name.startswith("convbert")


def test_a_models_own_code_runs_only_when_it_is_turned_on(lmms, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "code")
    )
    monkeypatch.syspath_prepend(tmp_path / "code")
    folder, trace = write_model(tmp_path / "own"), tmp_path / "ran"
    (folder / "own.py").write_text(
        "from transformers import BertConfig, BertModel\n"
        f"open({str(trace)!r}, 'w').close()\n"
        "class OwnConfig(BertConfig): model_type = 'own'\n"
        "class OwnModel(BertModel): config_class = OwnConfig\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.OwnConfig", "AutoModel": "own.OwnModel"}
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    assert "set model.trust_remote_code=true" in lmms(f"model.name={folder}").error
    assert not trace.exists()
    assert lmms(f"model.name={folder}", "model.trust_remote_code=true").metrics["wsd/ALL/f1"] > 0
    assert trace.exists()


def test_transformer_xl_says_what_to_install(lmms):
    assert "[transformer-xl]" in lmms("task=knn", "model=transformer-xl", default_model=False).error


def test_plain_python_knows_the_model_files():
    files = (config_folder() / "model").glob("*.yaml")
    assert {file.stem: OmegaConf.load(file).name for file in files} == HUB_IDS
    assert Model("albert-xxl").name == "albert/albert-xxlarge-v2"


def test_a_model_that_cannot_be_fetched_names_its_address():
    with pytest.raises(DownloadError, match=r"huggingface\.co/nobody/nothing"):
        Model("nobody/nothing").load_weights(torch.float32)


def test_missing_weights_are_refused_and_not_made_up(tmp_path):
    file = write_model(tmp_path / "model") / "model.safetensors"
    kept = {name: w.clone() for name, w in load_file(file).items() if "layer.3" not in name}
    save_file(kept, file)
    with pytest.raises(DataError, match=r"lacks some weights, such as encoder\.layer\.3"):
        Model(file.parent).load_weights(torch.float32)


def test_a_missing_tokenizer_is_refused_and_not_made_up(tmp_path):
    for file in write_model(tmp_path / "model").glob("tokenizer*"):
        file.unlink()
    with pytest.raises(DataError, match="no tokenizer files"):
        _ = Model(tmp_path / "model").tokenizer
