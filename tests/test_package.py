import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Each may import those before it.
ORDER = """errors garbage threads meter storage processes inventory corpora languages documents
    encoding senses metrics tables lightning building tagging writing serving reporting tasks
    cli""".split()  # noqa: SIM905
NARROWER = {"senses": ["errors", "garbage", "threads", "storage", "inventory"], "metrics": []}
NARROWER["reporting"] = ["errors", "storage", "metrics"]


def source_of(name):
    paths = [*(ROOT / "lmms_pl" / name).glob("*.py"), *(ROOT / "lmms_pl").glob(f"{name}.py")]
    return "".join(path.read_text() for path in paths)


def test_every_package_has_its_place():
    assert {path.stem for path in (ROOT / "lmms_pl").glob("[!_]*")} - {"py", "usage"} == set(ORDER)


@pytest.mark.parametrize("package", ORDER)
def test_imports_go_one_way(package):
    source, allowed = source_of(package), NARROWER.get(package, ORDER[: ORDER.index(package)])
    assert set(re.findall(r"(?:from|import) lmms_pl\.(\w+)", source)) <= {package, *allowed}
    assert bool(re.search(r"(from|import) (hydra|omegaconf)", source)) == (package == "cli")


@pytest.mark.parametrize("task", ["wsd", "usm", "wic", "gwcs", "scws", "graded", "allwords"])
def test_a_benchmark_sees_only_its_trial(task):
    assert not re.search("pipeline|building", (ROOT / f"lmms_pl/tasks/{task}.py").read_text())


def test_a_wheel_runs_the_quickstart_outside_the_checkout(tiny_bert, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("lmms_pl", "conf"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
        packed = {name.removeprefix("lmms_pl/") for name in wheel.namelist()}
    files = [*source.glob("lmms_pl/**/*.*"), *source.glob("conf/**/*.yaml")]
    assert {f.relative_to(source).as_posix().removeprefix("lmms_pl/") for f in files} <= packed
    assert not (site / "conf").exists()

    options = ["experiment=quickstart", f"model.name={tiny_bert}", "corpus.lemmas=[bank]"]
    subprocess.run(
        [sys.executable, "-m", "lmms_pl", *options, "logger=none", "hydra.run.dir=run"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        check=True,
    )
    assert "wsd/validation/f1" in (tmp_path / "run/metrics.json").read_text()
    assert str(site / "lmms_pl/conf") in (tmp_path / "run/.hydra/hydra.yaml").read_text()
