"""The units of work that run beside a browser, on this machine or another. What goes in and comes out pickles."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from trace_ui.builds.urls import without_credentials
from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.explore.failures import Failure, Trial, Verdicts, portable_url, verdicts_of
from trace_ui.explore.policies.fuzzer import Explored, Explorer, Plan
from trace_ui.explore.saving import Masks, files_of, with_files
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import runs
from trace_ui.replay.options import Options
from trace_ui.replay.session import Session
from trace_ui.scenario.model import Scenario

_MAX_FETCHED = 50
_SHIELD_HIT = "It reached an excluded target."


@dataclass(frozen=True)
class Stage:
    """Where the builds and the scenarios' files are, as a worker sees them."""

    urls: tuple[str, ...]
    """The baseline's, if there is one, and then the candidate's."""
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    """By a scenario's folder, and then by the path that it gives."""


@dataclass(frozen=True)
class Setting:
    """What all the replays of one scenario have in common."""

    folder: str
    guarded: bool = False
    """Stay on the origin, and keep input from the excluded targets."""
    block_writes: bool = False
    own_gaps: frozenset[str] | None = None
    """`Verdicts.gaps` of the user's own session, once that is known."""


@dataclass(frozen=True)
class Filmed:
    recording: Recording | None
    error: str | None = None
    frames: dict[str, bytes] = field(default_factory=dict)
    """Pictures and layouts, by name."""
    har: bytes | None = None

    def developed(self, frames_folder: Path | None) -> Recording | None:
        """The recording, with its pictures in this machine's folder."""
        if not (self.recording and self.frames and frames_folder):
            return self.recording
        for name, content in self.frames.items():
            store.put(frames_folder, content, "".join(Path(name).suffixes))
        return replace(self.recording, folder=frames_folder)


def probe(setting: Setting, scenario: Scenario, stage: Stage, browser: Browser) -> tuple[Trial, Masks]:
    """Replay on every build, and learn which of the scenario's texts are secret."""
    candidate, redacted = _judged(setting, scenario, stage, browser, -1)
    baseline = _judged(setting, scenario, stage, browser, 0)[0] if stage.urls[1:] and not candidate.error else None
    return Trial(candidate, baseline), Masks(scenario, redacted)


def attempt(setting: Setting, scenario: Scenario, failure: Failure, stage: Stage, browser: Browser) -> Trial:
    trial = Trial(_judged(setting, scenario, stage, browser, -1)[0])
    if stage.urls[1:] and trial.shows(failure):
        return Trial(trial.candidate, _judged(setting, scenario, stage, browser, 0)[0])
    return trial


def explore(setting: Setting, plan: Plan, stage: Stage, browser: Browser) -> Explored:
    explorer, url = Explorer(plan), stage.urls[-1]
    try:
        with _session(setting, plan.scenario, stage, browser, -1) as session:
            explorer.run(session)
            recording = session.finish()
    except BrowserGoneError:
        raise
    except ReplayError as error:
        return Explored(path=explorer.path, verdicts=Verdicts(error=without_credentials(str(error))))
    verdicts = verdicts_of(recording, url, setting.own_gaps)
    if session.shield_was_hit:
        # No user could have had this session, so what went wrong from that input on is no finding.
        hit = max(index for index, action in enumerate(recording.actions) if action.kind != "wait")
        verdicts = replace(verdicts, sightings=tuple(one for one in verdicts.sightings if one.action < hit))
    asked = (one for one in recording.exchanges if one.method == "GET" and one.kind in ("Fetch", "XHR"))
    fetched = dict.fromkeys(portable_url(one.url, url) for one in asked)
    matched = (name for name in plan.scenario.fuzz.exclude if any(one.targets.get(name) for _, one in runs(recording)))
    return Explored(
        path=explorer.path,
        verdicts=verdicts,
        states={} if session.shield_was_hit else explorer.states,
        fetched=tuple(one for one in fetched if "*" not in one and "[hidden" not in one)[:_MAX_FETCHED],
        matched=frozenset(matched),
    )


def film(
    setting: Setting, scenario: Scenario, build: int, frames: bool, record_har: bool, stage: Stage, browser: Browser
) -> Filmed:
    """One replay for a report, with the files that it wrote."""
    with tempfile.TemporaryDirectory(prefix="trace-") as scratch:
        folder, har = Path(scratch, "frames"), Path(scratch, "answers.har")
        outputs = (folder if frames else None, har if record_har else None)
        try:
            with _session(setting, scenario, stage, browser, build, *outputs) as session:
                recording = _as_given(_played(session, scenario), scenario)
        except BrowserGoneError:
            raise
        except ReplayError as error:
            return Filmed(None, without_credentials(str(error)))
        files = {path.name: path.read_bytes() for path in folder.glob("*")}
        return Filmed(replace(recording, folder=None), None, files, har.read_bytes() if record_har else None)


def _judged(
    setting: Setting, scenario: Scenario, stage: Stage, browser: Browser, build: int
) -> tuple[Verdicts, Scenario]:
    """With the scenario as the recording has it."""
    try:
        with _session(setting, scenario, stage, browser, build) as session:
            recording = _as_given(_played(session, scenario), scenario)
    except BrowserGoneError:
        raise
    except ReplayError as error:
        return Verdicts(error=without_credentials(str(error))), scenario
    verdicts = verdicts_of(recording, stage.urls[build], setting.own_gaps)
    if session.shield_was_hit:
        verdicts = replace(verdicts, done=max(len(recording.actions) - 1, 0), problem=_SHIELD_HIT)
    return verdicts, recording.scenario


def _played(session: Session, scenario: Scenario) -> Recording:
    for action in scenario.actions:
        if session.perform(action).problem or session.shield_was_hit:
            break
    return session.finish()


def _as_given(recording: Recording, scenario: Scenario) -> Recording:
    """With the scenario's own paths in place of this worker's."""
    paths = dict(zip(files_of(recording.scenario), files_of(scenario), strict=True))
    return replace(recording, scenario=with_files(recording.scenario, paths))


@contextmanager
def _session(
    setting: Setting,
    scenario: Scenario,
    stage: Stage,
    browser: Browser,
    build: int,
    frames_folder: Path | None = None,
    record_har: Path | None = None,
) -> Iterator[Session]:
    options = Options(
        frames_folder=frames_folder,
        scenario_folder=Path(setting.folder),
        record_har=record_har,
        stay_on_origin=setting.guarded,
        block_writes=setting.block_writes,
    )
    here = with_files(scenario, stage.files.get(setting.folder, {}))
    with Session(
        browser, here, stage.urls[build], options, scenario.fuzz.exclude if setting.guarded else ()
    ) as session:
        yield session
