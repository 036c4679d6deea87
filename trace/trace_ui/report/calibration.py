"""What `trace calibrate` saves, and how it reads in the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from trace_ui.diff.recordings.repeats import Repeat, compare_repeat
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.recording.model import Capture, Recording
from trace_ui.report.run_folder import recording_file

CALIBRATION_FILE = "calibration.json"


class Observation(Struct, frozen=True, kw_only=True, rename="camel"):
    recording: str
    frame_count: int
    geometry_hash: str
    pixel_hash: str | None
    unheld: tuple[str, ...]
    against_first: Repeat | None


class ContextCalibration(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    viewport: dict[str, object]
    context: dict[str, object]
    capture: Capture
    exact_matches: int
    comparisons: int
    replays: tuple[Observation, ...]


class Calibration(Struct, frozen=True, kw_only=True, rename="camel"):
    format_version: Literal[1] = 1
    build: str
    clock: bool
    stable: bool
    contexts: tuple[ContextCalibration, ...]


def add_context(recordings: list[Recording], folder: Path, number: int) -> ContextCalibration:
    """Save the replays of one context in the folder, and compare each with the first."""
    first = recordings[0]
    name = first.scenario.name
    if all(recording.undone for recording in recordings) and first.undone:
        raise TraceError(f"{name}: actions[{len(first.actions) - 1}] was not done: {first.undone.problem}")
    observations = []
    for count, recording in enumerate(recordings, 1):
        file = recording_file(number, name, f"replay-{count}")
        store.save(recording, folder / file)
        observations.append(
            Observation(
                recording=file,
                frame_count=len(recording.samples),
                geometry_hash=store.geometry_hash(recording),
                pixel_hash=store.pixel_hash(recording),
                unheld=tuple(recording.unheld),
                against_first=None if recording is first else compare_repeat(first, recording),
            )
        )
    return ContextCalibration(
        name=name,
        viewport=first.scenario.viewport.model_dump(mode="json"),
        context=first.scenario.context.model_dump(mode="json"),
        capture=first.capture,
        exact_matches=sum(bool(one.against_first and one.against_first.exact) for one in observations),
        comparisons=len(recordings) - 1,
        replays=tuple(observations),
    )


def calibration_lines(calibration: Calibration) -> Iterator[tuple[str, str]]:
    """Each line with its style."""
    for context in calibration.contexts:
        stable = context.exact_matches == context.comparisons
        yield f"{'STABLE' if stable else 'UNSTABLE'} {context.name}", "bold green" if stable else "bold red"
        frames = context.replays[0].frame_count
        yield (
            f"  {context.exact_matches} of {context.comparisons} replays match the first in all {frames} frames.",
            "",
        )
        for number, observation in enumerate(context.replays, 1):
            if (repeat := observation.against_first) and (first := repeat.first_difference):
                # Significant digits, so that one changed pixel never reads as 0.
                yield (
                    f"  Replay {number}: {repeat.changed_pixels} pixels changed (ratio {repeat.changed_ratio:.3g}); "
                    f"channel difference mean {repeat.mean_channel_difference:.3g}, "
                    f"max {repeat.max_channel_difference}.",
                    "",
                )
                region = first.region
                where = f", in {region.width:g} x {region.height:g} px at {region.x:g},{region.y:g}" if region else ""
                yield (
                    f"    First at {first.at_ms:.0f} ms (frame {first.frame}){where}. Likely cause: {first.cause}.",
                    "",
                )
        if stable and (unheld := sorted({source for replay in context.replays for source in replay.unheld})):
            yield f"  Not on the clock: {'; '.join(unheld)}. Other replays may differ.", "yellow"
