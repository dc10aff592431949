import json
import subprocess
import sys

import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate

from lmms_pl.evaluate.task import Task
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import config_folder

OPTIONS = sorted(f"{path.parent.name}={path.stem}" for path in config_folder().glob("*/*.yaml"))
REQUIRED = {
    "corpus=raganato": [f"corpus.path='{__file__}'"],
    "corpus=semcor-uwa10": [f"corpus.path='{__file__}'"],
    "corpus=ufsac": [f"corpus.path='{__file__}'"],
    **{f"corpus={x}": [f"corpus.path='{__file__}'"] for x in ("csv", "jsonl", "unambiguous")},
    **{f"inventory={x}": [f"inventory.path='{__file__}'"] for x in ("csv", "jsonl")},
    "task=embed": ["output=a"],
    "task=search": ["task.sense=a"],
    "task=export": ["table=a", "output=b"],
    "task=import": ["input=a", "output=b"],
    "profile=file": ["profile.path=weights.txt"],
    "task=score": ["task.gold=a", "task.predictions=b"],
}


def composed(*overrides):
    with initialize_config_dir(str(config_folder()), version_base="1.3"):
        return compose("config", list(overrides))


@pytest.mark.parametrize("option", OPTIONS)
def test_every_config_instantiates(option, data):
    required = REQUIRED | {"inventory=wndb": [f"inventory.path='{data}/nltk_data/corpora'"]}
    config = composed(option, *required.get(option, []))
    assert isinstance(instantiate(config.task, _convert_="all"), Task)
    assert callable(instantiate(config.logger).record)


@pytest.mark.parametrize("option", OPTIONS)
def test_help_lists_every_choice_and_its_options(option, lmms):
    outcome = lmms(option, "--help")
    assert outcome.status == 0
    assert option.split("=")[1] in outcome.out.replace(",", " ").split()
    assert "  trainer.devices=1\n" in outcome.out
    assert ("  task.column=" in outcome.out) == (
        option in ("task=tag", "task=vocabulary", "task=search")
    )
    assert "_target_" not in outcome.out


def test_housekeeping_tasks_log_nothing_unless_asked():
    assert composed().logger._target_.endswith("Wandb")
    for task in ("task=score", "task=fetch", "task=export", "task=import", "task=tag"):
        assert composed(task).logger._target_.endswith(".Logger")
        assert composed(task, "logger=csv").logger._target_.endswith("Csv")


def test_the_command_line_wins_over_an_experiment():
    config = composed("experiment=quickstart", "model=albert-base", "task.data=X.data.xml")
    assert (config.model.name, config.task.data) == ("albert/albert-base-v2", "X.data.xml")


def test_the_quickstart_needs_only_wordnet_and_semcor(lmms, own_data):
    (own_data / "WSD_Evaluation_Framework").rename(own_data / "gone")
    options = "experiment=quickstart", "corpus.lemmas=[bank,mouse]"
    outcome = lmms(*options)
    assert (
        outcome.metrics["wsd/validation/f1"]
        > outcome.metrics["wsd/validation/first_sense_baseline"]
    )
    gold = (outcome.folder / "validation.gold.key.txt").read_text().splitlines()
    assert {line.split(".")[0] for line in gold} == {"br-a10", "br-a20"}
    assert lmms(*options, "task=probe").metrics["encode/tokens"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("method.glosses=avrage", "Did you mean average?"),
        ("profile=layer profile.layer=5", "layers 0 to 4"),
        ("profile.temperature=0", "above zero"),
        ("profile=file", "needs profile.path"),
        ("profile=file profile.path=absent", "Cannot read absent"),
        ("task.data=absent.data.xml", "absent.data.xml does not exist"),
        ("corpus=raganato", "Set corpus.path."),
        ("corpus.lemmas=[bank,bnak]", "lacks bnak"),
        ("corpus.lemmas=[hamster]", "no annotations of those lemmas"),
        ("validation.corpus.lemmas=[stew]", "Nothing to validate on"),
        ("task=score", "Set task.gold and task.predictions."),
        ("task=fetch task.sources=semcore", "Did you mean semcor?"),
        ("corpus=semcor-uwa10", "Get it from http://danlou.github.io/uwa/"),
        ("level=synsets", "Did you mean synset?"),
        ("table=absent", "table=absent is not a sense table"),
        ("task=embed", "Set output."),
        ("task=import output=new", "Set input."),
        ("task=import input=absent.bin output=new", "absent.bin"),
        ("task=export", "Set table and output."),
        ("task=export table=a output=b.csv", "end it in .txt or .bin"),
        ("task=wic task.split=val", "not one of train, dev, test"),
        ("task=gwcs task.senses=matching", "Did you mean match?"),
        ("task=sid task.dimensions=0", "above zero"),
        ("task=clusters task.word=bnak", "Did you mean bank?"),
        ("task=clusters task.sentence=bank", "between asterisks"),
        ("task=import input=a output=b profile.path=c", "only with profile=file"),
        ("task=wic input=a", "Did you mean task.data=?"),
        ("task=knn task.k=[1,0]", "task.k=0 must be a whole number"),
        ("task=knn task.cap_k=no", "must be true or false"),
        ("task=knn task.word=bnak", "Did you mean bank?"),
        ("task=knn task.concat_last4=true profile=sp-wsd", "set only one"),
        ("trainer.precision=16", "not one of auto, 32, bf16"),
        ("+trainer.profilr=simple", "Did you mean profiler?"),
        ("+trainer.limit_predict_batches=1", "half a pass in the cache"),
        ("method._target_=absent.Method", "Cannot import _target_ absent.Method"),
        ("trainer.devices=0", "above zero"),
        ("trainer.num_nodes=2", "started by torchrun"),
        ("model.name=./absent", "is not a folder"),
        ("model.max_length=2", "special tokens only"),
        ("model=bert-bsae", "There is no model=bert-bsae. Did you mean bert-base"),
        ("--multirun task=wsd,usn", "There is no task=usn."),
        ("method.gloses=none", "no option method.gloses. Did you mean method.glosses?"),
        ("glosses=none", "Did you mean method.glosses?"),
        ("task=tag task.colum=body", "Did you mean task.column?"),
        ("task=wsd,usm", "Add --multirun"),
        ("input=café(1).txt", "twice"),
        ("task=wsd task.data=x.csv", "x.csv does not exist"),
        ("task=cache task.remove=sum", "is not one of all"),
    ],
)
def test_a_mistake_gets_a_message_before_any_encoding(lmms, options, message):
    assert message in lmms(*options.split()).error
    assert Cache().entries("sums") == Cache().entries("vectors") == []


def test_profiles_mix_in_a_sweep_which_outlives_a_mistake(lmms):
    outcome = lmms("--multirun", "profile=sp-wsd,file,layer", "profile.layer=2")
    runs = sorted(outcome.folder.glob("*/metrics.json"))
    assert [run.parent.name for run in runs] == ["0", "2"]
    assert json.loads(runs[1].read_text())["encode/tokens"] == 0
    assert outcome.status == 1


@pytest.mark.parametrize(
    ("options", "runs"),
    [
        ("experiment=ablation-profiles", 15),
        ("experiment=ablation-synsets", 4),
        ("experiment=ablation-glosses task=sid", 4),
        ("experiment=ablation-uwa task=wic corpus=semcor", 1),
    ],
)
def test_an_ablation_is_one_command_that_the_command_line_narrows(lmms, options, runs):
    outcome = lmms(*options.split())
    assert outcome.status == 0
    assert len(list(outcome.folder.glob("*/metrics.json"))) == runs
    assert len({line for line in outcome.out.splitlines() if " with tiny-bert" in line}) == runs


def test_a_real_process_prints_results_and_no_library_noise(tiny_bert, tmp_path):
    command = [sys.executable, "-m", "lmms_pl", f"model.name={tiny_bert}", "hydra.run.dir=run"]
    done = subprocess.run(
        command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )
    assert done.stdout.lstrip().startswith("WSD with tiny-bert")
    ours = (
        "Building",
        "At this rate",
        "Indexing",
        "Reading",
        "Encoding",
        "Probing",
        "Results are in",
        "W&B is offline",
    )
    assert [line for line in done.stderr.splitlines() if not line.startswith(ours)] == []
    assert done.stderr.count("wandb sync") == 1


@pytest.mark.parametrize(
    "option",
    [
        "corpus=[semcor,csv]",
        "corpus=[csv,semcor]",
        "validation.corpus=[semcor,csv]",
        "task=[wsd,usm]",
        "model=[bert-base,gpt2]",
        "logger=[csv,wandb]",
        "method=[]",
        "+profile=[layer,sp-wsd]",
    ],
)
def test_a_list_of_a_groups_choices_is_refused(lmms, option):
    assert "takes one choice, not a list" in lmms(option).error


def test_a_list_of_one_choice_is_that_choice(lmms):
    assert "profile sum-last4" in lmms("profile=[sum-last4]", "corpus=[semcor]").out
