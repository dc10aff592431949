"""Which pretrained Transformer to use, and loading its config, tokenizer and weights."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, cast

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from lmms_pl.encoders import hub
from lmms_pl.encoders.names import HUB_IDS
from lmms_pl.storage.cache import digest_files
from lmms_pl.storage.errors import ConfigError, DataError, check_count, check_flag
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.storage.threads import cached_property, one_at_a_time

# XLNet has no limit of its own, and was trained on this many subwords.
_USUAL_LIMIT = 512
_UNLIMITED = 1_000_000
# Causal models are listed by name. A causal-LM head is no sign, as BERT and XLNet have one too.
_CAUSAL_TYPES = ("ctrl", "gpt2", "openai-gpt")


@dataclass
class Model:
    """A pretrained Transformer. Nothing is read or downloaded until it is needed.

    Args:
        name: a folder, a short name such as `albert-xxl`, or a Hugging Face id.
        revision: a branch, tag or commit on the hub.
        max_length: the most subwords in one window, if fewer than the model's own limit.
        trust_remote_code: run the Python code that comes with the model, if it has any.
    """

    name: str
    revision: str | None = None
    max_length: int | None = None
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        self.name = str(self.name)
        if user_path(self.name).is_dir():
            self.name = str(user_path(self.name).resolve())
        elif self.name in HUB_IDS:
            self.name = HUB_IDS[self.name]
        elif self.name.startswith(("/", ".", "~")):
            raise ConfigError(f"model.name={self.name} is not a folder.")
        if self.max_length is not None:
            check_count("model.max_length", self.max_length)
        check_flag("model.trust_remote_code", self.trust_remote_code)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the options, so that another process finds the files at the same commit."""
        revision = self.version if "folder" in vars(self) and not self.is_local else self.revision
        return type(self), (self.name, revision, self.max_length, self.trust_remote_code)

    @classmethod
    def of(cls, model: "str | PathLike[str] | Model") -> "Model":
        """A model from its name or folder. One that is already a `Model` stays as it is."""
        return model if isinstance(model, Model) else cls(str(model))

    @property
    def short_name(self) -> str:
        return Path(self.name).name

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_absolute()

    @cached_property
    def folder(self) -> Path:
        """The model's folder. A hub model is downloaded, unless this machine has it."""
        if self._is_transformer_xl() and not hasattr(transformers, "TransfoXLModel"):
            raise ConfigError(
                "Transformer-XL needs transformers 4.57. In an environment of its own, install "
                "this package with its extra: pip install '.[transformer-xl]'"
            )
        return Path(self.name) if self.is_local else hub.snapshot(self.name, self.revision)

    @cached_property
    def version(self) -> str:
        """The commit that a hub model is at, or a digest of all of a folder's files."""
        if self.is_local:
            return digest_files(sorted(filter(Path.is_file, self.folder.iterdir())))
        return self.folder.name

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the model's weights, config and tokenizer. The README is no part of it."""
        return hub.fingerprint(self.folder)

    @cached_property
    def config(self) -> Any:
        """The model's config. For an encoder-decoder with two, it is the encoder's."""
        config = self._load("AutoConfig")
        config = getattr(config, "encoder", config)
        if not all(hasattr(config, size) for size in ("num_hidden_layers", "hidden_size")):
            raise ConfigError(f"The model {self.name} is not a Transformer of text alone.")
        return config

    @property
    def layers(self) -> int:
        """The number of hidden states, with that of the embedding layer."""
        return int(self.config.num_hidden_layers) + 1

    @property
    def dimension(self) -> int:
        return int(self.config.hidden_size)

    @property
    def known_causal(self) -> bool:
        """Whether it is certain that no subword's vector depends on a later subword."""
        return self.config.model_type in _CAUSAL_TYPES and getattr(self.config, "is_causal", True)

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = self._load("AutoTokenizer")
        # Where a tokenizer's files are missing, transformers makes one that knows no words.
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise DataError(f"The model {self.name} has no tokenizer files.")
        return tokenizer

    @property
    def window(self) -> int:
        """The most subwords that go through the model together, special tokens included."""
        limit = int(self.tokenizer.model_max_length)
        positions = getattr(self.config, "max_position_embeddings", -1)
        if 0 < positions < limit:
            limit = positions - 2  # RoBERTa and its kin do not use their first two positions
        elif limit > _UNLIMITED:
            limit = _USUAL_LIMIT
        return min(limit, self.max_length or limit)

    def load_weights(self, dtype: torch.dtype) -> torch.nn.Module:
        """Read the weights onto the CPU. Of an encoder-decoder, only the encoder is kept."""
        if self._is_transformer_xl():
            return TransformerXl(self._load("AutoModel", dtype=torch.float32))
        network, report = self._load("AutoModel", dtype=dtype, output_loading_info=True)
        unused = "pooler"
        computed = " ".join(network._keys_to_ignore_on_save or ())  # such as Marian's sinusoids
        if network.main_input_name != "input_ids":
            raise ConfigError(f"The model {self.name} is not a Transformer of text alone.")
        if _has_text_encoder(network):
            network, unused = network.encoder, "decoder"
        # transformers fills in missing weights at random.
        missing = sorted(k for k in report["missing_keys"] if unused not in k and k not in computed)
        if missing:
            raise DataError(f"The model {self.name} lacks some weights, such as {missing[0]}.")
        # XLNet's attention ignores `dtype`. Buffers, such as rotary frequencies, stay as they are.
        for parameter in network.parameters():
            parameter.data = parameter.data.to(dtype)
        return cast(torch.nn.Module, network)

    @one_at_a_time()
    @collector_paused()
    def _load(self, class_name: str, **options: object) -> Any:
        """Call `from_pretrained` on a transformers class, given by name as it is slow to import."""
        kind = getattr(transformers, class_name)
        # In any other device's context, such as Lightning's, transformers would need `accelerate`.
        with self._explaining_errors(), _quiet_loading(), torch.device("cpu"):
            return kind.from_pretrained(
                self.folder, trust_remote_code=self.trust_remote_code, **options
            )

    def _is_transformer_xl(self) -> bool:
        if not self.is_local:
            return self.name.startswith("transfo-xl")
        configs = Path(self.name).glob("config.json")
        return any(b'"transfo-xl"' in config.read_bytes() for config in configs)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().splitlines()[0]
            if "trust_remote_code=True" in str(error):
                raise ConfigError(
                    f"The model {self.name} needs to run Python code of its own. If you have read "
                    "that code and trust it, set model.trust_remote_code=true."
                ) from error
            if "TRUST_REMOTE_CODE" in str(error.__cause__):
                raise ConfigError(
                    f"The vocabulary of {self.name} is a pickle, which can run code. If you trust "
                    "it, set the environment variable TRUST_REMOTE_CODE=True for transformers."
                ) from error
            raise DataError(f"Cannot load the model in {self.folder}: {cause}") from error


class TransformerXl(nn.Module):
    """Transformer-XL, in float32: it counts its 1,600 positions in the type of its weights."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, output_hidden_states: bool) -> Any:
        """Run the model without a mask. It never looks to the right, so padding cannot reach it."""
        with _CastablePositions():
            return self.network(ids, output_hidden_states=output_hidden_states)


class _Positions(Tensor):
    """Positions that accept `type_as(dtype=…)`, which Transformer-XL calls where it means `to`."""

    def type_as(self, dtype: torch.dtype) -> Tensor:  # type: ignore[override]
        return self.as_subclass(Tensor).to(dtype)


class _CastablePositions(TorchFunctionMode):
    """A context in which `torch.arange` gives `_Positions`, in this thread alone."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        return result.as_subclass(_Positions) if func is torch.arange else result


def _has_text_encoder(network: Any) -> bool:
    """Whether a network is an encoder-decoder whose encoder takes text.

    Funnel's encoder takes embeddings.
    """
    if not (hasattr(network, "encoder") and hasattr(network, "decoder")):
        return False
    return "input_ids" in inspect.signature(network.encoder.forward).parameters


@contextmanager
def _quiet_loading() -> Iterator[None]:
    """Hide transformers' report of unused weights, and its bar for reading them."""
    hf_logging = transformers.utils.logging
    verbosity = hf_logging.get_verbosity()
    hf_logging.set_verbosity_error()
    set_hook = getattr(hf_logging, "set_tqdm_hook", lambda hook: None)
    previous = set_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_hook(previous)
        hf_logging.set_verbosity(verbosity)
