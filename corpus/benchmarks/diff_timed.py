"""The `trace` command, which also writes to standard error when each diff began and how many seconds it took."""

import runpy
import sys
import time
from pathlib import Path

from trace_ui.diff.model import Diff
from trace_ui.diff.recordings import compare
from trace_ui.recording.model import Recording

untimed = compare.diff_recordings


def timed(baseline: Recording, candidate: Recording, out_folder: Path) -> Diff:
    began = time.time()
    diff = untimed(baseline, candidate, out_folder)
    print(began, time.time() - began, file=sys.stderr)
    return diff


if __name__ == "__main__":
    compare.diff_recordings = timed
    runpy.run_module("trace_ui", run_name="__main__")
