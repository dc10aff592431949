"""Files of tensors, which hold no pickle."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor

from lmms_pl.storage.files import staged


def write_tensors(path: Path, tensors: Mapping[str, Tensor], private: bool = False) -> None:
    """Write them whole or not at all. Unless `private`, others can read them as any new file."""
    with staged(path, private) as draft:
        draft.touch()
        mode = draft.stat().st_mode
        try:
            save_file({name: x.contiguous() for name, x in tensors.items()}, draft)
        except SafetensorError as error:
            raise OSError(str(error)) from error
        draft.chmod(mode)
