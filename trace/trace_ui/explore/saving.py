"""Turns what a search found into a scenario that can be kept: no secrets, and paths that resolve."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trace_ui.errors import TraceError
from trace_ui.explore.failures import Trial
from trace_ui.scenario.actions import Upload
from trace_ui.scenario.load import load_scenario, scenario_text
from trace_ui.scenario.model import Scenario

_Place = tuple[str, ...]
"""The keys that lead to a value. It may be anywhere in a list."""


class Masks:
    """What a replay took out of a scenario, so that the same can be done to every scenario made from it."""

    def __init__(self, real: Scenario, redacted: Scenario) -> None:
        self._masks = dict(_differences(real.as_written(), redacted.as_written(), ()))

    @property
    def secret_texts(self) -> set[str]:
        return {text for place, text in self._masks if place in (("actions", "text"), ("setup", "text"))}

    def apply(self, scenario: Scenario) -> Scenario:
        return Scenario.model_validate(self._masked(scenario.as_written(), ())) if self._masks else scenario

    def _masked(self, value: Any, place: _Place) -> Any:
        if isinstance(value, dict):
            return {key: self._masked(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._masked(item, place) for item in value]
        return self._masks.get((place, value), value) if isinstance(value, str) else value


def excusing_the_unreached(scenario: Scenario, trial: Trial, keep: int) -> Scenario:
    """A short session leaves requirements out. They become optional, so that it passes once the bug is fixed.

    Those that spoke of the whole script, and are not true of this part of it, go.
    """
    sides = [side.statuses for side in (trial.candidate, trial.baseline) if side and side.statuses]
    requirements = tuple(
        requirement.model_copy(update={"optional": True})
        if index != keep and any(statuses[index] == "not-exercised" for statuses in sides)
        else requirement
        for index, requirement in enumerate(scenario.requirements)
        if index == keep or not requirement.tied_to_the_script or all(statuses[index] == "held" for statuses in sides)
    )
    return scenario.model_copy(update={"requirements": requirements})


def files_of(scenario: Scenario) -> list[str]:
    """The files that a replay reads, as the scenario names them."""
    uploads = (path for action in (*scenario.setup, *scenario.actions) for path in action.paths)
    return [path for path in (scenario.har and scenario.har.path, scenario.storage_state, *uploads) if path]


def with_files(scenario: Scenario, paths: dict[str, str]) -> Scenario:
    changes: dict[str, object] = {}
    if scenario.har and scenario.har.path in paths:
        changes["har"] = scenario.har.model_copy(update={"path": paths[scenario.har.path]})
    if scenario.storage_state in paths:
        changes["storage_state"] = paths[scenario.storage_state]
    for part, actions in (("setup", scenario.setup), ("actions", scenario.actions)):
        if any(action.paths for action in actions):
            changes[part] = tuple(one.with_paths(paths) if isinstance(one, Upload) else one for one in actions)
    return scenario.model_copy(update=changes)


def moved(scenario: Scenario, old_folder: Path, new_folder: Path) -> Scenario:
    def from_there(path: str) -> str:
        if Path(path).is_absolute() or "://" in path:
            return path
        place = (old_folder / path).resolve()
        try:
            return Path(os.path.relpath(place, new_folder.resolve())).as_posix()
        except ValueError:
            # On Windows no relative path leads to another drive.
            return place.as_posix()

    if scenario.schema_url:
        scenario = scenario.model_copy(update={"schema_url": from_there(scenario.schema_url)})
    return with_files(scenario, {path: from_there(path) for path in files_of(scenario)})


def save_scenario(scenario: Scenario, source_folder: Path, out: Path, draft: Path, file: str) -> None:
    """Write into the draft, with paths that will hold once it has moved to `out`."""
    (draft / file).parent.mkdir(exist_ok=True)
    (draft / file).write_text(scenario_text(moved(scenario, source_folder, (out / file).parent)), encoding="utf-8")


def read_saved(folder: Path, written_to: str, file: str) -> tuple[Scenario, Path]:
    """A saved scenario, and the folder that its paths start from: CI may have downloaded it to another place."""
    path = folder / file
    if not path.resolve().is_relative_to(folder.resolve()):
        raise TraceError(f"The result in {folder} names {file}, which is outside its folder. Run that shard again.")
    scenario = load_scenario(path)
    in_place = all((path.parent / name).exists() for name in files_of(scenario))
    return scenario, path.parent if in_place else (Path(written_to) / file).parent


def _differences(real: Any, redacted: Any, place: _Place) -> Iterator[tuple[tuple[_Place, str], Any]]:
    if isinstance(real, dict) and isinstance(redacted, dict):
        for key in real.keys() & redacted.keys():
            yield from _differences(real[key], redacted[key], (*place, key))
    elif isinstance(real, list) and isinstance(redacted, list):
        for one, other in zip(real, redacted, strict=False):
            yield from _differences(one, other, place)
    elif isinstance(real, str) and real != redacted:
        yield (place, real), redacted
