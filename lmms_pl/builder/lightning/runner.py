"""The `trainer` options, and a Lightning Trainer made from them for each pass."""

import logging
from collections.abc import Mapping
from inspect import signature
from pathlib import Path
from time import perf_counter
from typing import Any, Protocol

from pytorch_lightning import Callback, Trainer
from torch import Tensor

from lmms_pl.builder.lightning import ranks
from lmms_pl.builder.lightning.accumulator import SenseAccumulator
from lmms_pl.builder.lightning.checkpoints import Checkpoints, VectorWriter
from lmms_pl.builder.lightning.datamodule import SenseDataModule
from lmms_pl.builder.lightning.one_pass import Pass
from lmms_pl.builder.lightning.progress import Forecast, ProgressBar
from lmms_pl.builder.vectors import TargetVectors
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoders import devices as hardware
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.storage.errors import ConfigError, check_choice, check_count

log = logging.getLogger(__name__)

_FROZEN = {"enable_checkpointing": False, "enable_progress_bar": False, "inference_mode": False}


class RunLogger(Protocol):
    def for_passes(self) -> Any:
        """Return a Lightning logger, or False. Called only if something is to be encoded."""


class Runner:
    """Runs the passes of a job, each under a new Trainer, and resumes those that were cut short.

    Args:
        accelerator: `cpu`, `cuda` or `mps`.
        devices: how many processes of a node share a pass; `auto` is every CUDA device, or one.
        num_nodes: how many nodes share a pass. Several must be started by torchrun or SLURM.
        batch_subwords: the most subwords in a batch; by default what suits the accelerator.
        callbacks: for every pass, by name; by default a progress bar.
        options: any other arguments of Lightning's `Trainer`.
    """

    def __init__(
        self,
        accelerator: str,
        devices: int | str = 1,
        num_nodes: int = 1,
        batch_subwords: int | None = None,
        callbacks: Mapping[str, Callback | None] | None = None,
        **options: Any,
    ) -> None:
        for name in options:
            check_choice("+trainer.OPTION", name, list(signature(Trainer).parameters))
        if limits := [name for name in options if name.startswith(("limit_", "fast_", "overfit"))]:
            raise ConfigError(f"trainer.{limits[0]} would leave half a pass in the cache.")
        self.devices, self.num_nodes = _counted(devices, num_nodes, accelerator), num_nodes
        self.accelerator, self.max_tokens, self.options = accelerator, batch_subwords, options
        self.callbacks = (
            [ProgressBar()] if callbacks is None else [*filter(None, callbacks.values())]
        )
        self.logger: RunLogger | None = None
        self.forecast: Forecast | None = None  # for the next pass that is long enough to measure

    def write_sums(
        self, encoder: TransformerEncoder, text: Chunks, weights: Tensor | None, file: Path
    ) -> None:
        """Write each sense's sums to a file: by layer, or under each row of `[rows, layers]`."""
        checkpoints = Checkpoints(file.parent)
        if not file.exists():
            module = self._module(encoder, weights, file)
            self._run("predict", encoder, module, text, checkpoints.finished, checkpoints)
        checkpoints.remove()

    def write_vectors(
        self, encoder: TransformerEncoder, vectors: TargetVectors, weights: Tensor | None = None
    ) -> None:
        """Write each target's vector: by layer, or under each row of `[rows, layers]`."""
        if len(finished := vectors.finished()) < len(vectors.text):
            module = self._module(encoder, weights, None)
            self._run("validate", encoder, module, vectors.text, finished, VectorWriter(vectors))

    def _module(
        self, encoder: TransformerEncoder, weights: Tensor | None, file: Path | None
    ) -> SenseAccumulator:
        (name,) = (name for name, dtype in hardware.DTYPES.items() if dtype == encoder.dtype)
        return SenseAccumulator(encoder.model, precision=name, layer_weights=weights, save_to=file)

    def _run(
        self,
        stage: str,
        encoder: TransformerEncoder,
        module: SenseAccumulator,
        text: Chunks,
        finished: set[int],
        saver: Callback,
    ) -> None:
        if finished:
            log.info("Resuming %s: %s of %s chunks are done.", text.name, len(finished), len(text))
        data = SenseDataModule(encoder.model, text, max_tokens=self.max_tokens, skip=finished)
        shared = len(text) - len(finished) > 1 and self.devices * self.num_nodes > 1
        options = _FROZEN | {
            "accelerator": self.accelerator,
            "devices": self.devices if shared else 1,
            "num_nodes": self.num_nodes if shared else 1,
            "logger": self.logger.for_passes() if self.logger else False,
        }
        callbacks = [saver, *self.callbacks, *filter(None, [self.forecast])]
        self.forecast, start = None, perf_counter()
        work = Pass(stage, module, data, callbacks, options | self.options)
        if shared and ranks.is_leading():
            ranks.share(work, "nccl" if self.accelerator == "cuda" else "gloo")
        else:
            work.run([], None)
        encoder.subwords += module.subwords
        encoder.seconds += perf_counter() - start


def _counted(devices: int | str, num_nodes: int, kind: str) -> int:
    """The number of devices on a node, once it is checked against the machine and the launcher."""
    found = 1 if kind == "cpu" else hardware.count_devices(kind)
    count = found if devices == "auto" else devices
    check_count("trainer.devices", count)
    check_count("trainer.num_nodes", num_nodes)
    if kind != "cpu" and int(count) > found:
        raise ConfigError(f"trainer.devices={devices}, but this machine has {found}.")
    if not ranks.is_leading() and num_nodes > 1:
        raise ConfigError(
            f"trainer.num_nodes={num_nodes} needs that many nodes, each started by torchrun "
            f"--nnodes={num_nodes} -m lmms_pl, or by srun."
        )
    if ranks.is_leading() and (started := ranks.environment().world_size()) != count * num_nodes:
        raise ConfigError(
            f"{started} processes were started, but trainer.devices={count} on each of "
            f"trainer.num_nodes={num_nodes}. Start one process for each device."
        )
    return int(count)
