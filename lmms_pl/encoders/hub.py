"""A model's files: finding them on this machine, downloading them, and hashing them."""

import hashlib
import re
from collections.abc import Iterable
from fnmatch import filter as matching
from pathlib import Path

from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache

from lmms_pl.storage.cache import digest
from lmms_pl.storage.files import read_json
from lmms_pl.storage.hub_errors import explaining_failures

_CONFIG = "config.json"
_SETTINGS = "*tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "*.py"
# In each of these pairs, transformers reads the second kind of file only if the first is missing.
_VOCABULARIES = (
    ("tokenizer.json",),
    ("*vocab*", "merges.txt", "*.model", "*.spm", "*.codes", "*.tiktoken", "*.tokenizer"),
)
_WEIGHTS = (
    ("model.safetensors", "model.safetensors.index.json", "model-*-of-*.safetensors"),
    ("pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*-of-*.bin"),
)


def snapshot(name: str, revision: str | None) -> Path:
    """The folder of a hub model. The hub is asked only if this machine lacks some of its files."""
    advice = f"download https://huggingface.co/{name} and set model.name to its folder"
    with explaining_failures("model", name, advice):
        config = try_to_load_from_cache(name, _CONFIG, revision=revision)
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        return _download(name, revision)


def fingerprint(folder: Path) -> str:
    """A digest of the files that decide a model's vectors, and so not of its README."""
    names = sorted(file.name for file in folder.iterdir() if file.is_file())
    deciding = _among(names, [_CONFIG, *_SETTINGS])
    deciding += _first_kind(names, _VOCABULARIES) + _first_kind(names, _WEIGHTS)
    return digest({name: _sha256(folder / name) for name in deciding})


def _download(name: str, revision: str | None) -> Path:
    """Download a model's files, weights last, so that a folder with weights has all the rest."""
    folder = Path(hf_hub_download(name, _CONFIG, revision=revision)).parent
    # Some mirrors of the hub list a branch's files, but not a commit's.
    names = [file for file in HfApi().list_repo_files(name, revision=revision) if "/" not in file]
    for file in _among(names, sum(_VOCABULARIES, _SETTINGS)) + _first_kind(names, _WEIGHTS):
        hf_hub_download(name, file, revision=folder.name)
    return folder


def _is_whole(folder: Path) -> bool:
    names = [file.name for file in folder.iterdir() if file.is_file()]
    weights = _first_kind(names, _WEIGHTS)
    shards = {"model.safetensors", "pytorch_model.bin"} & set(weights)
    for index in matching(weights, "*.index.json"):
        shards = set(read_json(folder / index)["weight_map"].values())
    # ByT5 and CANINE have no vocabulary, only settings.
    tokenizer = _first_kind(names, _VOCABULARIES) or "tokenizer_config.json" in names
    return bool(shards and shards <= set(names) and tokenizer)


def _among(names: list[str], patterns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for pattern in patterns for name in matching(names, pattern)))


def _first_kind(names: list[str], kinds: Iterable[Iterable[str]]) -> list[str]:
    return next(filter(None, (_among(names, patterns) for patterns in kinds)), [])


def _sha256(file: Path) -> str:
    """Return a file's SHA-256. The hub's cache names large files by it, so those are not read."""
    if file.is_symlink() and re.fullmatch("[0-9a-f]{64}", name := file.resolve().name):
        return name
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
