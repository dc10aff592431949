"""Figures. They are made without pyplot, so they need no display and leave no global state."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from textwrap import shorten
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Series = Mapping[str, Sequence[float]]

# Shapes as well as colours, for print and for colour-blind readers.
_MARKERS = "os^Dv<>P"
_LAYER = "layer (0 is the embedding layer)"


class Cloud(NamedTuple):
    title: str
    points: Sequence[Sequence[float]]  # [points, 2]
    labels: Sequence[str]


def layer_curves(title: str, scores: Series, weights: Series) -> Figure:
    """Plot each probe's F1 by layer, above the weights of the profile that it gives."""
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    for (name, curve), marker in zip(scores.items(), _MARKERS, strict=False):
        (line,) = above.plot(curve, marker=marker, markersize=4, label=name)
        best = max(range(len(curve)), key=curve.__getitem__)
        above.annotate(
            f"{curve[best]:.1f}",
            (best, curve[best]),
            xytext=(0, 6),
            textcoords="offset points",
            ha="center",
            color=line.get_color(),
        )
    width = 0.8 / len(weights)
    for i, (name, profile) in enumerate(weights.items()):
        shift = (i + 0.5) * width - 0.4
        below.bar([layer + shift for layer in range(len(profile))], profile, width, label=name)

    above.set(title=_plain(title), ylabel="F1 (%)", ymargin=0.1)
    below.set(xlabel=_LAYER, ylabel="weight")
    for axes in (above, below):
        axes.legend(frameon=False)
        _style_by_layer(axes)
    return figure


def similarity_by_layer(title: str, cosines: Series) -> Figure:
    """Plot a word's cosine with each of its senses, by layer."""
    figure = Figure(figsize=(8, 4.2 + 0.22 * len(cosines)), layout="constrained")
    axes = figure.subplots()
    for (sense, curve), marker in zip(cosines.items(), cycle(_MARKERS)):
        axes.plot(curve, marker=marker, markersize=4, label=_legend_entry(sense))
    axes.set_title(_plain(title), wrap=True)
    axes.set(xlabel=_LAYER, ylabel="cosine with the sense's centroid")
    _style_by_layer(axes)
    figure.legend(loc="outside lower left", frameon=False, fontsize="small")
    return figure


def point_clouds(title: str, clouds: Sequence[Cloud]) -> Figure:
    """Plot a panel for each cloud of points. All have the same labels, and share a legend."""
    rows = -(-len(clouds) // 3)
    figure = Figure(figsize=(10, 0.8 + 3 * rows), layout="constrained")
    for number, cloud in enumerate(clouds, 1):
        axes = figure.add_subplot(rows, 3, number, xticks=[], yticks=[])
        axes.set_title(cloud.title, fontsize="medium")
        for sense, marker in zip(sorted(set(cloud.labels)), cycle(_MARKERS)):
            points = (
                p for p, label in zip(cloud.points, cloud.labels, strict=True) if label == sense
            )
            x, y = zip(*points, strict=True)
            axes.scatter(x, y, marker=marker, alpha=0.8, label=_plain(sense.replace("_", " ")))
    figure.suptitle(_plain(title))
    handles, _ = axes.get_legend_handles_labels()
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    return figure


def sense_map(title: str, senses: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """Plot each sense's points, in two dimensions that have no meaning of their own."""
    figure = Figure(figsize=(8, 6 + 0.22 * len(senses)), layout="constrained")
    axes = figure.add_subplot(xticks=[], yticks=[])
    for (sense, points), marker in zip(senses.items(), cycle(_MARKERS)):
        x, y = zip(*points, strict=True)
        axes.scatter(x, y, marker=marker, alpha=0.75, linewidths=0, label=_legend_entry(sense))
    axes.set_title(_plain(title), wrap=True)
    figure.legend(loc="outside lower left", frameon=False, fontsize="small")
    return figure


def _legend_entry(text: str) -> str:
    return _plain(shorten(text, 110, placeholder=" …"))


def _style_by_layer(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(nbins=15, integer=True))
    axes.set(xmargin=0.02, axisbelow=True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _plain(text: str) -> str:
    """Escape dollar signs, between which Matplotlib would read mathematics."""
    return text.replace("$", r"\$")
