"""Twenty scenario tests under pytest, against one `trace run` of them.

python corpus/benchmarks/pytest_speed.py, with the Python of an environment that has Trace's wheel and pytest.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

PAGE = """<!doctype html><style>dialog[open] { animation: in .2s } @keyframes in { from { opacity: 0 } }</style>
<button data-trace-id=open onclick="panel.showModal()">Open</button><dialog data-trace-id=panel id=panel>Hello</dialog>
"""
COMMANDS = {"trace run": ["trace_ui", "run", "scenarios", "--candidate", "dist"], "pytest": ["pytest", "-q"]}


def write_project(folder: Path) -> None:
    (folder / "dist").mkdir()
    (folder / "scenarios").mkdir()
    (folder / "dist/index.html").write_text(PAGE)
    (folder / "pytest.ini").write_text("[pytest]\ntrace_candidate = dist\n")
    for number in range(20):
        actions = [{"kind": "click", "target": "open"}, {"kind": "wait", "ms": 300 + number}]
        scenario = {"actions": actions, "requirements": [{"kind": "geometry-fits", "target": "panel"}]}
        (folder / f"scenarios/{number}.scenario.json").write_text(json.dumps(scenario))


def cpu_s() -> float:
    """Of the processes that have been waited for, which leaves out some of a browser's."""
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def main() -> None:
    print("| Round | Command | Seconds | CPU seconds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder))
        # In the first, pytest compiles Trace anew, as it does every plugin.
        for round_number in (1, 2):
            for name, command in COMMANDS.items():
                began_s, began_cpu_s = time.monotonic(), cpu_s()
                subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True)
                print(f"| {round_number} | {name} | {time.monotonic() - began_s:.1f} | {cpu_s() - began_cpu_s:.1f} |")


if __name__ == "__main__":
    main()
