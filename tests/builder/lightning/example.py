"""A user's script: `example.py MODEL FILE TRAINER_OPTIONS`. It saves the sums and the scores."""

import json
import sys

import torch
from pytorch_lightning import Trainer

from lmms_pl import LayerProbe, SenseAccumulator, SenseDataModule


def run(model, **options):
    options = {"accelerator": "cpu", "logger": False, "enable_progress_bar": False} | options
    data = SenseDataModule(model, corpus="semcor", lemmas=["bank", "mouse", "run"])
    module = SenseAccumulator(model, precision=32)
    Trainer(**options).predict(module, data)
    sums = module.compute()
    probe = LayerProbe(sums)
    Trainer(**options, callbacks=[probe]).validate(module, data, verbose=False)
    found = {
        "counts": dict(zip(sums.keys, sums.counts.tolist(), strict=True)),
        "sums": sums.vectors,
    }
    return found | {"scores": probe.scores, "targets": probe.targets, "subwords": module.subwords}


if __name__ == "__main__":
    model, file, options = sys.argv[1:]
    torch.save(run(model, **json.loads(options)), file)
    torch.distributed.destroy_process_group()  # or gloo's threads may abort it as it exits
