"""The bundled table, with bert-base-uncased."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import spacy
from huggingface_hub import try_to_load_from_cache

from lmms_pl import ConfigError, SenseTagger
from lmms_pl.encoders.names import DEFAULT_MODEL
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import BUNDLED_FOLDER, data_folders
from tests.conftest import FIXTURES
from tests.miniature.own import write

pytestmark = pytest.mark.english

ROOT = Path(__file__).parents[2]
needs_bert = pytest.mark.skipif(
    not try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors"), reason="needs bert-base-uncased"
)


@pytest.fixture(scope="module")
def tagger():
    return SenseTagger(device="cpu")


# A word that is given no key must have no sense.
SENSES = [
    ("We fished from the bank of the river.", "bank", "bank%1:17"),
    ("The bank refused her a loan.", "bank", "bank%1:14"),
    ("The children were feeding the mice.", "mice", "mouse%1:05"),
    ("They ate hot dogs at the game.", "hot dogs", "hot_dog%1:13"),
    ("He gave up smoking last year.", "gave up", "give_up%2"),
    ("She has finished the report.", "has", None),
    ("The frobnicator hummed.", "frobnicator", None),
    ("He gave it up.", "gave", "give_up%2"),
    ("It has been cold.", "has been", None),
    ("They have not seen a man.", "have not", None),
    ("They have not seen a man.", "man", "man%1"),
    ("She has a report.", "has", "have%2"),
    ("It may be a naïve plan.", "may", None),
    ("It may be a naïve plan.", "naïve", "naive%"),
    ("Sarah Bush has to go.", "Bush", None),
    ("Sarah Bush has to go.", "has", None),
    ("Two attorneys general met.", "attorneys general", "attorney_general%1"),
    ("A well-known man will co-operate.", "well-known", "well-known%"),
    ("A well-known man will co-operate.", "co-operate", "cooperate%2"),
]


@needs_bert
def test_words_get_their_senses(tagger):
    found, tagged = [], tagger.tag_many(text for text, _, _ in SENSES)
    for (text, word, start), words in zip(SENSES, tagged, strict=True):
        key = {w.text: w.key for w in words}.get(word)
        found.append((text, word, key and key[: len(start or key)]))
    assert found == SENSES


@needs_bert
def test_the_readme_prints_what_it_says(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed


@needs_bert
def test_the_stage_and_the_encoder_of_the_docs(capsys):
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)[:2]), {})
    gloss, counted = capsys.readouterr().out.splitlines()
    assert "wading bird" in gloss
    assert counted == "2 targets"


@needs_bert
def test_wrapping_changes_no_sense(tagger):
    text = " ".join((ROOT / "docs/examples/demo.txt").read_text().split())
    flat, wrapped = ([word.key for word in tagger.tag(t)] for t in (text, textwrap.fill(text, 40)))
    assert [] != flat == wrapped


@needs_bert
def test_it_is_the_default_everywhere_and_builds_nothing(tagger, lmms, tmp_path):
    text = "The bank refused her a loan."
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("lmms", config={"model": "bert-base-uncased", "device": "cpu"})
    tag = "task=tag", f"input={write(tmp_path / 'a.txt', text)}", "task.format=jsonl"
    words = json.loads(lmms(*tag, default_model=False).out)["words"]
    keys = [word.key for word in tagger.tag(text)]
    assert [] != keys == [word["key"] for word in words] == [w.key for w in nlp(text)._.senses]
    assert not Cache().root.exists()


@needs_bert
def test_the_command_line_tags_without_the_code_that_builds(tmp_path):
    code = (
        "import sys; from lmms_pl.apps.cli.main import main; main();"
        "heavy = {'pytorch_lightning', 'wandb', 'matplotlib', 'sklearn'} & set(sys.modules);"
        "assert not heavy, heavy"
    )
    command = [sys.executable, "-c", code, "task=tag"]
    done = subprocess.run(command, input="A hot dog.", text=True, capture_output=True, check=True)
    assert "hot_dog%" in done.stdout


def test_other_weights_get_a_message():
    with pytest.raises(ConfigError, match=r"was made with the model google-bert.* other weights"):
        SenseTagger(FIXTURES / "released/model", table="bundled").tag("A mouse.")


def test_it_is_small_and_has_every_sense_with_its_links(tagger):
    assert sum(file.stat().st_size for file in BUNDLED_FOLDER.rglob("*.*")) <= 30_000_000
    shore = tagger.senses("bank")[0]
    assert (shore.offset, shore.ili, shore.supersense) == ("09213565-n", "i85041", "noun.object")
    assert (shore.hypernyms, len(shore.examples)) == (("slope.n.01",), 2)
    assert tagger.vector("i85041") == pytest.approx(tagger.vector("09213565-n"))
    assert "riverbank" in [near.lemma for near in tagger.neighbours(shore.key)]
    assert tagger.neighbours("zymology.n.01")


@pytest.mark.real_data
def test_every_synset_has_the_id_of_the_interlingual_index(tagger):
    files = [file for folder in data_folders() for file in folder.glob("cili/ili-map-pwn30.tab")]
    if not files:
        pytest.skip("needs the index's map of WordNet 3.0")
    lines = files[0].read_text().replace("-s", "-a").splitlines()
    offsets, described = dict(map(str.split, lines)), tagger.model.dictionary.described
    assert all(offsets[s["ili"]] == s["offset"] for s in map(described, range(206_949)))
