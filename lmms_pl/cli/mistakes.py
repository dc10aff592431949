"""Hydra's complaints about a command line, in a line or two, with the nearest names."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import OmegaConf

from lmms_pl.storage.folders import config_folder


def explained(error: HydraException, arguments: Sequence[str]) -> str:
    message = str(error).strip()
    if isinstance(error, OverrideParseException):
        return (
            f"Cannot read {error.override}. Write OPTION=VALUE, and quote a value that has spaces, "
            "commas, brackets or accents twice: \"input='my file (1).txt'\"."
        )
    if isinstance(error, MissingConfigException) and error.options:
        group, _, value = str(error.missing_cfg_file).rpartition("/")
        other = " For any other, set model.name." * (group == "model")
        return f"There is no {group}={value}.{_nearest(value, error.options)}{other}"
    if unknown := re.match(r"Could not override '([^']*)'", message):
        return f"This run has no option {unknown[1]}.{_nearest(unknown[1], [*_options(arguments)])}"
    if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", message):
        return f"{ambiguous[1]} has several values. Add --multirun, or put a list in brackets."
    return " ".join(message.splitlines()[:2])


def _nearest(name: str, names: Sequence[str]) -> str:
    """`glosses` is near `method.glosses`."""
    within = [other for other in names if other.split(".")[-1] == name.split(".")[-1]]
    near = get_close_matches(name, names, cutoff=0.75) or within or get_close_matches(name, names)
    return f" Did you mean {' or '.join(near[:3])}?" if near else " See --help."


def _options(arguments: Sequence[str]) -> Iterator[str]:
    """Those that the command's groups bring. A sweep's first choices stand for the rest."""
    chosen = (re.fullmatch(r"(\w+)=([\w-]+)(,.*)?", argument) for argument in arguments)
    groups = [
        f"{m[1]}={m[2]}" for m in chosen if m and (config_folder() / m[1] / f"{m[2]}.yaml").exists()
    ]
    with initialize_config_dir(str(config_folder()), version_base="1.3"):
        options = OmegaConf.to_container(compose("config", groups))
    yield from (name for name in _dotted(options) if not re.search(r"builder|\._", name))


def _dotted(options: Any, prefix: str = "") -> Iterator[str]:
    for name, value in options.items():
        yield prefix + name
        yield from _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else ()
