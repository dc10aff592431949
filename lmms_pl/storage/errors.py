"""The errors that a user can fix. The command line prints them without a traceback."""

from collections.abc import Collection
from difflib import get_close_matches

_MOST_LISTED = 20


class LmmsError(Exception):
    """The base of every error that this package raises on purpose."""


class ConfigError(LmmsError):
    """An option has a value that cannot work."""


class DataError(LmmsError):
    """A file is missing, damaged, or not what it should be."""


class DownloadError(LmmsError):
    """A data set or a model could not be fetched."""


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not among the choices, and suggest the nearest."""
    if str(value) not in choices:
        nearest = get_close_matches(str(value), choices, n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        listed = ", ".join(list(choices)[:_MOST_LISTED]) + ", …" * (len(choices) > _MOST_LISTED)
        raise ConfigError(f"{option}={value} is not one of {listed}.{hint}")


def check_flag(option: str, value: object) -> None:
    """Refuse a value that is not a boolean, such as the word `no`, which would count as true."""
    if not isinstance(value, bool):
        raise ConfigError(f"{option}={value} must be true or false.")


def check_given(**options: object) -> None:
    """Raise `ConfigError` if any of these required options is None or empty."""
    if missing := [option for option, value in options.items() if value in (None, "")]:
        raise ConfigError(f"Set {' and '.join(missing)}.")


def check_count(option: str, value: object) -> None:
    """Refuse a value that is not a whole number above zero."""
    if type(value) is not int or value < 1:
        raise ConfigError(f"{option}={value} must be a whole number above zero.")
