"""The papers' figures, and the table that sets a sweep's results beside them."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.reporting.runs import Run


class Published(NamedTuple):
    score: float
    source: str


# LMMS Reloaded. The best layer on MASC, for WSD (Table 4) and USM (Table 6). Then F1 on ALL without
# glosses, for WSD (Table 5) and USM (Table 7), under `sum-last4`, `best-layer` and the profile.
_LAYERS = {
    "bert-base-cased": (72.5, 61.2, (72.6, 72.9, 72.8), (53.7, 57.0, 57.7)),
    "bert-base-uncased": (73.0, 63.1, (73.0, 73.5, 73.4), (53.0, 57.9, 58.8)),
    "bert-large-cased": (74.7, 63.8, (74.0, 73.9, 74.2), (52.5, 58.9, 60.0)),
    "bert-large-uncased": (72.9, 64.3, (73.9, 73.6, 74.0), (49.0, 58.5, 60.3)),
    "bert-large-cased-whole-word-masking": (73.0, 62.1, (73.2, 73.4, 73.5), (54.5, 57.6, 58.4)),
    "bert-large-uncased-whole-word-masking": (72.7, 64.8, (72.9, 65.4, 73.1), (53.3, 58.3, 59.4)),
    "xlnet-base-cased": (70.9, 61.2, (64.8, 55.4, 72.3), (31.4, 57.3, 57.3)),
    "xlnet-large-cased": (72.7, 63.6, (65.7, 57.5, 73.8), (28.7, 59.0, 60.4)),
    "roberta-base": (72.9, 64.2, (73.3, 73.5, 73.6), (55.1, 58.3, 59.2)),
    "roberta-large": (74.9, 65.3, (74.1, 66.3, 74.7), (57.9, 60.6, 61.2)),
    "albert-base-v2": (68.9, 61.8, (70.1, 67.3, 69.7), (54.7, 55.8, 56.2)),
    "albert-large-v2": (70.5, 64.1, (70.5, 67.7, 71.1), (56.0, 57.4, 58.4)),
    "albert-xlarge-v2": (71.4, 64.5, (68.8, 66.6, 73.0), (49.8, 59.9, 60.1)),
    "albert-xxlarge-v2": (73.8, 65.8, (73.9, 74.8, 75.1), (61.7, 60.6, 62.3)),
}

# LMMS Reloaded, Table 24: the whole method, which learns from UWA as well.
_TASK_KEYS = "wsd/ALL/f1", "usm/ALL/p_at_5", "wic/test/accuracy", "gwcs/subtask1"
_TASKS = {
    "bert-large-cased": (75.2, 86.7, 67.4, 76.3),
    "xlnet-large-cased": (74.1, 87.3, 66.1, 78.7),
    "roberta-large": (75.2, 86.9, 67.8, 75.7),
    "albert-xxlarge-v2": (75.5, 87.6, 67.9, 75.2),
}

# The kNN study, Table 2: k = 1 and k = 7 on Senseval-2, and then on Senseval-3.
_KNN = {
    "bert-base-uncased": (76.02, 76.62, 79.40, 80.96),
    "distilbert-base-uncased": (74.81, 75.43, 78.62, 80.15),
    "albert-base-v2": (74.84, 74.98, 77.94, 79.60),
    "xlnet-base-cased": (64.74, 66.45, 69.97, 71.78),
    "electra-base-discriminator": (65.98, 66.10, 69.45, 71.14),
    "openai-gpt": (59.80, 61.24, 65.63, 69.29),
    "transfo-xl-wt103": (53.36, 55.18, 62.07, 63.99),
    "ctrl": (52.39, 54.45, 58.09, 61.50),
    "gpt2": (50.96, 53.88, 57.03, 61.21),
}


def published(run: Run, key: str) -> Published | None:
    """The paper's figure for a score, if the run has the paper's options but for validation."""
    without_validation = {
        name: value for name, value in run.options.items() if name != "validation"
    }
    for its_key, options, figure in _figures(run.short_model):
        if key == its_key and options in (without_validation, run.options):
            return figure
    return None


def _figures(model: str) -> Iterator[tuple[str, dict[str, str], Published]]:
    def options(profile: str, glosses: str, corpus: str = "SemCor") -> dict[str, str]:
        return {"method": "lmms-sp", "profile": profile, "glosses": glosses, "corpus": corpus}

    if model in _LAYERS:
        wsd_layer, usm_layer, wsd, usm = _LAYERS[model]
        for task, table, layer, scores in (("wsd", 4, wsd_layer, wsd), ("usm", 6, usm_layer, usm)):
            probed = {"corpus": "SemCor", "validation": "MASC"}
            yield f"probe/{task}/best_layer/f1", probed, Published(layer, f"Table {table}")
            for profile, score in zip(
                ("sum-last4", "best-layer", f"sp-{task}"), scores, strict=True
            ):
                yield (
                    f"{task}/ALL/f1",
                    options(profile, "none"),
                    Published(score, f"Table {table + 1}"),
                )
    for key, score in zip(_TASK_KEYS, _TASKS.get(model, ()), strict=False):
        profile = "sp-usm" if key.startswith("usm") else "sp-wsd"
        for corpus, source in (("semcor+uwa10", "Table 24"), ("SemCor", "Table 24, with UWA")):
            yield key, options(profile, "average", corpus), Published(score, source)
    cells = product(("Senseval-2", "Senseval-3"), (1, 7))
    for (corpus, k), score in zip(cells, _KNN.get(model, ()), strict=False):
        study = {"corpus": corpus, "pooling": "layer -1", "target": "lemma", "context": "surface"}
        yield f"knn/k_{k}/f1", study, Published(score, "kNN study, Table 2")


def overview(runs: Sequence[Run]) -> Result:
    rows: list[list[Cell]] = []
    for run in runs:
        scores: dict[str, float | None] = {"failed" if run.error else "done": None}
        for place, (key, score) in enumerate((run.main_scores or scores).items()):
            paper = published(run, key)
            job: list[Cell] = [" ", " "] if place else [run.folder.name, run.name]
            rows.append([*job, key, score, paper.score if paper else None])
    failed = [run for run in runs if run.error]
    title = f"Results: {len(runs) - len(failed)}. Failures: {len(failed)}."
    return Result(
        tables={"runs": Table(title, ["job", "run", "measure", "score", "paper"], rows)},
        notes=[f"Job {run.folder.name} ({run.name}) failed. {run.error}" for run in failed],
    )
