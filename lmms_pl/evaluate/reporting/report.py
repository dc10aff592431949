"""The HTML report of a folder of runs, with the differences that are significant."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import combinations, groupby
from string import Template
from typing import NamedTuple

from lmms_pl.evaluate.reporting.published import published
from lmms_pl.evaluate.reporting.runs import Run
from lmms_pl.evaluate.significance import holm, paired_p

SIGNIFICANT = 0.05

_PROBES = {"wsd_f1": "Disambiguation by layer", "usm_f1": "Matching by layer"}
_PALEST = 12  # points below a model's best layer


class Standing(NamedTuple):
    run: Run
    score: float
    p_against_best: float | None  # corrected; None for the best itself
    beats: list[int]  # the ranks, from 1, of the runs that it is significantly better than


class _Cell(NamedTuple):
    text: str = ""
    kind: str = "text"  # its classes
    value: float | None = None  # to sort by
    attributes: str = ""


def page(title: str, runs: Sequence[Run]) -> str:
    failed, done = [run for run in runs if run.error], [run for run in runs if not run.error]
    sections = [_failures(failed), *(_heat_map(runs, curve) for curve in _PROBES), _results(done)]
    sections += [_differences(key, ranked) for key, ranked in standings(done)]
    template = Template((files(__package__) / "report.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(title),
        summary=f"Results: {len(runs) - len(failed)}. Failures: {len(failed)}.",
        sections="\n".join(filter(None, sections)),
    )


def standings(runs: Sequence[Run]) -> Iterator[tuple[str, list[Standing]]]:
    """For each score that two or more runs have on one test set, those runs from best to worst."""
    groups = defaultdict(list)
    for run in runs:
        for key, (test_set, _) in run.outcomes.items():
            groups[key, test_set].append(run)
    for (key, _), group in groups.items():
        if len(group) > 1:
            yield key, _ranked(sorted(group, key=lambda run: -run.metrics[key]), key)


def _ranked(runs: list[Run], key: str) -> list[Standing]:
    outcomes = [run.outcomes[key][1] for run in runs]
    pairs = list(combinations(range(len(runs)), 2))
    p = dict(zip(pairs, holm([paired_p(outcomes[a], outcomes[b]) for a, b in pairs]), strict=True))
    return [
        Standing(
            run,
            run.metrics[key],
            p.get((0, place)),
            [other + 1 for other in range(place + 1, len(runs)) if p[place, other] < SIGNIFICANT],
        )
        for place, run in enumerate(runs)
    ]


def _failures(runs: Sequence[Run]) -> str:
    rows = [[_Cell(r.folder.name), _Cell(r.name), _Cell(r.error or "", "cause")] for r in runs]
    return _section("Failures", "", "failures", ["job", "run", "cause"], rows)


def _heat_map(runs: Sequence[Run], curve: str) -> str:
    """Each model's score at each layer, as in Table 3 of LMMS Reloaded. A probe gets one row."""
    probes = dict.fromkeys(
        (run.short_model, run.options.get("validation", "held out"), tuple(run.layers[curve]))
        for run in runs
        if curve in run.layers
    )
    depth = max((len(scores) for *_, scores in probes), default=0)
    rows = []
    for model, validation, scores in probes:
        cells = [_layer(layer, scores) for layer in range(len(scores))]
        padding = [_Cell(kind="none")] * (depth - len(scores))
        rows.append([_Cell(model), _Cell(validation), *cells, *padding])
    note = (
        "F1 of each layer alone, on the validation set. Layer 0 is the embedding layer. "
        f"A model's best is outlined, and the colour fades out over the {_PALEST} points below it."
    )
    columns = ["model", "validation", *map(str, range(depth))]
    return _section(_PROBES[curve], note, "heat", columns, rows)


def _layer(layer: int, scores: Sequence[float]) -> _Cell:
    score, best = scores[layer], max(scores)
    heat = max(0, 1 - (best - score) / _PALEST) ** 2
    kind = "number" + (" dark" if heat > 0.6 else "") + (" best" if score == best else "")
    attributes = f' style="--heat: {heat:.0%}" title="layer {layer}, or {layer - len(scores)}"'
    return _Cell(f"{score:.1f}", kind, score, attributes)


def _results(runs: Sequence[Run]) -> str:
    rows, (shared, option_cells) = [], _options(runs)
    for run, options in zip(runs, option_cells, strict=True):
        none: dict[str, float | None] = {run.task: None}
        for key, score in (run.main_scores or none).items():
            paper = published(run, key)
            gap = score - paper.score if paper and score is not None else None
            row = [_Cell(run.folder.name), _Cell(run.short_model), _Cell(key)]
            row += [_number(score), _interval(run, key), _number(paper.score if paper else None)]
            row += [_number(gap, "+.1f"), _Cell(paper.source if paper else ""), options]
            rows.append([*row, _number(run.seconds, ",.0f"), _number(run.speed, ",.0f")])
    columns = ["job", "model", "measure", "score", "95 % interval", "paper", "difference", "source"]
    note = (
        "Scores are in percent. A paper's figure stands beside each run that has its options; "
        "tables are those of LMMS Reloaded unless named otherwise. Click a heading to sort."
        + shared
    )
    return _section(
        "Results", note, "results", [*columns, "options", "seconds", "subwords/s"], rows
    )


def _differences(key: str, ranked: list[Standing]) -> str:
    rows, (shared, option_cells) = [], _options([standing.run for standing in ranked])
    for rank, ((run, score, p, beats), options) in enumerate(
        zip(ranked, option_cells, strict=True), 1
    ):
        verdict = _Cell("best")
        if p is not None:
            word = "significant" if p < SIGNIFICANT else "not significant"
            verdict = _Cell(f"{word} (p {'< 0.001' if p < 0.001 else f'= {p:.3f}'})", "text", p)
        behind = _number(None if p is None else score - ranked[0].score, "+.1f")
        row = [_number(rank, "d"), _Cell(run.folder.name), _Cell(run.short_model), options]
        rows.append([*row, _number(score), behind, verdict, _Cell(_ranges(beats))])
    columns = ["rank", "job", "model", "options", "score", "behind the best", "which is"]
    note = (
        "McNemar's exact test on the same instances, with Holm's correction over all pairs of "
        f"these runs. A difference is significant at p < {SIGNIFICANT}.{shared}"
    )
    title = f"Differences in {key}"
    return _section(title, note, "differences", [*columns, "significantly above ranks"], rows)


def _options(runs: Sequence[Run]) -> tuple[str, list[_Cell]]:
    """A sentence with the options that all the runs share, and a cell with each one's others."""
    listed = [[f"{name} {value}" for name, value in run.options.items()] for run in runs]
    shared = [
        option for options in listed[:1] for option in options if all(option in x for x in listed)
    ]
    cells = [
        _Cell(", ".join(o for o in options if o not in shared), "options") for options in listed
    ]
    return f" All have {', '.join(shared)}." if shared else "", cells


def _ranges(numbers: list[int]) -> str:
    """Ascending numbers, with runs of them shortened.

    >>> _ranges([2, 4, 5, 6])
    '2, 4 to 6'
    """
    runs = (
        [n for _, n in group] for _, group in groupby(enumerate(numbers), lambda x: x[1] - x[0])
    )
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _interval(run: Run, key: str) -> _Cell:
    if f"{key}_low" not in run.metrics:
        return _number(None)
    low, high = run.metrics[f"{key}_low"], run.metrics[f"{key}_high"]
    return _Cell(f"{low:.1f}\u2013{high:.1f}", "number", low)


def _number(value: float | None, style: str = ".1f") -> _Cell:
    return _Cell("" if value is None else f"{value:{style}}", "number", value)


def _section(title: str, note: str, kind: str, columns: list[str], rows: list[list[_Cell]]) -> str:
    """A heading and a table, without the columns that are empty. With no rows, nothing."""
    if not rows:
        return ""
    kept = [place for place in range(len(columns)) if any(row[place].text for row in rows)]
    head = "".join(
        f'<th scope="col" class="{rows[0][place].kind.split()[0]}">'
        f"<button>{columns[place]}</button></th>"
        for place in kept
    )
    body = "".join(f"<tr>{''.join(_html(r[p], columns[p]) for p in kept)}</tr>\n" for r in rows)
    return (
        f"<section>\n<h2>{escape(title)}</h2>\n<p>{escape(note)}</p>\n"
        f'<table class="{kind}">\n<thead><tr>{head}</tr></thead>\n'
        f"<tbody>\n{body}</tbody></table>\n</section>"
    )


def _html(cell: _Cell, column: str) -> str:
    value = "" if cell.value is None else f' data-value="{cell.value}"'
    attributes = f'class="{cell.kind}" data-column="{column}"{value}{cell.attributes}'
    return f"<td {attributes}>{escape(cell.text)}</td>"
