"""Figures. They are made without pyplot, so they need no display and leave no global state."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Series = Mapping[str, Sequence[float]]


def layer_curves(title: str, scores: Series, weights: Series) -> Figure:
    """Each probe's F1 by layer, above the weights of the profile that it gives."""
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    for (name, curve), marker in zip(scores.items(), "os", strict=False):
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

    above.set(title=title, ylabel="F1 (%)", ymargin=0.1)
    below.set(xlabel="layer (0 is the embedding layer)", ylabel="weight")
    below.xaxis.set_major_locator(MaxNLocator(nbins=15, integer=True))
    for axes in (above, below):
        axes.legend(frameon=False)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
