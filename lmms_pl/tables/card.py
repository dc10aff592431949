"""A table's README, which the Hugging Face hub shows as its card, and its notice of licences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lmms_pl.storage.folders import PACKAGE

_PAGE = """\
---
library_name: lmms_pl
{base_model}language: {language}
license: other
license_name: see-notice
license_link: NOTICE.txt
pipeline_tag: token-classification
tags:
- word-sense-disambiguation
- sense-embeddings
---

# Sense vectors for {model}

This is a {kind}table for `lmms_pl`, with a vector for each of the {rows:,} {level} of {inventory}.
It works with the weights of `{model}`, unchanged, and with no others.

```python
from lmms_pl import SenseTagger

tagger = SenseTagger("hf://OWNER/NAME")  # or this folder, or a zip of it
print(tagger.tag("The mice are nesting on the bank of the river."))
```

## How it was made

| option | value |
|---|---|
{options}

## Terms

It holds the inventory's words and definitions, so the inventory's licence goes with it. It holds
vectors and a prior that were computed from the corpus, and none of the corpus's text.
[NOTICE.txt](NOTICE.txt) names the sources and has WordNet's licence. Keep it with every copy.
"""

_NOTICE = """\
This table of sense vectors was made by lmms_pl from these sources, whose terms go with it.

inventory: {inventory}
    The table holds its words and definitions.{credits}
corpus: {corpus}
    The table holds vectors and a prior that were computed from it, and none of its text.
model: {model}
    It computed the vectors. Its weights are not in the table.

Every table draws on Princeton's WordNet, and most on SemCor. Their licences follow, and must go
with every copy.

{licences}"""


def card(manifest: dict[str, Any], rows: int, language: str) -> str:
    """The card of a table, from the contents of its `table.json`."""
    model, name = Path(manifest["model"]["name"]), _model_name(manifest)
    options = manifest["made_with"].items()
    return _PAGE.format(
        base_model="" if model.is_absolute() else f"base_model: {name}\n",
        language=language,
        model=_as_text(name),
        kind="compact " if "spans" in manifest else "",
        rows=rows,
        level="senses" if manifest["level"] == "sensekey" else "synsets",
        inventory=f"`{_as_text(manifest['inventory']['name'])}`",
        options="\n".join(f"| {option} | `{_as_text(value)}` |" for option, value in options),
    )


def notice(manifest: dict[str, Any], credits: Sequence[str]) -> str:
    """Return the text of a table's `NOTICE.txt`. `credits` are those of its inventory."""
    packaged = (PACKAGE / "tables/NOTICE.txt").read_text(encoding="utf-8")
    return _NOTICE.format(
        inventory=manifest["inventory"]["name"],
        credits="".join(f"\n    They are from {credit}" for credit in credits),
        corpus=manifest["made_with"].get("corpus", "not stated"),
        model=_model_name(manifest),
        licences=packaged[packaged.index("-" * 80) :],
    )


def _model_name(manifest: dict[str, Any]) -> str:
    """A folder's name stands without the path to it."""
    model = Path(manifest["model"]["name"])
    return model.name if model.is_absolute() else model.as_posix()


def _as_text(name: str) -> str:
    """A file's name, without what would end a span of code or a table's cell."""
    return " ".join(name.replace("`", "'").replace("|", "/").split())
