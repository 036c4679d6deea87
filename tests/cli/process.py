"""Runs `trace` as a user does: as a process, in a folder."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TRACE = [sys.executable, "-m", "trace_ui"]
NO_SANDBOX = "Note: the browser runs without its sandbox, which cannot start here. Open only pages that you trust.\n"

PAGE = """<!doctype html>
<button data-trace-id="trigger" onclick="panel.hidden = false">Open</button>
<div data-trace-id="panel" id="panel" hidden
     style="position: fixed; top: 50px; left: %dpx; width: 100px; height: 80px; background: teal"></div>
"""
OPEN_PANEL = {
    "viewport": {"width": 320, "height": 200},
    "actions": [{"kind": "click", "target": "trigger"}],
    "requirements": [{"kind": "geometry-fits", "target": "panel"}],
}


def trace(folder, *arguments, **options):
    return subprocess.run(
        [*TRACE, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", timeout=200, **options
    )


def complaints(stderr):
    """All but the note that depends on the machine."""
    return stderr.replace(NO_SANDBOX, "", 1)


def write_project(folder):
    """good.html, bad.html (whose panel sticks out by 30 px) and open.scenario.json."""
    (folder / "good.html").write_text(PAGE % 20)
    (folder / "bad.html").write_text(PAGE % 250)
    write_scenario(folder, "open")
    return folder


def write_scenario(folder, stem, **changes):
    (folder / f"{stem}.scenario.json").write_text(json.dumps(OPEN_PANEL | changes))
    return f"{stem}.scenario.json"


def report(folder):
    return json.loads((folder / "report.json").read_bytes())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def one_message(done, code=2):
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert done.stderr.count("Error:") == 1
    return done.stderr
