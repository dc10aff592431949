import argparse
import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.speed import __doc__ as description
from benchmarks.speed import (
    accuracy,
    encoding,
    first_answer,
    host,
    lookups,
    scaling,
    serving,
    startup,
    tagging,
)
from benchmarks.speed.setting import Setting
from lmms_pl.encoders.devices import choose_device
from lmms_pl.encoders.pretrained import Model

# The first answer comes first, since a new process inherits its parent's peak of memory.
PARTS = {
    "first-answer": first_answer,
    "encoding": encoding,
    "tagging": tagging,
    "accuracy": accuracy,
    "host": host,
    "lookups": lookups,
    "serving": serving,
    "startup": startup,
    "scaling": scaling,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--model", default="bert-base-uncased", help="a name, an id or a folder")
    parser.add_argument("--documents", type=int, help="of SemCor: 24 on a CPU, all on a GPU")
    options = parser.parse_args()
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logging.getLogger("transformers").setLevel(logging.ERROR)
    torch.manual_seed(0)

    model, device = Model(options.model), choose_device("auto", "device")
    documents = options.documents or (24 if device.type == "cpu" else 352)
    machine = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    print(f"{model.short_name} on {machine}, with {torch.get_num_threads()} threads")
    for part in (part for part in PARTS if part in options.only):
        with TemporaryDirectory() as folder:
            setting = Setting(model, device, documents, Path(folder))
            for what, figure in PARTS[part].measure(setting):
                print(f"{what:<48}{figure}", flush=True)


if __name__ == "__main__":
    main()
