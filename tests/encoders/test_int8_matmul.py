import pytest
import torch

from lmms_pl import ConfigError
from lmms_pl.encoders import devices
from lmms_pl.encoders.int8_matmul import has_int8_matmul, int8_matmul, largest_weight

pytestmark = pytest.mark.skipif(
    not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs AVX2"
)


@pytest.mark.parametrize("vnni", [False, True])
@pytest.mark.parametrize(("inputs", "outputs"), [(64, 48), (37, 5), (8, 1)])
def test_each_kernel_is_exact_for_any_number_of_rows(vnni, inputs, outputs, monkeypatch):
    torch.manual_seed(0)
    largest = largest_weight() if vnni else 63
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_vnni": vnni})
    weights = torch.randint(-largest, largest + 1, (outputs, inputs), dtype=torch.int8)
    weights[0] = largest
    scales, bias = 2.0 ** -torch.randint(4, (outputs,)), torch.arange(outputs).float()
    product = int8_matmul(weights, scales, bias)
    for count in (1, 2, 33, 700):
        rows = torch.randint(256, (count, inputs), dtype=torch.uint8)
        rows[0] = 255
        assert product(rows).equal(rows.float() @ weights.float().T * scales + bias)


@pytest.mark.parametrize("changed", [lambda rows, *_: torch.zeros(4, 4), torch.ops.aten.abs])
def test_a_torch_whose_private_operators_have_changed_runs_in_floats(changed, monkeypatch):
    cpu, bert = torch.device("cpu"), "google-bert/bert-base-uncased"
    assert has_int8_matmul()
    monkeypatch.setattr(devices, "has_int8_matmul", has_int8_matmul.__wrapped__)
    for name in ("qlinear_pointwise", "qconv_pointwise"):
        monkeypatch.setattr(torch.ops.onednn, name, changed)
    assert devices.choose_dtype("auto", cpu, bert).is_floating_point
    with pytest.raises(ConfigError, match="int8 operators"):
        devices.choose_dtype("int8", cpu, bert)
