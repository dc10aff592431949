"""Several runs, as one HTML page that needs no network."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from lmms_pl.reporting.published import published
from lmms_pl.reporting.runs import Run

_PROBES = {"wsd_f1": "Disambiguation by layer", "usm_f1": "Matching by layer"}
_PALEST = 12  # points below a model's best layer


def page(title: str, runs: Sequence[Run]) -> str:
    failed = [run for run in runs if run.error]
    sections = [_failures(failed), *(_heat_map(runs, curve) for curve in _PROBES), _results(runs)]
    template = Template((files(__package__) / "report.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(title),
        summary=f"Results: {len(runs) - len(failed)}. Failures: {len(failed)}.",
        sections="\n".join(filter(None, sections)),
    )


def _failures(runs: Sequence[Run]) -> str:
    rows = [[_text(run.folder.name), _text(run.name), _text(run.error, "cause")] for run in runs]
    return _section("Failures", "", _table("failures", ["job", "run", "cause"], rows)) * bool(rows)


def _heat_map(runs: Sequence[Run], curve: str) -> str:
    """Table 3 of LMMS Reloaded. Runs that share a probe share a row."""
    probes = dict.fromkeys(
        (run.short_model, run.options.get("validation", "held out"), tuple(run.layers[curve]))
        for run in runs
        if curve in run.layers
    )
    if not probes:
        return ""
    depth = max(len(scores) for *_, scores in probes)
    rows = []
    for model, validation, scores in probes:
        cells = [_layer(layer, scores) for layer in range(len(scores))]
        rows.append(
            [_text(model), _text(validation), *cells, *["<td></td>"] * (depth - len(scores))]
        )
    note = (
        "F1 of each layer alone, on the validation set. Layer 0 is the embedding layer. "
        f"A model's best is outlined, and the colour fades out over the {_PALEST} points below it."
    )
    columns = ["model", "validation", *map(str, range(depth))]
    return _section(_PROBES[curve], note, _table("heat", columns, rows))


def _layer(layer: int, scores: Sequence[float]) -> str:
    score, best = scores[layer], max(scores)
    heat = max(0, 1 - (best - score) / _PALEST) ** 2
    kind = "number" + " dark" * (heat > 0.6) + " best" * (score == best)
    return (
        f'<td class="{kind}" style="--heat: {heat:.0%}" data-value="{score}" '
        f'title="layer {layer}, or {layer - len(scores)}">{score:.1f}</td>'
    )


def _results(runs: Sequence[Run]) -> str:
    rows = []
    for run in (run for run in runs if not run.error):
        options = ", ".join(f"{name} {value}" for name, value in run.options.items())
        none: dict[str, float | None] = {run.task: None}
        for key, score in (run.main_scores or none).items():
            paper = published(run, key)
            gap = score - paper.score if paper and score is not None else None
            rows.append(
                [
                    *(_text(run.folder.name), _text(run.short_model), _text(key)),
                    *(
                        _number(score),
                        _number(paper.score if paper else None),
                        _number(gap, "+.1f"),
                    ),
                    *(_text(paper.source if paper else ""), _text(options, "options")),
                    _number(run.seconds, ",.0f"),
                    _number(run.speed, ",.0f"),
                ]
            )
    columns = ["job", "model", "measure", "score", "paper", "difference", "source", "options"]
    note = (
        "Scores are in percent. A paper's figure stands beside each run that has its options; "
        "tables are those of LMMS Reloaded unless named otherwise. Click a heading to sort."
    )
    table = _table("results", [*columns, "seconds", "subwords/s"], rows)
    return _section("Results", note, table) * bool(rows)


def _section(title: str, note: str, table: str) -> str:
    return (
        f'<section>\n<h2>{title}</h2>\n<p>{note}</p>\n<div class="wide">{table}</div>\n</section>'
    )


def _table(kind: str, columns: Iterable[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col"><button>{column}</button></th>' for column in columns)
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in rows)
    return (
        f'<table class="{kind}">\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>'
    )


def _text(text: str | None, kind: str = "text") -> str:
    return f'<td class="{kind}">{escape(text or "")}</td>'


def _number(value: float | None, style: str = ".1f") -> str:
    if value is None:
        return '<td class="number"></td>'
    return f'<td class="number" data-value="{value}">{value:{style}}</td>'
