from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from lmms_pl.encoders.unpadded import side_by_side
from lmms_pl.text.sentences import Sentence, Target
from tests.conftest import encoder_of


def test_workers_divide_the_threads_and_give_them_back():
    torch.set_num_threads(4)
    assert side_by_side(lambda _: torch.get_num_threads(), range(5), workers=2) == [2] * 5
    with ThreadPoolExecutor(1) as later:
        assert (torch.get_num_threads(), later.submit(torch.get_num_threads).result()) == (4, 4)


@pytest.mark.parametrize("precision", [32, "int8"])
def test_several_workers_give_the_vectors_of_one(tiny_bert, precision):
    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("needs AVX2")
    encoder = encoder_of(tiny_bert, precision)
    words = ["the", "mice", "run", "to", "the", "bank", "of", "the", "river"]
    sentences = [Sentence("", 0, words[: 2 + n % 8], [Target(1, 2)]) for n in range(200)]
    alone = encoder.encode(sentences)
    torch.set_num_threads(2)
    with torch.inference_mode():
        torch.testing.assert_close(encoder.encode(sentences), alone, atol=1e-4, rtol=1e-4)
