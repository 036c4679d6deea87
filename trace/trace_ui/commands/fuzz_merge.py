"""One result from several campaigns, such as the shards of one."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from trace_ui.errors import TraceError
from trace_ui.explore.bugs import failure_file, failure_names
from trace_ui.explore.failures import Failure
from trace_ui.explore.fuzzing.campaign import WORST_STOP_FIRST
from trace_ui.explore.results import (
    FUZZ_FILE,
    BlockedRequest,
    Finding,
    FuzzResult,
    SetAside,
    load_fuzz_result,
    save_fuzz_result,
)
from trace_ui.explore.saving import read_saved, save_scenario
from trace_ui.report.run_folder import copy_scenarios, write_run
from trace_ui.report.shell import run_command
from trace_ui.result import RESULT_FILE, load_result
from trace_ui.runner.output_folder import REPORT_FILES, output_folder, recover
from trace_ui.runner.shard import refuse_missing_shards

_BASELINE_ORDER = (None, "holds", "not-reached", "breaks")


def merge_campaigns(folders: Sequence[Path], out: Path, *, video: bool = False) -> FuzzResult:
    """Of each failure, the simplest example that the baseline holds is kept."""
    for folder in folders:
        recover(folder)
    parts = {folder: load_fuzz_result(folder) for folder in {path.resolve(): path for path in folders}.values()}
    parts = dict(sorted(parts.items(), key=lambda part: (part[1].seed, part[1].shard or ())))
    _refuse_misfits(parts)
    results = list(parts.values())
    first = results[0]
    sessions: Counter[Failure] = Counter()
    blocked: Counter[tuple[str, str]] = Counter()
    for result in results:
        sessions.update({seen.failure: seen.sessions for seen in (*result.failures, *result.set_aside)})
        blocked.update({(request.method, request.url): request.sessions for request in result.blocked})
    best: dict[Failure, tuple[Path, Finding]] = {}
    found = [(folder, finding) for folder, result in parts.items() for finding in result.failures]
    for folder, finding in sorted(found, key=lambda one: _rank(one[1])):
        best.setdefault(finding.failure, (folder, finding))
    aside: dict[Failure, SetAside] = {one.failure: one for result in reversed(results) for one in result.set_aside}

    with output_folder(out, (FUZZ_FILE, *REPORT_FILES)) as draft:
        failures, reported, errors = [], [], []
        for (folder, finding), name in zip(best.values(), failure_names(list(best)), strict=True):
            file = failure_file(name)
            scenario, home = read_saved(folder, parts[folder].folder, finding.scenario)
            save_scenario(scenario.model_copy(update={"name": name}), home, out, draft, file)
            failures.append(replace(finding, name=name, scenario=file, sessions=sessions[finding.failure]))
            command = run_command(out / file, parts[folder].candidate, parts[folder].baseline)
            saved = load_result(folder).scenarios if (folder / RESULT_FILE).exists() else ()
            reported += [
                (folder, replace(one, name=name, command=command)) for one in saved if one.name == finding.name
            ]
        for folder, result in parts.items():
            for error in result.errors:
                file = f"errors/seed-{result.seed}-session-{error.session}.scenario.json"
                save_scenario(*read_saved(folder, result.folder, error.scenario), out, draft, file)
                errors.append(replace(error, scenario=file))
        if reported:
            write_run(copy_scenarios(reported, draft), draft, video=video)
        merged = replace(
            first,
            folder=out.as_posix(),
            shard=None,
            sessions=sum(result.sessions for result in results),
            actions=sum(result.actions for result in results),
            scripted=sum(result.scripted for result in results),
            spared=tuple(dict.fromkeys(name for result in results for name in result.spared)),
            seconds=max(result.seconds for result in results),
            search_seconds=max(result.search_seconds for result in results),
            stopped=min((result.stopped for result in results), key=WORST_STOP_FIRST.index),
            failures=tuple(failures),
            set_aside=tuple(replace(one, sessions=sessions[key]) for key, one in aside.items() if key not in best),
            requirements=tuple(
                replace(row[0], exercised=sum(one.exercised for one in row), broken=sum(one.broken for one in row))
                for row in zip(*(result.requirements for result in results), strict=True)
            ),
            blocked=tuple(BlockedRequest(method=key[0], url=key[1], sessions=n) for key, n in blocked.most_common()),
            errors=tuple(errors),
            unmatched=tuple(name for name in first.unmatched if all(name in result.unmatched for result in results)),
        )
        save_fuzz_result(merged, draft)
    return merged


def _rank(finding: Finding) -> tuple[int, ...]:
    return _BASELINE_ORDER.index(finding.baseline), finding.index, not finding.confirmed, len(finding.steps)


def _refuse_misfits(parts: dict[Path, FuzzResult]) -> None:
    def subject(result: FuzzResult) -> object:
        return result.name, [one.label for one in result.requirements], result.baseline is None, result.browsers

    first_folder, first = next(iter(parts.items()))
    seen: dict[object, Path] = {}
    for folder, result in parts.items():
        if subject(result) != subject(first):
            raise TraceError(
                f"{first_folder} and {folder} did not fuzz the same scenario in the same way, so they don't add up."
            )
        if (other := seen.setdefault((result.seed, result.shard), folder)) != folder:
            raise TraceError(f"{other} and {folder} have the same seed and shard, so their sessions would count twice.")
    refuse_missing_shards([result.shard for result in parts.values() if result.shard])
