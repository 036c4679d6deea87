"""Whether the diff labels known changes in Playwright's videos of dark pages that are full of text.

    python -m corpus.benchmarks.diff_dark [tuning | unseen] [FOLDER] [SEED]

The two sets share no page. Tune on the first only. Videos are recorded in real time, so they need a quiet machine.
Those already in FOLDER are used again.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from corpus.benchmarks.diff_dark_pages import LOOKS, html
from trace_ui.diff.media.compare_videos import diff_videos
from trace_ui.diff.media.video import open_videos
from trace_ui.diff.model import Finding
from trace_ui.diff.pixels.arrays import Box
from trace_ui.driver.chromium.locate import find_browser

SETS = {"tuning": list(LOOKS)[:5], "unseen": list(LOOKS)[5:]}
TAKES = ("same-0", "same-1", "same-2")
# The label, and a script that plants the change and returns its element. `line` is in sight all the time.
PLANTED = {
    "word": (
        "changed",
        """const word = [...line.children].sort((a, b) => b.innerText.length - a.innerText.length)[0];
        const was = word.getBoundingClientRect().width, letters = word.innerText.length;
        word.innerText = 'pseudonym'.slice(0, letters);
        word.style.letterSpacing = (was - word.getBoundingClientRect().width) / letters + 'px';
        return word;""",
    ),
    "shift": ("moved", "line.style.left = '-4px'; return line;"),
    "hide": ("removed", "line.style.visibility = 'hidden'; return line;"),
    "dim": ("darker", "line.style.opacity = 0.65; return line;"),
    "badge": (
        "added",
        """const badge = document.querySelector('header').appendChild(document.createElement('span'));
        badge.innerText = '3 unsaved';
        return badge;""",
    ),
    "slow": ("timing", "panel.style.transitionDuration = '750ms'; return panel;"),
}


def _planting(build: str, choice: float) -> str:
    return f"""<script>window.planted = (() => {{
    const lines = [...document.querySelectorAll('.line')].filter(each => {{
        const box = each.getBoundingClientRect();
        return box.top > 190 && box.bottom < 570 && box.right < 630;
    }});
    const line = lines[Math.floor({choice} * lines.length)], panel = document.querySelector('aside');
    {PLANTED[build][1] if build in PLANTED else "return line;"} }})()</script>"""


def _record(browser: Browser, video: Path, name: str, build: str, seed: int) -> None:
    """Beside the video goes each place at which the planted element came to rest."""
    rng = Random(f"{name} {seed}")
    source = html(name, rng) + _planting(build, Random(f"{name} {build} {seed}").random())
    # The recorder starts afresh with a coarse key frame after about 5 s, which the longer sessions take in.
    steps = [("button", 1100), ("header a", 800), ("button", rng.choice([1100, 2600]))]
    size: Any = {"width": 960, "height": 600}
    places = []
    with browser.new_context(viewport=size, record_video_dir=video.parent, record_video_size=size) as context:
        page = context.new_page()
        page.set_content(source)
        page.wait_for_timeout(600)
        for target, pause_ms in steps:
            page.click(target)
            page.wait_for_timeout(pause_ms)
            places.append(page.evaluate("(b => [b.left, b.top, b.right, b.bottom])(planted.getBoundingClientRect())"))
    assert page.video
    video.with_suffix(".json").write_text(json.dumps(places), "utf-8")
    Path(page.video.path()).rename(video)


def record(folder: Path, name: str, seed: int) -> dict[str, Path]:
    videos = {build: folder / f"{name}-{seed}-{build}.webm" for build in (*TAKES, *PLANTED)}
    if wanted := [build for build, video in videos.items() if not video.exists()]:
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_browser()) as browser:
            for build in wanted:
                _record(browser, videos[build], name, build, seed)
    return videos


def outcome(build: str, video: Path, findings: Sequence[Finding]) -> tuple[bool, int]:
    """Whether the change is there under its label and in its place, and how many other findings there are."""
    if build not in PLANTED:
        return True, len(findings)
    places = [Box(*map(round, each)).grown(16) for each in json.loads(video.with_suffix(".json").read_text("utf-8"))]

    def is_planted(finding: Finding) -> bool:
        if finding.label != PLANTED[build][0]:
            return False
        if finding.label == "timing":
            return (finding.lag_ms or 0) > 0 and any(Box.covering(finding.region, 1).within(p).area for p in places)
        amount = finding.label != "moved" or (round(finding.dx or 0), round(finding.dy or 0)) == (-4, 0)
        return amount and any(Box.covering(finding.region, 1).share_in(place) > 0.5 for place in places)

    hits = sum(map(is_planted, findings))
    return hits > 0, len(findings) - hits


def pairs() -> Iterator[tuple[str, str]]:
    yield from combinations(TAKES, 2)
    yield from zip(TAKES * 2, PLANTED, strict=True)


def main(part: str = "unseen", keep: str | None = None, seed: str = "0") -> None:
    results = []
    with TemporaryDirectory() as scratch:
        for name in SETS[part]:
            videos = record(Path(keep or scratch), name, int(seed))
            for before, after in pairs():
                old, new = open_videos([videos[before], videos[after]])
                findings = diff_videos(old, new, Path(scratch)).findings
                found, false = outcome(after, videos[after], findings)
                results.append((found, false))
                if false or not found:
                    print(
                        f"WRONG  {name}: {before} against {after}", *(each.sentence for each in findings), sep="\n   "
                    )
    right = sum(found and not false for found, false in results)
    missed, false = sum(not found for found, _ in results), sum(false for _, false in results)
    print(f"{right} of {len(results)} right, {missed} changes missed, {false} false findings")


if __name__ == "__main__":
    main(*sys.argv[1:])
