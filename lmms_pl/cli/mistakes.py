"""Hydra's complaints about a command line, in a line or two, with the nearest names."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from hydra.errors import HydraException, MissingConfigException, OverrideParseException

from lmms_pl.cli.usage import options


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
