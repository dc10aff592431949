"""The W&B dashboard."""

from typing import Any

import wandb_workspaces.workspaces as workspaces
from wandb_workspaces.reports.v2 import interface as panels

from lmms_pl.evaluate.reporting.loggers import DEPTH, SPEED

_LEADERBOARD = {
    "wsd/ALL/f1": "Disambiguation: F1 on ALL",
    "usm/ALL/f1": "Matching: F1 on ALL",
    "wic/dev/accuracy": "WiC: accuracy",
    "gwcs/subtask1": "GWCS: subtask 1",
    "scws/all/spearman": "SCWS: Spearman",
    "sid/all/pearson": "SID: Pearson",
}
_MOST_RUNS = 100  # W&B shows ten


def workspace(entity: str, project: str, name: str) -> workspaces.Workspace:
    sections: dict[str, list[Any]] = {
        "Leaderboard": [_bars(title, key) for key, title in _LEADERBOARD.items()],
        "Score by layer": [
            _by_layer("Disambiguation", "layer/wsd_f1", "F1"),
            _by_layer("Matching", "layer/usm_f1", "F1"),
        ],
        "Profiles": [
            _by_layer("The run's own", "layer/weight", "weight"),
            _by_layer("sp-wsd", "layer/sp_wsd_weight", "weight"),
            _by_layer("sp-usm", "layer/sp_usm_weight", "weight"),
        ],
        "Pooling against pooling": [
            panels.ScatterPlot(
                title=f"{task.upper()}: sp-{task} (up) against {other.replace('_', '-')}",
                x=panels.SummaryMetric(f"probe/{task}/{other}/f1"),
                y=panels.SummaryMetric(f"probe/{task}/{profile}/f1"),
            )
            for task, profile in (("wsd", "t_0_005"), ("usm", "t_0_1"))
            for other in ("sum_last4", "best_layer")
        ],
        "Speed": [
            _bars("Subwords a second", SPEED),
            _bars("Seconds of encoding", "encode/seconds"),
        ],
    }
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=name,
        sections=[
            workspaces.Section(title, charts, is_open=True) for title, charts in sections.items()
        ],
        settings=workspaces.WorkspaceSettings(max_runs=_MOST_RUNS),
        runset_settings=workspaces.RunsetSettings(
            order=[workspaces.Ordering(workspaces.Summary("wsd/ALL/f1"), ascending=False)],
            pinned_columns=[f"summary:{key}" for key in _LEADERBOARD],
        ),
    )


def _bars(title: str, key: str) -> panels.BarPlot:
    return panels.BarPlot(title=title, metrics=[key], max_runs_to_show=_MOST_RUNS)


def _by_layer(title: str, key: str, unit: str) -> panels.LinePlot:
    depth = "depth, from the embedding layer (0) to the last (1)"
    return panels.LinePlot(
        title=title, x=DEPTH, y=[key], title_x=depth, title_y=unit, max_runs_to_show=_MOST_RUNS
    )
