"""The command line: the only code that sees Hydra and its `DictConfig`."""

import logging
import os
import re
import sys
from contextlib import closing

import hydra

from lmms_pl.cli import jobs, sweeps
from lmms_pl.errors import LmmsError
from lmms_pl.storage.folders import config_folder

log = logging.getLogger(__name__)

_INTERRUPTED = 130  # as a shell reports it


def main() -> None:
    """Run one job, or a sweep. A user's mistake fails its job with a message, not a traceback."""
    jobs.set_up_logging()
    try:
        succeeded = _on_a_node() if "TORCHELASTIC_RUN_ID" in os.environ else _launch()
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
    sys.argv[1:] = sorted(
        sys.argv[1:], key=lambda a: a not in ("-m", "--multirun")
    )  # from anywhere
    launch = hydra.main(config_path=str(config_folder()), config_name="config", version_base="1.3")
    with closing(jobs.start_afresh()) as state:
        try:
            launch(jobs.job)()
        except SystemExit as stop:  # a launcher's, for a job that the cluster has ended
            if state.sweep is None or not stop.code:
                raise
            state.failed = True
    failures = sweeps.summarise(state.sweep) if state.sweep else 0
    return not (state.failed or failures)


def _on_a_node() -> bool:
    """Under torchrun. A node's first process starts one for each of its devices, pass by pass."""
    if os.environ["LOCAL_RANK"] != "0":
        return True
    from lmms_pl.building.nodes import Team  # slow to import

    team = Team()
    team.keep_beating()
    if team.node:
        team.serve()
        return True
    try:
        return _launch()
    finally:
        team.dismiss()
