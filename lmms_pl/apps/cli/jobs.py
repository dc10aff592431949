"""One job: its task, and all that it leaves behind, whether it succeeds or fails."""

import gc
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from multiprocessing import parent_process
from pathlib import Path
from time import monotonic
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf

from lmms_pl.apps.cli import inputs
from lmms_pl.apps.cli.options import instance_of, resolved
from lmms_pl.encoders.names import DEFAULT_MODEL
from lmms_pl.evaluate.reporting.loggers import Logger
from lmms_pl.evaluate.reporting.published import overview
from lmms_pl.evaluate.reporting.report import page
from lmms_pl.evaluate.reporting.result import Result, show
from lmms_pl.evaluate.reporting.runs import Run, claim, runs_in, save
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import ConfigError, LmmsError
from lmms_pl.storage.files import write_text
from lmms_pl.storage.processes import Worker, cause_of
from lmms_pl.tables.addresses import shown

log = logging.getLogger(__name__)


@dataclass
class State:
    """What the jobs of one command share, as Hydra passes nothing between them."""

    worker: Worker = field(default_factory=Worker)
    outputs: set[Path] = field(default_factory=set)
    sweep: Path | None = None
    leads_ranks: bool = False
    keeps_folder: bool = True  # or else the run folder is a temporary one
    failed: bool = False
    pipe_closed: bool = False

    def close(self) -> None:
        self.worker.close()


_state = State()


def start_afresh(leads_ranks: bool) -> State:
    global _state
    _state = State(leads_ranks=leads_ranks)
    return _state


class SharedAmongRanks(BaseException):
    """This process is one rank of several that share a command. Hydra swallows an `Exception`."""

    def __init__(self, command: str) -> None:
        self.command = command  # a digest, which is the same on every rank


class BeforeJobs(Callback):
    """Detects ranks and sweeps, before Hydra has made any folder."""

    def on_run_start(self, config: DictConfig, **_: Any) -> None:
        """Raise `SharedAmongRanks` in a rank. `srun` tasks are ranks only if the options say so."""
        tasks = os.environ.get("SLURM_STEP_NUM_TASKS", "1")
        sizes = config.trainer.devices, config.trainer.num_nodes
        is_rank = "TORCHELASTIC_RUN_ID" in os.environ or (tasks != "1" and sizes != (1, 1))
        if is_rank and not _state.leads_ranks:
            files = [
                OmegaConf.select(config, option, throw_on_resolution_failure=False)
                for option in ("input", "output")
            ]
            raise SharedAmongRanks(digest([list(config.hydra.overrides.task), str(files)]))
        if tasks != "1" and not is_rank:
            os.environ["RANK"] = "0"  # or Lightning's loggers would take SLURM's, and stay silent

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.on_run_start(config)
        _state.sweep = Path(config.hydra.sweep.dir).absolute()


def job(config: DictConfig) -> None:
    set_up_logging()  # again, as a launcher may have moved the job to another machine
    hydra, start = HydraConfig.get(), monotonic()
    try:
        run = claim(_run_of(config, hydra))
    except ConfigError as error:
        _state.failed = True
        log.error("Error: %s", error)
        return
    if _state.sweep:
        log.info("\nJob %s: %s", hydra.job.num, run.name)
    try:
        if hydra.launcher.get("nodes", 1) * hydra.launcher.get("tasks_per_node", 1) > 1:
            raise ConfigError("Give each job one task on one node, and set trainer.devices.")
        options = resolved(config, run.overrides, _state.outputs)
        run = replace(run, model=_model_of(config, options["model"]["name"]))
        work = options, run, inputs.has_own_text(config, run.overrides), _state.keeps_folder
        if _state.sweep:  # in a process of its own, so that nothing it does can end the others
            _state.worker.submit(_perform, *work).result()
        else:
            _perform(*work)
    except BrokenPipeError:  # Hydra would print it as an error
        _state.pipe_closed = True
    except Exception as error:
        _fail(replace(run, error=cause_of(error), seconds=monotonic() - start), error)


def _run_of(config: DictConfig, hydra: Any) -> Run:
    swept = hydra.mode == RunMode.MULTIRUN
    folder = Path(hydra.runtime.output_dir)
    task, overrides = hydra.runtime.choices.task, list(hydra.overrides.task)
    return Run(
        folder,
        task,
        _model_of(config, config.model.name),
        overrides,
        folder.parent.name if swept else None,
    )


def _model_of(config: DictConfig, name: object) -> str | None:
    if "pipeline" not in config.task:
        return None
    if isinstance(config.table, ListConfig):
        return "+".join(Path(shown(member)).name for member in config.table)
    return str(name or DEFAULT_MODEL)


def _perform(options: dict[str, Any], run: Run, private: bool, keeps_folder: bool) -> None:
    """Run the task, and save, show and log its result. `private` is for the user's own text."""
    set_up_logging()
    start, failed = monotonic(), True
    discreet = not options["logger"].get("upload_text")
    logger: Logger = instance_of(options["logger"])
    hidden = inputs.hidden_options(private) if discreet else ()
    logger.start(*_as_logged(run, options, hidden + inputs.secret_options(options)))
    try:
        task = instance_of(options["task"])
        if trainer := getattr(getattr(task, "pipeline", None), "trainer", None):
            trainer.logger = logger
        result: Result = task.run()
        run = save(result, run, private).with_result(result, monotonic() - start)
        run.save()
        failed = False
        show(result)
        if keeps_folder:
            log.info("Results are in %s", run.folder)
        with _costing_no_result():
            logger.record(run, result.without_text() if private and discreet else result)
    finally:
        with _costing_no_result():
            logger.close(failed)
    if parent_process() and (torch := sys.modules.get("torch")):  # the next job needs the memory
        gc.collect()
        torch.cuda.empty_cache()


def _as_logged(run: Run, options: dict[str, Any], hidden: tuple[str, ...]) -> tuple[Run, Any]:
    """The run and its options, without the hidden ones and the wiring that repeats the rest."""
    overrides = [override for override in run.overrides if inputs.option_of(override) not in hidden]
    shown = inputs.without(options, (*hidden, "pipeline", "task.pipeline"))
    return replace(run, overrides=overrides), shown


@contextmanager
def _costing_no_result() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("The results are saved, but could not be logged: %s", cause_of(error))


def _fail(run: Run, error: Exception) -> None:
    _state.failed = True
    _state.worker.close()
    log.error("Error: %s", run.error)
    run.save()
    if isinstance(error, LmmsError | OSError):
        return
    details = "".join(traceback.format_exception(error))
    write_text(run.folder / "traceback.txt", details, private=True)
    kept = f"The details are in {run.folder / 'traceback.txt'}"
    log.error("%s", kept if _state.keeps_folder else details)


def set_up_logging() -> None:
    """Send this package's log to standard error as plain lines. Libraries log only errors."""
    logger = logging.getLogger("lmms_pl")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # By the environment, which needs no import and reaches the processes of other devices.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def summarise(folder: Path) -> int:
    """Show a sweep's results and failures, and write its report. Return the number of failures."""
    # Hydra writes this file as a sweep starts, and the folder may have been an earlier sweep's.
    started = folder / "multirun.yaml"
    runs = runs_in(folder, since=started.stat().st_mtime) if started.exists() else []
    if runs:
        write_text(folder / "report.html", page(folder.name, runs))
        result = overview(runs)
        result.notes.append(f"The report is {folder / 'report.html'}")
        show(result)
    return sum(run.error is not None for run in runs)
