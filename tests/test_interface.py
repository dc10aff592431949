"""What programs rely on. Add to `interface.txt` freely. To remove a line needs an upgrade step."""

import inspect
import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

import lmms_pl
from lmms_pl.apps.cli import usage
from lmms_pl.apps.component import make_component
from lmms_pl.storage.folders import config_folder

PROMISED = Path(__file__).with_name("interface.txt").read_text(encoding="utf-8").splitlines()
LIGHTNING = {
    "SenseDataModule": "__init__",
    "SenseAccumulator": "__init__|compute",
    "LayerProbe": "__init__|weights",
}


def promised(kind):
    return {line.removeprefix(f"{kind} ") for line in PROMISED if line.startswith(f"{kind} ")}


def untyped(function, owner=""):
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return f"{owner}{function.__name__}{inspect.Signature(parameters)}"


def python_names():
    yield untyped(make_component)
    for name in lmms_pl.__all__:
        value = getattr(lmms_pl, name)
        if name in ("SenseModel", "TableSpec"):  # the docs show only some of their members
            yield name
        elif name == "Trial":
            members = {*dir(value), *value.__annotations__}
            yield from (f"Trial.{member}" for member in members if not member.startswith("_"))
        elif is_dataclass(value):
            yield from (f"{name}.{field.name}" for field in fields(value))
        if inspect.isfunction(value):
            yield untyped(value)
        elif issubclass(value, Exception):
            yield f"{name}({value.__base__.__name__})"
        elif name == "SenseTagger" or name in LIGHTNING:
            methods = inspect.getmembers(value, inspect.isfunction)
            public = LIGHTNING.get(name, "__init__|(?!_|only|with_terms).*")
            yield from (untyped(m, f"{name}.") for n, m in methods if re.fullmatch(public, n))
        elif not is_dataclass(value):
            yield name


def options():
    choices = [f"{file.parent.name}={file.stem}" for file in config_folder().glob("*/*.yaml")]
    yield from choices
    usual = usage.options([]).keys()
    yield from usual
    for choice in (c for c in choices if not c.startswith(("model=", "experiment="))):
        yield from (f"{choice} {name}" for name in usage.options([choice]).keys() - usual)


def metric_keys(lmms, folder):
    (folder / "key").write_text("a b\n")
    for run in (
        ["method=smoothed"],
        *([f"task={task}"] for task in ("usm", "wic", "gwcs", "scws", "sid", "probe", "cache")),
        ["task=gwcs", "method.glosses=only"],  # with which subtask 2 is defined
        ["task=knn", "task.k=[1]"],
        ["task=clusters", "task.word=bank", "task.sentence='The *bank* shut.'"],
        ["task=score", f"task.gold={folder}/key", f"task.predictions={folder}/key"],
        ["task=embed", f"output={folder}/table"],
        ["task=export", f"table={folder}/table", f"output={folder}/senses.bin"],
    ):
        yield from (key for key in lmms(*run).metrics if not re.search(r"wsd/se|usm/se", key))


def tag_keys(lmms, folder):
    (folder / "text.txt").write_text("The bank shut.")
    outcome = lmms("task=tag", f"input={folder}/text.txt", "task.format=jsonl")
    document = json.loads(outcome.out)
    return {*outcome.metrics, *document, *(f"words.{key}" for key in document["words"][0])}


def test_the_python_api_is_as_promised():
    assert set(python_names()) == promised("python")


def test_the_options_are_as_promised():
    assert set(options()) == promised("option")


def test_the_metric_keys_are_as_promised(lmms, tmp_path):
    keys = set(metric_keys(lmms, tmp_path))
    assert keys == promised("metric")
    assert all(re.fullmatch(r"[A-Za-z0-9_/]+", key) for key in keys)


@pytest.mark.english
def test_the_keys_of_tagged_text_are_as_promised(lmms, tmp_path):
    assert tag_keys(lmms, tmp_path) == promised("tag")
