"""A command's options for `--help`, and Hydra's complaints about them in a line or two."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from textwrap import wrap
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import OmegaConf

from lmms_pl.storage.folders import config_folder

_START = """lmms-pl: vectors for every WordNet sense, from any frozen Transformer.

  lmms-pl experiment=quickstart
  lmms-pl model=roberta-base task=wsd method.glosses=none
  lmms-pl --multirun profile=sp-wsd,sum-last4
"""


def help_page(arguments: Sequence[str]) -> str:
    lines = [_START, "Choices:\n"]
    for group in sorted(path for path in config_folder().iterdir() if path.is_dir()):
        choices = ", ".join(sorted(path.stem for path in group.glob("*.yaml")))
        wrapped = wrap(choices, 65, break_on_hyphens=False)
        lines.append(f"  {group.name + '=':<13}" + f"\n{'':<15}".join(wrapped))
    lines.append("\nOptions, with their defaults. For others, add a choice, such as task=tag:\n")
    for name, value in options(arguments).items():
        if not isinstance(value, dict):
            lines.append(f"  {name}={value if isinstance(value, str) else json.dumps(value)}")
    return "\n".join(lines)


def options(arguments: Sequence[str]) -> dict[str, Any]:
    """A command's options and their defaults. Of a sweep's choices, the first stands for all."""
    chosen = (re.fullmatch(r"(\w+)=([\w-]+)(,.*)?", argument) for argument in arguments)
    groups = [
        f"{m[1]}={m[2]}" for m in chosen if m and (config_folder() / m[1] / f"{m[2]}.yaml").exists()
    ]
    with initialize_config_dir(str(config_folder()), version_base="1.3"):
        config = compose("config", groups)
    found = _dotted(OmegaConf.to_container(config, resolve=True))
    return {
        name: value
        for name, value in found
        if not re.search(r"pipeline|^task\.model|^trainer\.callbacks|(^|\.)_", name)
    }


def _dotted(nested: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in nested.items():
        yield prefix + name, value
        yield from _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else ()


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
        if unknown[1] in options(["method=smoothed"]).keys() - options([]).keys():
            return f"This run has no option {unknown[1]}. It needs method=smoothed."
        return f"This run has no option {unknown[1]}.{_nearest(unknown[1], [*options(arguments)])}"
    if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", message):
        return f"{ambiguous[1]} has several values. Add --multirun, or put a list in brackets."
    return " ".join(message.splitlines()[:2])


def _nearest(name: str, names: Sequence[str]) -> str:
    """A hint with the names that are most like it, such as `method.glosses` for `glosses`."""
    within = [other for other in names if other.split(".")[-1] == name.split(".")[-1]]
    near = get_close_matches(name, names, cutoff=0.75) or within or get_close_matches(name, names)
    return f" Did you mean {' or '.join(near[:3])}?" if near else " See --help."
