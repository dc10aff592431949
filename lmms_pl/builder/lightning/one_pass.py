"""One pass under a Lightning Trainer, without the noise and signal handlers meant for training."""

import atexit
import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]
from pytorch_lightning.strategies import DDPStrategy
from torch import distributed

from lmms_pl.builder.lightning.accumulator import SenseAccumulator
from lmms_pl.builder.lightning.datamodule import SenseDataModule
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.processes import end_with_parent

log = logging.getLogger(__name__)


@dataclass
class Pass:
    """All that a rank needs to take part in a pass."""

    stage: str
    module: SenseAccumulator
    data: SenseDataModule
    callbacks: list[Callback]
    options: dict[str, Any]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"options": self.options | {"logger": False}}  # only rank 0 logs

    def run(self, callbacks: list[Callback], environment: Any) -> None:
        """Run the pass on the ranks of a launcher's `environment`, or else on spawned ones."""
        if isinstance(text := self.data.corpus, Chunks) and not text.folder.is_dir():
            raise ConfigError(f"It cannot see {text.folder}. All nodes must share LMMS_CACHE.")
        strategy: Any = "auto"
        if environment or self.options["devices"] > 1:
            strategy = "ddp" if environment else _Spawn(start_method="spawn")
        # Without a launcher, a scheduler's variables must not set the rank.
        defaults = {"strategy": strategy, "plugins": [environment or LightningEnvironment()]}
        with _quiet_lightning(), _temporary_master_port():
            all_callbacks = [_Killable(), _ProfilerReport(), *self.callbacks, *callbacks]
            trainer = Trainer(callbacks=all_callbacks, **defaults | self.options)
            try:
                if self.stage == "predict":
                    trainer.predict(self.module, datamodule=self.data, return_predictions=False)
                else:
                    trainer.validate(self.module, datamodule=self.data, verbose=False)
            except SystemExit:  # Lightning's answer to Ctrl-C, after which it ignores any other
                signal.signal(signal.SIGINT, signal.default_int_handler)
                log.warning("The same command will go on from what has been encoded.")
                raise KeyboardInterrupt from None


class _Killable(Callback):
    """Restores the SIGTERM handler, since Lightning's handler would never stop the pass."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if signal.getsignal(signal.SIGTERM) != self.handler:  # only in the main thread
            signal.signal(signal.SIGTERM, self.handler)

    on_validation_start = on_predict_start


class _ProfilerReport(Callback):
    """Shows the report of `+trainer.profiler=…`, which would go to Lightning's silenced log."""

    def on_predict_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and (report := trainer.profiler.summary()):  # type: ignore[attr-defined]
            print(report, file=sys.stderr)

    on_validation_end = on_predict_end


class _Spawn(DDPStrategy):
    """DDP on processes that are spawned for one pass."""

    def setup_environment(self) -> None:
        """Silence Lightning in the spawned process, and make that process end with its parent."""
        _silence_lightning()
        end_with_parent()
        super().setup_environment()
        # Torch reports the error of the rank that exits first, so one that fails exits at once.
        # Python's shutdown would cut its connections early, and the others would fail on that.
        atexit.register(os._exit, 1)

    def teardown(self) -> None:
        """Allow a normal exit. A rank calls this only on success, the parent after a failure."""
        super().teardown()
        atexit.unregister(os._exit)
        # Lightning closes only NCCL's group. Gloo's threads could abort a rank as it exits.
        if distributed.is_initialized() and distributed.get_backend() == "gloo":
            atexit.register(distributed.destroy_process_group)


_LOGGERS = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]


def _silence_lightning() -> None:
    """Hide Lightning's banners and tips, which are about training and would repeat each pass."""
    for logger in _LOGGERS:
        logger.setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")


@contextmanager
def _temporary_master_port() -> Iterator[None]:
    """Remove the `MASTER_PORT` that Lightning sets, so that the next pass does not reuse it."""
    given = "MASTER_PORT" in os.environ
    try:
        yield
    finally:
        if not given:
            os.environ.pop("MASTER_PORT", None)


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
