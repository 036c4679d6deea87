"""The builds that a runner has started. They stay up for later jobs."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations
from urllib.parse import urlsplit

from trace_ui.builds.resolve import Build
from trace_ui.builds.start import Started, start_build
from trace_ui.errors import TraceError


class RunningBuilds:
    def __init__(self) -> None:
        self._started: dict[str, tuple[Started, ExitStack]] = {}
        self._turn = threading.Lock()

    def start(self, builds: Sequence[Build], say: Callable[[str], None]) -> list[Started]:
        """Builds that are to be compared. One that is up already, or is named twice, starts once."""
        wanted = {repr(build): build for build in builds}
        for key, (kept, _) in list(self._started.items()):
            if key not in wanted and any(_in_the_way(kept.build, build) for build in builds):
                self._started.pop(key)[1].close()
        for key, build in wanted.items():
            if key not in self._started:
                stack = ExitStack()
                self._started[key] = stack.enter_context(start_build(build, say)), stack
            self._started[key][0].failed_scripts.clear()
        started = [self._started[repr(build)][0] for build in builds]
        for one, other in combinations(started, 2):
            if one.served and one.served == other.served and one.build.source.build != other.build.source.build:
                self.close()
                raise TraceError(
                    f"{one.build.label} and {other.build.label} both serve {one.served}, so building one replaces "
                    "the other. Give each a folder of its own."
                )
        return started

    @contextmanager
    def turn(self, started: Started, stopped: Callable[[], bool]) -> Iterator[None]:
        """Around each replay: reset the build first, and let no other replay change what was reset.

        Servers at different addresses may well share a database, so all that have a reset take turns with each other.
        """
        # By port, since one host has many names.
        reset_ports = {urlsplit(one.url).port for one, _ in self._started.values() if one.build.source.reset}
        if urlsplit(started.url).port not in reset_ports:
            yield
            return
        from trace_ui.builds.command import run_reset_command

        with self._turn:
            if not stopped():
                run_reset_command(started.build, started.url, stopped)
            yield

    def close(self) -> None:
        with ExitStack() as stack:
            while self._started:
                stack.enter_context(self._started.popitem()[1][1])


def _in_the_way(kept: Build, wanted: Build) -> bool:
    """Starting the wanted one may need the kept one's address, or overwrite its files."""
    old, new = kept.source, wanted.source
    if old.command and old.url and old.url == new.url and new.command:
        return True
    return kept.folder == wanted.folder and old.git == new.git and bool(new.build) and old.build != new.build
