"""What the server holds for each open page: a shelf, and the job that is running."""

import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cachetools import TTLCache

from tokenarena import config
from tokenarena.errors import TokenArenaError
from tokenarena.jobs import Job
from tokenarena.tokenizer_manager.shelf import Shelf

_MOST_VISITORS = 10_000


@dataclass
class _Running:
    session: str
    place: str  # the view that shows it


class Visitors:
    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="tokenarena-")
        self.folder = Path(self._scratch.name)
        self._shelves: TTLCache[str, Shelf] = TTLCache(_MOST_VISITORS, config.VISITOR_SECONDS.value)
        self._jobs: dict[Job, _Running] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._expire_forever, daemon=True).start()

    def shelf(self, session: str | None) -> Shelf:
        """The visitor's shelf, whose time starts anew."""
        if not session:
            return Shelf(self.folder)
        with self._lock:
            shelf = self._shelves[session] = self._shelves.get(session) or Shelf(self.folder)
            return shelf

    def _expire_forever(self) -> None:
        while True:
            time.sleep(min(self._shelves.ttl, 60))
            with self._lock:
                self._shelves.expire()

    def start(self, session: str, place: str, work: Callable[..., Any]) -> Job:
        with self._lock:
            mine = [running.place for running in self._jobs.values() if running.session == session]
            if place in mine or (mine and config.is_public()):
                raise TokenArenaError("You have a run under way. Wait for it, or stop it.")
            if len(self._jobs) >= config.JOBS.value:
                raise TokenArenaError(f"The server is busy with {config.JOBS.value} long runs. Try again in a minute.")
            job = Job(work)
            self._jobs[job] = _Running(session, place)
            return job

    def finish(self, job: Job) -> None:
        job.close()
        with self._lock:
            del self._jobs[job]

    def stop(self, session: str | None = None, place: str | None = None) -> None:
        """Stop the job in one view, all of a visitor's, or everyone's."""
        with self._lock:
            for job, running in self._jobs.items():
                if session in (None, running.session) and place in (None, running.place):
                    job.stop()
