"""What `explore` returns, and saves as explore.json."""

from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from trace_ui.explore.bugs import failure_file, failure_names
from trace_ui.explore.crawling import EXPLORE_FILE
from trace_ui.explore.crawling.causes import sentence, steps_of
from trace_ui.explore.crawling.exploration import Exploration
from trace_ui.explore.crawling.findings import UNCONFIRMED
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.site import Skip
from trace_ui.explore.fuzzing.campaign import Stop
from trace_ui.explore.naming import unused
from trace_ui.explore.results import LEAST_INPUTS, Entry, SessionError
from trace_ui.recording.result_files import load_json, save_json
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted


class PageEntry(Entry, frozen=True, kw_only=True):
    path: str


class ComponentEntry(Entry, frozen=True, kw_only=True):
    kind: str
    name: str
    path: str
    scenario: str
    """Its file, relative to the output folder."""
    sessions: int
    """How many tested it."""
    where: str = ""
    """What else it takes to see it, such as a narrow window or an open menu."""


class FailureEntry(Entry, frozen=True, kw_only=True):
    id: str
    """Stands for its cause, in this build and the next."""
    kind: str
    message: str
    """What a person would see."""
    measured: str
    path: str
    steps: tuple[str, ...]
    scenario: str
    name: str
    """Of that scenario, in the report."""
    new: bool | None
    """Neither the baseline nor the accepted findings have it. None if there are neither."""
    accepted: bool
    also_in: tuple[str, ...]

    @property
    def label(self) -> str:
        return "accepted" if self.accepted else {None: "failure", True: "new", False: "shared"}[self.new]


class ExploreResult(Entry, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    folder: str
    """Where it was written, as the user named it."""
    candidate: str
    baseline: str | None
    browser: Engine = DEFAULT_ENGINE
    seed: int
    shard: tuple[int, int] | None
    seconds: float
    sessions: int = 0
    actions: int = 0
    """Inputs only: waits don't count."""
    stopped: Stop = "interrupted"
    behind_sign_in: bool = False
    """The first page showed a sign-in form in place of the app."""
    pages: tuple[PageEntry, ...] = ()
    components: tuple[ComponentEntry, ...] = ()
    failures: tuple[FailureEntry, ...] = ()
    skipped: tuple[Skip, ...] = ()
    errors: tuple[SessionError, ...] = ()

    @property
    def thin(self) -> bool:
        """Too little was tested for a pass to mean anything. What one shard did not get to, another may have."""
        if any(one.why == UNCONFIRMED for one in self.skipped) and not self.failures:
            return True
        whole = self.shard is None or self.shard[1] == 1
        return whole and (not self.sessions or (self.stopped == "time" and self.actions < LEAST_INPUTS))

    @property
    def exit_code(self) -> int:
        """1 for a failure that is not accepted, and 2 if Trace could not tell."""
        if any(not one.accepted for one in self.failures):
            return 1
        return 2 if self.errors or self.thin or self.behind_sign_in or self.stopped == "interrupted" else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def tally(self) -> str:
        labels = Counter(one.label for one in self.failures if one.label != "failure")
        kinds = f" ({', '.join(f'{count} {label}' for label, count in labels.items())})" if labels else ""
        found = f"{counted(len(self.failures), 'failure')}{kinds} in {counted(len(self.components), 'component')}"
        effort = f"{counted(self.sessions, 'session')} and {self.seconds:.0f} s"
        found += f" on {counted(len(self.pages), 'page')}" + f" in {self.browser}" * (self.browser != DEFAULT_ENGINE)
        words = f"{found}, after {effort} with seed {self.seed}."
        if self.stopped == "interrupted":
            return f"{words} It did not run to its end."
        if self.behind_sign_in:
            return f"{words} The app asks for a sign-in."
        return words + " That is too little to say anything: give it more --seconds." * self.thin

    def __repr__(self) -> str:
        # pytest shows this for a failed assertion.
        causes = [
            *(f"{one.message} ({', '.join(one.steps)})" for one in self.failures if not one.accepted),
            *(error.message for error in self.errors),
            *["the app asks for a sign-in"] * self.behind_sign_in,
            *["too little was tested to mean anything"] * self.thin,
        ]
        return f"<ExploreResult of {len(self.components)} components: {'; '.join(causes) or 'nothing is broken'}>"


class Snapshot(NamedTuple):
    result: ExploreResult
    scenarios: dict[str, Scenario]
    """By their files."""


def snapshot(exploration: Exploration, heading: ExploreResult, accepted: Container[str] | None) -> Snapshot:
    """All that is known so far, under the builds, the seed and the time of `heading`."""
    scenarios: dict[str, Scenario] = {}
    components, failures, errors, taken = [], [], [], set[str]()
    for hunt in exploration.hunts:
        if component := hunt.subject.component:
            taken.add(name := unused(hunt.scenario.name, taken))
            file = f"components/{name}.scenario.json"
            scenarios[file] = hunt.scenario.model_copy(update={"name": name})
            page = hunt.subject.page
            components.append(
                ComponentEntry(
                    kind=component.kind,
                    name=component.trigger.title,
                    path=page.path,
                    scenario=file,
                    sessions=hunt.done,
                    where=page.where,
                )
            )
    findings = exploration.findings
    for finding, name in zip(findings, failure_names([one.bug.failure for one in findings]), strict=True):
        bug, is_accepted = finding.bug, any(one in (accepted or ()) for one in finding.ids)
        saved = scenarios[failure_file(name)] = bug.saved(name)
        failures.append(
            FailureEntry(
                id=finding.cause,
                kind=bug.failure.kind,
                message=sentence(bug.failure.kind, finding.hunt.subject),
                measured=bug.message,
                path=finding.hunt.subject.page.path,
                steps=steps_of(saved, finding.hunt.subject),
                scenario=failure_file(name),
                name=name,
                new=bug.new if accepted is None else bug.new is not False and not is_accepted,
                accepted=is_accepted,
                also_in=tuple(dict.fromkeys(map(_place, finding.also_in))),
            )
        )
    for number, (session, message, scenario) in enumerate(exploration.mishaps, 1):
        scenarios[file := f"errors/{number}.scenario.json"] = scenario
        errors.append(SessionError(session=session, message=message, scenario=file))
    result = msgspec.structs.replace(
        heading,
        sessions=exploration.sessions,
        actions=exploration.inputs,
        stopped=exploration.stop,
        behind_sign_in=exploration.site.behind_sign_in,
        pages=tuple(PageEntry(path=page.path) for page in exploration.site.pages),
        components=tuple(components),
        failures=tuple(failures),
        skipped=tuple(exploration.skipped()),
        errors=tuple(errors),
    )
    return Snapshot(result, scenarios)


def _place(hunt: Hunt) -> str:
    component, path = hunt.subject.component, hunt.subject.page.path
    return f"{component.trigger.title} on {path}" if component else path


def save_explore_result(result: ExploreResult, folder: Path) -> None:
    save_json(result, folder / EXPLORE_FILE)


def load_explore_result(folder: Path) -> ExploreResult:
    return load_json(folder / EXPLORE_FILE, ExploreResult, "explore")
