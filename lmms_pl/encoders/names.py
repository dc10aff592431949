"""The short name of each model, as `model=` has it, and its id on the Hugging Face hub."""

from os import PathLike
from typing import NamedTuple

HUB_IDS = {
    "albert-base": "albert/albert-base-v2",
    "albert-large": "albert/albert-large-v2",
    "albert-xl": "albert/albert-xlarge-v2",
    "albert-xxl": "albert/albert-xxlarge-v2",
    "bert-base": "google-bert/bert-base-cased",
    "bert-base-uncased": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-cased",
    "bert-large-uncased": "google-bert/bert-large-uncased",
    "bert-large-uncased-wwm": "google-bert/bert-large-uncased-whole-word-masking",
    "bert-large-wwm": "google-bert/bert-large-cased-whole-word-masking",
    "ctrl": "Salesforce/ctrl",
    "deberta-v3-large": "microsoft/deberta-v3-large",
    "distilbert": "distilbert/distilbert-base-uncased",
    "distilroberta": "distilbert/distilroberta-base",
    "electra": "google/electra-base-discriminator",
    "gpt": "openai-community/openai-gpt",
    "gpt2": "openai-community/gpt2",
    "mbert": "google-bert/bert-base-multilingual-cased",
    "modernbert-base": "answerdotai/ModernBERT-base",
    "modernbert-large": "answerdotai/ModernBERT-large",
    "roberta-base": "FacebookAI/roberta-base",
    "roberta-large": "FacebookAI/roberta-large",
    "transformer-xl": "transfo-xl/transfo-xl-wt103",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "xlm-roberta-large": "FacebookAI/xlm-roberta-large",
    "xlnet-base": "xlnet/xlnet-base-cased",
    "xlnet-large": "xlnet/xlnet-large-cased",
}

DEFAULT_MODEL, MULTILINGUAL_MODEL = HUB_IDS["bert-base-uncased"], HUB_IDS["xlm-roberta-base"]

# Models whose F1 in int8 is measured to be within 0.2 of that in floats: see `docs/performance.md`.
AS_GOOD_IN_INT8 = {HUB_IDS[name] for name in ("bert-base-uncased", "xlm-roberta-base")}

# Models that know no language but English.
ENGLISH_ONLY = {hub_id for name, hub_id in HUB_IDS.items() if not name.startswith(("mbert", "xlm"))}


class ModelChoice(NamedTuple):
    """Which Transformer a user has asked for. Whatever is None is the table's, or the default."""

    name: str | None = None
    revision: str | None = None
    max_length: int | None = None
    trust_remote_code: bool = False

    @classmethod
    def of(cls, model: "str | PathLike[str] | ModelChoice | None") -> "ModelChoice":
        return (
            model if isinstance(model, ModelChoice) else cls(None if model is None else str(model))
        )


class Hardware(NamedTuple):
    """Where a Transformer runs, as a user has asked."""

    device: str = "auto"
    precision: int | str = "auto"
    batch_subwords: int | None = None
