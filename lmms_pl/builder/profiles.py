"""Profiles: the rules that give each layer a weight, the embedding layer first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.storage.errors import ConfigError, DataError, check_choice
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.text import numbered_lines, parse_number

# The two probes, each with the temperature that the paper recommends for its scores.
TEMPERATURES = {"wsd": 0.005, "usm": 0.1}

# Weights of layers -4 to -1.
CONVENTIONAL = {
    "sum-last4": (1, 1, 1, 1),
    "weighted-last4": (4, 3, 2, 1),
    "fractional-last4": (1, 1 / 2, 1 / 3, 1 / 4),
}

NAMES = ("auto", "sp-wsd", "sp-usm", *CONVENTIONAL, "layer", "best-layer", "file")


@dataclass(frozen=True)
class Profile:
    """A way to weight layers. Each ignores the options of the others, so they mix in a sweep.

    A profile of your own is a subclass with another `name`, which overrides `weights`.

    Args:
        temperature: for `sp-wsd` and `sp-usm`; by default the paper's.
        layer: for `layer`; 0 is the embedding layer and -1 the last.
        path: for `file`.
    """

    name: str = "auto"
    temperature: float | None = None
    layer: int = -1
    path: Path | None = None

    def __post_init__(self) -> None:
        if type(self) is Profile:
            check_choice("profile", self.name, NAMES)
        temperature = self.temperature
        if temperature is not None and not (type(temperature) in (int, float) and temperature > 0):
            raise ConfigError(f"profile.temperature={temperature} must be a number above zero.")
        if self.name == "file" and self.path is None:
            raise ConfigError("profile=file needs profile.path, a file with a weight on each line.")

    @property
    def is_default(self) -> bool:
        return self == Profile()

    @property
    def label(self) -> str:
        """The profile's name for headings, with the value of the option that it uses."""
        if self.name.startswith("sp-") and self.temperature:
            return f"{self.name} t={self.temperature:g}"
        options = {"layer": self.layer, "file": self.path}
        return f"{self.name} {options[self.name]}" if self.name in options else self.name

    def settle(self, purpose: str, preferred: str | None = None) -> "Profile":
        """Replace `auto` by the method's preferred profile, or the paper's for `wsd` or `usm`."""
        return replace(self, name=preferred or f"sp-{purpose}") if self.name == "auto" else self

    def probe(self, purpose: str) -> str | None:
        """Return the probe, `wsd` or `usm`, whose scores this profile needs; or None."""
        return {"best-layer": purpose, "sp-wsd": "wsd", "sp-usm": "usm"}.get(self.name)

    def weights(self, layers: int, scores: Sequence[float] = ()) -> Tensor:
        """Return the weights `[layers]`. `scores` are the probe's F1 by layer, as fractions."""
        match self.name:
            case "layer":
                return single_layer(self.layer, layers)
            case "best-layer":
                return best_layer(scores)
            case "file":
                return read_weights(user_path(self.path), layers)
            case name if name in CONVENTIONAL:
                return last_four(name, layers)
            case name:
                usual = TEMPERATURES[name.removeprefix("sp-")]
                return softmax_profile(scores, self.temperature or usual)


def softmax_profile(scores: Sequence[float], temperature: float) -> Tensor:
    """The paper's sense profile, from each layer's F1 as a fraction.

    >>> softmax_profile([0.70, 0.72, 0.73], temperature=0.01)
    tensor([0.0351, 0.2595, 0.7054])
    """
    return torch.softmax(torch.tensor(scores, dtype=torch.float64) / temperature, dim=0).float()


def best_layer(scores: Sequence[float]) -> Tensor:
    return single_layer(scores.index(max(scores)), len(scores))


def single_layer(layer: int, layers: int) -> Tensor:
    if type(layer) is not int or not -layers <= layer < layers:
        raise ConfigError(
            f"profile.layer={layer}: this model has layers 0 to {layers - 1}, or -{layers} to -1."
        )
    return torch.eye(layers)[layer]


def last_four(name: str, layers: int) -> Tensor:
    if layers < 4:
        raise ConfigError(f"profile={name} needs four layers, and this model has {layers}.")
    return torch.tensor([0.0] * (layers - 4) + [*CONVENTIONAL[name]], dtype=torch.float32)


def read_weights(path: Path, layers: int) -> Tensor:
    """Read layer weights in the LMMS authors' format: one on each line, the last layer first."""
    weights = [parse_number(line, path, number) for number, line in numbered_lines(path)]
    if len(weights) != layers:
        raise DataError(
            f"{path} has {len(weights)} weights, but this model needs {layers}: "
            "one for each layer, from the last down to the embedding layer."
        )
    if not any(weights):
        raise DataError(f"{path} gives every layer a weight of zero.")
    return torch.tensor(weights[::-1])


def format_weights(weights: Sequence[float]) -> str:
    """The text that `read_weights` reads."""
    return "".join(f"{weight:.9g}\n" for weight in reversed(weights))


def express(weights: Tensor, stored: Tensor) -> Tensor | None:
    """Return `weights` as a linear combination of the rows of `stored`, or None if it is not one.

    Pooling is linear, so vectors stored under some layer weights serve any sum of those.

    >>> stored = torch.tensor([[1.0, 1.0, 0.0], [0.0, 0.0, 2.0]])
    >>> express(torch.tensor([1.0, 1.0, 1.0]), stored)
    tensor([1.0000, 0.5000])
    >>> express(torch.tensor([1.0, 0.0, 0.0]), stored) is None
    True
    """
    factors = weights.double() @ torch.linalg.pinv(stored.double(), rtol=1e-9)
    error = (factors @ stored.double() - weights).abs().max()
    return factors.float() if error <= 1e-6 * weights.abs().max() else None
