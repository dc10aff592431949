"""What the tasks of word pairs share: the file of answers, and their accuracy."""

import torch
from torch import Tensor
from torchmetrics.functional.classification import binary_accuracy

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.mcl_wic import MclPairs
from lmms_pl.corpora.wic import WicPairs
from lmms_pl.reporting.result import Cell, Result, Table


def with_predictions(same: Tensor, pairs: WicPairs | MclPairs) -> Result:
    result = Result()
    lines = ("T\n" if answer else "F\n" for answer in same)
    result.files[f"predictions/wic-{pairs.name}.txt"] = "".join(lines)
    return result


def add_accuracy(
    result: Result, same: Tensor, pairs: WicPairs | MclPairs, text: Chunks, title: str
) -> None:
    """Score all the pairs, and those of each part of speech, if their answers are known."""
    if (gold := pairs.gold()) is None:
        result.notes.append(f"No {pairs.gold_path.name} beside the data, so nothing is scored.")
        return
    tags = [target.pos for target in text.all_targets()][::2]
    rows: list[list[Cell]] = []
    for pos in (None, *sorted(set(filter(None, tags)))):
        kept = torch.tensor([pos in (None, tag) for tag in tags])
        accuracy = float(binary_accuracy(same[kept], torch.tensor(gold)[kept]))
        name = ("wic", pairs.name, *filter(None, [pos]), "accuracy")
        rows.append([pos or pairs.name, int(kept.sum()), result.score(accuracy, *name)])
    found = "".join("+" if a == b else "-" for a, b in zip(same.tolist(), gold, strict=True))
    result.keep_outcomes(found, text.fingerprint, "wic", pairs.name, "accuracy")
    result.tables["wic"] = Table(title, ["set", "pairs", "accuracy"], rows)
