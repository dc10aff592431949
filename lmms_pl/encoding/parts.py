"""The sums of a pass that is under way, each saved with the chunks that it covers."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.storage.tensors import write_tensors

SUMS = "sums.safetensors"


@dataclass(frozen=True)
class Parts:
    """Any number of ranks, nodes and attempts add to them, and none waits for another."""

    folder: Path

    def write(self, name: str, sums: Tensor, chunks: list[int]) -> None:
        """In place of any earlier part of this name."""
        tensors = {"sums": sums.cpu(), "chunks": torch.tensor(chunks)}
        write_tensors(self.folder / f"{name}.part", tensors)

    def finished(self) -> set[int]:
        return {chunk for chunks in self._disjoint().values() for chunk in chunks}

    def join(self) -> None:
        """Leave only their total, as `SUMS`."""
        (first, chunks), *others = self._disjoint().items()
        if others:
            sums = load_file(first)["sums"].clone()
            for file, own in others:
                sums += load_file(file)["sums"]
                chunks += own
            write_tensors(first, {"sums": sums, "chunks": torch.tensor(chunks)})
        first.replace(self.folder / SUMS)
        for file in self.folder.glob("*.part"):
            file.unlink()

    def _disjoint(self) -> dict[Path, list[int]]:
        """A total of parts takes their place, so no chunk is counted twice."""
        files = [*self.folder.glob(SUMS), *sorted(self.folder.glob("*.part"))]
        found = {file: load_file(file)["chunks"].tolist() for file in files}
        kept, covered = {}, set[int]()
        for file in sorted(files, key=lambda file: -len(found[file])):
            if covered.isdisjoint(found[file]):
                kept[file] = found[file]
                covered.update(found[file])
        return kept
