"""Saved runs made without a browser, in which every pixel of every frame is known."""

import cv2
import msgspec
import numpy as np

from trace_ui.checks.build_result import build_result
from trace_ui.checks.verdict import decide, overall
from trace_ui.diff.model import Alignment, CheckpointDiff, Diff, Finding
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import ActionRecord, Capture, Exchange, FocusState, Match, Recording, Sample
from trace_ui.report.outputs import write_reports
from trace_ui.report.run_folder import Replayed, add_scenario, recording_file
from trace_ui.result import Result, ScenarioResult
from trace_ui.scenario.model import Scenario

FRAMES = 120
RESIZE, CLICK, CHECKPOINT = 10, 40, 70
OPENING = CLICK + 1
FINDING_PAIR = (43, 46)
HOSTILE = "</script><!--<script><img src=x onerror=alert(1)> **[a](b)** | ``` ]]> @team #1 \x1b[31m\x00\n\u202e{{ 7 }}"
TRIGGER = Rect(120, 20, 60, 24)
PANEL = Rect(100, 70, 120, 100)


def scenario(target="panel", **more):
    return Scenario.model_validate(
        {
            "name": "reopen",
            "viewport": {"width": 360, "height": 200},
            "requests": [{"key": target, "on": {"kind": "click"}, "state": "open"}],
            "actions": [
                {"kind": "resize", "width": 320, "height": 200},
                {"kind": "click", "target": "trigger"},
                {"kind": "checkpoint", "name": "Open"},
            ],
            "requirements": [
                {"kind": "focus-valid"},
                {"kind": "geometry-origin", "target": target, "anchor": "trigger"},
                {"kind": "single-interactive", "target": "absent", "optional": True},
            ],
            **more,
        }
    )


def panel_at(frame, offset_px):
    """It grows from the trigger, or from `offset_px` to its right, for 15 frames."""
    if frame < OPENING:
        return None
    done = min((frame - OPENING) / 15, 1)
    start = (TRIGGER.x + offset_px, TRIGGER.y, TRIGGER.width, TRIGGER.height)
    return Rect(*(round(a + (b - a) * done) for a, b in zip(start, msgspec.structs.astuple(PANEL), strict=True)))


def width_at(frame):
    return 360 if frame <= RESIZE else 320


def pixels_at(frame, offset_px, density=1):
    """In BGR. No two rows or columns are alike, so a line that is one pixel off is noticed."""
    rows, columns = np.mgrid[: 200 * density, : width_at(frame) * density]
    picture = np.dstack([255 - rows % 61, 255 - columns % 53, 255 - (rows + columns) % 31]).astype(np.uint8)
    for rect, colour in ((TRIGGER, (90, 60, 50)), (panel_at(frame, offset_px), (40, 160, 250))):
        if rect:
            left, top, right, bottom = (int(edge * density) for edge in (rect.x, rect.y, rect.right, rect.bottom))
            picture[top:bottom, left:right] = colour
    return picture


def recording(played, offset_px, frames_folder=None, density=1):
    target = played.requests[0].key
    samples = []
    for frame in range(FRAMES):
        rect = panel_at(frame, offset_px)
        panel = (Match(2, rect, rendered=True, shown=rect),) if rect else ()
        targets = {"trigger": (Match(1, TRIGGER, rendered=True, shown=TRIGGER),), target: panel, "absent": ()}
        focus = FocusState("button", 1, TRIGGER) if rect else FocusState()
        samples.append(Sample(width_at(frame), 200, targets, focus))
    pictures = None
    if frames_folder:
        names = {}
        keys = [(width_at(frame), panel_at(frame, offset_px)) for frame in range(FRAMES)]
        for key in dict.fromkeys(keys):
            png = cv2.imencode(".png", pixels_at(keys.index(key), offset_px, density))[1].tobytes()
            names[key] = store.put(frames_folder, png, ".png")
        pictures = [names[key] for key in keys]
    return Recording(
        scenario=played,
        capture=Capture("Chromium", "test", "0", "portable"),
        samples=samples,
        actions=[
            ActionRecord("resize", RESIZE, RESIZE + 1),
            ActionRecord("click", CLICK, CLICK + 1, element=1),
            ActionRecord("checkpoint", CHECKPOINT, CHECKPOINT),
        ],
        pictures=pictures,
        folder=frames_folder,
        exchanges=[Exchange(method="GET", url="/details", kind="Fetch", frame=45, answered_frame=60)],
    )


def timing_diff(folder, sentence="The panel opens 50 ms later."):
    """The candidate is three frames late from the opening on."""
    similarity = store.put(
        folder / "diff", cv2.imencode(".png", np.eye(FRAMES, dtype=np.uint8) * 255)[1].tobytes(), ".png"
    )
    path = [(frame if frame <= CLICK else max(frame - 3, CLICK), frame) for frame in range(FRAMES)]
    path += [(frame, FRAMES - 1) for frame in range(FRAMES - 3, FRAMES)]
    finding = Finding(
        label="timing",
        sentence=sentence,
        from_ms=700,
        to_ms=950,
        region=PANEL,
        baseline_frame=FINDING_PAIR[0],
        candidate_frame=FINDING_PAIR[1],
        lag_ms=50,
    )
    checkpoint = CheckpointDiff(name="Open", verdict="unchanged", baseline_frame=CHECKPOINT, candidate_frame=CHECKPOINT)
    return Diff(
        summary="Nothing else changed.",
        findings=(finding,),
        checkpoints=(checkpoint,),
        alignment=Alignment(path=tuple(path), similarity=f"diff/{similarity}"),
    )


def judged(folder, played=None, *, offsets=(0, 80), frames=True, density=1, number=1):
    """One scenario's result, with its recordings saved. An offset of None is no baseline, and text is an error."""
    played = played or scenario()
    frames_folder = folder / store.FRAMES_FOLDER if frames else None

    def build(name, offset):
        if offset is None:
            return None
        if isinstance(offset, str):
            return add_scenario(
                folder, None, Replayed(name, None, offset), number=number, name="", command=""
            ).candidate
        made, file = recording(played, offset, frames_folder, density), recording_file(number, played.name, name)
        store.save(made, folder / file)
        return build_result(f"app@{name}", made, file)

    baseline, candidate = map(build, ("main", "branch"), offsets)
    both = frames and all(isinstance(offset, int) for offset in offsets)
    verdict, summary = decide(baseline, candidate)
    return ScenarioResult(
        name=played.name,
        verdict=verdict,
        summary=summary,
        baseline=baseline,
        candidate=candidate,
        diff=timing_diff(folder) if both else None,
        same_last_frame=both,
        command=f"trace run '{played.name}.json'",
    )


def result_of(*scenarios):
    return Result(verdict=overall(scenario.verdict for scenario in scenarios), scenarios=scenarios)


def saved_run(folder, *scenarios):
    """Write the reports, and return the HTML one."""
    write_reports(result_of(*scenarios), folder)
    return folder / "report.html"
