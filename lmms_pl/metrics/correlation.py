"""Agreement with people's ratings. Each measure is None where it is undefined."""

from torch import Tensor
from torchmetrics.functional import cosine_similarity, pearson_corrcoef, spearman_corrcoef


def pearson(scores: Tensor, ratings: Tensor) -> float | None:
    if _flat(scores) or _flat(ratings):
        return None
    return float(pearson_corrcoef(scores.double(), ratings.double()))


def spearman(scores: Tensor, ratings: Tensor) -> float | None:
    if _flat(scores) or _flat(ratings):
        return None
    return float(spearman_corrcoef(scores.double(), ratings.double()))


def uncentred_pearson(scores: Tensor, ratings: Tensor) -> float | None:
    """GWCS subtask 1. Nothing is centred, so a change must be predicted with the right sign."""
    if not scores.any() or not ratings.any():
        return None
    return float(cosine_similarity(scores.double()[None], ratings.double()[None]))


def harmonic_correlation(scores: Tensor, ratings: Tensor) -> float | None:
    """GWCS subtask 2: the harmonic mean of Pearson's and Spearman's, if they agree in sign."""
    linear, ranked = pearson(scores, ratings), spearman(scores, ratings)
    if linear is None or ranked is None or linear * ranked <= 0:
        return None
    return 2 * linear * ranked / (linear + ranked)


def _flat(values: Tensor) -> bool:
    return len(values.unique()) < 2
