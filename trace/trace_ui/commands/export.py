"""A run's sampled frames as JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from trace_ui.errors import TraceError, did_you_mean
from trace_ui.recording import store
from trace_ui.recording.model import Match, frame_ms
from trace_ui.result import ScenarioResult, load_result


def frame_lines(run_folder: Path, side: str, name: str | None) -> Iterator[bytes]:
    build = _choose(run_folder, name).sides.get(side)
    if build is None:
        raise TraceError(f"The run in {run_folder} has no {side}. Use --build candidate, or run with --baseline.")
    if build.recording is None:
        raise TraceError(f"{build.build} has no frames, because it could not be replayed. {build.error}")
    recording = store.load(run_folder, build.recording)
    # Every line has every name, also while nothing matches it.
    names = dict.fromkeys([*recording.scenario.target_names(), *(n for s in recording.samples for n in s.targets)])
    for frame, sample in enumerate(recording.samples):
        targets = {name: [_match(match) for match in sample.targets.get(name, ())] for name in names}
        yield msgspec.json.encode({"ms": frame_ms(frame), "targets": targets}) + b"\n"


def _choose(run_folder: Path, name: str | None) -> ScenarioResult:
    scenarios = {scenario.name: scenario for scenario in load_result(run_folder).scenarios}
    if name is None and len(scenarios) == 1:
        return next(iter(scenarios.values()))
    if name not in scenarios:
        hint = did_you_mean(name or "", scenarios) or f" It has: {', '.join(scenarios) or 'none'}."
        raise TraceError(f"Name one of the scenarios in {run_folder} with --scenario.{hint}")
    return scenarios[name]


def _match(match: Match) -> dict[str, object]:
    return {**msgspec.structs.asdict(match.rect), "visible": match.visible}
