"""Callbacks that tell how a pass is going: to the user, and to the Trainer's loggers."""

import logging
import math
from time import monotonic
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from lmms_pl.builder.lightning.datamodule import Batch, data_of
from lmms_pl.storage.progress import ProgressMeter

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOGS = 10
_SECONDS_MEASURED = 20  # before a forecast is made


class _PassCallback(Callback):
    """Calls `start`, `advance` and `end` on rank 0, under both `predict` and `validate`."""

    def start(self, trainer: Trainer) -> None: ...

    def advance(self, trainer: Trainer, batch: Batch) -> None: ...

    def end(self, trainer: Trainer) -> None: ...

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero:
            self.start(trainer)

    def on_predict_batch_end(
        self,
        trainer: Trainer,
        pl_module: LightningModule,
        outputs: Any,
        batch: Batch,
        *_: Any,
        **__: Any,
    ) -> None:
        if trainer.is_global_zero:
            self.advance(trainer, batch)

    def on_predict_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero:
            self.end(trainer)

    on_validation_start = on_predict_start
    on_validation_batch_end = on_predict_batch_end
    on_validation_end = on_predict_end


class ProgressBar(_PassCallback):
    """Shows the share that is done, and the time left, on standard error."""

    _meter: ProgressMeter | None = None

    def start(self, trainer: Trainer) -> None:
        self._meter = ProgressMeter(f"Encoding {data_of(trainer).text.name}", total=1, drawn=True)
        self._done = 0.0

    def advance(self, trainer: Trainer, batch: Batch) -> None:
        if self._meter:
            self._meter.advance(batch.progress - self._done)
            self._done = batch.progress

    def end(self, trainer: Trainer) -> None:
        if self._meter:
            self._meter.finish()
        self._meter = None  # it cannot be pickled for the next pass

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, _: BaseException) -> None:
        if self._meter:
            self._meter.stop()
        self._meter = None


class Throughput(_PassCallback):
    """Logs `pass/progress`, from 0 to 1, and `pass/subwords_per_second` to the Trainer's loggers.

    The rate is that of rank 0, times the number of ranks.
    """

    def start(self, trainer: Trainer) -> None:
        self._started, self._logged = monotonic(), -math.inf
        self._subwords = self._batches = 0

    def advance(self, trainer: Trainer, batch: Batch) -> None:
        self._subwords += batch.subwords * trainer.world_size
        self._batches += 1
        if batch.progress == 1 or monotonic() - self._logged >= _SECONDS_BETWEEN_LOGS:
            self._logged = monotonic()
            rate = self._subwords / max(self._logged - self._started, 1e-9)
            figures = {"pass/progress": batch.progress, "pass/subwords_per_second": rate}
            for logger in trainer.loggers:  # `self.log` is forbidden under `predict`
                logger.log_metrics(figures, step=self._batches)
                logger.save()


class Forecast(_PassCallback):
    """Says once how long several passes will take, from the rate that the first one reaches.

    Args:
        words: the number of words in all the passes.
    """

    def __init__(self, words: int) -> None:
        self.words, self._told = words, False

    def start(self, trainer: Trainer) -> None:
        self._first: tuple[float, float] | None = None

    def advance(self, trainer: Trainer, batch: Batch) -> None:
        if self._first is None:  # the clock starts here, as this batch had to load the model
            self._first = monotonic(), batch.progress
            return
        seconds, share = monotonic() - self._first[0], batch.progress - self._first[1]
        if not self._told and (seconds >= _SECONDS_MEASURED or batch.progress == 1):
            data = data_of(trainer)
            words = share * sum(data.text.words[chunk] for chunk in data.chunks)
            # A warning shows in a program that has not set up logging.
            log.warning("At this rate it will take %s.", duration(self.words * seconds / words))
            self._told = True


def duration(seconds: float) -> str:
    """Format a time as a rough estimate.

    >>> [duration(seconds) for seconds in (20, 70, 1000, 9000)]
    ['under a minute', 'about 2 minutes', 'about 17 minutes', 'about 2.5 hours']
    """
    if seconds < 60:
        return "under a minute"
    minutes = math.ceil(seconds / 60)
    return f"about {minutes} minutes" if minutes < 100 else f"about {minutes / 60:.1f} hours"
