"""A second device on a machine that has only a CPU, named `other`.

Its tensors hold CPU tensors. As with a GPU, they refuse to meet the CPU's, or to become NumPy
arrays; and as with MPS, they cannot be float64. Importing this changes torch for good, so it is
for a process of its own.
"""

import json
import sys
from collections import Counter

import torch
from pytorch_lightning.accelerators import AcceleratorRegistry, CPUAccelerator
from pytorch_lightning.strategies import SingleDeviceStrategy
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from lmms_pl.apps.cli import main
from lmms_pl.encoders import devices, transformer

sys.modules["accelerate"] = None  # a plain install lacks it
_setup_privateuseone_for_python_backend("other")
DEVICE = torch.device("other", 0)
OPERATIONS = Counter()  # those that ran on it

aten = torch.ops.aten
COPIES = (aten._to_copy, aten.copy_)
INDEXING = (
    aten.index,
    aten.index_put,
    aten.index_put_,
    aten._index_put_impl_,
)  # by CPU tensors too


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        assert held.dtype != torch.float64, "MPS has no float64"
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        tensor.held = held
        return tensor

    def tolist(self):
        return self.held.tolist()

    def __repr__(self):
        return f"OnDevice({self.held})"

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return run(operation, args, kwargs or {})


def run(operation, args, kwargs):
    tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
    there = any(isinstance(x, OnDevice) for x in tensors)
    target = kwargs.get("device")
    if not there and (target is None or target.type != DEVICE.type):
        return operation(*args, **kwargs)

    checked = tensors
    if operation.overloadpacket in INDEXING and isinstance(args[0], OnDevice):
        checked = [x for x in args[2:] if isinstance(x, torch.Tensor)]
    mixed = there and any(not isinstance(x, OnDevice) and x.dim() for x in checked)
    if mixed and operation.overloadpacket not in COPIES:
        raise RuntimeError(f"{operation} got tensors on two devices")

    OPERATIONS[operation.overloadpacket.__name__] += 1
    held_args, held_kwargs = tree_map(lambda x: getattr(x, "held", x), (args, kwargs))
    result = operation(*held_args, **held_kwargs | ({"device": "cpu"} if target else {}))
    if operation._schema.is_mutable:
        return kwargs.get("out", args[0])
    if target and target.type == "cpu":
        return result
    return tree_map(lambda x: OnDevice(x) if isinstance(x, torch.Tensor) else x, result)


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        return run(operation, args, kwargs or {})


class _Literals(TorchFunctionMode):
    """`torch.tensor`, and a list that serves as an index, go past the dispatcher."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in (torch.tensor, torch.as_tensor) and "other" in str(kwargs.get("device")):
            return function(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        if function is torch.Tensor.__getitem__ and isinstance(args[0], OnDevice):
            parts = args[1] if isinstance(args[1], tuple) else [args[1]]
            index = (torch.tensor(x).long() if isinstance(x, list) else x for x in parts)
            return function(args[0], tuple(index))
        return function(*args, **kwargs)


class OtherAccelerator(CPUAccelerator):
    def setup_device(self, device):
        pass


def run_commands(commands):
    """Run command lines, given as JSON, with the device taken for a GPU that Lightning knows."""
    AcceleratorRegistry.register("other", OtherAccelerator)
    SingleDeviceStrategy.root_device = DEVICE
    devices.choose_device = transformer.choose_device = lambda *_: DEVICE
    transformer.ACCELERATORS = (*transformer.ACCELERATORS, "other")
    devices.count_devices = lambda kind: 1
    for arguments in json.loads(commands):
        sys.argv[1:] = arguments
        OPERATIONS.clear()
        with _Operations(), _Literals():
            main.main()
        assert OPERATIONS["addmm"], f"{arguments} never used the device"


if __name__ == "__main__":
    run_commands(sys.argv[1])
