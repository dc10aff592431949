"""How long a user waits for help or for a mistake's message, against importing torch."""

import subprocess
import sys
from statistics import median

from benchmarks.speed.setting import Rows, Setting, timed

# Each with its exit status.
_COMMANDS = {
    "import torch": (["-c", "import torch"], 0),
    "import lmms_pl": (["-c", "import lmms_pl"], 0),
    "--help": (["-m", "lmms_pl", "--help"], 0),
    "a mistyped model": (["-m", "lmms_pl", "model=brt-base"], 1),
    "a mistyped option": (["-m", "lmms_pl", "method.gloses=none"], 1),
}


def measure(setting: Setting) -> Rows:
    def run(arguments: list[str], status: int) -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=setting.folder, capture_output=True)
        if done.returncode != status:
            raise SystemExit(done.stderr.decode())

    times = {name: median(timed(run, *how)[1] for _ in range(3)) for name, how in _COMMANDS.items()}
    torch = times.pop("import torch")
    for name, seconds in times.items():
        yield name, f"{seconds:.2f} s: {seconds / torch:.2f} of importing torch"
