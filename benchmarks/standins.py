"""Random models and tables, for measuring all that does not depend on their values."""

from pathlib import Path

import numpy as np
import torch
import transformers
from torch.nn.functional import normalize

from lmms_pl.disambiguate.loading import reference_to
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.encoders.pretrained import Model
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.tables.rows import ArrayRows, Origin
from lmms_pl.tables.table import SenseTable, Space


def hollow_model(folder: Path, tokenizer_of: Model, dimension: int, depth: int) -> Model:
    """Write a random model with states of this shape. It is fast: its layers are 8 wide inside."""
    tokenizer = tokenizer_of.tokenizer
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=dimension,
        num_hidden_layers=depth,
        num_attention_heads=1,
        head_dim=8,
        intermediate_size=8,
    )
    transformers.logging.disable_progress_bar()
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Model(str(folder))


def random_table(model: Model, inventory: Inventory) -> SenseTable:
    """Return a table of random vectors. Every sixth sense is annotated, as in SemCor."""
    count, dimension = len(inventory.keys), model.dimension
    vectors = normalize(torch.randn(count, dimension)).half().numpy()
    origins = np.where(np.arange(count) % 6 == 0, Origin.ANNOTATED, Origin.SYNSET).astype(np.uint8)
    space = Space(torch.rand(model.layers).numpy(), dimension, width=dimension)
    reference = reference_to(TransformerEncoder.of(ModelChoice(model.name), Hardware()))
    return SenseTable(inventory, "sensekey", ArrayRows(vectors, origins), space, model=reference)
