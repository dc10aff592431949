"""Turns a probe's layer scores into profiles."""

from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from lmms_pl.callbacks.probes import Probe
from lmms_pl.senses.profiles import softmax_profile

# Those of the paper's Tables 4 and 6.
TESTED_TEMPERATURES = (0.002, 0.005, 0.01, 0.1, 1.0)


class SenseProfiler(Callback):
    """When a probe of the single layers ends, `profiles` has the weights at each temperature."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.profiles: dict[float, Tensor] = {}

    def on_predict_end(self, trainer: Trainer, module: LightningModule) -> None:
        scores = self.probe.scores()
        self.profiles = {t: softmax_profile(scores, t) for t in TESTED_TEMPERATURES}
