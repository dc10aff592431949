"""The options of the `logger` group. Each records a result that is already safe on disk."""

import logging
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lmms_pl.reporting.result import Result

log = logging.getLogger(__name__)

_MOST_ROWS = 10_000  # that W&B takes in a table


class Run(NamedTuple):
    name: str
    folder: Path
    config: dict[str, Any]


class Logger(Protocol):
    def record(self, run: Run, result: Result) -> None: ...


class NoLogger:
    def record(self, run: Run, result: Result) -> None:
        """The run folder and the console are all."""


class Csv:
    """`csv/metrics.csv` and `csv/hparams.yaml` in the run folder."""

    def record(self, run: Run, result: Result) -> None:
        from pytorch_lightning.loggers import CSVLogger  # slow to import

        logger = CSVLogger(run.folder, name="csv", version="")
        logger.log_hyperparams(run.config)
        logger.log_metrics({**result.metrics}, step=0)
        logger.finalize("success")


@dataclass(frozen=True)
class Wandb:
    """Online for a user who is logged in, and otherwise offline. It never prompts."""

    project: str = "lmms_pl"
    entity: str | None = None
    offline: bool = False

    def record(self, run: Run, result: Result) -> None:
        import wandb  # slow to import

        wandb.setup(wandb.Settings(silent=True, console="off"))
        mode = "offline" if self.offline else os.environ.get("WANDB_MODE", "online")
        try:
            if mode == "online" and not wandb.login(prompt=False, verify=False):
                mode = "offline"
            self._send(run, result, mode)
        except wandb.Error as error:
            if mode == "offline":
                raise
            log.warning("Could not log to W&B: %s", str(error).splitlines()[0])
            self._send(run, result, "offline")

    def _send(self, run: Run, result: Result, mode: Any) -> None:
        import wandb

        with wandb.init(
            project=self.project,
            entity=self.entity,
            name=run.name,
            config=run.config,
            dir=run.folder,
            mode=mode,
            reinit="create_new",
        ) as session:
            tables = {
                f"tables/{name}": wandb.Table(list(table.columns), table.rows[:_MOST_ROWS])
                for name, table in result.tables.items()
            }
            figures = {f"figures/{name}": wandb.Image(f) for name, f in result.figures.items()}
            session.log(result.metrics | tables | figures)
            if mode == "offline":
                folder = shlex.quote(str(Path(session.dir).parent))
                log.info("W&B is offline. To upload this run: wandb sync %s", folder)
            elif session.url and not session.disabled:
                log.info("W&B: %s", session.url)
