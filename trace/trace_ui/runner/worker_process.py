"""A worker in a process of its own. Judging every frame is Python's work, which threads would not share out.

It is a plain subprocess: multiprocessing's would import the caller's script again, and a pool such as loky's fails all
its tasks when one process dies. It ends, with its browser, as soon as its input closes: so also when Trace is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING, NoReturn, cast

from trace_ui.errors import TraceError
from trace_ui.runner.worker import Answer, Conclude, LocalWorker, lost
from trace_ui.scenario.browsers import Engine, chosen_engines

if TYPE_CHECKING:
    from trace_ui.runner.replay import Replay

_EXIT_LIMIT_S = 5


class WorkerProcess:
    def __init__(self, first: Engine | None = None) -> None:
        # In a group of its own, so that Ctrl-C reaches only Trace, which then decides what becomes of the work.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __spec__.name, *filter(None, [first])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def play(self, replay: "Replay", conclude: Conclude, variables: Mapping[str, str | None] | None = None) -> Answer:
        """The process may have started long ago, so the `variables` that the replay reads go along."""
        message = pickle.dumps((sendable(replay), conclude, variables_of(replay) if variables is None else variables))
        try:
            pickle.dump(message, self._input)
            self._input.flush()
            answer = pickle.loads(pickle.load(self._output))
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return lost(replay, conclude, "A worker process stopped in the middle of the replay. Run again.")
        if isinstance(answer, Exception):
            raise answer
        return cast(Answer, answer)

    def close(self) -> None:
        with suppress(OSError):
            self._input.close()
        try:
            self._process.wait(_EXIT_LIMIT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._output.close()


def sendable(replay: "Replay") -> "Replay":
    """Without what only has a meaning in this process."""
    options = replace(replay.options, on_picture=None, scenario_folder=replay.options.scenario_folder.absolute())
    return replace(replay, options=options, on_action=None)


def variables_of(replay: "Replay") -> dict[str, str | None]:
    """Of the environment, only what the scenario names."""
    from trace_ui.replay.secrets.scenarios import variables

    return {name: os.environ.get(name) for name in variables(replay.scenario)}


class _Server:
    """The other end."""

    def __init__(self) -> None:
        self._worker = LocalWorker()
        self._inbox: SimpleQueue[bytes] = SimpleQueue()

    def serve(self) -> NoReturn:
        # Whatever prints must not get into the answers. On Windows, whatever touches a stream that is being read hangs.
        source, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=self._end).start())
        threading.Thread(target=self._listen, args=[source], daemon=True).start()
        with suppress(TraceError):
            for engine in chosen_engines(sys.argv[1:]):
                self._worker.browser(engine)
        # It loads while the browser starts.
        import_module("trace_ui.runner.replay")
        try:
            while True:
                pickle.dump(self._answer(self._inbox.get()), output)
                output.flush()
        finally:
            self._end()

    def _answer(self, message: bytes) -> bytes:
        try:
            replay, conclude, variables = pickle.loads(message)
            for name, value in variables.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
            return pickle.dumps(self._worker.play(replay, conclude))
        except (TraceError, OSError) as error:
            return pickle.dumps(error)
        except Exception:
            return pickle.dumps(RuntimeError(f"In a worker process:\n{traceback.format_exc()}"))

    def _listen(self, stream: IO[bytes]) -> None:
        try:
            while True:
                self._inbox.put(pickle.load(stream))
        finally:
            self._end()

    def _end(self) -> NoReturn:
        self._worker.close()
        os._exit(0)


if __name__ == "__main__":
    _Server().serve()
