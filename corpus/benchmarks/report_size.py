"""How large a report is, and what writing it costs next to the replay that it shows.

python corpus/benchmarks/report_size.py
"""

import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import trace_ui
from trace_ui.report.outputs import write_reports

ROOT = Path(__file__).parents[2]
INSPECTOR = ROOT / "fixtures" / "inspector"
EXAMPLE = ROOT / "scenarios" / "reopen-after-resize.scenario.json"


def busy_session(seconds: int) -> dict[str, Any]:
    """Opens and closes the panel, often in mid-motion and at new window widths, so that few pictures repeat."""
    chance = random.Random(1)
    actions: list[dict[str, Any]] = []
    elapsed_ms = 0.0
    while elapsed_ms < seconds * 1000:
        if chance.random() < 0.15:
            actions.append({"kind": "resize", "width": chance.randrange(860, 961), "height": 600})
        wait_ms = chance.choice([100, 150, 700, 900, 1100])
        actions += [{"kind": "click", "target": "trigger"}, {"kind": "wait", "ms": wait_ms}]
        elapsed_ms += wait_ms
    return json.loads(EXAMPLE.read_text(encoding="utf-8")) | {"name": f"{seconds} s session", "actions": actions}


def measure(scenario: Path | dict[str, Any], frames: bool = True) -> str:
    builds = {"baseline": str(INSPECTOR), "candidate": f"{INSPECTOR}?bug=stale-origin"}
    with tempfile.TemporaryDirectory() as out:
        folder = Path(out)
        start = time.perf_counter()
        result = trace_ui.run(scenario, **builds, out=folder, frames=frames)
        ran = time.perf_counter()
        write_reports(result, folder)
        share = (time.perf_counter() - ran) / (ran - start)
        pictures = list(folder.glob("frames/*.png"))
        return (
            f"| {result.scenarios[0].name}{'' if frames else ', --no-frames'} | {len(pictures)} "
            f"| {sum(path.stat().st_size for path in pictures) / 1e6:.1f} MB "
            f"| {(folder / 'report.html').stat().st_size / 1e6:.1f} MB | {share:.0%} |"
        )


if __name__ == "__main__":
    print("| Run | Distinct pictures | As PNG files | Report | Share of the run's time |\n|---|---|---|---|---|")
    print(measure(EXAMPLE))
    print(measure(busy_session(60)))
    print(measure(busy_session(60), frames=False))
