"""A table's README, which the Hugging Face hub shows as its card."""

from pathlib import Path
from typing import Any

_PAGE = """\
---
library_name: lmms_pl
{base_model}language: {language}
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
"""


def card(manifest: dict[str, Any], rows: int, language: str) -> str:
    """The card of a table, from the contents of its `table.json`."""
    model = Path(manifest["model"]["name"])
    name = model.name if model.is_absolute() else model.as_posix()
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


def _as_text(name: str) -> str:
    """A file's name, without what would end a span of code or a table's cell."""
    return " ".join(name.replace("`", "'").replace("|", "/").split())
