"""Hub models, against a stand-in for the hub's client."""

import hashlib
import shutil
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub.errors import GatedRepoError

from lmms_pl import DownloadError
from lmms_pl.encoders.pretrained import Model
from tests.miniature.models import write_model

FIRST, SECOND = "1" * 40, "2" * 40


@pytest.fixture
def hub(tiny_bert, tmp_path, monkeypatch):
    """It serves `files` at `commit` into an empty cache, and notes what is asked of it."""
    repository = tmp_path / "hub/models--some--model"
    files = {file.name: file.read_bytes() for file in tiny_bert.iterdir()}
    others = dict.fromkeys(("README.md", "pytorch_model.bin", "onnx/tokenizer.json"), b"other")
    state = SimpleNamespace(files=files | others, commit=FIRST, asked=[], pinned=[])

    def download(name, file, revision):
        state.asked.append(file)
        blob = repository / "blobs" / hashlib.sha256(state.files[file]).hexdigest()
        link = repository / "snapshots" / state.commit / file
        for path in (blob, link, repository / "refs/main"):
            path.parent.mkdir(parents=True, exist_ok=True)
        blob.write_bytes(state.files[file])
        (repository / "refs/main").write_text(state.commit)
        link.unlink(missing_ok=True)
        link.symlink_to(blob)
        return str(link)

    def listed(api, name, revision):
        assert revision in (None, *state.pinned), "a mirror may list only branches"
        return [*state.files]

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("lmms_pl.encoders.hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.HfApi.list_repo_files", listed)
    return state


def test_a_fetched_model_loads_without_asking_the_network(hub, lmms, monkeypatch):
    assert lmms("task=fetch", "task.sources=[]", "model.name=some/model").status == 0
    assert hub.asked[-1] == "model.safetensors"
    assert not {"README.md", "pytorch_model.bin", "onnx/tokenizer.json"} & set(hub.asked)

    hub.asked.clear()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("it used the network"))
    assert lmms("model.name=some/model").metrics["encode/tokens"] > 0
    assert hub.asked == []


def test_fetching_some_data_fetches_no_model_unless_one_is_named(hub, lmms):
    assert lmms("task=fetch", "task.sources=[wordnet]", default_model=False).status == 0
    assert hub.asked == []


def test_a_download_that_was_cut_short_goes_on(hub):
    (Model("some/model").folder / "model.safetensors").unlink()
    assert Model("some/model").load_weights(torch.float32)


def test_a_new_readme_keeps_the_cache_and_new_weights_do_not(hub, lmms, tmp_path):
    def encoded(revision):
        hub.commit, hub.pinned = revision, [revision]
        options = "model.name=some/model", f"model.revision='{revision}'", "profile=layer"
        return lmms(*options).metrics["encode/tokens"]

    assert encoded(FIRST) > 0
    hub.files["README.md"] = b"new"
    assert encoded(SECOND) == 0
    other = write_model(tmp_path / "other", seed=1)
    hub.files["model.safetensors"] = (other / "model.safetensors").read_bytes()
    assert encoded("3" * 40) > 0


def test_a_folders_readme_is_no_part_of_its_fingerprint(tiny_bert, tmp_path):
    copy = shutil.copytree(tiny_bert, tmp_path / "copy")
    (copy / "README.md").write_text("Notes")
    assert Model(copy).fingerprint == Model(tiny_bert).fingerprint
    (copy / "tokenizer_config.json").write_text("{}")
    assert Model(copy).fingerprint != Model(tiny_bert).fingerprint


def test_a_gated_model_says_how_to_log_in(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError("401", response=SimpleNamespace(headers={}, request=None))

    monkeypatch.setattr("lmms_pl.encoders.hub.hf_hub_download", refuse)
    with pytest.raises(DownloadError, match=r"is gated.* `hf auth login`"):
        _ = Model("some/gated").tokenizer
