"""Looking into the kNN classifier: one word's instances by t-SNE, and the errors."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.evaluate.knn_classifier import Answers, Instances, sense_counts
from lmms_pl.evaluate.reporting.plots import sense_map
from lmms_pl.evaluate.reporting.result import Cell, Table
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.text.sentences import Target

NEIGHBOURS_SHOWN = 3
_FEWEST_PLOTTED = 3


def definitions_of(targets: list[Target], corpus: Corpus, inventory: Inventory) -> dict[str, str]:
    """The definition of each of the targets' senses: the corpus's own, or else the inventory's."""
    keys = {key for target in targets for key in target.keys if key in inventory.ids}
    glosses = {key: inventory.gloss(inventory.synset_of[inventory.ids[key]]) for key in keys}
    return glosses | corpus.definitions()


def word_plot(
    title: str, targets: list[Target], vectors: Tensor, word: str, definitions: dict[str, str]
) -> Figure | None:
    """Plot a word's instances by t-SNE, for senses with three or more. None if there are none."""
    counts = sense_counts([target.keys for target in targets if target.lemma == word])
    senses = [sense for sense, count in counts.most_common() if count >= _FEWEST_PLOTTED]
    places = [i for i, t in enumerate(targets) if t.lemma == word and set(t.keys) & set(senses)]
    if not places:
        return None
    perplexity = min(30, max(1, (len(places) - 1) / 3))
    # The default start, from PCA, crashes the process if all the vectors are the same.
    tsne = TSNE(perplexity=perplexity, init="random", random_state=0)
    points = tsne.fit_transform(normalize(vectors[places]).numpy()).tolist()

    groups = {}
    for sense in senses:
        definition = definitions.get(sense)
        label = f"{sense} (n = {counts[sense]})" + (f": {definition}" if definition else "")
        groups[label] = [p for p, i in zip(points, places, strict=True) if sense in targets[i].keys]
    return sense_map(title, groups)


def error_table(
    title: str,
    instances: Instances,
    texts: Sequence[Chunks],
    answers: Answers,
    neighbours: list[list[int]],
) -> Table:
    """Each wrong answer, with its nearest training sentences. `texts` are training and test."""
    training, test = (list(chunks.contexts()) for chunks in texts)
    rows: list[list[Cell]] = []
    for target, text, answer, nearest in zip(
        instances.test, test, answers, neighbours, strict=True
    ):
        if target.keys and answer and answer[0] not in target.keys:
            row: list[Cell] = [target.id, target.lemma, text, " ".join(target.keys), answer[0]]
            for place in nearest[:NEIGHBOURS_SHOWN]:
                row += [training[place], " ".join(instances.training[place].keys)]
            rows.append(row + [None] * 2 * (NEIGHBOURS_SHOWN - len(nearest)))
    columns = ["id", "word", "sentence", "gold", "answer"]
    for number in range(1, NEIGHBOURS_SHOWN + 1):
        columns += [f"neighbour {number}", f"its senses {number}"]
    return Table(title, columns, rows, long=True)
