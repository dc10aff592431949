"""One job: its task, and all that it leaves behind, whether it succeeds or fails."""

import gc
import logging
import os
import sys
import traceback
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig

from lmms_pl.cli import inputs
from lmms_pl.cli.options import build, resolved
from lmms_pl.encoding.worker import Worker, cause_of
from lmms_pl.errors import ConfigError, LmmsError
from lmms_pl.reporting import console, folder
from lmms_pl.reporting.loggers import Logger
from lmms_pl.reporting.result import Result
from lmms_pl.reporting.runs import Run
from lmms_pl.storage.files import write_text

log = logging.getLogger(__name__)


@dataclass
class State:
    """What the jobs of one command share, as Hydra passes nothing between them."""

    worker: Worker = field(default_factory=Worker)
    outputs: set[Path] = field(default_factory=set)
    sweep: Path | None = None
    keeps_folder: bool = True  # or else the run folder is a temporary one
    failed: bool = False

    def close(self) -> None:
        self.worker.close()


_state = State()


def start_afresh() -> State:
    global _state
    _state = State()
    return _state


class NoteSweep(Callback):
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        _state.sweep = Path(config.hydra.sweep.dir).absolute()


def job(config: DictConfig) -> None:
    set_up_logging()  # again, as a launcher may have moved the job to another machine
    hydra, start = HydraConfig.get(), monotonic()
    run = folder.claim(_run_of(config, hydra))
    if _state.sweep:
        log.info("\nJob %s: %s", hydra.job.num, run.name)
    try:
        if hydra.launcher.get("nodes", 1) * hydra.launcher.get("tasks_per_node", 1) > 1:
            raise ConfigError("Give each job one task on one node, and set trainer.devices.")
        options = resolved(config, run.overrides, _state.outputs)
        run = replace(run, model=_model_of(config))  # a table may have brought its own
        logger: Logger = build(options["logger"])
        # In a sweep the task has its own process, so that nothing it does can end the others.
        task = options["task"]
        result = _state.worker.submit(_perform, task).result() if _state.sweep else _perform(task)
        private = inputs.has_own_text(config, run.overrides)
        run = folder.save(result, run, private)
    except BrokenPipeError:
        raise
    except Exception as error:
        _fail(replace(run, error=cause_of(error), seconds=monotonic() - start), error)
        return
    run = run.with_result(result, monotonic() - start)
    run.save()
    console.show(result)
    if _state.keeps_folder:
        log.info("Results are in %s", run.folder)

    del options["builder"]
    options["task"].pop("builder", None)
    if not options["logger"].get("upload_text"):
        hidden = inputs.TYPED_TEXT + inputs.CORPUS_WORDS * private
        overrides = [o for o in run.overrides if inputs.option_of(o) not in hidden]
        run, options = replace(run, overrides=overrides), inputs.without_text(options, hidden)
        result = result.without_text() if private else result
    try:
        logger.record(run, options, result)
    except Exception as error:
        log.warning("The results are saved, but could not be logged: %s", cause_of(error))


def _run_of(config: DictConfig, hydra: Any) -> Run:
    swept = hydra.mode == RunMode.MULTIRUN
    folder = Path(hydra.runtime.output_dir)
    task, overrides = hydra.runtime.choices.task, list(hydra.overrides.task)
    return Run(folder, task, _model_of(config), overrides, folder.parent.name if swept else None)


def _model_of(config: DictConfig) -> str | None:
    return str(config.model.name) if "builder" in config.task else None


def _perform(options: dict[str, Any]) -> Result:
    set_up_logging()
    result: Result = build(options).run()
    gc.collect()  # a finished Trainer lingers in reference cycles
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    return result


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
    """Our messages go to standard error as plain lines. Libraries speak only of errors."""
    ours = logging.getLogger("lmms_pl")
    ours.handlers = [logging.StreamHandler()]
    ours.setLevel(logging.INFO)
    ours.propagate = False
    # By the environment, which needs no import and reaches the processes of other devices.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
