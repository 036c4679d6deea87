"""Whether the diff labels known changes to a real library, from Trace's replays and from Playwright's videos.

    python -m corpus.sites
    python -m corpus.benchmarks.diff_sonner [runs | record | videos] [FOLDER]

Sonner 2.0.3 lifts hovered toasts by 8 px and 2.0.4 does not. The other changes are planted on 2.0.4 as CSS. Videos
are recorded in real time, so they need a quiet machine. Those already in FOLDER are used again. Exits 1 on a miss.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from corpus.sites import BUILT, CORPUS
from trace_ui.builds.server import serve
from trace_ui.driver.chromium.locate import find_browser

Findings = list[dict[str, Any]]

SCENARIO = CORPUS / "real/sonner-lift/scenario.json"
TAKES = range(3)
PLANTED = {
    "flash": "[data-sonner-toast] { animation: dim 75ms 150ms } @keyframes dim { from, to { filter: brightness(.6) } }",
    "bold": "[data-sonner-toast] [data-title] { font-weight: 700 !important }",
    "slow": "[data-sonner-toast], [data-sonner-toast] > * { transition-duration: 700ms !important }",
}
BUILDS = ("2.0.3", "2.0.4", *PLANTED)


def site(folder: Path, build: str) -> Path:
    source = BUILT / "real/sonner-lift" / ("bad" if build == "2.0.3" else "good")
    copy = Path(shutil.copytree(source, folder / "sites" / build, dirs_exist_ok=True))
    page = (source / "index.html").read_text("utf-8")
    (copy / "index.html").write_text(page.replace("</style>", f"{PLANTED.get(build, '')}</style>"), "utf-8")
    return copy


def trace(out: Path, *arguments: str | Path) -> Findings:
    done = subprocess.run([sys.executable, "-m", "trace_ui", *arguments, "--out", out], capture_output=True, text=True)
    if done.returncode == 2:
        sys.exit(done.stdout + done.stderr)
    report = json.loads((out / "report.json").read_text("utf-8"))
    return list(report.get("scenarios", [report])[0]["diff"]["findings"])


def is_right(before: str, after: str, findings: Findings, *, exact: bool) -> bool:
    """Each change is there under its label, and nothing else is. Only Trace's own recordings can name a cause."""
    found = {label: [each for each in findings if each["label"] == label] for label in (f["label"] for f in findings)}
    lifted = before == "2.0.3" != after
    moves = found.pop("moved", [])
    if [(round(each["dx"]), round(each["dy"])) for each in moves] != [(0, 8)] * lifted:
        return False
    match after if after != before else None:
        case "flash":
            planted = len(found.pop("darker", ())) == 3
        case "bold":
            titles = found.pop("changed", [])
            named = not exact or all("font-weight" in each["sentence"] for each in titles)
            inside = all(any(t["fromMs"] < m["toMs"] and m["fromMs"] < t["toMs"] for t in titles) for m in moves)
            planted = bool(titles) and named and inside
        case "slow":
            timings = found.pop("timing", [])
            planted = bool(timings) and all(each["lagMs"] > 0 for each in timings)
        case _:
            planted = True
    return planted and not found


def verdict(before: str, after: str, findings: Findings, *, exact: bool) -> bool:
    right = is_right(before, after, findings, exact=exact)
    print(f"{'right' if right else 'WRONG'}  {before} against {after}")
    for each in findings:
        print(f"         {each['label']}: {each['sentence']}")
    return right


def runs(folder: Path) -> Iterator[bool]:
    pairs = [("2.0.3", "2.0.4"), ("2.0.4", "2.0.4"), *((old, new) for new in PLANTED for old in ("2.0.3", "2.0.4"))]
    for before, after in pairs:
        builds = "--baseline", site(folder, before), "--candidate", site(folder, after)
        yield verdict(before, after, trace(folder / f"run-{before}-{after}", "run", SCENARIO, *builds), exact=True)


def perform(page: Page) -> None:
    """The scenario as a Playwright user would write it, with a pause for the page at rest at the start."""
    scenario = json.loads(SCENARIO.read_text("utf-8"))
    page.wait_for_timeout(500)
    for action in scenario["actions"]:
        match action:
            case {"kind": "wait", "ms": ms}:
                page.wait_for_timeout(ms)
            case {"kind": "move", "x": x, "y": y}:
                page.mouse.move(x, y)
            case {"kind": kind, "target": target}:
                getattr(page, kind)(scenario["targets"].get(target, f"[data-trace-id={target}]"))


def video(folder: Path, build: str, take: int) -> Path:
    return folder / f"{build}-{take}.webm"


def record(folder: Path) -> None:
    wanted = [(build, take) for take in TAKES for build in BUILDS if not video(folder, build, take).exists()]
    if not wanted:
        return
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_browser()) as browser:
        for build, take in wanted:
            size: Any = {"width": 960, "height": 600}
            with serve(site(folder, build)) as url:
                with browser.new_context(viewport=size, record_video_dir=folder, record_video_size=size) as context:
                    page = context.new_page()
                    page.goto(url)
                    perform(page)
                assert page.video
                Path(page.video.path()).rename(video(folder, build, take))


def videos(folder: Path) -> Iterator[bool]:
    """With no action log and no pooled noise, which is the least that a user can give."""
    record(folder)
    pairs = [("2.0.3", take, "2.0.4", take) for take in TAKES]
    pairs += [(old, take, new, take) for new in PLANTED for old in ("2.0.3", "2.0.4") for take in TAKES]
    # A flash of 75 ms falls on one or two frames by chance, so two videos of it do differ.
    pairs += [(each, one, each, other) for each in BUILDS if each != "flash" for one, other in combinations(TAKES, 2)]
    for before, one, after, other in pairs:
        findings = trace(folder / "comparison", "compare", video(folder, before, one), video(folder, after, other))
        yield verdict(before, after, findings, exact=False)


def main(part: str = "all", keep: str | None = None) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(keep or scratch)
        if part == "record":
            return record(folder)
        results = [right for judge in (runs, videos) if part in ("all", judge.__name__) for right in judge(folder)]
    print(f"{sum(results)} of {len(results)} right")
    sys.exit(not all(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
