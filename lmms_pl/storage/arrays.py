"""Files of arrays in the safetensors format, which hold no pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from lmms_pl.storage.files import staged

_TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "U8": "u1", "I32": "<i4", "I64": "<i8"}


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], private: bool = False) -> None:
    """Write arrays atomically. Unless `private`, the file has a new file's usual permissions."""
    with staged(path, private) as draft:
        draft.touch()
        mode = draft.stat().st_mode
        try:
            save_file({name: np.asarray(x, order="C") for name, x in arrays.items()}, draft)
        except SafetensorError as error:
            raise OSError(str(error)) from error
        draft.chmod(mode)


def map_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Memory-map a file's arrays. safetensors' own NumPy loader would read the whole file."""
    with safe_open(path, "numpy") as checked:
        names = checked.keys()
    content = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header, data = json.loads(content[8:start].tobytes()), content[start:]
    return {
        name: data[slice(*header[name]["data_offsets"])]
        .view(_TYPES[header[name]["dtype"]])
        .reshape(header[name]["shape"])
        for name in names
    }
