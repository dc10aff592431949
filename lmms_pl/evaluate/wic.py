"""Word-in-Context: whether a word has the same meaning in two sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torchmetrics.functional.classification import binary_accuracy

from lmms_pl.builder.methods.regression import Ridge
from lmms_pl.builder.spec import TableSpec, model_choice
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.pairs import MclPairs, WicPairs
from lmms_pl.disambiguate.loading import check_serves_language
from lmms_pl.encoders.names import HUB_IDS
from lmms_pl.evaluate.benchmark import Benchmark, Trial
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import ConfigError, check_choice
from lmms_pl.storage.sources import SOURCES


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


@dataclass(frozen=True)
class Wic(Benchmark):
    """Says whether both uses get the same synset. `data`, in WiC's format, replaces `split`."""

    split: str = "dev"
    data: Path | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_choice("task.split", self.split, ("train", "dev", "test"))

    def test_set(self) -> WicPairs:
        split = f"{self.split}/{self.split}.data.txt"
        pairs = WicPairs(self.data or fetch(SOURCES["wic"]) / split, self.encoding, group="task")
        pairs.gold()  # to report a bad gold file before anything is encoded
        return pairs

    def evaluate(self, trial: Trial) -> Result:
        pairs, inventory, senses = self.test_set(), trial.inventory, trial.answers
        synsets = torch.tensor([-1 if s is None else inventory.synset_of[s] for s in senses])
        same = synsets[::2] == synsets[1::2]

        result = with_predictions(same, pairs)
        if unknown := senses[::2].count(None):
            result.notes.append(
                f"{inventory.name} lacks the word of {unknown:,} of the {len(same):,} pairs in "
                "that part of speech. With no senses to tell apart, those are answered T."
            )
        if trial.model.table.provenance.options.get("examples") == "true":
            result.notes.append(
                "The table learned from WordNet's examples, which are most of WiC's sentences. "
                "For a score on WiC, make one with method.examples=false."
            )
            if self.data is None:
                return result
        add_accuracy(result, same, pairs, trial.vectors.text, f"WiC {trial.setting}")
        return result


# With this many different words, a set's own mean and spread count as much as the fitted ones.
_HALF_SHARE_WORDS = 10
_PENALTY = 1e-4  # for each pair; chosen by cross-validation in English


class PairJudge(NamedTuple):
    """A threshold on a weighted sum of cosines: one for each layer's standardised vectors.

    Low layers get negative weights, which discounts the likeness of the two words' mere forms.
    `states` are `[layers, sides, dimension]`, with the two sides of each pair one after the other.
    """

    mean: Tensor  # [layers, 1, dimension]
    spread: Tensor  # [layers, 1, dimension]
    weights: Tensor  # [layers]
    threshold: float

    @classmethod
    def fit(cls, states: Tensor, same: Tensor) -> Self:
        """Fit the weights and the threshold. `same` says whether each pair has one sense."""
        judge = cls(*_mean_and_spread(states), torch.zeros(len(states)), 0.0)
        cosines, labels = judge._cosines(states, 0), same.float()[:, None]
        centred = cosines - cosines.mean(dim=0), labels - labels.mean()
        weights = Ridge.fit(*centred, torch.ones(len(same)) / len(same), _PENALTY).coefficients
        # The share of pairs above the threshold is the share that have one sense.
        threshold = (cosines @ weights).quantile(1 - labels.mean())
        return judge._replace(weights=weights[:, 0], threshold=float(threshold))

    def same(self, states: Tensor, words: Sequence[str]) -> Tensor:
        """Predict whether each pair has one sense: `[pairs]`. `words` are the pairs' lemmas."""
        return self._cosines(states, len(set(words))) @ self.weights > self.threshold

    def _cosines(self, states: Tensor, words: int) -> Tensor:
        """Return cosines `[pairs, layers]`. Each side is standardised apart, as languages differ.

        A few words say little about a language's mean, so the fitted mean then counts for more.
        """
        share, sides = words / (words + _HALF_SHARE_WORDS), []
        for side in (states[:, 0::2], states[:, 1::2]):
            mean, spread = _mean_and_spread(side)
            sides.append((side - self.mean.lerp(mean, share)) / self.spread.lerp(spread, share))
        return cosine_similarity(sides[0], sides[1], dim=2).T


def _mean_and_spread(states: Tensor) -> tuple[Tensor, Tensor]:
    spread, mean = torch.std_mean(states, dim=1, correction=0, keepdim=True)
    return mean, spread.clamp(min=torch.finfo(states.dtype).eps)


@dataclass(frozen=True)
class MclWic(ModelTask):
    """Scores MCL-WiC with a `PairJudge` that is fitted on its English development set."""

    pairs: MclPairs

    def perform(self) -> Result:
        pairs, scanner = self.pairs, self.passes.scanner(self.model.inventory)
        text = scanner.as_given(pairs)
        pairs.gold()  # to report a bad gold file before anything is encoded
        english = MclPairs(fetch(SOURCES["mcl-wic"]) / "dev/multilingual/dev.en-en.data")
        states = self._states(scanner.as_given(english))
        judge = PairJudge.fit(states, torch.tensor(english.gold()))

        words = [target.lemma for target in text.all_targets()]
        same = judge.same(self._states(text), words)

        result = with_predictions(same, pairs)
        add_accuracy(result, same, pairs, text, f"MCL-WiC with {self.model_name}")
        result.options = {"method": "cosine"}
        result.notes.append(
            f"A pair is T if a weighted sum of its layers' cosines is over {judge.threshold:.2f}. "
            f"The weights and the threshold were fitted on {english.name}."
        )
        return result

    def _states(self, text: Chunks) -> Tensor:
        stored = self.passes.store.vectors(text)
        return torch.cat([vectors for _, vectors in stored], dim=1)


def wic_of_either_format(
    pipeline: TableSpec, split: str, data: Path | None, encoding: str
) -> MclWic | Wic:
    """The task for `task=wic`. A file whose name ends in `.data` is MCL-WiC's."""
    if data is None or Path(data).suffix.lower() != ".data":
        return Wic(pipeline, split, data, encoding)
    if pipeline.is_ensemble:
        raise ConfigError("MCL-WiC is judged by one model's vectors, and takes no list.")
    (member,) = pipeline.members()  # which has the language's model, and needs none of its words
    if language := member.language:
        name = str(model_choice(member.table, member.model, language).name)
        check_serves_language(HUB_IDS.get(name, name), language, None)
    return MclWic(replace(member, language=None), MclPairs(data, encoding, group="task"))
