"""Build the W&B dashboard."""

import json
from dataclasses import dataclass

import wandb

from lmms_pl.errors import LmmsError
from lmms_pl.reporting.loggers import wandb_mode
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.reporting.workspace import workspace
from lmms_pl.tasks.task import Task


@dataclass(frozen=True)
class Workspace(Task):
    """Saves the dashboard as a new view of the W&B project, and changes none of the user's."""

    project: str = "lmms_pl"
    entity: str | None = None
    name: str = "Senses by model and layer"
    offline: bool = False

    def run(self) -> Result:
        try:
            online = wandb_mode(self.offline) == "online"
            entity = self.entity or (wandb.Api().default_entity if online else None)
            view = workspace(str(entity or ""), str(self.project), str(self.name))
            note = f"The dashboard is at {view.save().url}" if online else _OFFLINE
        except wandb.Error as error:
            raise LmmsError(f"W&B did not take the dashboard: {error}") from error
        rows: list[list[Cell]] = [[section.name, len(section.panels)] for section in view.sections]
        return Result(
            tables={"panels": Table(view.name, ["section", "panels"], rows)},
            files={"workspace.json": json.dumps(view._spec, indent=1)},
            notes=[note],
        )


_OFFLINE = "W&B is offline, so the dashboard is not saved there. Run wandb login, and this again."
