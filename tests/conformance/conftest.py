"""Every test here runs in every engine, or in that of `--engine`. `--write-table` brings the docs up to date."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.conformance import table
from tests.conformance.table import NotRun
from tests.installed import need
from tests.replay.pages import notes, page
from trace_ui.driver import engines
from trace_ui.errors import UnableError
from trace_ui.scenario.browsers import ENGINES

_FEATURES = [row.feature for row in table.ROWS.values() if row.feature]
_present = {}


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("engine")
        metafunc.parametrize("engine", [chosen] if chosen else ENGINES, indirect=True)


def pytest_collection_modifyitems(config, items):
    if config.getoption("write_table"):
        items.sort(key=lambda item: item.path.name == "test_table.py")


@pytest.fixture
def engine(request):
    return need(request.param)


@pytest.fixture(scope="session")
def started():
    with ExitStack() as stack:
        yield cache(lambda engine: stack.enter_context(closing(engines.start(engine))))


@pytest.fixture
def browser(started, engine):
    return started(engine)


@pytest.fixture
def record(record, request, engine):
    """It ends the test of a row if the browser has no such thing, or names it as not on the clock."""
    marker = request.node.get_closest_marker("row")
    row = marker.args[0] if marker else table.Row("")

    def run(*arguments, **options):
        if row.feature and engine not in _present:
            found = notes(record(page(script="".join(f"note(!!{one});" for one in _FEATURES)), {}))
            _present[engine] = dict(zip(_FEATURES, found, strict=True))
        if row.feature and not _present[engine][row.feature]:
            raise NotRun("absent")
        recording = record(*arguments, **options)
        if row.named and any(row.named in source.lower() for source in recording.unheld):
            raise NotRun("named")
        return recording

    return run


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_pyfunc_call(pyfuncitem):
    marker = pyfuncitem.get_closest_marker("row")
    if not marker:
        try:
            return (yield)
        except UnableError as error:
            pytest.fail(f"Only the test of a row may be refused: {error}")
    row, engine = marker.args[0], pyfuncitem.callspec.params["engine"]
    try:
        yield
        outcome = "yes"
    except NotRun as stopped:
        outcome = str(stopped)
    except UnableError as error:
        assert f'"{row.ability}"' in str(error) and engines.title(engine) in str(error)
        outcome = "refused"
    assert outcome != "yes" or row.ability not in engines.lacks(engine), "It works, but is declared as lacking."
    if pyfuncitem.config.getoption("write_table"):
        table.write(ENGINES, row.title, engine, outcome)
    assert table.read()[row.title][engines.title(engine)] == outcome, f"If {table.PAGE} is stale, use --write-table."
    return True
