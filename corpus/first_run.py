"""Does a new user's first two commands on each stock component: `python -m corpus.first_run [NAME...]`.

Each gets an empty folder, `trace init`, and then the command that it prints, with no edit in between. Exits 1 unless
every run passes and holds at least three requirements about the component itself.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus.sites import BUILT, build_stock

LEAST_HELD = 3


def first_run(site: Path) -> tuple[bool, str]:
    """Whether it went well, and a table row or what went wrong."""
    with tempfile.TemporaryDirectory() as folder:

        def trace(*words: str) -> subprocess.CompletedProcess[str]:
            command = [sys.executable, "-m", "trace_ui", *words]
            return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")

        init = trace("init", str(site))
        if init.returncode:
            return False, init.stderr
        run = trace(*shlex.split(init.stdout.rpartition("Next: trace ")[2]), "--no-frames")
        if run.returncode:
            return False, init.stdout + run.stderr
        scenarios = json.loads(Path(folder, "trace-report", "report.json").read_bytes())["scenarios"]
    held = [one for scenario in scenarios for one in scenario["candidate"]["requirements"] if one["status"] == "held"]
    # Page-wide kinds are exercised on any page, so they would not show that the component was found.
    own = [one["kind"] for one in held if one.get("target") or one.get("key")]
    names = ", ".join(scenario["name"] for scenario in scenarios)
    return len(own) >= LEAST_HELD, f"{names} | {len(held)} | {', '.join(own)}"


def main() -> int:
    build_stock()
    sites = [BUILT / "stock" / name for name in sys.argv[1:]] or sorted((BUILT / "stock").glob("*-*"))
    print("| Component | First run | Scenarios | Held | About the component |\n|---|---|---|---|---|")
    passed = 0
    for site in sites:
        well, words = first_run(site)
        passed += well
        print(f"| {site.name} | {'pass' if well else 'FAIL'} | {words} |", flush=True)
    print(f"{passed} of {len(sites)} pass with no edit.")
    return int(passed < len(sites))


if __name__ == "__main__":
    sys.exit(main())
