"""The task that answers over HTTP until it is stopped."""

import logging
import os
import shlex
import sys
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from lmms_pl.errors import ConfigError, check_count
from lmms_pl.inventory.keys import listed_lemmas
from lmms_pl.reporting.result import Result
from lmms_pl.storage.folders import lessons_folder, user_path
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.tagging.teaching import Teacher
from lmms_pl.tasks.task import Task

if TYPE_CHECKING:
    from lmms_pl.building.pipeline import Pipeline

log = logging.getLogger(__name__)

_EXTRA = ("fastapi", "uvicorn")


@dataclass(frozen=True, kw_only=True)
class Serve(Task):
    """Its token comes from `LMMS_TOKEN`, since options are shown by `ps` and kept by loggers."""

    pipeline: "Pipeline | OpenedTable"
    host: str = "127.0.0.1"
    port: int = 8000
    lessons: Path | str | None = None
    terms: Path | str | None = None
    corrections: Path | str | None = None
    min_confidence: float = 0
    lemmas: Collection[str] | None = None
    max_characters: int = 100_000
    max_requests: int = 64

    def run(self) -> Result:
        if not all(map(find_spec, _EXTRA)):
            command = shlex.join([sys.executable, "-m", "pip", "install", *_EXTRA])
            raise ConfigError(f"task=serve needs this package's serve extra. Run: {command}")
        from lmms_pl.serving import app, listening
        from lmms_pl.serving.notebook import Notebook
        from lmms_pl.serving.service import Service

        check_count("task.max_characters", self.max_characters)
        check_count("task.max_requests", self.max_requests)
        token = os.environ.get(listening.TOKEN_VARIABLE, "").strip() or None
        with listening.listen(str(self.host), self.port, token) as socket:
            options = self.terms, self.corrections, listed_lemmas(self.lemmas), self.min_confidence
            teacher, usual = Teacher(self.pipeline, *options), self.pipeline.inventory.name
            folder = lessons_folder(usual) if self.lessons is None else user_path(self.lessons)
            with closing(Service(Notebook(teacher, folder), self.max_characters)) as service:
                application = app.make_app(service, token, self.max_requests)
                log.info("What you teach it is kept in %s", folder)
                listening.serve(application, socket)
        return Result({}, aside=True)
