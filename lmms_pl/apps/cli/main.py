"""The command line: the only code that sees Hydra and its `DictConfig`."""

import atexit
import gc
import logging
import os
import re
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import gettempdir

import hydra
from hydra.errors import HydraException

from lmms_pl.apps.cli import inputs, jobs
from lmms_pl.apps.cli.usage import explained, help_page
from lmms_pl.storage.errors import ConfigError, LmmsError
from lmms_pl.storage.folders import config_folder
from lmms_pl.storage.processes import cause_of
from lmms_pl.storage.scratch import scratch_folder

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
            succeeded = _run(list(map(_with_one_choice, sys.argv[1:])))
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except KeyboardInterrupt:
        log.error("Interrupted.")
        sys.exit(_INTERRUPTED)
    except (LmmsError, OSError) as error:
        log.error("Error: %s", error)
        succeeded = False
    if not succeeded:
        sys.exit(1)


def _launch(arguments: list[str], leads_ranks: bool = False) -> bool:
    # To Hydra, a group that is mounted in a second place is `group@place`.
    sys.argv[1:] = [re.sub(r"^validation\.corpus=(?=\w)", r"corpus@\g<0>", a) for a in arguments]
    launch = hydra.main(config_path=str(config_folder()), config_name="config", version_base="1.3")
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that its errors come here, and are not printed
    with closing(jobs.start_afresh(leads_ranks)) as state, ExitStack() as stack:
        if _is_a_filter(sys.argv[1:]):
            state.keeps_folder = False
            # By the environment, since Hydra's grammar cannot spell every folder's name.
            scratch = stack.enter_context(scratch_folder(Path(gettempdir(), "lmms-pl")))
            os.environ["LMMS_PL_RUN_FOLDER"] = str(scratch)
            sys.argv.insert(1, "hydra.run.dir=${oc.env:LMMS_PL_RUN_FOLDER}")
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
    failures = jobs.summarise(state.sweep) if state.sweep else 0
    return not (state.failed or failures)


def _is_a_filter(arguments: list[str]) -> bool:
    """Whether to keep no run folder: the task tags text, with no folder, logger or sweep given."""
    keeping = re.compile(r"-m$|--multirun|\+*hydra[./](run|mode)|logger=(?!none)")
    return inputs.reads_text(arguments) and not any(map(keeping.match, arguments))


def _flags_first(arguments: list[str]) -> list[str]:
    """Move flags before the overrides, since Hydra does not accept a flag among them."""
    flags, rest, remaining = list[str](), list[str](), iter(arguments)
    for argument in remaining:
        if argument in ("--config-dir", "-cd"):
            flags += [argument, next(remaining, "")]
        else:
            moves = argument in ("-m", "--multirun") or argument.startswith("--config-dir=")
            (flags if moves else rest).append(argument)
    return flags + rest


def _run(arguments: list[str]) -> bool:
    try:
        return _launch(arguments)
    except jobs.SharedAmongRanks as shared:
        command = shared.command
    from lmms_pl.builder.lightning import ranks  # slow to import

    if ranks.environment().global_rank():
        ranks.follow(command)
        return True
    with ranks.leading(command):
        return _launch(arguments, leads_ranks=True)


def _with_one_choice(argument: str) -> str:
    """Refuse `corpus=[a,b]`, since Hydra would merge the two into one and so lose the first."""
    found = re.fullmatch(r"(\+*(?:validation\.)?(\w+)(?:@[\w.]+)?)=\s*\[(.*)\]\s*", argument)
    if not found or found[2] == "callbacks" or not (config_folder() / found[2]).is_dir():
        return argument
    option, group, listed = found.groups()
    if re.fullmatch(r"\s*[\w-]+\s*", listed):
        return f"{option}={listed.strip()}"
    advice = " To learn from SemCor as well, add corpus.with_semcor=true." * (option == "corpus")
    raise ConfigError(
        f"{argument}: {group} takes one choice, not a list. To run each in turn, leave out the "
        f"brackets and add --multirun.{advice}"
    )
