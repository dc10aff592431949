"""The options of the `logger` group. Each records a result that is already safe on disk."""

import logging
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from lmms_pl.errors import check_flag
from lmms_pl.reporting.result import Result
from lmms_pl.reporting.runs import Run

log = logging.getLogger(__name__)

_MOST_ROWS = 10_000  # that W&B takes in a table

# From 0 at the embedding layer to 1 at the last, so that models of any depth share an axis.
DEPTH = "layer/depth"
SPEED = "encode/tokens_per_second"


class Logger(Protocol):
    def record(self, run: Run, config: dict[str, Any], result: Result) -> None: ...


class NoLogger:
    def record(self, run: Run, config: dict[str, Any], result: Result) -> None:
        """The run folder and the console are all."""


class Csv:
    """`csv/metrics.csv` and `csv/hparams.yaml` in the run folder."""

    def record(self, run: Run, config: dict[str, Any], result: Result) -> None:
        from pytorch_lightning.loggers import CSVLogger  # slow to import

        logger = CSVLogger(run.folder, name="csv", version="")
        logger.log_hyperparams(config)
        logger.log_metrics({**result.metrics}, step=0)
        logger.finalize("success")


@dataclass(frozen=True)
class Wandb:
    """Online for a user who is logged in, and otherwise offline. It never prompts."""

    project: str = "lmms_pl"
    entity: str | None = None
    offline: bool = False
    upload_table: bool = False
    upload_text: bool = False

    def __post_init__(self) -> None:
        check_flag("logger.offline", self.offline)
        check_flag("logger.upload_table", self.upload_table)
        check_flag("logger.upload_text", self.upload_text)

    def record(self, run: Run, config: dict[str, Any], result: Result) -> None:
        import wandb  # slow to import

        mode = "online"
        try:
            self._send(run, config, result, mode := wandb_mode(self.offline))
        except wandb.Error as error:
            if mode == "offline":
                raise
            log.warning("Could not log to W&B: %s", str(error).splitlines()[0])
            self._send(run, config, result, "offline")

    def _send(self, run: Run, config: dict[str, Any], result: Result, mode: Any) -> None:
        import wandb

        with wandb.init(
            project=self.project,
            entity=self.entity,
            name=run.name,
            group=run.sweep,
            job_type=run.task,
            config=config,
            dir=run.folder,
            mode=mode,
            reinit="create_new",
        ) as session:
            session.define_metric("layer/*", step_metric=DEPTH)
            for layer, values in enumerate(rows := list(zip(*result.layers.values(), strict=True))):
                curves = {f"layer/{name}": x for name, x in zip(result.layers, values, strict=True)}
                session.log({DEPTH: layer / max(1, len(rows) - 1), "layer/number": layer} | curves)
            if self.upload_table and result.sense_table:
                name = re.sub(r"[^\w.-]", "_", f"senses-{run.short_model}", flags=re.ASCII)
                session.log_artifact(result.sense_table, name, type="sense-table")
            tables = {
                f"tables/{name}": wandb.Table(list(table.columns), table.rows[:_MOST_ROWS])
                for name, table in result.tables.items()
            }
            figures = {f"figures/{name}": wandb.Image(f) for name, f in result.figures.items()}
            speed = {SPEED: run.speed} if run.speed else {}
            session.log(result.metrics | speed | tables | figures)
            if mode == "offline":
                folder = shlex.quote(str(Path(session.dir).parent))
                log.info("W&B is offline. To upload this run: wandb sync %s", folder)
            elif session.url and not session.disabled:
                log.info("W&B: %s", session.url)


def wandb_mode(offline: bool) -> str:
    """`online` only for a user who is logged in. It never prompts."""
    import wandb

    # Its metadata would have the command line, and so any text that was typed there.
    wandb.setup(wandb.Settings(silent=True, console="off", x_disable_meta=True))
    mode = "offline" if offline else os.environ.get("WANDB_MODE", "online")
    return "offline" if mode == "online" and not wandb.login(prompt=False, verify=False) else mode
