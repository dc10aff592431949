"""Make a table of vectors from elsewhere, such as those that the LMMS authors released."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch

from lmms_pl.building.pipeline import Request
from lmms_pl.errors import ConfigError, check_given
from lmms_pl.reporting.result import Result
from lmms_pl.senses.importing import import_vectors
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.text import Encoding
from lmms_pl.tasks.embed import Embed


@dataclass(frozen=True)
class Import(Embed):
    """A file of vectors does not say what made them, so the run's options must.

    The model and the profile give the space of the vectors. The corpus tells which senses were
    annotated, which settles ties and SID's observed pairs.
    """

    input: Path
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_given(input=self.input, output=self.output)
        if self.pipeline.table is not None:
            raise ConfigError("task=import makes a new table: name it with output=, not table=.")
        if self.pipeline.profile.name == "auto" and self.pipeline.profile.path is not None:
            raise ConfigError("profile.path is read only with profile=file: set that too.")

    def perform(self) -> Result:
        result = super().perform()
        result.notes.append(
            f"The vectors are taken to be from {self.pipeline.model.name}, under the profile "
            f"{result.options['profile']}. If they are not, import them again with model= and "
            "profile=."
        )
        return result

    def make(self) -> tuple[SenseTable, dict[str, str]]:
        pipeline, inventory, path = self.pipeline, self.pipeline.inventory, user_path(self.input)
        model, encoding = pipeline.model, Encoding(self.encoding, "task.encoding")
        found = import_vectors(path, inventory, model.dimension, model.short_name, encoding)
        made = pipeline.provenance(Request())
        annotated = made.annotated
        if found.level == "synset":
            annotated = inventory.synset_of[annotated].tolist()
        ids, origins = torch.arange(len(found.vectors)), found.origins(annotated)
        weights = pipeline.layer_weights("wsd")
        table = SenseTable(inventory, ids, found.vectors, origins, weights, found.level)
        if (found.level, pipeline.level) == ("synset", "synset-indirect"):
            table = replace(table, level=pipeline.level)
        elif pipeline.level != "auto":
            table = table.at_level(pipeline.level)
        return table, {"imported": path.name, "profile": made.options["profile"]}
