"""The peak memory of `task=wsd` on all of SemCor, with states of ALBERT-XXL's shape.

    python -m benchmarks.wide_memory

It runs on Linux, and needs 20 GB of temporary disk space. ALBERT-XXL's weights would add 0.5 GB.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.standins import hollow_model
from lmms_pl.encoders.pretrained import Model


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        model = hollow_model(folder / "model", Model("bert-base-uncased"), 4096, depth=12)
        options = [f"model.name='{model.name}'", "logger=none", f"hydra.run.dir='{folder}/run'"]
        environment = os.environ | {"LMMS_CACHE": str(folder / "cache")}
        subprocess.run([sys.executable, "-m", "lmms_pl", *options], env=environment, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    print(f"13 layers of 4,096 dimensions: a peak of {peak:.1f} GB, with mapped files")


if __name__ == "__main__":
    main()
