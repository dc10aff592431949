"""Write a stored table's vectors for other programs."""

import re
from dataclasses import dataclass
from pathlib import Path

from lmms_pl.builder.profiles import format_weights
from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.evaluate.task import Task
from lmms_pl.storage.errors import ConfigError, check_choice, check_given
from lmms_pl.storage.files import check_output, is_stream, staged
from lmms_pl.storage.folders import user_path
from lmms_pl.tables import exports
from lmms_pl.tables.addresses import folder_of
from lmms_pl.tables.stored import open_table
from lmms_pl.tables.table import LEVELS

_WRITERS = {
    "word2vec-text": exports.write_word2vec_text,
    "word2vec-binary": exports.write_word2vec_binary,
    "projector": exports.write_projector,
}
_BY_EXTENSION = {
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".bin": "word2vec-binary",
    "": "projector",
}


@dataclass(frozen=True)
class Export(Task):
    """Exports a table's vectors. Without a `format`, the output's extension picks one."""

    table: Path | str
    output: Path
    format: str | None = None
    level: str = "auto"
    private: bool = False  # a new output is for its owner alone

    def __post_init__(self) -> None:
        check_given(table=self.table, output=self.output)
        check_choice("level", self.level, ("auto", *LEVELS))
        if self.format is not None:
            check_choice("task.format", self.format, _WRITERS)

    def run(self) -> Result:
        output = user_path(self.output).absolute()
        kind = self.format or _BY_EXTENSION.get(output.suffix.lower())
        if kind is None:
            raise ConfigError(
                f"output={self.output}: end it in .txt or .bin, or name a folder for the "
                f"projector, or set task.format to one of {', '.join(_WRITERS)}."
            )
        check_output(output, exports.PROJECTOR_FILES if kind == "projector" else None)
        if output.is_file() and not is_stream(output) and not _is_word2vec(output):
            raise ConfigError(f"output={output} exists, and has no vectors. Name another file.")
        table = open_table(folder_of(self.table)).at_level(self.level)
        assert table.model
        with staged(output, self.private) as draft:
            _WRITERS[kind](table, draft)

        rows = len(exports.exported_rows(table))
        result = Result(
            {"export/rows": rows},
            files={"profile.txt": format_weights(table.space.layer_weights.tolist())},
        )
        result.notes += [
            f"Wrote {rows:,} vectors to {output} as {kind}.",
            f"They lie in the space of {table.model.name}, under the layer weights in the run "
            "folder's profile.txt."
            if table.space.query_map is None
            else "They compare with each other, but with a word's vector only through the table's "
            "map. For vectors in the model's own space, embed a full table with method=lmms-sp.",
        ]
        extras = {
            "map for queries": table.space.query_map,
            "prior": table.rows.as_arrays().prior,
            "temperature": table.calibration.temperature,
        }
        if lost := [name for name, value in extras.items() if value is not None]:
            result.notes.append(
                f"The export lacks the table's {', '.join(lost)}, so it will not score the same."
            )
        return result


def _is_word2vec(path: Path) -> bool:
    """Whether a file starts as an earlier export does, or is empty."""
    with path.open("rb") as file:
        return bool(re.fullmatch(rb"(\d+ \d+\r?\n)?", file.readline(100)))
