"""How layers separate senses: Table 23, and Figures 2 and 3, of LMMS Reloaded."""

from dataclasses import dataclass
from statistics import fmean

import torch
from sklearn.metrics import silhouette_score
from torch import Tensor, cosine_similarity

from lmms_pl.builder.methods.regression import principal_components
from lmms_pl.builder.profiles import Profile, single_layer
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.corpora.coarsewsd import CoarseWsd
from lmms_pl.corpora.corpus import MarkedSentence
from lmms_pl.evaluate.reporting.plots import Cloud, point_clouds, similarity_by_layer
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_lemma
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError, check_choice
from lmms_pl.storage.sources import SOURCES


@dataclass(frozen=True)
class Clusters(ModelTask):
    """Silhouettes on the 10-shot sets of CoarseWSD-20.

    Args:
        word: which of the data set's words to plot.
        sentence: has a word between asterisks, which is compared with its senses at each layer.
        lemma: the lemma of the marked word, if it is inflected.
    """

    word: str = "spring"
    sentence: str = "The *square* was absolutely crowded."
    lemma: str | None = None
    pos: str = "noun"

    def __post_init__(self) -> None:
        check_choice("task.pos", self.pos, PARTS_OF_SPEECH)

    def perform(self) -> Result:
        marked = MarkedSentence(str(self.sentence))
        folders = sorted(fetch(SOURCES["coarsewsd20-nshot"]).glob("set1/*_10"))
        chunks = self.passes.scanner(self.model.inventory).as_given(CoarseWsd(folders))
        targets = list(chunks.all_targets())
        words = sorted({target.lemma for target in targets})
        check_choice("task.word", self.word, words)
        poolings = self._poolings()
        states = torch.cat([batch.vectors for batch in self.passes.store.vectors(chunks)], dim=1)

        result, model = Result(), self.model_name
        scores: dict[str, list[float]] = {name: [] for name in poolings}
        clouds = []
        for word in words:
            places = [place for place, target in enumerate(targets) if target.lemma == word]
            senses = [targets[place].keys[0].removeprefix(f"{word}_") for place in places]
            if not 1 < len(set(senses)) < len(senses):
                raise DataError(
                    f"A silhouette needs two senses of {word} in {chunks.name}, and a repeated one."
                )
            for name, weights in poolings.items():
                vectors = torch.tensordot(weights, states[:, places], dims=1)
                scores[name].append(
                    float(silhouette_score(vectors.double(), senses, metric="cosine"))
                )
                if word == self.word:
                    title = f"{name} (silhouette {100 * scores[name][-1]:.1f})"
                    clouds.append(Cloud(title, principal_components(vectors, 2).tolist(), senses))

        rows: list[list[Cell]] = [
            [name, result.score(fmean(silhouettes), "clusters", name, "silhouette")]
            for name, silhouettes in scores.items()
        ]
        title = f"Clusters of {model} on {len(words)} words of {chunks.name}"
        result.tables["clusters"] = Table(title, ["pooling", "mean silhouette %"], rows)
        result.figures["clusters"] = point_clouds(f"“{self.word}” in {model}, by PCA", clouds)
        self._compare_by_layer(marked, result)
        return result

    def _poolings(self) -> dict[str, Tensor]:
        passes, layers = self.passes, self.passes.encoder.model.layers
        singles = {"first layer": 1, "middle layer": layers // 2, "final layer": -1}
        poolings = {name: single_layer(layer, layers) for name, layer in singles.items()}
        for name in ["sum-last4"] * (layers >= 4) + ["sp-wsd", "sp-usm"]:
            poolings[name] = passes.layer_weights(Profile(name))
        if passes.spec.is_stored:
            poolings["table"] = torch.from_numpy(self.model.table.space.layer_weights)
        elif (profile := passes.spec.profile) and profile.name != "auto":
            poolings[profile.name] = passes.layer_weights()
        return poolings

    def _compare_by_layer(self, marked: MarkedSentence, result: Result) -> None:
        """Plot a word's cosine with each of its senses in the probe's corpus, layer by layer."""
        passes, prober = self.passes, self.passes.prober
        inventory, corpus = prober.inventory, passes.spec.validation.corpus
        lemma = normal_lemma(str(self.lemma or marked.word))
        main, held_out = passes.validation_scanner.training(corpus)
        training = TrainingSet([main], [held_out])
        counts = training.counts()
        senses = inventory.candidates(lemma, self.pos)
        ids = {inventory.keys[s]: s for s in senses if inventory.keys[s] in counts}
        if not ids:
            result.notes.append(
                f"No plot of similarity by layer: {corpus.name} has no {self.pos} {lemma}. "
                "Set task.sentence, task.lemma or task.pos."
            )
            return
        sums = passes.store.sums(training, torch.eye(passes.encoder.model.layers))
        (batch,) = passes.store.vectors(passes.validation_scanner.as_given(marked))
        curves = {}
        for key, sense in ids.items():
            cosines = cosine_similarity(sums.vectors[:, sums.keys.index(key)], batch.vectors[:, 0])
            gloss = inventory.gloss(inventory.synset_of[sense])
            curves[f"{key} (n = {counts[key]}): {gloss}"] = cosines.tolist()
        title = f"“{marked.text}” in {self.model_name}"
        result.figures["similarity"] = similarity_by_layer(title, curves)
