"""A pipeline for `table=[a,b]`: one for each member, and their scorers joined."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from lmms_pl.building.pipeline import Pipeline, Provenance, Request
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.joined import JoinedEncoder, JoinedTargetVectors
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.senses.joined import joined
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import StoredTable, describe
from lmms_pl.senses.table import as_table
from lmms_pl.tables.addresses import folder_of, table_for
from lmms_pl.tables.ensemble import Ensemble
from lmms_pl.threads import cached_property


@dataclass(frozen=True, eq=False)
class EnsemblePipeline(Pipeline):
    """`model` and `table` are not used. The other options serve every member.

    Args:
        members: each is a stored table's address, or a model whose table is to be built.
    """

    members: Sequence[str] = field(kw_only=True)

    @property
    def name(self) -> str:
        return " + ".join(member.name for member in self.pipelines)

    @cached_property
    def pipelines(self) -> list[Pipeline]:
        return [self._pipeline(str(member)) for member in self.members]

    @cached_property
    def opened(self) -> None:
        return None

    @cached_property
    def inventory(self) -> Inventory:
        return self._ensemble.inventory

    @cached_property
    def encoder(self) -> JoinedEncoder:  # type: ignore[override]
        return self._ensemble.encoder

    def fit(self, request: Request) -> Scorer:
        _ = self.inventory  # so that a mismatch shows before anything is built
        senses = None if request.senses is None else list(request.senses)
        tables = [as_table(own.fit(request._replace(senses=senses))) for own in self.pipelines]
        return joined(tables, self.encoder.dimensions)

    def vectors(self, text: Chunks, scorer: Scorer) -> TargetVectors:
        weights = [table.weights for table in scorer.vectors.tables]  # type: ignore[attr-defined]
        members = [pipeline.store.vectors(text) for pipeline in self.pipelines]
        return JoinedTargetVectors(text, members[0].folder, members, weights)

    def provenance(self, request: Request) -> Provenance:
        """An option on which the members differ has each one's value."""
        each = [pipeline.provenance(request) for pipeline in self.pipelines]
        values = defaultdict[str, dict[str, None]](dict)
        for name, value in (option for made in each for option in made.options.items()):
            values[name][value] = None
        options = {name: " + ".join(own) for name, own in values.items()}
        return Provenance(options, {}, sorted({s for made in each for s in made.annotated}))

    def whole_table(self) -> StoredTable:
        return self._ensemble.whole_table()

    def examples(self) -> list[list[str]]:
        return [list(own) for own in self._ensemble.examples()]

    def scorer_for_text(self) -> Scorer:
        return self._ensemble.scorer_for_text()

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self.pipelines)

    def _pipeline(self, member: str) -> Pipeline:
        options: dict[str, Any] = {own.name: getattr(self, own.name) for own in fields(Pipeline)}
        if (table := table_for(member, self.language)) is None:
            return replace(Pipeline(**options), model=Model(member), table=None)
        made, inventory = describe(folder_of(table))
        if self.source == WordNet() and inventory != WordNet.NAME:  # the default, and no wish
            options["source"] = None
        model = Model(made.name, made.version, made.max_length)
        return replace(Pipeline(**options), model=model, table=table)
