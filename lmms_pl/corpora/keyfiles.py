"""Key files: on each line an instance's id, then its senses."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_key
from lmms_pl.storage.text import UTF8, Encoding, numbered_lines


def key_lines(path: Path, encoding: Encoding) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """Each line's number, id and distinct keys."""
    for number, line in numbered_lines(path, encoding):
        instance, *keys = line.split()
        yield number, instance, tuple(dict.fromkeys(map(normal_key, keys)))


def read_keys(path: Path, encoding: Encoding = UTF8) -> dict[str, tuple[str, ...]]:
    """The keys of each instance. An id with no key after it is passed over."""
    answers: dict[str, tuple[str, ...]] = {}
    for number, instance, keys in key_lines(path, encoding):
        if instance in answers:
            raise repeated_id(path, number, instance)
        answers[instance] = keys
    if not any(answers.values()):
        raise DataError(f"{path} has no line with an id, a space and a sense key.")
    return {instance: keys for instance, keys in answers.items() if keys}


def format_keys(answers: Mapping[str, Iterable[str]]) -> str:
    """The text of a key file, without the instances that have no answer."""
    return "".join(f"{name} {' '.join(keys)}\n" for name, keys in answers.items() if keys)


def repeated_id(path: Path, line: int | None, instance: str) -> DataError:
    return DataError(f"{path}, line {line}: the id {instance} appears twice.")
