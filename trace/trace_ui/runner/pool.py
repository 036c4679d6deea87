"""Hands work to browsers, here or on a cluster, and tells them where the builds are."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Protocol, TypeVar

from trace_ui.builds.resolve import Build
from trace_ui.builds.start import Started, start_builds
from trace_ui.driver.chromium.browser import Browser
from trace_ui.explore.saving import files_of
from trace_ui.report.progress import Progress
from trace_ui.runner.processes import Processes
from trace_ui.runner.trials import Stage
from trace_ui.scenario.load import Loaded

T = TypeVar("T")


class Pool(Protocol):
    @property
    def count(self) -> int:
        """How many can work at once."""

    def submit(self, work: Callable[[Stage, Browser], T]) -> Future[T]: ...


class _LocalPool:
    def __init__(self, processes: Processes, stage: Stage) -> None:
        self.count = processes.count
        self._processes = processes
        self._stage = stage

    def submit(self, work: Callable[[Stage, Browser], T]) -> Future[T]:
        return self._processes.submit(partial(work, self._stage))


@contextmanager
def open_pool(
    builds: Sequence[Build], scenarios: Sequence[Loaded], where: Processes | str, progress: Progress
) -> Iterator[tuple[Pool, list[Started]]]:
    """Start the builds. `where` is the local processes, which end with the block, or a Dask scheduler's address."""
    with ExitStack() as stack:
        if isinstance(where, str):
            from trace_ui.runner.cluster import Cluster

            progress.step("Connecting to the cluster")
            cluster = stack.enter_context(Cluster(where))
        started = stack.enter_context(start_builds(builds, progress.step))
        if isinstance(where, str):
            cluster.ship(started, scenarios)
            yield cluster, started
        else:
            # Replays talk to the builds, so they end first.
            stack.callback(where.close)
            yield _LocalPool(where, Stage(tuple(one.url for one in started), scenario_files(scenarios))), started


def scenario_files(scenarios: Sequence[Loaded]) -> dict[str, dict[str, str]]:
    """As `Stage.files` on this machine."""
    files: dict[str, dict[str, str]] = {}
    for loaded in scenarios:
        found = {path: str(loaded.folder / path) for path in files_of(loaded.scenario)}
        files.setdefault(str(loaded.folder), {}).update(found)
    return files
