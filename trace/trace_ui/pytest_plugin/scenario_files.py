"""Scenario files as tests."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from trace_ui.errors import TraceError
from trace_ui.pytest_plugin import ENGINE, setting
from trace_ui.scenario.files.extending import lineage
from trace_ui.scenario.files.jsonfile import read_json
from trace_ui.scenario.load import Loaded, load_scenarios, scenario_files

if TYPE_CHECKING:
    from trace_ui.pytest_plugin.fixture import Trace
    from trace_ui.result import ScenarioResult

# More would keep the cores busier, but the first of them waits for all, and may have a time limit.
_TOGETHER = 10
_SCENARIO = pytest.StashKey[Loaded]()
_JUDGED = pytest.StashKey[tuple["ScenarioResult", Path]]()


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            contexts = load_scenarios([self.path], setting(self.config, "browser"))
        except TraceError as error:
            if self._is_shared_part():
                return
            raise self.CollectError(str(error)) from None
        test = _test_on_live_server if setting(self.config, "candidate") == "live_server" else _test
        for loaded in contexts:
            item = ScenarioTest.from_parent(self, name=loaded.scenario.name.replace("::", ":"), callobj=test)
            item.stash[_SCENARIO], item.stash[ENGINE] = loaded, loaded.scenario.context.browser
            yield item

    def _is_shared_part(self) -> bool:
        for path in scenario_files(self.config.rootpath):
            with suppress(TraceError):
                for base in lineage(read_json(path))[:-1]:
                    if base.path.resolve() == self.path.resolve() and "actions" not in base.value:
                        return True
        return False


class ScenarioTest(pytest.Function):
    """A function, so that the project's automatic fixtures apply to it."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def companions(self) -> list[pytest.Item]:
        """This test, and the next ones if they can be replayed beside it: nothing is to be done between them."""
        fixtures = self._fixtureinfo.name2fixturedefs
        own_set_up = any(found[-1].scope != "session" for name, found in fixtures.items() if name != "trace")
        if own_set_up or hasattr(self.config, "workerinput"):
            return [self]

        def alike(item: pytest.Item) -> bool:
            same = isinstance(item, ScenarioTest) and item._fixtureinfo.name2fixturedefs == fixtures
            return same and _JUDGED not in item.stash and not any(item.iter_markers())

        items = self.session.items
        return [self, *takewhile(alike, items[items.index(self) + 1 :][: _TOGETHER - 1])]


def _test(trace: "Trace", request: pytest.FixtureRequest) -> None:
    from trace_ui.pytest_plugin.fixture import demand_pass, show_run
    from trace_ui.result import Result

    item = request.node
    if _JUDGED not in item.stash:
        together = item.companions()
        # What stops one of them must not fail the others.
        if (problem := _judge(trace, together)) and (len(together) == 1 or (problem := _judge(trace, [item]))):
            pytest.fail(problem, pytrace=False)
    judged, out = item.stash[_JUDGED]
    # A plugin that runs a test again expects a new replay.
    del item.stash[_JUDGED]
    demand_pass(Result(verdict=judged.verdict, scenarios=(judged,)), out, show_run)


def _test_on_live_server(trace: "Trace", request: pytest.FixtureRequest, live_server: object) -> None:
    """pytest-django only opens the database to a test that names the fixture."""
    _test(trace, request)


def _judge(trace: "Trace", items: list[pytest.Item]) -> str | None:
    """Gives what kept it from doing so."""
    try:
        result, out = trace.replay([item.stash[_SCENARIO] for item in items], browser=None)
    except TraceError as error:
        return str(error)
    for item, judged in zip(items, result.scenarios, strict=True):
        item.stash[_JUDGED] = judged, out
    return None
