"""The options of the `logger` config group. A logger's failure never loses a result."""

import logging
import os
import re
import shlex
from dataclasses import dataclass
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.evaluate.reporting.runs import Run
from lmms_pl.storage.errors import check_flag

log = logging.getLogger(__name__)

_MOST_ROWS = 10_000  # that W&B takes in a table

# From 0 at the embedding layer to 1 at the last, so that models of any depth share an axis.
DEPTH = "layer/depth"
SPEED = "encode/tokens_per_second"

# W&B would otherwise record the command line and the console, which may quote the user's text; the
# git repository around the run, with its remote and its changes; and the machine and its packages.
_NOTHING_OF_THE_MACHINE: dict[str, Any] = {
    "console": "off",
    "host": "",
    **dict.fromkeys(("disable_git", "disable_code", "disable_job_creation"), True),
    **dict.fromkeys(("x_disable_meta", "x_disable_stats", "x_disable_machine_info"), True),
    **dict.fromkeys(("save_code", "x_save_requirements"), False),
}


class Logger:
    """The base of the loggers, and `logger=none`: it logs nothing."""

    def start(self, run: Run, config: dict[str, Any]) -> None:
        """Store the run and its config. Nothing is opened until there is something to log."""
        self.run, self.config = run, config

    def for_passes(self) -> Any:
        """A Lightning logger for the next pass, or False."""
        return False

    def record(self, run: Run, result: Result) -> None:
        """Log a result that is already safe on disk."""

    def close(self, failed: bool) -> None:
        """Close any session that the logger has opened."""


class Csv(Logger):
    """Logs to the run folder: `csv/metrics.csv` and `csv/hparams.yaml`.

    The progress of passes goes to `csv-passes`.
    """

    def for_passes(self) -> Any:
        from pytorch_lightning.loggers import CSVLogger  # slow to import

        return CSVLogger(self.run.folder, name="csv-passes")

    def record(self, run: Run, result: Result) -> None:
        from pytorch_lightning.loggers import CSVLogger

        logger = CSVLogger(run.folder, name="csv", version="")
        logger.log_hyperparams(self.config)
        logger.log_metrics({**result.metrics}, step=0)
        logger.finalize("success")


@dataclass
class Wandb(Logger):
    """Logs to W&B: online for a user who is logged in, and otherwise offline. It never prompts."""

    project: str = "lmms_pl"
    entity: str | None = None
    offline: bool = False
    upload_table: bool = False
    upload_text: bool = False

    def __post_init__(self) -> None:
        for flag in ("offline", "upload_table", "upload_text"):
            check_flag(f"logger.{flag}", getattr(self, flag))
        self._session: Any = None

    def for_passes(self) -> Any:
        from pytorch_lightning.loggers import WandbLogger  # slow to import

        try:
            return WandbLogger(experiment=self._opened(), save_dir=self.run.folder)
        except Exception as error:
            log.warning("Could not log this pass to W&B: %s", error)
            return False

    def record(self, run: Run, result: Result) -> None:
        import wandb

        session = self._opened()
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
        if session.offline:
            folder = shlex.quote(str(Path(session.dir).parent))
            log.info("W&B is offline. To upload this run: wandb sync %s", folder)
        elif session.url and not session.disabled:
            log.info("W&B: %s", session.url)

    def close(self, failed: bool) -> None:
        if self._session is not None:
            import wandb

            self._session.finish(exit_code=int(failed))
            if parent_process():  # a sweep's worker ends without the exit hooks that flush W&B
                wandb.teardown()

    def _opened(self) -> Any:
        import wandb  # slow to import

        if self._session is None:
            mode = "online"
            try:
                self._session = self._init(mode := wandb_mode(self.offline))
            except wandb.Error as error:
                if mode == "offline":
                    raise
                log.warning("Could not log to W&B: %s", str(error).splitlines()[0])
                self._session = self._init("offline")
        return self._session

    def _init(self, mode: Any) -> Any:
        import wandb

        return wandb.init(
            project=self.project,
            entity=self.entity,
            name=self.run.name,
            group=self.run.sweep,
            job_type=self.run.task,
            config=self.config,
            dir=self.run.folder,
            mode=mode,
            reinit="create_new",
            settings=wandb.Settings(**_NOTHING_OF_THE_MACHINE),
        )


def wandb_mode(offline: bool) -> str:
    """The mode for W&B: `online` only for a user who is logged in. It never prompts."""
    import wandb

    wandb.setup(wandb.Settings(silent=True))
    mode = "offline" if offline else os.environ.get("WANDB_MODE", "online")
    return "offline" if mode == "online" and not wandb.login(prompt=False, verify=False) else mode
