"""From Hydra's config to plain options, and from those to objects."""

import logging
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, ListConfig, OmegaConf

from lmms_pl.apps.cli import inputs
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.lexicon.language_codes import known_language
from lmms_pl.storage.errors import ConfigError, LmmsError
from lmms_pl.storage.files import any_private, check_spares
from lmms_pl.storage.folders import user_path
from lmms_pl.tables.addresses import folder_of, listed_tables, names_a_table, shown

if TYPE_CHECKING:
    from lmms_pl.builder.spec import TableSpec

log = logging.getLogger(__name__)

_FOR_ONE_MODEL = ("clusters", "embed", "import", "knn", "probe")


def resolved(config: DictConfig, overrides: list[str], outputs: set[Path]) -> dict[str, Any]:
    """Return the job's options as plain values, checked.

    Args:
        outputs: the output paths of the sweep's earlier jobs. This job's is added.
    """
    given = set(map(inputs.option_of, overrides))
    _check_files(config, outputs)
    _check_tables(config, given)
    _check_lessons(config)
    if config.language is not None:
        config.language = known_language(config.language).code
    if "private" in config.task and config.task.private is None:
        config.task.private = any_private(inputs.data_files(config))
    # The pipeline only repeats the groups that it is made of.
    if missing := sorted(key for key in OmegaConf.missing_keys(config) if "pipeline." not in key):
        raise ConfigError(f"Set {' and '.join(missing)}.")
    options = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    task, model = options["task"], options["model"]
    if "pipeline" in task and config.language is not None and _has_default_method(config, given):
        task["pipeline"]["method"] = None  # for another language, the default is `smoothed`
    if "model" in task and task.get("sources") and not (model["name"] or config.table):
        task["model"] = None  # `task=fetch` was asked for some data alone
    elif {"pipeline", "model"} & set(task) and not isinstance(config.table, ListConfig):
        from lmms_pl.builder.spec import model_choice  # slow to import

        model |= model_choice(config.table, _choice(model), config.language)._asdict()
        task |= {"model": model} if "model" in task else {}
    return options


def table_spec(**options: Any) -> "TableSpec":
    """Fill in a `TableSpec` from the options under `pipeline`, which are still plain values."""
    from lmms_pl.builder.spec import TableSpec, TrainerOptions  # slow to import
    from lmms_pl.encoders.devices import checked_device

    trainer, table = dict(options.pop("trainer")), options.pop("table")
    hardware = Hardware(*map(trainer.pop, ("accelerator", "precision", "batch_subwords")))
    devices, num_nodes, callbacks = map(trainer.pop, ("devices", "num_nodes", "callbacks"))
    for group in ("corpus", "inventory", "profile", "method", "validation"):
        options[group] = instance_of(options[group])
    return TableSpec(
        table=table if table is None or isinstance(table, list) else str(table),
        model=_choice(options.pop("model")),
        hardware=hardware._replace(device=checked_device(*hardware).type),
        trainer=TrainerOptions(
            devices, num_nodes, partial(instance_of, callbacks), instance_of(trainer)
        ),
        **options,
    )


def _choice(model: dict[str, Any]) -> ModelChoice:
    return ModelChoice(**model)._replace(name=None if model["name"] is None else str(model["name"]))


def _has_default_method(config: DictConfig, given: set[str]) -> bool:
    is_chosen = given & {"method", "experiment"} or config.method.get("glosses") != "average"
    return not is_chosen and HydraConfig.get().runtime.choices["method"] == "lmms-sp"


def instance_of(options: dict[str, Any] | None) -> Any:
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
    """Refuse terms and corrections in a task that would ignore them: only tagging uses them."""
    if "terms" in config.task:
        return
    only = "task=tag, task=vocabulary, task=search and task=serve"
    if given := [option for option in ("terms", "corrections") if config[option] is not None]:
        raise ConfigError(f"This task takes no {given[0]}=. Only {only} do.")
    if (
        "pipeline" in config.task
        and isinstance(config.table, str | int)
        and names_a_table(str(config.table))
    ):
        from lmms_pl.tables.stored import lessons_in  # slow to import

        if lessons_in(folder_of(config.table)):
            raise ConfigError(
                f"table={shown(config.table)} has terms and corrections, which only {only} use. "
                "Name the table that it was saved from."
            )


def _check_tables(config: DictConfig, given: set[str]) -> None:
    choices, tables = HydraConfig.get().runtime.choices, listed_tables(config.table)
    builds = not tables or not all(map(names_a_table, tables))
    if not builds and (
        unused := [o for o in sorted(given) if o.split(".")[0] in ("profile", "method")]
    ):
        log.warning("The table's vectors are as stored, and not changed by %s.", ", ".join(unused))
    if not isinstance(config.table, ListConfig):
        return
    if (task := choices["task"]) in _FOR_ONE_MODEL or "pipeline" not in config.task:
        raise ConfigError(f"task={task} takes one table, and not a list.")
    if builds and not given & {"method", "experiment"} and choices["method"] != "smoothed":
        raise ConfigError("A model in table=[…] needs a method to build with. Add method=smoothed.")
