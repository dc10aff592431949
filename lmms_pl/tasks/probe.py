"""Which layers carry sense, and how best to pool them: Tables 3, 4 and 6 of LMMS Reloaded."""

import torch

from lmms_pl.building.probing import Curve
from lmms_pl.reporting.plots import layer_curves
from lmms_pl.reporting.result import Cell, Result, Table, metric_key
from lmms_pl.senses.profiles import (
    CONVENTIONAL,
    TEMPERATURES,
    best_layer,
    format_weights,
    last_four,
)
from lmms_pl.tasks.task import ModelTask


class Probe(ModelTask):
    def evaluate(self) -> Result:
        prober, model = self.builder.prober, self.builder.model
        curves = {kind: prober.curve(kind) for kind in TEMPERATURES}
        layers = {kind: [100 * score for score in curve.scores] for kind, curve in curves.items()}
        poolings = {kind: self._poolings(kind, curve) for kind, curve in curves.items()}
        profiles = {kind: curves[kind].profiles[t] for kind, t in TEMPERATURES.items()}
        weights = {kind: profile.tolist() for kind, profile in profiles.items()}

        validation = self.builder.validation
        result = Result(options={"corpus": validation.corpus.label})
        result.options |= {"validation": validation.data.name} if validation.data else {}
        for kind in curves:
            scores = {f"layer {i}": f1 for i, f1 in enumerate(layers[kind])} | poolings[kind]
            result.metrics |= {metric_key("probe", kind, k, "f1"): f1 for k, f1 in scores.items()}
            result.layers |= {f"{kind}_f1": layers[kind], f"sp_{kind}_weight": weights[kind]}
            result.files[f"profiles/sp-{kind}.txt"] = format_weights(profiles[kind])

        title = f"{model.short_name} on {prober.test.name} ({curves['wsd'].targets:,} targets)"
        rows: list[list[Cell]] = [
            [i, i - model.layers, *(layers[k][i] for k in curves)]
            + [100 * weights[k][i] for k in curves]
            for i in range(model.layers)
        ]
        result.tables["layers"] = Table(
            f"Layers of {title}",
            ["layer", "from the end", "WSD F1", "USM F1", "sp-wsd weight %", "sp-usm weight %"],
            rows,
        )
        result.tables["poolings"] = Table(
            "Poolings",
            ["pooling", "WSD F1", "USM F1"],
            [[name, *(poolings[kind][name] for kind in curves)] for name in poolings["wsd"]],
        )
        result.figures["layers"] = layer_curves(
            title,
            {kind.upper(): scores for kind, scores in layers.items()},
            {f"sp-{kind} (t = {TEMPERATURES[kind]})": row for kind, row in weights.items()},
        )
        return result

    def _poolings(self, kind: str, curve: Curve) -> dict[str, float]:
        """The F1 of each pooling, in percent."""
        layers = len(curve.scores)
        views = {name: last_four(name, layers) for name in CONVENTIONAL if layers >= 4}
        views["best layer"] = best_layer(curve.scores)
        views |= {f"t={temperature:g}": row for temperature, row in curve.profiles.items()}
        scores = self.builder.prober.compare(kind, torch.stack(list(views.values())))
        return {name: 100 * score for name, score in zip(views, scores, strict=True)}
