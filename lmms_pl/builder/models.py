"""From a `TableSpec` to a `SenseModel`: stored tables are opened, and any others are built."""

from dataclasses import replace

from lmms_pl.builder.spec import TableSpec
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.disambiguate.ensembles import ensemble
from lmms_pl.disambiguate.loading import check_serves_language, load
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.encoders.names import HUB_IDS
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.storage.errors import ConfigError
from lmms_pl.tables.addresses import folder_of, shown
from lmms_pl.tables.stored import summary_of


def build(spec: TableSpec) -> SenseModel:
    """Return the model that a spec describes.

    A table that is not stored is built at its first use, from what the cache has, and then gains
    the rows that it is asked for.
    """
    members = spec.members()
    if all(member.is_stored for member in members):
        _check_no_corpus(members[0])
    return ensemble([_opened(member) if member.is_stored else _built(member) for member in members])


def _opened(spec: TableSpec) -> SenseModel:
    if spec.for_validation and spec.validation.data is None:
        raise ConfigError(
            f"The table {shown(spec.table)} may have learned from the held-out documents, so it "
            "cannot be scored on them. Leave out table=, or set validation=masc."
        )
    level = spec.level
    if spec.needs_synsets and level in ("auto", "sensekey"):
        is_by_sense = summary_of(folder_of(spec.table)).level == "sensekey"
        level = "synset-indirect" if is_by_sense or isinstance(spec.inventory, Glossary) else level
    return load(
        str(spec.table),
        language=spec.language,
        inventory=spec.inventory,
        model=spec.model,
        level=level,
        **spec.hardware._asdict(),
    )


def _built(spec: TableSpec) -> SenseModel:
    from lmms_pl.builder.table_builder import TableBuilder  # it imports Lightning, which is slow

    language, name = spec.language, str(spec.model.name)
    if language is None or (language == ENGLISH and not isinstance(spec.inventory, Glossary)):
        return TableBuilder(spec).sense_model()
    check_serves_language(HUB_IDS.get(name, name), language, spec.inventory)
    stored = TableBuilder.synset_table(spec)
    return _opened(replace(spec, table=str(stored), for_validation=False))


def _check_no_corpus(spec: TableSpec) -> None:
    if type(spec.corpus) is not SemCor:
        raise ConfigError(
            f"The table {shown(spec.table)} is stored, and cannot learn from {spec.corpus.name}. "
            "Leave out the corpus, or else the table."
        )
