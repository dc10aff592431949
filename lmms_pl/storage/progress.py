"""Progress, with the time left, on standard error."""

from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 60
_WORTH_A_LINE = timedelta(seconds=5)


class ProgressMeter:
    """Reports progress in occasional lines, or as a bar if `drawn` and there is a terminal."""

    def __init__(self, label: str, total: float, drawn: bool = False) -> None:
        console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self.label = label
        self.bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=console,
            speed_estimate_period=600,
            transient=True,
            disable=not (drawn and console.is_interactive),
        )
        self.task = self.bar.add_task(label, total=total)
        self.started = monotonic()
        self.next_line = self.started + _SECONDS_BETWEEN_LINES / 4
        self.bar.start()

    def advance(self, amount: float) -> None:
        self.bar.advance(self.task, amount)
        share, now = self.bar.tasks[0].percentage / 100, monotonic()
        if self.bar.disable and now > self.next_line and 0 < share < 1:
            left = timedelta(seconds=round((now - self.started) * (1 - share) / share))
            self.bar.console.print(f"{self.label}: {share:.0%}, {left} left")
            self.next_line = now + _SECONDS_BETWEEN_LINES

    def stop(self) -> None:
        if not self.bar.disable:
            self.bar.stop()

    def finish(self) -> None:
        self.stop()
        if (took := timedelta(seconds=round(monotonic() - self.started))) >= _WORTH_A_LINE:
            self.bar.console.print(f"{self.label}: done in {took}")
