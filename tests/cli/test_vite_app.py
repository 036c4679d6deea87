"""A React app with Motion, a lazy route, a web font and a sign-in, through its dev server and through a git ref."""

import json
import os
import shutil
import subprocess

import pytest

from tests.cli.process import ROOT, contents, trace
from trace_ui.recording import store


@pytest.mark.parametrize("build", ["notes@dev", "notes@head"])
def test_it_replays_identically_eight_times(tmp_path, build):
    app = shutil.copytree(ROOT / "corpus/vite-app", tmp_path / "app", ignore=shutil.ignore_patterns("node_modules"))
    for words in ("init -q", "add .", "-c user.name=Trace -c user.email=trace@example.test commit -qm App"):
        subprocess.run(["git", *words.split()], cwd=app, check=True)
    environment = os.environ | {"NOTES_PASSWORD": "open sesame", "TRACE_CACHE_DIR": str(tmp_path / "cache")}
    assert trace(app, "fixtures", "add", "manifest.json").returncode == 0
    done = trace(app, "calibrate", "notes.scenario.json", "--build", build, env=environment)

    assert done.returncode == 0, done.stdout + done.stderr
    out = app / "trace-calibration"
    (context,) = json.loads((out / "calibration.json").read_bytes())["contexts"]
    assert context["exactMatches"] == 7
    recording = store.load(out, context["replays"][0]["recording"])
    assert (recording.unheld, recording.errors) == ([], [])
    assert {"Script", "Font", "Fetch"} <= {exchange.kind for exchange in recording.exchanges}
    assert len(set(recording.pictures)) > 30
    assert not any(b"sesame" in content for content in contents(out).values())
