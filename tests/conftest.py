import json
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from trace_ui.builds.server import serve
from trace_ui.driver import engines
from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import UnableError
from trace_ui.replay.session import replay
from trace_ui.scenario.browsers import ENGINES
from trace_ui.scenario.model import Scenario


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, help="The engine of the `browser` and `record` fixtures.")
    parser.addoption("--write-table", action="store_true", help="Put what tests/conformance finds into the docs.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except UnableError as error:
        if not item.config.getoption("engine"):
            raise
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRACE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def browser(pytestconfig):
    with closing(engines.start(pytestconfig.getoption("engine") or "chromium")) as started:
        yield started


@pytest.fixture(scope="session")
def portable_browser():
    with Browser(portable=True) as started:
        yield started


@pytest.fixture
def record(browser, tmp_path):
    """Replay a scenario on a page's HTML, a dict of files, a folder or a URL."""
    numbers = count()

    def run(site, scenario, *, frames=False, browser=browser, **options):
        context = {"browser": browser.engine, **scenario.get("context", {})}
        parsed = Scenario.model_validate_json(
            json.dumps({"actions": [], "requirements": [], **scenario, "context": context})
        )
        options["frames_folder"] = tmp_path / "frames" if frames else None
        if isinstance(site, str) and site.startswith("http"):
            return replay(browser, parsed, site, **options)
        if not isinstance(site, Path):
            files = {"index.html": site} if isinstance(site, str) else site
            site = tmp_path / f"site-{next(numbers)}"
            site.mkdir()
            for name, content in files.items():
                (site / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with serve(site) as url:
            return replay(browser, parsed, url, **options)

    return run
