"""From results and recordings to what the viewer shows."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from trace_ui.diff.model import Diff
from trace_ui.errors import TraceError
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import Recording, Sample
from trace_ui.recording.requests import releases, requests
from trace_ui.recording.states import views
from trace_ui.report.html.model import Box, Case, Mark, Side, Track, Value
from trace_ui.report.html.patch_store import PatchStore
from trace_ui.result import BuildResult, ScenarioResult
from trace_ui.scenario.actions import Checkpoint
from trace_ui.scenario.requirements import LatestRequestWins
from trace_ui.scenario.words import quoted


def run_case(scenario: ScenarioResult, run_folder: Path, begun: PatchStore | None = None) -> Case:
    patch_store = begun or PatchStore()
    builds = (scenario.baseline, scenario.candidate)
    recordings = [load_recording(build, run_folder) for build in builds]
    numbers = add_recorded_pictures(patch_store, recordings)

    def side(build: BuildResult | None, recording: Recording | None) -> Side | None:
        if build is None:
            return None
        shown = recorded_side(build.build, recording, numbers) if recording else Side(name=build.build)
        # A run has this hash only after its page is written, and `trace render` must write the same page.
        shown.result = replace(build, pixel_hash=None)
        return shown

    baseline, candidate = map(side, builds, recordings)
    replayed = next((recording.scenario for recording in reversed(recordings) if recording), None)
    return Case(
        name=scenario.name,
        verdict=scenario.verdict,
        summary=scenario.summary,
        command=scenario.command,
        baseline=baseline,
        candidate=candidate,
        diff=scenario.diff,
        patches=patch_store,
        pictures=list(patch_store.pictures),
        similarity=similarity_picture(scenario.diff, run_folder),
        description=replayed.description if replayed else "",
        stated=[requirement.as_written() for requirement in replayed.requirements] if replayed else [],
        same_last_frame=scenario.same_last_frame,
        notes=scenario.notes,
    )


def load_recording(build: BuildResult | None, run_folder: Path) -> Recording | None:
    return store.load(run_folder, build.recording) if build and build.recording else None


def add_recorded_pictures(patch_store: PatchStore, recordings: Sequence[Recording | None]) -> dict[str, int]:
    """Add each distinct picture of these recordings, and return its number by its name."""
    for recording in recordings:
        if recording and recording.pictures:
            from trace_ui.report.html.patches import (
                add_stored,  # A run without frames should not wait for OpenCV to load.
            )

            add_stored(patch_store, recording.pictures, partial(store.read, recording))
    return patch_store.named


def recorded_side(name: str, recording: Recording, picture_numbers: dict[str, int]) -> Side:
    samples = track(enumerate(recording.samples))
    names = dict.fromkeys(target for _, sample in samples for target in sample.targets)
    side = Side(
        name=name,
        frame_count=len(recording.samples),
        pictures=track(enumerate(picture_numbers[p] for p in recording.pictures)) if recording.pictures else None,
        sizes=track((frame, (sample.width, sample.height)) for frame, sample in samples),
        focus=track((frame, _focus(sample)) for frame, sample in samples),
        pointer=track((frame, sample.pointer) for frame, sample in samples),
        requests=sorted(_requests(recording), key=lambda mark: mark.frame),
    )
    for target in names:
        changes = track((frame, sample.targets.get(target, ())) for frame, sample in samples)
        side.targets[target] = track(
            (frame, [(_box(match.rect), round(match.opacity, 2), match.state) for match in matches if match.visible])
            for frame, matches in changes
        )
    for action, logged in zip(recording.scenario.actions, recording.actions, strict=False):
        if isinstance(action, Checkpoint):
            side.checkpoints.append(Mark(logged.frame, action.name))
        side.actions.append(
            Mark(logged.frame, action.words(), logged.end_frame, action.effect == "watches" and not action.target)
        )
    return side


def similarity_picture(diff: Diff | None, folder: Path) -> bytes | None:
    """The viewer shows it only to explain a timing finding."""
    if not (diff and diff.alignment and diff.alignment.similarity and any(f.label == "timing" for f in diff.findings)):
        return None
    path = folder / diff.alignment.similarity
    if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
        raise TraceError(f"{path} is not in the run folder. Run the scenario again.")
    return path.read_bytes()


def track(values: Iterable[tuple[int, Value]]) -> Track[Value]:
    changes: Track[Value] = []
    for frame, value in values:
        if not changes or (value is not changes[-1][1] and value != changes[-1][1]):
            changes.append((frame, value))
    return changes


def _requests(recording: Recording) -> Iterable[Mark]:
    for key in dict.fromkeys(rule.key for rule in recording.scenario.requests):
        specs = (one for one in recording.scenario.requirements if isinstance(one, LatestRequestWins))
        asked = requests(recording, key, views(recording, key), next((one for one in specs if one.key == key), None))
        for request, until in releases(asked):
            yield Mark(request.frame, f"releases {key}, as {request.why}", until)
        for request in asked:
            if request.state is not None:
                state = f"show {quoted(request.state)}" if request.typed else f"be {request.state}"
                yield Mark(request.frame, f"asks {key} to {state}")
    for exchange in recording.exchanges:
        yield Mark(exchange.frame, f"{exchange.method} {exchange.url[:200]}", exchange.answered_frame)


def _focus(sample: Sample) -> tuple[Box, str] | None:
    """The focused element's box, and its target's name if it has one."""
    focus = sample.focus
    names = (name for name, matches in sample.targets.items() for match in matches if match.id == focus.id)
    return (_box(focus.rect), next(names, focus.element)) if focus.rect else None


def _box(rect: Rect) -> Box:
    return round(rect.x, 2), round(rect.y, 2), round(rect.width, 2), round(rect.height, 2)
