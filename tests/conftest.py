import json
from itertools import count
from pathlib import Path

import pytest

from trace_ui.builds.server import serve
from trace_ui.driver.chromium.browser import Browser
from trace_ui.replay.session import replay
from trace_ui.scenario.model import Scenario


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRACE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def browser():
    with Browser() as started:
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
        parsed = Scenario.model_validate_json(json.dumps({"actions": [], "requirements": [], **scenario}))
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
