"""What the product is timed against. A rival only runs the model, on subwords that are ready."""

import logging
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn

from lmms_pl.encoders.devices import DTYPES, choose_dtype
from lmms_pl.encoders.float_linear import FloatLinear
from lmms_pl.encoders.int8_matmul import Product, int8_matmul
from lmms_pl.encoders.pretrained import Model

Forward = Callable[[Tensor, Tensor], object]  # from ids and their mask, `[windows, length]`

BARE = "the bare pass"


def precisions(device: torch.device) -> list[str]:
    """Return the precisions that the device has instructions for."""
    has_bf16 = choose_dtype("auto", device) == torch.bfloat16
    has_int8 = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))
    return ["32", *["bf16"] * has_bf16, *["int8"] * has_int8]


def bare(model: Model, precision: str, device: torch.device) -> Forward:
    """Return Hugging Face's forward pass. It has no int8, and runs the fastest floats instead."""
    dtype = choose_dtype("auto", device) if precision == "int8" else DTYPES[precision]
    network = model.load_weights(dtype).eval().to(device)

    @torch.no_grad()
    def forward(ids: Tensor, mask: Tensor) -> float:
        states = network(ids.to(device), attention_mask=mask.to(device)).last_hidden_state
        return states[0, 0, 0].item()  # which waits for a GPU

    return forward


def products(model: Model, precision: str, device: torch.device) -> Forward:
    """Return a pass of only the model's matrix multiplications, near the hardware's limit."""
    in_int8 = precision == "int8"
    network = model.load_weights(torch.float32 if in_int8 else DTYPES[precision]).to(device)
    modules = (module for name, module in network.named_modules() if "pooler" not in name)
    weights = [module.weight.data for module in modules if isinstance(module, nn.Linear)]
    steps = [_in_int8(w) if in_int8 else FloatLinear(w, None) for w in weights]

    @cache
    def rows(count: int, width: int) -> Tensor:
        kind = torch.uint8 if in_int8 else DTYPES[precision]
        return torch.randint(100, (count, width), device=device).to(kind)

    def forward(ids: Tensor, mask: Tensor) -> float:
        for step, weight in zip(steps, weights, strict=True):
            outputs = step(rows(int(mask.sum()), weight.shape[1]))
        return outputs[0, 0].item()

    return forward


def runtimes(model: Model, precision: str, device: torch.device) -> dict[str, Forward]:
    """Return the inference runtimes that have this precision on a CPU, by name."""
    if device.type != "cpu":
        return {}
    file, found = Path(_exported(model.name).name, "model.onnx"), {}
    if precision != "bf16":
        found["ONNX Runtime"] = _onnx_runtime(file, precision == "int8")
    if precision != "int8":
        found["OpenVINO"] = _openvino(file, "bf16" if precision == "bf16" else "f32")
    return found


def _in_int8(weight: Tensor) -> Product:
    codes = torch.randint(-63, 64, weight.shape, dtype=torch.int8)
    return int8_matmul(codes, torch.ones(len(weight)), torch.zeros(len(weight)))


class _LastLayer(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.network(ids, attention_mask=mask).last_hidden_state


@cache
def _exported(name: str) -> TemporaryDirectory[str]:
    """Export `model.onnx` to a new folder, with eager attention, which the runtimes can fuse."""
    network, folder = Model(name).load_weights(torch.float32), TemporaryDirectory()
    network.set_attn_implementation("eager")
    sample = torch.full((2, 8), 100), torch.ones(2, 8).long().tril(diagonal=6)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _LastLayer(network).eval(),
            sample,
            f"{folder.name}/model.onnx",
            input_names=["ids", "mask"],
            dynamic_axes={key: {0: "windows", 1: "length"} for key in ("ids", "mask")},
            dynamo=False,
        )
    return folder


def _onnx_runtime(file: Path, in_int8: bool) -> Forward:
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    floats, file = file, file.with_stem("int8") if in_int8 else file
    if not file.exists():
        logging.disable(logging.WARNING)
        quantize_dynamic(floats, file)
        logging.disable(logging.NOTSET)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Or its idle threads would spin through the next rival's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(file, options)
    return lambda ids, mask: session.run(None, {"ids": ids.numpy(), "mask": mask.numpy()})


def _openvino(file: Path, precision: str) -> Forward:
    sys.modules["openvino_telemetry"] = None  # so that importing it reports nothing to its makers
    import openvino

    options = {
        "INFERENCE_PRECISION_HINT": precision,
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.compile_model(file, "CPU", options)
    return lambda ids, mask: compiled([ids.numpy(), mask.numpy()])
