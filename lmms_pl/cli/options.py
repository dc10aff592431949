"""From Hydra's config to plain options, and from those to objects."""

import logging
import re
from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, ListConfig, OmegaConf

from lmms_pl.cli import inputs
from lmms_pl.errors import ConfigError, LmmsError
from lmms_pl.inventory.language_codes import ENGLISH, known_language
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.outputs import any_private, check_spares
from lmms_pl.tables.addresses import (
    BUNDLED,
    MULTILINGUAL_MODEL,
    bundled_for,
    folder_of,
    is_bundled,
    listed_tables,
    names_a_table,
    shown,
)

log = logging.getLogger(__name__)

_ENSEMBLE = "lmms_pl.building.ensemble.EnsemblePipeline"
_FOR_ONE_MODEL = ("clusters", "embed", "import", "knn", "probe")

_NAMING_A_MODEL = {"model", "model.name", "experiment", "table"}

# These options leave the sense vectors as they are. Any other asks for a table to be built.
_NOT_ABOUT_VECTORS = re.compile(
    r"model(\.name)?$|(task|language|input|output|terms|corrections|logger|trainer|callbacks)\b"
)


def resolved(config: DictConfig, overrides: list[str], outputs: set[Path]) -> dict[str, Any]:
    """The job's options as plain values, checked. `outputs` are the sweep's earlier jobs'."""
    _check_files(config, outputs)
    given = set(map(inputs.option_of, overrides))
    if config.language is not None:
        config.language = known_language(config.language).code
    if several := isinstance(config.table, ListConfig):
        _check_ensemble(config, given)
    elif table := _bundled_table(config, overrides):
        given -= {"model", "model.name"} if config.table is None else set()
        config.table = table
    elif config.language not in (None, ENGLISH) and not given & _NAMING_A_MODEL:
        config.model.name = MULTILINGUAL_MODEL
    if not several:
        _adopt_from_table(config, given)
    _check_lessons(config)
    if "private" in config.task and config.task.private is None:
        config.task.private = any_private(inputs.data_files(config))
    if "model" in config.task and config.task.get("sources") and not given & _NAMING_A_MODEL:
        config.task.model = None  # `task=fetch` was asked for some data alone
    # The pipeline only repeats the groups that it is made of.
    if missing := sorted(key for key in OmegaConf.missing_keys(config) if "pipeline." not in key):
        raise ConfigError(f"Set {' and '.join(missing)}.")
    options = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    needs_checking = "inventory" in given and config.language is None
    if several:
        ensemble = {"_target_": _ENSEMBLE, "table": None, "members": listed_tables(config.table)}
        options["task"]["pipeline"] |= ensemble
        options["pipeline"]["table"] = None
    elif "terms" in config.task and config.table is not None and not needs_checking:
        options["task"]["pipeline"] = _table_alone(options)
    return options


def build(options: dict[str, Any]) -> Any:
    """Instantiate some options. A user's mistake is unwrapped from Hydra's own error."""
    try:
        return instantiate(options, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, LmmsError):
            raise error.__cause__ from None
        if missing := re.match(r"Error locating target '(.*)'", str(error)):
            cause = str(error.__cause__).replace("\n", " ")
            raise ConfigError(
                f"Cannot import _target_ {missing[1]}. Run python -m lmms_pl from its module's "
                f"folder, or put that folder on PYTHONPATH. {cause}"
            ) from error
        raise


def _check_files(config: DictConfig, outputs: set[Path]) -> None:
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
        check_spares(user_path(config.output), inputs.all_files(config))


def _check_lessons(config: DictConfig) -> None:
    """Only tagging heeds terms and corrections. No other task may pass over them in silence."""
    if "terms" in config.task:
        return
    only = "task=tag, task=vocabulary, task=search and task=serve"
    if given := [option for option in ("terms", "corrections") if config[option] is not None]:
        raise ConfigError(f"This task takes no {given[0]}=. Only {only} do.")
    if isinstance(config.table, str | int) and "pipeline" in config.task:
        from lmms_pl.senses.stored import lessons_in  # slow to import

        if lessons_in(folder_of(config.table)):
            raise ConfigError(
                f"table={shown(config.table)} has terms and corrections, which only {only} use. "
                "Name the table that it was saved from."
            )


def _check_ensemble(config: DictConfig, given: set[str]) -> None:
    """Check a job that has `table=[a,b]`."""
    choices = HydraConfig.get().runtime.choices
    if (task := choices["task"]) in _FOR_ONE_MODEL or "pipeline" not in config.task:
        raise ConfigError(f"task={task} takes one table, and not a list.")
    if given & {"model", "model.name"}:
        raise ConfigError("Each of several tables has its own model: leave out model=.")
    builds = not all(map(names_a_table, listed_tables(config.table)))
    if builds and not given & {"method", "experiment"} and choices["method"] != "smoothed":
        raise ConfigError("A model in table=[…] needs a method to build with. Add method=smoothed.")


def _bundled_table(config: DictConfig, overrides: list[str]) -> str | None:
    """The bundled table for the job's model and language, if the job asks for one.

    It does if it tags text or names a language, and shows no wish to build another.
    """
    given = set(map(inputs.option_of, overrides))
    model = str(config.model.name) if given & {"model", "model.name"} else None
    if config.table == BUNDLED and is_bundled(BUNDLED):
        return bundled_for(model, config.language)
    if config.language is not None and config.inventory is not None and "path" in config.inventory:
        is_dictionary = config.inventory._target_.endswith("Glossary")
        given -= {"inventory", "inventory.path", "inventory.encoding"} if is_dictionary else set()
    asks = inputs.reads_text(overrides) or config.language is not None
    is_plain = HydraConfig.get().job.config_name == "config"
    if asks and is_plain and all(map(_NOT_ABOUT_VECTORS.match, given)):
        return bundled_for(model, config.language)
    return None


def _table_alone(options: dict[str, Any]) -> dict[str, Any]:
    """The few options that tagging with a stored table needs, in place of the pipeline's."""
    own = {name: options[name] for name in ("table", "model", "level", "language", "inventory")}
    own |= {n: options["trainer"][n] for n in ("accelerator", "precision", "batch_subwords")}
    return own | {"_target_": "lmms_pl.tables.opening.open_table"}


def _adopt_from_table(config: DictConfig, given: set[str]) -> None:
    """A table brings its own model and inventory, unless the command line names them."""
    if not {"pipeline", "model"} & set(config.task) or config.table is None:
        return
    from lmms_pl.inventory.wordnet import WordNet  # slow to import
    from lmms_pl.senses.stored import describe

    made, inventory = describe(folder_of(config.table))
    if unused := sorted(o for o in given if o.split(".")[0] in ("corpus", "profile", "method")):
        log.warning("The table's vectors are as stored, and not changed by %s.", ", ".join(unused))
    if not given & {"model", "model.name"}:
        config.model.name = made.name
        config.model.revision = config.model.revision or made.version
    if "model.max_length" not in given:
        config.model.max_length = made.max_length
    if "inventory" not in given and inventory != WordNet.NAME:
        config.inventory = None
