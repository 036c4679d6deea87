"""Two run folders, compared."""

from pathlib import Path

from msgspec.structs import replace

from trace_ui.diff import words
from trace_ui.diff.intent import Intent
from trace_ui.diff.model import Diff
from trace_ui.diff.recordings.checkpoints import diff_checkpoints
from trace_ui.diff.recordings.compare import capture_notes, diff_recordings
from trace_ui.driver.engines import title
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.report.html.comparison import Comparison
from trace_ui.result import BuildResult, load_result
from trace_ui.scenario.actions import Checkpoint


def compare_runs(before: Path, after: Path, intent: Intent, draft: Path) -> list[Comparison]:
    """The candidates of two runs, scenario by scenario."""
    olds, news = ({each.name: each.candidate for each in load_result(run).scenarios} for run in (before, after))
    unpaired = {name.casefold(): name for name in olds if name not in news}
    pairs = [
        (name, olds.pop(name if name in olds else unpaired.get(name.casefold(), name), None), new)
        for name, new in news.items()
    ]
    comparisons = []
    for name, old, new in [*pairs, *((name, old, None) for name, old in olds.items())]:
        baseline, candidate = _recording(before, old, intent), _recording(after, new, intent)
        engines = dict.fromkeys(one.scenario.context.browser for one in (baseline, candidate) if one)
        if len(engines) > 1:
            raise TraceError(
                f'Scenario "{name}" ran in {" and then in ".join(map(title, engines))}, and pixels are only compared '
                "within one engine. Run both in the same browser."
            )
        diff, compared = _scenario_diff(baseline, candidate, (old, new), draft)
        if not compared and not diff.checkpoints and old and new:
            raise TraceError(
                f'Scenario "{name}" has nothing to compare. {" ".join(diff.notes)} Run it again, or add checkpoints.'
            )
        # A changed checkpoint is one of the frames, so if every finding is claimed then so is it.
        excused = ("unchanged", "changed") if compared and diff.findings else ("unchanged",)
        differs = (
            bool(diff.unclaimed) or not (old and new) or any(each.verdict not in excused for each in diff.checkpoints)
        )
        comparisons.append(Comparison(name, baseline, candidate, diff, differs))
    return comparisons


def _recording(run: Path, build: BuildResult | None, intent: Intent) -> Recording | None:
    if build is None or build.recording is None:
        return None
    recording = store.load(run, build.recording)
    scenario = recording.scenario
    settings = scenario.diff if intent.changes is None else scenario.diff.model_copy(update={"changes": intent.changes})
    recording.scenario = scenario.model_copy(update={"mask": (*scenario.mask, *intent.mask), "diff": settings})
    return recording


def _scenario_diff(
    baseline: Recording | None,
    candidate: Recording | None,
    builds: tuple[BuildResult | None, BuildResult | None],
    draft: Path,
) -> tuple[Diff, bool]:
    """The diff, and whether it covers every frame and not just the checkpoints."""
    if not (baseline and candidate):
        notes = [
            f"The {side} could not be replayed: {build.error}" if build else f"The {side} run lacks this scenario."
            for side, build in zip(("baseline", "candidate"), builds, strict=True)
            if not (build and build.recording)
        ]
    elif obstacle := _obstacle(baseline, candidate):
        notes = [*capture_notes(baseline, candidate), f"Only checkpoints were compared, as {obstacle}."]
    else:
        return diff_recordings(baseline, candidate, draft), True
    old_failure, new_failure = (build.error if build else None for build in builds)
    checkpoints = diff_checkpoints(baseline, candidate, (old_failure, new_failure))
    same = "Same picture at every checkpoint." if checkpoints else notes[-1]
    return Diff(summary=words.summary((), checkpoints, same), checkpoints=checkpoints, notes=tuple(notes)), False


def _obstacle(baseline: Recording, candidate: Recording) -> str | None:
    """Why two recordings can't be compared frame by frame."""
    old, new = baseline.scenario, candidate.scenario
    if not (baseline.pictures and candidate.pictures):
        return "a run was made with --no-frames"
    if (old.viewport, old.context.device_scale_factor) != (new.viewport, new.context.device_scale_factor):
        return "the pictures are of different sizes"
    old_actions, new_actions = (
        [None if isinstance(a, Checkpoint) else a.model_dump() for a in s.actions] for s in (old, new)
    )
    return None if old_actions == new_actions else "the actions differ"


def joined(comparisons: list[Comparison]) -> Diff:
    findings = tuple(replace(found, scenario=each.name) for each in comparisons for found in each.diff.findings)
    checkpoints = tuple(replace(point, scenario=each.name) for each in comparisons for point in each.diff.checkpoints)
    notes = tuple(f"{each.name}: {note}" for each in comparisons for note in each.diff.notes)
    if len(comparisons) == 1:
        return replace(comparisons[0].diff, findings=findings, checkpoints=checkpoints)
    differing = sum(each.differs or each.diff.differs for each in comparisons)
    summary = (
        f"{differing} of {len(comparisons)} scenarios differ." if differing else "Same pictures in every scenario."
    )
    return Diff(summary=summary, findings=findings, checkpoints=checkpoints, notes=notes)
