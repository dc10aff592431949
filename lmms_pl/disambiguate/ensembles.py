"""Several sense models that score together, each with its own encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.encoders.encoder import Encoder
from lmms_pl.lexicon.inventory import Ids
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import ConfigError
from lmms_pl.tables.rows import Floats
from lmms_pl.tables.stored import lessons_in
from lmms_pl.tables.table import SenseTable, joined
from lmms_pl.text.sentences import Sentence


@dataclass(frozen=True)
class JoinedEncoder(Encoder):
    """It gives one layer, which has the members' pooled vectors side by side."""

    members: Sequence[SenseModel]

    @property
    def space(self) -> str:
        return " + ".join(member.encoder.space.rpartition("/")[2] for member in self.members)

    @property
    def fingerprint(self) -> str:
        weights = [member.table.space.layer_weights.tolist() for member in self.members]
        return digest([[member.encoder.fingerprint for member in self.members], weights])

    @property
    def on_gpu(self) -> bool:
        return self.members[0].encoder.on_gpu

    def load(self) -> None:
        for member in self.members:
            member.encoder.load()

    def encode(self, sentences: Sequence[Sentence]) -> Floats:
        return self.join([member.checked_encoder.encode(sentences) for member in self.members])

    def join(self, states: Sequence[Floats]) -> Floats:
        """Join each member's `[layers, targets, dimension]` as `[1, targets, all dimensions]`."""
        pairs = zip(self.members, states, strict=True)
        return np.concatenate([member.table.space.pool(x) for member, x in pairs], axis=1)[None]


def ensemble(members: Sequence[SenseModel]) -> SenseModel:
    """Return a model in which a sense's logit is the mean of its logits in the members."""
    first, *others = members
    if not others:
        return first
    _check_alike(members)

    def make(senses: Ids) -> SenseTable:
        # In another language each table orders a word's synsets in its own way, so ids differ.
        alike = (member.inventory.fingerprint == first.inventory.fingerprint for member in members)
        return joined(
            [m.prepare(senses if same else []) for m, same in zip(members, alike, strict=True)]
        )

    return replace(SenseModel.of(first.inventory, JoinedEncoder(members), make), finish=_refuse)


def members_of(model: SenseModel) -> Sequence[SenseModel]:
    """Return the members of an ensemble, or else the model itself."""
    return model.encoder.members if isinstance(model.encoder, JoinedEncoder) else [model]


def _check_alike(members: Sequence[SenseModel]) -> None:
    first, *others = (member.inventory for member in members)
    is_translated = first.is_wordnet and first.language != ENGLISH
    for number, other in enumerate(others, 2):
        if first.name != other.name if is_translated else first.fingerprint != other.fingerprint:
            raise ConfigError(
                f"Tables that score together need one inventory. Table 1 has {first.name} "
                f"({len(first.keys):,} senses), and table {number} has {other.name} "
                f"({len(other.keys):,} senses)."
            )
    for member in members:
        if member.folder and lessons_in(member.folder):
            raise ConfigError(
                f"The table {member.folder} has terms and corrections. To score with several "
                "tables, name the one that it was saved from, and give its two files as "
                "terms and corrections."
            )


def _refuse(_: SenseTable) -> SenseTable:
    raise ConfigError("Several tables cannot be stored as one. Store each by itself.")
