"""Store a vector for every sense as a table: built by a method, or imported from a file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lmms_pl.builder.compaction import compacted
from lmms_pl.builder.spec import BUILD
from lmms_pl.builder.table_builder import TableBuilder
from lmms_pl.disambiguate.loading import reference_to
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.evaluate.reporting.result import Cell, Result, Table, metric_key
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.storage.errors import ConfigError, check_flag, check_given
from lmms_pl.storage.files import check_output
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.text import Encoding
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.imports import import_vectors
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.stored import CONTENTS, check_card_unedited, save_table
from lmms_pl.tables.table import SenseTable, Space


@dataclass(frozen=True)
class Embed(ModelTask):
    output: Path
    private: bool = field(default=False, kw_only=True)  # a new table is for its owner alone
    compact: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        check_given(output=self.output)

    def perform(self) -> Result:
        output = user_path(self.output).resolve()
        check_flag("task.compact", self.compact)
        _check_replaceable(output)
        table = replace(self.model.whole_table(), model=reference_to(self.passes.encoder))
        rows_made = table.rows.as_arrays()
        # A table that is made from a compact one stays compact.
        if self.compact or rows_made.gain is not None:
            table = compacted(table)
        _check_replaceable(output)  # again, as that may have taken an hour
        replaced = ", in place of an earlier table" * any(output.glob("*"))
        save_table(table, output, self.private)

        counts = {origin.name.lower(): int((rows_made.origin == origin).sum()) for origin in Origin}
        total, width = len(rows_made), table.space.width
        rows: list[list[Cell]] = [[name, n, 100 * n / total] for name, n in counts.items() if n]
        result = Result({metric_key("table", "origin", name): n for name, n in counts.items()})
        result.sense_table = output
        result.metrics |= {"table/rows": total, "table/width": width}
        title = f"{total:,} {table.level} vectors of {width:,} dimensions"
        result.tables["origins"] = Table(title, ["origin", "vectors", "%"], rows)
        result.notes.append(f"Stored{replaced}. To use it: table={output}")
        return self.described(result)


def _check_replaceable(output: Path) -> None:
    check_output(output, CONTENTS)
    check_card_unedited(output)


@dataclass(frozen=True)
class Import(Embed):
    """Imports a file of vectors as a table. The run's options must say what made them.

    The model and the profile give the space of the vectors. The corpus tells which senses were
    annotated, which settles ties and SID's observed pairs.
    """

    input: Path
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_given(input=self.input, output=self.output)
        if self.pipeline.table is not None:
            raise ConfigError("task=import makes a new table: name it with output=, not table=.")
        if (profile := self.pipeline.profile) and profile.name == "auto" and profile.path:
            raise ConfigError("profile.path is read only with profile=file: set that too.")

    def perform(self) -> Result:
        result = super().perform()
        result.notes.append(
            f"The vectors are taken to be from {self.model.encoder.space}, under the profile "
            f"{result.options['profile']}. If they are not, import them again with model= and "
            "profile=."
        )
        return result

    @cached_property
    def model(self) -> SenseModel:
        builder = TableBuilder(replace(self.pipeline, table=BUILD).members()[0])
        return SenseModel.of(
            builder.inventory, builder.passes.encoder, lambda _: self._read(builder)
        )

    def _read(self, builder: TableBuilder) -> SenseTable:
        inventory = builder.inventory
        path = user_path(self.input)
        model = builder.passes.encoder.model
        encoding = Encoding(self.encoding, "task.encoding")
        found = import_vectors(path, inventory, model.dimension, model.short_name, encoding)
        made = builder.provenance()
        annotated = np.array(made.annotated, np.int64)
        rows = found.rows(inventory.synset_of[annotated] if found.level == "synset" else annotated)
        weights = builder.passes.layer_weights().numpy()
        space = Space(weights, model.dimension, found.vectors.shape[1])
        options = {"imported": path.name, "profile": made.options["profile"]}
        level = self.pipeline.level
        # Vectors of synsets may well have been averaged from their senses'.
        found_level = (
            level if (found.level, level) == ("synset", "synset-indirect") else found.level
        )
        table = SenseTable(
            inventory, found_level, rows, space, provenance=made._replace(options=options)
        )
        return table.at_level(level)
