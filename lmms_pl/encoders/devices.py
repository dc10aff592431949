"""Which device to encode on, in what precision, and what fits in its memory."""

import logging
from functools import cache

import torch

from lmms_pl.encoders.int8_matmul import has_int8_matmul
from lmms_pl.encoders.names import AS_GOOD_IN_INT8
from lmms_pl.storage.errors import ConfigError, check_choice, check_count

log = logging.getLogger(__name__)

ACCELERATORS = ("auto", "cpu", "gpu", "cuda", "mps")
DTYPES = {"32": torch.float32, "bf16": torch.bfloat16, "int8": torch.int8}
PRECISIONS = ("auto", *DTYPES)

_BF16_INSTRUCTIONS = ("avx512_bf16", "amx_bf16")


def checked_device(
    accelerator: str, precision: int | str, batch_subwords: int | None
) -> torch.device:
    """Check the `trainer` options, and return the device that they choose."""
    check_choice("trainer.accelerator", accelerator, ACCELERATORS)
    check_choice("trainer.precision", precision, PRECISIONS)
    if batch_subwords is not None:
        check_count("trainer.batch_subwords", batch_subwords)
    device = choose_device(accelerator, "trainer.accelerator")
    choose_dtype(precision, device)
    return device


def choose_device(accelerator: str, option: str) -> torch.device:
    """The device for one of `ACCELERATORS`. `auto` is a GPU that works, or else the CPU."""
    for kind in ("cuda", "mps"):
        if accelerator not in ("auto", "gpu", kind) or not count_devices(kind):
            continue
        if (fault := _fault_of(kind)) is None:
            return torch.device(kind)
        cause = f"torch {torch.__version__} cannot run on this machine's GPU: {fault}"
        if accelerator != "auto":
            raise ConfigError(f"{option}={accelerator}, but {cause}")
        log.warning("Using the CPU, as %s", cause)
    if accelerator not in ("auto", "cpu"):
        raise ConfigError(f"{option}={accelerator}, but torch finds none.")
    return torch.device("cpu")


def count_devices(kind: str) -> int:
    """How many GPUs of a kind torch sees, whether or not it can run on them."""
    if kind == "cuda":
        return max(torch.cuda.device_count(), int(torch.cuda.is_available()))
    return int(torch.backends.mps.is_available())


def choose_dtype(
    precision: int | str, device: torch.device, model: str | None = None
) -> torch.dtype:
    """The type of the weights, for one of `PRECISIONS`.

    Args:
        model: the model's hub id. `auto` is the fastest type that is known to keep its answers.
    """
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    has_int8 = precision in ("auto", "int8") and features.get("avx2") and has_int8_matmul()
    if precision == "auto":
        # AMX multiplies so fast in bf16 that converting to integers costs more than it saves.
        if model in AS_GOOD_IN_INT8 and has_int8 and not features.get("amx_bf16"):
            return torch.int8
        return torch.bfloat16 if _has_bf16(device) else torch.float32
    if precision == "int8" and not has_int8:
        raise ConfigError(
            "precision=int8 is for a CPU with AVX2 instructions, and a torch that has oneDNN's "
            "int8 operators. Use auto here."
        )
    return DTYPES[str(precision)]


def usual_max_tokens(device: torch.device) -> int:
    """The size of batch, in subwords, that keeps a device busy."""
    return 2048 if device.type == "cpu" else 16384


def place_for(size: int, device: torch.device) -> torch.device:
    """Return the device, or the CPU if `size` bytes would take over half of its free memory."""
    if device.type == "cuda":
        unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        free = torch.cuda.mem_get_info(device)[0] + unused
    elif device.type == "mps":
        free = torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    else:
        return device
    return device if size <= free / 2 else torch.device("cpu")


def is_out_of_memory(error: RuntimeError) -> bool:
    """Whether a device ran out of memory. CUDA has a class for that, but MPS has only a message."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


@cache
def _fault_of(kind: str) -> str | None:
    """Why a GPU cannot be used, or None. An old driver or card shows only when a kernel runs."""
    try:
        torch.ones(1, device=kind).add_(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().splitlines()[0]
    return None


def _has_bf16(device: torch.device) -> bool:
    """Whether the hardware has native bf16. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, _BF16_INSTRUCTIONS))
