"""The devices and the precision to encode with, and a Trainer for them."""

import logging
import os
import signal
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import torch
from pytorch_lightning import Callback, LightningDataModule, LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]
from pytorch_lightning.strategies import DDPStrategy

from lmms_pl.encoding import devices
from lmms_pl.encoding.worker import end_with_parent
from lmms_pl.errors import ConfigError, check_choice, check_count

# Lightning and torch would take these for the place of a pass's processes.
_LAUNCHERS_VARIABLES = """RANK LOCAL_RANK GROUP_RANK NODE_RANK WORLD_SIZE MASTER_ADDR MASTER_PORT
    TORCHELASTIC_USE_AGENT_STORE"""


@dataclass(frozen=True)
class Hardware:
    """The `trainer` options.

    Args:
        accelerator: `auto` takes a GPU if there is one.
        devices: how many processes of a node share a pass; `auto` is every CUDA device, or one.
        num_nodes: several must have been started by torchrun.
        precision: of the model's weights. `auto` is bf16 on hardware that has it, else 32.
            `int8` is for a CPU that has bf16 too.
        batch_subwords: the most in a batch; by default what suits the accelerator.
    """

    accelerator: str = "auto"
    devices: int | str = 1
    num_nodes: int = 1
    precision: int | str = "auto"
    batch_subwords: int | None = None

    def __post_init__(self) -> None:
        check_choice("trainer.accelerator", self.accelerator, devices.ACCELERATORS)
        check_choice("trainer.precision", self.precision, ("auto", *devices.DTYPES))
        if self.batch_subwords is not None:
            check_count("trainer.batch_subwords", self.batch_subwords)
        if self.devices != "auto":
            check_count("trainer.devices", self.devices)
        if self.num_nodes not in (1, int(os.environ.get("GROUP_WORLD_SIZE", 1))):
            raise ConfigError(
                f"trainer.num_nodes={self.num_nodes} needs that many nodes, each started by "
                f"torchrun --nnodes={self.num_nodes} -m lmms_pl."
            )
        if self.kind != "cpu" and self.processes > (found := devices.count_devices(self.kind)):
            raise ConfigError(f"trainer.devices={self.devices}, but this machine has {found}.")
        devices.choose_dtype(self.precision, torch.device(self.kind))

    @cached_property
    def kind(self) -> str:
        """`cpu`, `cuda` or `mps`."""
        return devices.choose_device(self.accelerator, "trainer.accelerator").type

    @property
    def processes(self) -> int:
        if self.devices == "auto":
            return torch.cuda.device_count() if self.kind == "cuda" else 1
        return int(self.devices)

    @property
    def settled_precision(self) -> str:
        return next(name for name, dtype in devices.DTYPES.items() if dtype == self.dtype)

    @property
    def dtype(self) -> torch.dtype:
        return devices.choose_dtype(self.precision, torch.device(self.kind))

    @property
    def budget(self) -> int:
        return self.batch_subwords or devices.usual_max_tokens(torch.device(self.kind))

    def predict(
        self, module: LightningModule, data: LightningDataModule, callbacks: Sequence[Callback]
    ) -> None:
        """On this node. On several devices it runs in new processes, which end with it."""
        with _quiet_lightning(), _on_this_node():
            trainer = Trainer(
                accelerator=self.kind,
                devices=self.processes,
                strategy=_Spawn(start_method="spawn") if self.processes > 1 else "auto",
                plugins=[LightningEnvironment()],  # a scheduler's variables must not set the rank
                callbacks=[_Killable(), *callbacks],
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                inference_mode=False,  # its tensors refuse in-place changes after the pass
                use_distributed_sampler=False,
            )
            try:
                trainer.predict(module, datamodule=data, return_predictions=False)
            except SystemExit:  # Lightning's answer to Ctrl-C, after which it ignores any other
                signal.signal(signal.SIGINT, signal.default_int_handler)
                raise KeyboardInterrupt from None


class _Killable(Callback):
    """Lightning catches SIGTERM so as to stop between steps, but never does so in `predict`."""

    def setup(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_predict_start(self, trainer: Trainer, module: LightningModule) -> None:
        if signal.getsignal(signal.SIGTERM) != self.handler:  # only in the main thread
            signal.signal(signal.SIGTERM, self.handler)


class _Spawn(DDPStrategy):
    def setup_environment(self) -> None:
        """A spawned process inherits no log levels, and lasts only for this pass."""
        _silence_lightning()
        end_with_parent()
        super().setup_environment()


_LOGGERS = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]


def _silence_lightning() -> None:
    """Its banners and tips are about training, and would repeat for every pass."""
    for logger in _LOGGERS:
        logger.setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")


@contextmanager
def _on_this_node() -> Iterator[None]:
    hidden = {n: os.environ.pop(n) for n in _LAUNCHERS_VARIABLES.split() if n in os.environ}
    try:
        yield
    finally:
        os.environ.pop("MASTER_PORT", None)  # the pass's own
        os.environ.update(hidden)


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    levels = [logger.level for logger in _LOGGERS]
    with warnings.catch_warnings():
        _silence_lightning()
        try:
            yield
        finally:
            for logger, level in zip(_LOGGERS, levels, strict=True):
                logger.setLevel(level)
