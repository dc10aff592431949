import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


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
