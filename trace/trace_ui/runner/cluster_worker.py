"""What runs inside a Dask worker. Each batch gets its own files, servers and browsers, which go when it does."""

import pickle
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from trace_ui.builds.server import serve
from trace_ui.builds.urls import join
from trace_ui.errors import TraceError
from trace_ui.explore.saving import files_of, with_files
from trace_ui.runner.cluster_files import Packed, unpack
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.worker import Answer, Conclude
from trace_ui.runner.worker_process import WorkerProcess
from trace_ui.version import VERSION

# A client that was killed says no goodbye.
_IDLE_LIMIT_S = 30

_lock = threading.Lock()
_workspaces: dict[str, "_Workspace"] = {}


class _Workspace:
    def __init__(self) -> None:
        self.stack = ExitStack()
        self.busy = 0
        self.used_s = time.monotonic()
        self._root = self.stack.enter_context(tempfile.TemporaryDirectory(prefix="trace-cluster-"))
        self._places: dict[object, str] = {}
        self._idle: list[WorkerProcess] = []

    def play(
        self, replay: Replay, conclude: Conclude, variables: Mapping[str, str | None], site: Packed, files: Packed
    ) -> tuple[Answer, dict[str, bytes], bytes | None]:
        """With the pictures and layouts that it wrote, and its HAR file."""
        options = replay.options
        with _lock:
            here = self._placed(replay, site, files)
            if not self._idle:
                self._idle.append(WorkerProcess(replay.scenario.context.browser))
                self.stack.callback(self._idle[-1].close)
            worker = self._idle.pop()
        with tempfile.TemporaryDirectory(dir=self._root) as scratch:
            frames, har = Path(scratch, "frames"), Path(scratch, "answers.har")
            outputs = replace(
                options, frames_folder=options.frames_folder and frames, record_har=options.record_har and har
            )
            answer = None
            try:
                answer = worker.play(
                    replace(here, options=outputs),
                    partial(_as_asked, replay, files_of(here.scenario), conclude),
                    variables,
                )
            finally:
                if answer and not answer.crashed:
                    self._idle.append(worker)
                else:
                    worker.close()
            written = {path.name: path.read_bytes() for path in frames.glob("*")}
            return answer, written, har.read_bytes() if har.exists() else None

    def _placed(self, replay: Replay, site: Packed, files: Packed) -> Replay:
        """With this machine's copies of the build and of the scenario's files."""
        started, places = replay.build, self._places
        if started.served:
            if started.url not in places:
                folder = unpack(site, Path(tempfile.mkdtemp(dir=self._root)))
                places[started.url] = self.stack.enter_context(serve(folder, started.build.page))
            started = replace(started, url=join(places[started.url], started.build.source.path))
        paths = {}
        for path, content in files.items():
            if (key := (replay.options.scenario_folder, path)) not in places:
                name = Path(path).name
                places[key] = str(unpack({name: content}, Path(tempfile.mkdtemp(dir=self._root))) / name)
            paths[path] = places[key]
        options = replace(replay.options, uploads={path: paths.get(path, path) for path in replay.options.uploads})
        return replace(replay, scenario=with_files(replay.scenario, paths), build=started, options=options)


def _as_asked(replay: Replay, copies: list[str], conclude: Conclude, outcome: Outcome) -> Any:
    """Conclude with the client's paths in place of this machine's."""
    if recording := outcome.recording:
        paths = dict(zip(copies, files_of(replay.scenario), strict=True))
        scenario, folder = with_files(recording.scenario, paths), replay.options.frames_folder
        outcome = replace(outcome, recording=structs.replace(recording, scenario=scenario, folder=folder))
    return conclude(outcome)


def play(batch: str, version: str, task: bytes, site: Packed, files: Packed) -> bytes:
    """The pickled answer or TraceError. Dask would log one that was raised, although it is only bad input."""
    if version != VERSION:
        return pickle.dumps(
            TraceError(f"A worker has Trace {VERSION}, and this is {version}. Install the same on all.")
        )
    with _lock:
        if batch not in _workspaces:
            _workspaces[batch] = _Workspace()
            threading.Thread(target=_release_when_idle, args=[batch, _workspaces[batch]], daemon=True).start()
        workspace = _workspaces[batch]
        workspace.busy += 1
    try:
        replay, conclude, variables = pickle.loads(task)
        return pickle.dumps(workspace.play(replay, conclude, variables, site, files))
    except TraceError as error:
        return pickle.dumps(error)
    finally:
        with _lock:
            workspace.busy, workspace.used_s = workspace.busy - 1, time.monotonic()


def release(batch: str) -> None:
    with _lock:
        workspace = _workspaces.pop(batch, None)
    if workspace:
        workspace.stack.close()


def _release_when_idle(batch: str, workspace: _Workspace) -> None:
    while True:
        time.sleep(1)
        with _lock:
            if _workspaces.get(batch) is not workspace:
                return
            if not workspace.busy and time.monotonic() - workspace.used_s > _IDLE_LIMIT_S:
                del _workspaces[batch]
                break
    workspace.stack.close()
