"""Which layers carry sense, and how best to pool them: Tables 3, 4 and 6 of LMMS Reloaded."""

import torch

from lmms_pl.builder.probes import ProbeScores
from lmms_pl.builder.profiles import (
    CONVENTIONAL,
    TEMPERATURES,
    best_layer,
    format_weights,
    last_four,
    softmax_profile,
)
from lmms_pl.evaluate.reporting.plots import layer_curves
from lmms_pl.evaluate.reporting.result import Cell, Result, Table, metric_key
from lmms_pl.evaluate.task import ModelTask

# The temperatures in the paper's Tables 4 and 6.
_TESTED_TEMPERATURES = (0.002, 0.005, 0.01, 0.1, 1.0)


class ProbeTask(ModelTask):
    def perform(self) -> Result:
        prober, model = self.passes.prober, self.passes.encoder.model
        curves = {kind: prober.run(kind) for kind in TEMPERATURES}
        layers = {kind: [100 * score for score in curve.scores] for kind, curve in curves.items()}
        compared = {kind: self._compare(kind, curve) for kind, curve in curves.items()}
        profiles = {
            kind: softmax_profile(curves[kind].scores, t) for kind, t in TEMPERATURES.items()
        }
        weights = {kind: profile.tolist() for kind, profile in profiles.items()}

        validation = self.pipeline.validation
        result = Result(options={"corpus": validation.corpus.label})
        result.options |= {"validation": validation.data.name} if validation.data else {}
        for kind in curves:
            scores = {f"layer {i}": f1 for i, f1 in enumerate(layers[kind])} | compared[kind]
            result.metrics |= {metric_key("probe", kind, k, "f1"): f1 for k, f1 in scores.items()}
            result.layers |= {f"{kind}_f1": layers[kind], f"sp_{kind}_weight": weights[kind]}
            result.files[f"profiles/sp-{kind}.txt"] = format_weights(weights[kind])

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
            "Profiles",
            ["pooling", "WSD F1", "USM F1"],
            [[name, *(compared[kind][name] for kind in curves)] for name in compared["wsd"]],
        )
        result.figures["layers"] = layer_curves(
            title,
            {kind.upper(): scores for kind, scores in layers.items()},
            {f"sp-{kind} (t = {TEMPERATURES[kind]})": row for kind, row in weights.items()},
        )
        self.report_lacking_keys(self.passes.lacking_keys, result)
        return result

    def _compare(self, kind: str, curve: ProbeScores) -> dict[str, float]:
        """The F1 under each of several profiles, in percent."""
        layers = len(curve.scores)
        weights = {name: last_four(name, layers) for name in CONVENTIONAL if layers >= 4}
        weights["best layer"] = best_layer(curve.scores)
        weights |= {f"t={t:g}": softmax_profile(curve.scores, t) for t in _TESTED_TEMPERATURES}
        scores = self.passes.prober.run(kind, torch.stack(list(weights.values()))).scores
        return {name: 100 * score for name, score in zip(weights, scores, strict=True)}
