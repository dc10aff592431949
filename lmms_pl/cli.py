"""The command line: the only code that sees Hydra and its `DictConfig`."""

import logging
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from lmms_pl.errors import ConfigError, LmmsError
from lmms_pl.reporting import console, folder
from lmms_pl.reporting.loggers import Logger, Run
from lmms_pl.storage.folders import config_folder, user_path
from lmms_pl.tasks.task import Task

log = logging.getLogger(__name__)


def main() -> None:
    """Run one job, or a sweep. A user's mistake fails its job with a message, not a traceback."""
    _set_up_logging()
    # To Hydra, a group that is mounted in a second place is `group@place`.
    sys.argv[1:] = [re.sub(r"^validation\.corpus=(?=\w)", r"corpus@\g<0>", a) for a in sys.argv[1:]]
    failures = 0
    outputs: set[Path] = set()

    @hydra.main(config_path=str(config_folder()), config_name="config", version_base="1.3")
    def job(config: DictConfig) -> None:
        nonlocal failures
        try:
            _check_files(config, outputs)
            _adopt_from_table(config, HydraConfig.get().overrides.task)
            run(config, Path(HydraConfig.get().runtime.output_dir))
        except (LmmsError, OSError) as error:
            log.error("Error: %s", error)
            failures += 1

    job()
    if failures:
        sys.exit(1)


def _check_files(config: DictConfig, outputs: set[Path]) -> None:
    """`outputs` are those of the sweep's earlier jobs."""
    for option, instead in (("input", "task.data"), ("output", "hydra.run.dir")):
        if config[option] is not None and option not in config.task:
            raise ConfigError(f"This task takes no {option}=. Did you mean {instead}=?")
    if config.output is not None:
        output = user_path(config.output).resolve()
        if output in outputs:
            raise ConfigError(
                f"An earlier job of this sweep has output={config.output}. Give each its own, "
                "as in 'output=tables/${hydra:job.num}'."
            )
        outputs.add(output)


def _adopt_from_table(config: DictConfig, overrides: Iterable[str]) -> None:
    """A table brings its own model and inventory, unless the command line names them."""
    if "builder" not in config.task or config.table is None:
        return
    from lmms_pl.inventory.wordnet import WordNet  # slow to import
    from lmms_pl.senses.stored import describe

    card, inventory = describe(user_path(config.table))
    given = {override.lstrip("+").split("=")[0] for override in overrides}
    if unused := sorted(o for o in given if o.split(".")[0] in ("corpus", "profile", "method")):
        log.warning("The table's vectors are as stored, and not changed by %s.", ", ".join(unused))
    if not given & {"model", "model.name"}:
        config.model.name = card.name
        config.model.revision = config.model.revision or card.version
    if "model.max_length" not in given:
        config.model.max_length = card.max_length
    if "inventory" not in given and inventory != WordNet.NAME:
        config.inventory = None


def run(config: DictConfig, output: Path) -> None:
    # The builder only repeats the groups that it is made of.
    if missing := sorted(key for key in OmegaConf.missing_keys(config) if "builder." not in key):
        raise ConfigError(f"Set {' and '.join(missing)}.")
    task: Task = _instantiate(config.task)
    logger: Logger = _instantiate(config.logger)
    result = task.run()
    folder.save(result, output)
    console.show(result)
    log.info("Results are in %s", output)

    options = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    del options["builder"]
    options["task"].pop("builder", None)
    logger.record(Run(task.name, output, options), result)


def _instantiate(node: DictConfig) -> Any:
    """Hydra wraps whatever a constructor raises, and a user's mistake should stay plain."""
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, LmmsError):
            raise error.__cause__ from None
        raise


def _set_up_logging() -> None:
    """Our messages go to standard error as plain lines. Libraries speak only of errors."""
    ours = logging.getLogger("lmms_pl")
    ours.handlers = [logging.StreamHandler()]
    ours.setLevel(logging.INFO)
    ours.propagate = False
    # By the environment, which needs no import and reaches the processes of other devices.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
