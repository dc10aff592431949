import pytest
import torch

from lmms_pl.encoders import float_linear
from lmms_pl.encoders.float_linear import FloatLinear


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
@pytest.mark.parametrize("avx512", [False, True])
def test_each_float32_kernel_agrees_with_torch_for_any_number_of_rows(avx512, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_f": avx512})
    usual = torch.nn.Linear(37, 21).requires_grad_(False)
    layer = FloatLinear(usual.weight, usual.bias)
    assert layer.weight.is_mkldnn == avx512
    for count in (1, 2, 33, 700):
        rows = torch.randn(count, 37)
        torch.testing.assert_close(layer(rows), usual(rows))


@pytest.mark.parametrize("changed", [lambda *_: torch.zeros(4, 4), torch.ops.aten.abs])
def test_a_torch_whose_private_operator_has_changed_multiplies_as_usual(changed, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_f": True})
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", changed)
    monkeypatch.setattr(
        float_linear, "_has_onednn_linear", float_linear._has_onednn_linear.__wrapped__
    )
    usual, rows = torch.nn.Linear(37, 21).requires_grad_(False), torch.randn(5, 37)
    assert FloatLinear(usual.weight, usual.bias)(rows).equal(usual(rows))
