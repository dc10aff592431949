"""The command line: the only code that sees Hydra and its `DictConfig`."""

import atexit
import gc
import logging
import os
import re
import sys
from contextlib import closing
from tempfile import TemporaryDirectory

import hydra
from hydra.errors import HydraException

from lmms_pl.cli import inputs, jobs, sweeps
from lmms_pl.cli.mistakes import explained
from lmms_pl.cli.usage import help_page
from lmms_pl.errors import ConfigError, LmmsError
from lmms_pl.processes import cause_of
from lmms_pl.storage.folders import config_folder

log = logging.getLogger(__name__)

# Exit statuses, as a shell reports them.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> None:
    """Run one job, or a sweep. A user's mistake fails its job with a message, not a traceback."""
    atexit.register(gc.freeze)  # or Python would take seconds to walk all objects as it exits
    jobs.set_up_logging()
    try:
        if succeeded := bool({"-h", "--help"} & {*sys.argv}):
            print(help_page(sys.argv[1:]))
        else:
            succeeded = _as_a_rank() if _launched_as_ranks() else _launch()
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except KeyboardInterrupt:
        log.error("Interrupted. The same command will go on from what has been encoded.")
        sys.exit(_INTERRUPTED)
    except (LmmsError, OSError) as error:
        log.error("Error: %s", error)
        succeeded = False
    if not succeeded:
        sys.exit(1)


def _launch() -> bool:
    # To Hydra, a group that is mounted in a second place is `group@place`.
    sys.argv[1:] = [re.sub(r"^validation\.corpus=(?=\w)", r"corpus@\g<0>", a) for a in sys.argv[1:]]
    launch = hydra.main(config_path=str(config_folder()), config_name="config", version_base="1.3")
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that its errors come here, and are not printed
    with closing(jobs.start_afresh()) as state, TemporaryDirectory() as scratch:
        if _is_a_filter(sys.argv[1:]):
            state.keeps_folder = False
            sys.argv.insert(1, f"hydra.run.dir='{scratch}'")
        sys.argv[1:] = _flags_first(sys.argv[1:])
        try:
            launch(jobs.job)()
        except HydraException as error:
            raise ConfigError(explained(error, sys.argv[1:])) from error
        except Exception as error:  # a launcher's, as for a job that the cluster has ended
            log.error("Error: %s", cause_of(error))
            state.failed = True
    if state.pipe_closed:
        raise BrokenPipeError
    failures = sweeps.summarise(state.sweep) if state.sweep else 0
    return not (state.failed or failures)


def _is_a_filter(arguments: list[str]) -> bool:
    """A task that tags text leaves no run folder, unless it is given one, a logger or a sweep."""
    keeping = re.compile(r"-m$|--multirun|\+*hydra[./](run|mode)|logger=(?!none)")
    return inputs.reads_text(arguments) and not any(map(keeping.match, arguments))


def _flags_first(arguments: list[str]) -> list[str]:
    """Hydra takes a flag before the overrides or after them, but not among them."""
    flags, rest, remaining = list[str](), list[str](), iter(arguments)
    for argument in remaining:
        if argument in ("--config-dir", "-cd"):
            flags += [argument, next(remaining, "")]
        else:
            moves = argument in ("-m", "--multirun") or argument.startswith("--config-dir=")
            (flags if moves else rest).append(argument)
    return flags + rest


def _launched_as_ranks() -> bool:
    """Whether torchrun or srun has started this command several times, once for each device."""
    torchrun = "TORCHELASTIC_RUN_ID" in os.environ
    return torchrun or int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1


def _as_a_rank() -> bool:
    from lmms_pl.lightning import ranks  # slow to import

    if ranks.environment().global_rank():
        ranks.follow()
        return True
    with ranks.leading():
        return _launch()
