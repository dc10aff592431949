"""The command line, killed with all its processes at the step that `KILL_AT` names.

A step is a batch, or the flush or renaming of a file. Chunks are small, and each is saved.
"""

import os
import signal
from functools import partial
from pathlib import Path

from lmms_pl.apps.cli import main
from lmms_pl.builder import glosses, passes
from lmms_pl.builder.lightning import checkpoints
from lmms_pl.encoders.network import Network


def counted(function):
    def step(*arguments):
        with Path(os.environ["STEPS_FILE"]).open("ab", buffering=0) as steps:  # of every process
            steps.write(b".")
            if steps.tell() == int(os.environ["KILL_AT"]):
                os.killpg(0, signal.SIGKILL)
        return function(*arguments)

    return step


if __name__ in ("__main__", "__mp_main__"):  # the second is a device's process
    checkpoints.MOST_SECONDS_UNSAVED = 0
    passes.Scanner = partial(passes.Scanner, chunk_words=60)
    glosses.write_chunks = partial(glosses.write_chunks, chunk_words=20)
    os.fsync, os.replace, os.rename = map(counted, (os.fsync, os.replace, os.rename))
    Network.forward = counted(Network.forward)

if __name__ == "__main__":
    main.main()
