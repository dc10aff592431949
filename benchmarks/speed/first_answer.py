"""How long a newcomer waits for a first answer, against loading the libraries and their models."""

import os
import subprocess
import sys
from statistics import median

from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl.encoders.names import DEFAULT_MODEL
from lmms_pl.encoders.pretrained import Model

_SENTENCE = "The mice are nesting on the bank of the river."
_LOADING = """import spacy, sys, transformers
spacy.load("en_core_web_sm")
transformers.AutoTokenizer.from_pretrained(sys.argv[1])
transformers.AutoModel.from_pretrained(sys.argv[1])"""
_TAGGING = f"""import lmms_pl
assert lmms_pl.SenseTagger().tag({_SENTENCE!r})"""
_TURNS = 5


def measure(setting: Setting) -> Rows:
    """Time new processes, starting with an empty cache and no data folder."""
    folders = {name: str(setting.folder / name) for name in ("LMMS_CACHE", "LMMS_DATA")}
    (text := setting.folder / "text.txt").write_text(_SENTENCE)
    commands = {
        "a later start": ["-c", _TAGGING],
        "task=tag": ["-m", "lmms_pl", "task=tag", f"input={text}", "task.format=jsonl"],
        "loading": ["-c", _LOADING, str(Model(DEFAULT_MODEL).folder)],
    }

    def peak_bytes(arguments: list[str]) -> int:
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen([sys.executable, *arguments], env=os.environ | folders, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"This failed: {arguments}")
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    peak, first = timed(peak_bytes, commands["a later start"])
    turns = [{n: timed(peak_bytes, c)[1] for n, c in commands.items()} for _ in range(_TURNS)]
    times = {"the first answer": first} | {n: median(turn[n] for turn in turns) for n in commands}
    loading = times.pop("loading")
    yield "loading spaCy, transformers and their models", f"{loading:.1f} s"
    for name, seconds in times.items():
        yield name, f"{seconds:.1f} s: {seconds / loading:.2f} of that"
    cached = sum(file.stat().st_size for file in setting.folder.glob("LMMS_*/**/*"))
    yield "memory at its peak", f"{peak / 1e9:.2f} GB"
    yield "the cache afterwards", f"{cached / 1e6:.0f} MB"
