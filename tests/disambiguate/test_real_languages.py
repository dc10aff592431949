"""The bundled table of synsets, with xlm-roberta-base."""

import pytest
from huggingface_hub import try_to_load_from_cache

from lmms_pl import SenseTagger
from lmms_pl.encoders.names import MULTILINGUAL_MODEL
from lmms_pl.storage.downloads import locate
from lmms_pl.storage.folders import MULTILINGUAL_FOLDER
from lmms_pl.storage.sources import SOURCES


def test_the_table_is_small_enough_to_ship():
    assert 0 < sum(file.stat().st_size for file in MULTILINGUAL_FOLDER.iterdir()) <= 15_000_000


@pytest.mark.real_data
@pytest.mark.skipif(
    not try_to_load_from_cache(MULTILINGUAL_MODEL, "model.safetensors"),
    reason="needs xlm-roberta-base",
)
def test_spanish_gets_its_senses_from_an_empty_cache():
    if not (locate(SOURCES["omw"]) and locate(SOURCES["omw-wiktionary"])):
        pytest.skip("needs the Open Multilingual Wordnet")
    tagger = SenseTagger(language="es", device="cpu")
    texts = "Se sentó en un banco del parque.", "El banco le concedió un préstamo."
    found = [tagger.disambiguate(text, "banco").synset for text in texts]
    assert found == ["bench.n.01", "depository_financial_institution.n.01"]
    assert tagger.tag("The bank refused to give him a loan because he had no job.") == []
