"""Random models and tables, for measuring all that does not depend on their values."""

from pathlib import Path

import torch
import transformers
from torch.nn.functional import normalize

from lmms_pl.encoding.model import Model
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.lightning.runner import Runner
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import SenseTable
from lmms_pl.tables.opened import reference_to


def hollow_model(folder: Path, tokenizer_of: Model, dimension: int, depth: int) -> Model:
    """Its states have this shape, but its layers are 8 wide inside, and cost almost nothing."""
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


def random_table(model: Model, inventory: Inventory) -> StoredTable:
    """Every sixth sense is annotated, as in SemCor."""
    ids = torch.arange(len(inventory.keys))
    vectors = normalize(torch.randn(len(ids), model.dimension)).half()
    origins = torch.where(ids % 6 == 0, Origin.ANNOTATED, Origin.SYNSET).byte()
    table = SenseTable(inventory, ids, vectors, origins, torch.rand(model.layers))
    return StoredTable(table, reference_to(Runner().encoder(model)), {})
