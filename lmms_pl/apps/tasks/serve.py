"""The task that answers over HTTP until it is stopped."""

import logging
import os
import shlex
import sys
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from lmms_pl.apps.tasks.tag import TextTask
from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.storage.errors import ConfigError, check_count
from lmms_pl.storage.folders import lessons_folder, user_path

log = logging.getLogger(__name__)

_EXTRA = ("fastapi", "uvicorn")


@dataclass(frozen=True, kw_only=True)
class Serve(TextTask):
    """Serves a tagger over HTTP.

    The token comes from `LMMS_TOKEN`, since options are shown by `ps` and kept by loggers.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    lessons: Path | str | None = None
    max_characters: int = 100_000
    max_requests: int = 64

    def run(self) -> Result:
        return self.perform()  # with no count of what was encoded

    def perform(self) -> Result:
        if not all(map(find_spec, _EXTRA)):
            command = shlex.join([sys.executable, "-m", "pip", "install", *_EXTRA])
            raise ConfigError(f"task=serve needs this package's serve extra. Run: {command}")
        from lmms_pl.apps.server import app, server
        from lmms_pl.apps.server.editor import Editor
        from lmms_pl.apps.server.service import Service

        check_count("task.max_characters", self.max_characters)
        check_count("task.max_requests", self.max_requests)
        token = os.environ.get(server.TOKEN_VARIABLE, "").strip() or None
        with server.listen(str(self.host), self.port, token) as socket:
            tagger, usual = self.tagger(), self.model.inventory.name
            folder = lessons_folder(usual) if self.lessons is None else user_path(self.lessons)
            with closing(Service(Editor(tagger, folder), self.max_characters)) as service:
                application = app.make_app(service, token, self.max_requests)
                log.info("What you teach it is kept in %s", folder)
                server.serve(application, socket)
        return Result({}, aside=True)
