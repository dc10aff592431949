"""What the command line needs of a task, and what the tasks that use a model share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.addresses import shown

if TYPE_CHECKING:  # the tasks that need no model start without these
    from lmms_pl.builder.passes import Passes
    from lmms_pl.builder.spec import TableSpec
    from lmms_pl.disambiguate.model import SenseModel


class Task(ABC):
    @abstractmethod
    def run(self) -> Result: ...


@dataclass(frozen=True)
class ModelTask(Task):
    """A task that uses a `SenseModel`, and reports how much it had to encode.

    Args:
        pipeline: the run's options.
    """

    pipeline: "TableSpec"

    @abstractmethod
    def perform(self) -> Result: ...

    @property
    def spec(self) -> "TableSpec":
        """The run's options, with what this task wants of a table."""
        return self.pipeline

    @cached_property
    def model(self) -> "SenseModel":
        from lmms_pl.builder.models import build

        return build(self.spec)

    @cached_property
    def member_passes(self) -> "list[Passes]":
        """For each of the model's tables, the cached passes of its Transformer."""
        from lmms_pl.builder.passes import Passes  # it imports Lightning, which is slow
        from lmms_pl.disambiguate.ensembles import members_of

        encoders = (member.checked_encoder for member in members_of(self.model))
        return list(map(Passes, self.spec.members(), encoders))  # type: ignore[arg-type]

    @property
    def passes(self) -> "Passes":
        return self.member_passes[0]

    @property
    def model_name(self) -> str:
        return self.model.encoder.space.rpartition("/")[2]

    def run(self) -> Result:
        from lmms_pl.disambiguate.ensembles import members_of

        result = self.perform()
        encoders = [member.encoder for member in members_of(self.model)]
        subwords, seconds = (sum(getattr(e, n) for e in encoders) for n in ("subwords", "seconds"))
        result.metrics |= {"encode/tokens": subwords, "encode/seconds": seconds}
        result.notes.append(
            f"Encoded {subwords:,} subwords in {seconds:,.0f} s."
            if subwords
            else "Encoded nothing: all came from the cache."
        )
        return result

    def described(self, result: Result) -> Result:
        """Add the table's options and layer weights to a result, with notes on missing senses."""
        from lmms_pl.tables.rows import ArrayRows, Origin

        table = self.model.table
        weights = {} if self.spec.is_ensemble else {"weight": table.space.layer_weights.tolist()}
        result.options, result.layers = self.options, {**weights, **table.provenance.curves}
        self.report_lacking_keys(table.provenance.lacking_keys, result)
        is_stored = isinstance(table.rows, ArrayRows)
        if is_stored and (absent := (table.rows.origins(table.rows.all) == Origin.NONE).sum()):
            result.notes.append(
                f"The table has no vector for {absent:,} of its {len(table.rows):,} rows. "
                "Those rank last, and a word that has only such senses gets its first."
            )
        return result

    @property
    def options(self) -> dict[str, str]:
        """The options that affect the table's scores."""
        level = {} if self.spec.level == "auto" else {"level": self.spec.level}
        return {**self.model.table.provenance.options, **level}

    @property
    def setting(self) -> str:
        """The part of a heading that tells apart the runs of a sweep."""
        options, (first, *others) = self.options, self.spec.members()
        if (level := self.model.table.level) != "sensekey":
            options.setdefault("level", level)
        if first.is_stored and not others:
            options["from"] = shown(first.table)
        listed = ", ".join(f"{option} {value}" for option, value in options.items())
        return f"with {self.model_name}: {listed}"

    def report_lacking_keys(self, lacking: Mapping[str, Mapping[str, int]], result: Result) -> None:
        rows: list[list[Cell]] = []
        for name, counts in lacking.items():
            result.notes.append(
                f"{self.model.inventory.name} lacks {len(counts):,} of the keys in {name}, so "
                f"{sum(counts.values()):,} annotations are left out. The run folder lists them, "
                "in lacking_keys.csv."
            )
            rows += [[name, key, count] for key, count in counts.items()]
        if rows:
            columns = ["corpus", "key", "annotations"]
            result.tables["lacking_keys"] = Table("Keys left out", columns, rows, long=True)
