"""Word-in-Context in any language: the two uses are compared directly, with no sense between."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.building.ensemble import EnsemblePipeline
from lmms_pl.building.pipeline import Pipeline
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.mcl_wic import MclPairs
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.language_codes import known_language
from lmms_pl.reporting.result import Result
from lmms_pl.senses.comparing import PairJudge
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.opening import check_suits
from lmms_pl.tasks.pairs import add_accuracy, with_predictions
from lmms_pl.tasks.task import ModelTask
from lmms_pl.tasks.wic import Wic


@dataclass(frozen=True)
class MclWic(ModelTask):
    """The layers' weights and the threshold are fitted on MCL-WiC's English development set."""

    pairs: MclPairs

    def perform(self) -> Result:
        pipeline, pairs = self.pipeline, self.pairs
        text = pipeline.scanner.as_given(pairs)
        pairs.gold()  # so that its faults show before anything is encoded
        english = MclPairs(fetch(SOURCES["mcl-wic"]) / "dev/multilingual/dev.en-en.data")
        states = self._states(pipeline.scanner.as_given(english))
        judge = PairJudge.fit(states, torch.tensor(english.gold()))

        words = [target.lemma for target in text.all_targets()]
        same = judge.same(self._states(text), words)

        result = with_predictions(same, pairs)
        add_accuracy(result, same, pairs, text, f"MCL-WiC with {pipeline.model.short_name}")
        result.options = {"method": "cosine"}
        result.notes.append(
            f"A pair is T if a weighted sum of its layers' cosines is over {judge.threshold:.2f}. "
            f"The weights and the threshold were fitted on {english.name}."
        )
        return result

    def _states(self, text: Chunks) -> Tensor:
        stored = self.pipeline.store.vectors(text)
        return torch.cat([vectors for _, vectors in stored], dim=1)


def wic_of_either_format(
    pipeline: Pipeline, split: str, data: Path | None, encoding: str
) -> MclWic | Wic:
    """The task for `task=wic`. A file whose name ends in `.data` is MCL-WiC's."""
    if data is None or Path(data).suffix.lower() != ".data":
        return Wic(pipeline, split, data, encoding)
    if isinstance(pipeline, EnsemblePipeline):
        raise ConfigError("MCL-WiC is judged by one model's vectors, and takes no list.")
    if pipeline.language is not None:
        check_suits(pipeline.model, known_language(pipeline.language).code, None)
    return MclWic(replace(pipeline, language=None), MclPairs(data, encoding, group="task"))
