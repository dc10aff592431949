"""Attention on whole blocks of subwords."""

import shutil

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoConfig, AutoModel

from lmms_pl.encoders.transformer import WholeBlocks
from lmms_pl.text.sentences import Sentence, Target
from tests.conftest import encoder_of
from tests.miniature.models import WORDS

WIDER = {"hidden_size": 128, "intermediate_size": 128}
MASKS = {
    "none": {},
    "causal": {"is_causal": True},
    "padding": {"attn_mask": (torch.arange(21) < 13)[None, None, None]},
    "bias": {"attn_mask": torch.linspace(-3, 3, 21 * 21).view(21, 21), "scale": 0.5},
}


@pytest.mark.parametrize("options", MASKS.values(), ids=MASKS)
def test_the_added_subwords_change_nothing(options):
    inputs = torch.randn(3, 2, 4, 21, 8, generator=torch.Generator().manual_seed(0))
    with WholeBlocks():
        found = scaled_dot_product_attention(*inputs, **options)
    torch.testing.assert_close(found, scaled_dot_product_attention(*inputs, **options))


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx512_bf16"), reason="needs bf16")
def test_in_bf16_a_sentence_has_the_same_vectors_alone_and_padded(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "wider")  # torch has other kernels for tiny ones
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.from_pretrained(folder, **WIDER)).save_pretrained(folder)
    encoder = encoder_of(folder, "bf16")
    sentences = [Sentence("d", n, (WORDS * 4)[:n], [Target(0, n)]) for n in range(3, 40)]
    alone = np.concatenate([encoder.encode([sentence]) for sentence in sentences], axis=1)
    np.testing.assert_array_equal(encoder.encode(sentences), alone)
