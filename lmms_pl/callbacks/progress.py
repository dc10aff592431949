"""A progress bar with the time left, on standard error."""

from datetime import timedelta
from time import monotonic
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 60


class ProgressBar(Callback):
    """Follows rank 0, through each batch's `progress`. Where no bar can be drawn, prints lines."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.bar: Progress | None = None

    def on_predict_start(self, trainer: Trainer, module: LightningModule) -> None:
        if not trainer.is_global_zero:
            return
        console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self.bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=console,
            speed_estimate_period=600,
            transient=True,
            disable=not console.is_interactive,
        )
        self.task = self.bar.add_task(self.label, total=1)
        self.started = monotonic()
        self.next_line = self.started + _SECONDS_BETWEEN_LINES / 4
        self.bar.start()

    def on_predict_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, *_: Any
    ) -> None:
        if self.bar is None:
            return
        self.bar.advance(self.task, batch.progress)
        task = self.bar.tasks[0]
        if self.bar.disable and task.time_remaining and monotonic() > self.next_line:
            left = timedelta(seconds=task.time_remaining)
            self.bar.console.print(f"{self.label}: {task.completed:.0%}, {left} left")
            self.next_line = monotonic() + _SECONDS_BETWEEN_LINES

    def on_predict_end(self, trainer: Trainer, module: LightningModule) -> None:
        if self.bar is not None:
            self._stop()
            took = timedelta(seconds=round(monotonic() - self.started))
            self.bar.console.print(f"{self.label}: done in {took}")

    def on_exception(self, trainer: Trainer, module: LightningModule, _: BaseException) -> None:
        self._stop()

    def _stop(self) -> None:
        if self.bar is not None and not self.bar.disable:
            self.bar.stop()
