"""The parent's side: start workers on demand, call them, and replace those that die."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CORES = min(os.cpu_count() or 1, 8)

# The package may have been imported from a folder that a new interpreter does not search.
_START = "import sys; sys.path.append(sys.argv[1]); from token_lsp.workers.child import main; main()"
_running: set[subprocess.Popen[bytes]] = set()


class WorkerFailed(Exception):
    """The call gave no result. The message says why, and quotes no prompt."""


class WorkerDied(WorkerFailed):
    """The call ran out of time, or crashed its process."""


class Pool:
    def __init__(self, size: int = 1) -> None:
        self._slots = threading.Semaphore(size)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()

    def call(
        self, target: str, *arguments: object, seconds: float, on_progress: Callable[..., None] | None = None
    ) -> Any:
        """Call `module:function` in a worker, which ends itself if that takes over `seconds`."""
        with self._slots:
            worker = self._take()
            assert worker.stdin and worker.stdout
            started = time.monotonic()
            try:
                worker.stdin.write(pickle.dumps((target, arguments, seconds)))
                worker.stdin.flush()
                while (reply := pickle.load(worker.stdout))[0] == "progress":
                    if on_progress:
                        on_progress(*reply[1])
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                _stop(worker)
                late = time.monotonic() - started >= seconds
                raise WorkerDied(f"it took over {seconds:.0f} seconds" if late else "it crashed") from None
            self._idle.append(worker)
        if reply[0] == "failure":
            raise WorkerFailed(reply[1])
        return reply[1]

    def close(self) -> None:
        with self._lock:
            while self._idle:
                _stop(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker in _running and worker.poll() is None:
                    return worker
        # -P keeps the current folder off the import path: a workspace's `yaml.py` must never run.
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])]
        try:
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise WorkerFailed(f"its process could not start ({error.strerror})") from None
        _running.add(worker)
        return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    _running.discard(worker)
    worker.kill()
    with contextlib.suppress(OSError), worker:  # Closes its pipes and waits for it.
        pass


@atexit.register
def stop_all() -> None:
    for worker in list(_running):
        _stop(worker)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)  # A forked program must start its own workers.
