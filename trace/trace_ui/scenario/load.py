"""Scenario files, read into models."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trace_ui.errors import TraceError, did_you_mean
from trace_ui.scenario.actions import Checkpoint
from trace_ui.scenario.browsers import Browsers, chosen_engines
from trace_ui.scenario.files.extending import lineage, with_shared_parts
from trace_ui.scenario.files.jsonfile import JsonFile, read_json
from trace_ui.scenario.files.problems import Problem, place_words
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.requirements import AtCheckpoint
from trace_ui.scenario.words import quoted

SUFFIX = ".scenario.json"


@dataclass(frozen=True)
class Loaded:
    """A scenario in one context, and the file that it came from, if any."""

    scenario: Scenario
    path: Path | None = None
    engine_given: bool = False
    """Its browser was chosen for this run, and may not be the file's."""

    @property
    def folder(self) -> Path:
        """What the scenario's own paths are relative to."""
        return self.path.absolute().parent if self.path else Path.cwd()


def load_scenario(path: Path) -> Scenario:
    return parse_scenario(read_json(path))


def parse_scenario(file: JsonFile) -> Scenario:
    if is_manifest(file):
        raise TraceError(f"{file.path} is a manifest, not a scenario. Register it with: trace fixtures add {file.path}")
    whole = with_shared_parts(file)
    scenario = whole.parse(Scenario)
    if "name" not in scenario.model_fields_set:
        name = file.path.name.removesuffix(".json").removesuffix(".scenario")
        scenario = scenario.model_copy(update={"name": name[:200] or scenario.name})
    if problem := _unknown_checkpoint(scenario):
        whole.refuse(problem)
    return _with_distinct_checkpoints(scenario)


def is_manifest(file: JsonFile) -> bool:
    return isinstance(file.value, dict) and "builds" in file.value and "actions" not in file.value


def load_scenarios(sources: Iterable[Path | Scenario | Loaded], browser: Browsers = None) -> list[Loaded]:
    """Every scenario in these files and folders, once for each of its contexts, each under a name of its own."""
    engines = chosen_engines(browser)
    found: list[Loaded] = []
    seen: set[Path] = set()
    for source in sources:
        if isinstance(source, Loaded):
            found += (replace(source, scenario=one) for one in source.scenario.in_each_context(engines))
            continue
        if isinstance(source, Scenario):
            if problem := _unknown_checkpoint(source):
                raise TraceError(f"{source.name}: {place_words(problem.place)}: {problem.words}")
            found += map(Loaded, _with_distinct_checkpoints(source).in_each_context(engines))
            continue
        files = list(map(read_json, scenario_files(source)))
        # A folder may hold the shared parts too.
        seen |= {base.path.resolve() for file in files for base in lineage(file)[:-1] if "actions" not in base.value}
        for file in files:
            if file.path.resolve() not in seen:
                seen.add(file.path.resolve())
                found += (Loaded(scenario, file.path) for scenario in parse_scenario(file).in_each_context(engines))
    names = distinct_names([loaded.scenario.name for loaded in found])
    return [
        Loaded(loaded.scenario.model_copy(update={"name": name}), loaded.path, loaded.engine_given or bool(engines))
        for loaded, name in zip(found, names, strict=True)
    ]


def scenario_files(path: Path) -> list[Path]:
    """The file itself, or the scenario files anywhere in a folder."""
    if not path.is_dir():
        return [path]
    inside = (file.relative_to(path) for file in path.rglob(f"*{SUFFIX}"))
    files = [file for file in inside if not any(part == "node_modules" or part[0] == "." for part in file.parts)]
    if not files:
        raise TraceError(f"{path} holds no *{SUFFIX} file. Name the scenario files themselves.")
    # Shards on different systems must agree on the order, and Windows sorts paths without regard to case.
    return [path / file for file in sorted(files, key=Path.as_posix)]


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats: "Open", "Open (2)"."""
    taken = set(names)
    counts: dict[str, int] = {}
    distinct = []
    for name in names:
        numbered = name
        if name in counts:
            while numbered in taken:
                counts[name] += 1
                numbered = f"{name[:190]} ({counts[name]})"
            taken.add(numbered)
        counts.setdefault(name, 1)
        distinct.append(numbered)
    return distinct


def scenario_text(scenario: Scenario) -> str:
    """The scenario as a person would lay out its file: one action, rule or requirement on each line."""

    def compact(value: object) -> str:
        # Nobody writes 400.0 ms.
        whole = json.loads(json.dumps(value), parse_float=lambda text: json.loads(text.removesuffix(".0")))
        return json.dumps(whole, ensure_ascii=False)

    def field(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {compact(item)}" for item in value) + "\n  ]"
        if isinstance(value, dict) and len(compact(value)) > 100:
            return "{\n" + ",\n".join(f"    {compact(key)}: {compact(item)}" for key, item in value.items()) + "\n  }"
        return compact(value)

    return (
        "{\n"
        + ",\n".join(f"  {compact(k)}: {field(v)}" for k, v in _kind_first(scenario.as_written()).items())
        + "\n}\n"
    )


def _kind_first(written: dict[str, object]) -> dict[str, object]:
    return {
        key: [{"kind": item["kind"], **item} if isinstance(item, dict) and "kind" in item else item for item in value]
        if isinstance(value, list)
        else value
        for key, value in written.items()
    }


def _checkpoint_names(scenario: Scenario) -> list[str]:
    return distinct_names([action.name for action in scenario.actions if isinstance(action, Checkpoint)])


def _unknown_checkpoint(scenario: Scenario) -> Problem | None:
    names = _checkpoint_names(scenario)
    for index, spec in enumerate(scenario.requirements):
        if isinstance(spec, AtCheckpoint) and spec.checkpoint not in names:
            hint = did_you_mean(spec.checkpoint, names) or ' Add a "checkpoint" action with that name.'
            words = f'"actions" has no checkpoint named {quoted(spec.checkpoint)}.{hint}'
            return Problem(("requirements", index, "checkpoint"), words)
    return None


def _with_distinct_checkpoints(scenario: Scenario) -> Scenario:
    """Checkpoints are paired by name between builds and runs."""
    names = iter(_checkpoint_names(scenario))
    actions = (
        Checkpoint(name=next(names)) if isinstance(action, Checkpoint) else action for action in scenario.actions
    )
    return scenario.model_copy(update={"actions": tuple(actions)})
