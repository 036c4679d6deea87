"""Small pages to search, and ways of watching the processes that do it."""

import json
import time
from contextlib import suppress

import psutil

# Opened for the second time, the panel sticks out of the viewport, unless the address ends in ?good.
PAGE = """<!doctype html>
<button id="more" onclick="panel.hidden = !panel.hidden; if (!panel.hidden && opened++ && !location.search) slip()">
  More</button>
<div data-trace-id="panel" id="panel" hidden style="position: fixed; top: 50px; left: 20px; width: 99px; height: 80px">
</div>
<script>let opened = 0; const slip = () => (panel.style.left = "900px");</script>
"""
SCENARIO = {
    "viewport": {"width": 320, "height": 200},
    "fuzz": {"maxInputs": 8, "kinds": ["click", "press"]},
    "actions": [],
    "requirements": [{"kind": "geometry-fits", "target": "panel"}],
}


def write_site(folder, page=PAGE, **changes):
    """The folder site/, and s.json."""
    (folder / "site").mkdir(exist_ok=True)
    (folder / "site/index.html").write_text(page, encoding="utf-8")
    (folder / "s.json").write_text(json.dumps(SCENARIO | changes), encoding="utf-8")
    return folder


def read(path):
    return json.loads(path.read_bytes())


def findings(folder):
    """All that a campaign found, without what depends on the clock or the folder."""
    result = {
        key: value for key, value in read(folder / "fuzz.json").items() if "econds" not in key and key != "folder"
    }
    return result, [read(folder / failure["scenario"]) for failure in result["failures"]]


def eventually(condition, limit_s=120):
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def renderers(pid):
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("--type=renderer" in " ".join(process.cmdline()))
    return found


def all_ended(processes):
    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return not any(map(running, processes))
