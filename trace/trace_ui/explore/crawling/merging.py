"""One result from several explorations of one build, such as the shards of one."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from trace_ui.errors import TraceError
from trace_ui.explore.bugs import failure_file
from trace_ui.explore.crawling.causes import harm_rank
from trace_ui.explore.crawling.results import ComponentEntry, ExploreResult, FailureEntry
from trace_ui.explore.crawling.site import NOT_REACHED
from trace_ui.explore.fuzzing.campaign import WORST_STOP_FIRST
from trace_ui.explore.naming import slug, unused
from trace_ui.explore.results import SessionError


class Source(NamedTuple):
    """Where a scenario of the merged result comes from."""

    folder: Path
    file: str
    name: str | None = None
    """Of a failure, in that folder's report."""


def merge_explorations(parts: Mapping[Path, ExploreResult], out: Path) -> tuple[ExploreResult, dict[str, Source]]:
    """With the source of each file that it names. Of each failure, the shortest new example is kept."""
    results = list(parts.values())
    if len({one.browser for one in results}) > 1:
        raise TraceError("The folders were explored in different browsers. Merge those of each browser apart.")
    if len({(one.seed, one.shard) for one in results}) < len(results):
        raise TraceError("Two of the folders have the same seed and shard, so their sessions would count twice.")
    if len({one.baseline is None for one in results}) > 1:
        raise TraceError("Only some of the folders were explored with a baseline, so they don't add up.")
    sources: dict[str, Source] = {}
    stems: set[str] = set()
    components: dict[object, ComponentEntry] = {}
    errors: list[SessionError] = []
    for folder, result in parts.items():
        for one in result.components:
            if known := components.get(key := (one.kind, one.name, one.path, one.where)):
                components[key] = replace(known, sessions=known.sessions + one.sessions)
            else:
                stem = unused(slug(f"{one.name} {one.kind}"), stems)
                stems.add(stem)
                file = f"components/{stem}.scenario.json"
                components[key], sources[file] = replace(one, scenario=file), Source(folder, one.scenario)
        for error in result.errors:
            sources[file := f"errors/{len(errors) + 1}.scenario.json"] = Source(folder, error.scenario)
            errors.append(replace(error, scenario=file))
    failures: dict[str, FailureEntry] = {}
    found = [(failure, folder) for folder, result in parts.items() for failure in result.failures]
    found.sort(key=lambda one: (one[0].new is False, harm_rank(one[0].kind), len(one[0].steps)))
    for failure, folder in found:
        if failure.id not in failures:
            name = unused(failure.name, {other.name for other in failures.values()})
            failures[failure.id] = replace(failure, name=name, scenario=failure_file(name))
            sources[failure_file(name)] = Source(folder, failure.scenario, failure.name)
    skipped = (skip for result in results for skip in result.skipped)
    merged = replace(
        results[0],
        folder=out.as_posix(),
        shard=None,
        seconds=max(one.seconds for one in results),
        sessions=sum(one.sessions for one in results),
        actions=sum(one.actions for one in results),
        stopped=min((one.stopped for one in results), key=WORST_STOP_FIRST.index),
        behind_sign_in=any(one.behind_sign_in for one in results),
        pages=tuple(dict.fromkeys(page for one in results for page in one.pages)),
        components=tuple(components.values()),
        failures=tuple(failures.values()),
        skipped=tuple(
            skip
            for skip in dict.fromkeys(skipped)
            if skip.why != NOT_REACHED or all(skip in one.skipped for one in results)
        ),
        errors=tuple(errors),
    )
    return merged, sources
