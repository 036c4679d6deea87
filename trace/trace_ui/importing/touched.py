"""Adds the requirements that `explore` would infer for the components that a test touched."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from trace_ui.explore.controls import Control, list_controls
from trace_ui.explore.inference import duties
from trace_ui.explore.inference.components import Component, Page
from trace_ui.explore.inference.drafts import draft
from trace_ui.explore.inference.script import Script
from trace_ui.explore.inference.triggers import Sketch, sketches_in, trigger_of
from trace_ui.explore.naming import unused
from trace_ui.explore.policies.hand import CoveredError, settle
from trace_ui.explore.policies.probe import Probe
from trace_ui.explore.session import Playing, Session
from trace_ui.importing.archive import Json
from trace_ui.recording.model import Recording
from trace_ui.recording.rest import last_input
from trace_ui.recording.states import CLOSED, views
from trace_ui.runner.replay import Outcome
from trace_ui.runner.runner import results_of
from trace_ui.runner.search import Search
from trace_ui.scenario.actions import Action
from trace_ui.scenario.model import Scenario

_USES = {"click": ("click",), "tap": ("click",), "hover": ("hover",), "fill": ("type",), "type": ("type",)}
_NAMING_FIELDS = ("target", "anchor", "to", "key", "allow", "within")


def with_page_duties(scenario: Scenario) -> Scenario:
    duties.of_page(script := Script(None, Page("", scenario, Path())))
    written = scenario.as_written()
    return Scenario.model_validate(written | {"requirements": written["requirements"] + _optional(script.requirements)})


def with_component_duties(scenario: Scenario, search: Search) -> tuple[Scenario, list[str]]:
    """With notes for the user."""

    def play(one: Scenario, policy: Any = None) -> Outcome:
        return search.batch.play(replace(search.replay(one), policy=policy))

    survey = play(scenario, _openers)
    if survey.recording is None:
        return scenario, [f"No component was looked for, since the replay failed: {survey.error}"]
    notes = []
    if undone := survey.recording.undone:
        step = survey.recording.scenario.actions[len(survey.recording.actions) - 1].words()[:200]
        hint = " Writes were blocked: try --allow-writes." * search.block_writes
        notes.append(f"No component was looked for after {step}: {undone.problem}{hint}")
    places: list[int] = survey.found or []
    tries = results_of([search.batch.submit(play, scenario, _Try(place)) for place in places])
    written, openers = scenario.as_written(), dict[str, set[str | None]]()
    blank = Scenario(viewport=scenario.viewport, actions=(), requirements=())
    for place, tried in zip(places, tries, strict=True):
        action = scenario.actions[place]
        if tried.error:
            notes.append(f"What {action.target} opens could not be tried: {tried.error}")
        for component in tried.found or ():
            if getattr(component, "use", "click") in _USES[action.kind]:
                drafted = draft(component, Page(survey.url, blank, search.folder), ())
                for panel in _merge(written, drafted.scenario, action):
                    openers.setdefault(panel, set()).add(action.target)
                notes.append(f"Added the requirements of the {component.kind} of {action.target}.")
    if openers and (recording := play(Scenario.model_validate(written)).recording):
        # Something else goes by the panel's name too, and is not bound to this trigger.
        shared = {panel for panel, own in openers.items() if len(own | set(_opened_by(recording, panel))) > 1}
        kept = (one for one in written["requirements"] if one.get("target") not in shared or _is_unbound(one))
        written["requirements"] = list(kept)
    return Scenario.model_validate(written), notes


def _is_unbound(requirement: Json) -> bool:
    return not requirement.keys() & {"anchor", "to", "allow"}


def _opened_by(recording: Recording, panel: str) -> Iterator[str]:
    for frame, (before, now) in enumerate(pairwise(views(recording, panel)), 1):
        if before.state == CLOSED != now.state and (cause := last_input(recording, frame + 1)) >= 0:
            yield from filter(None, [recording.scenario.actions[cause].target])


def _sketch(session: Session, action: Action) -> tuple[Sketch | None, list[Sketch]]:
    """Of the control that the action is about to use, if that is safe to use again and again."""
    sketches = sketches_in(session, session.ask("listSketches"))
    controls = list_controls(session)
    aimed = [one for one in controls if (action.target, 0) in one.targets]
    # The test may aim at the text in a button, or at the box around a field.
    near = [one for one in controls if any(_holds(one, it) or _holds(it, one) for it in aimed)]
    safe = {one.id: one for one in sketches if one.use and not one.harmful}
    ranked = (*aimed, *sorted(near, key=lambda one: one.rect.width * one.rect.height))
    return next((safe[one.id] for one in ranked if one.id in safe), None), sketches


def _holds(outer: Control, inner: Control) -> bool:
    return bool(set(outer.within) & set(inner.within)) and outer.rect.contains(inner.rect.centre)


def _openers(session: Session) -> Playing[list[int]]:
    """The places of the actions that may bring something up."""
    places: dict[tuple[str | None, str], int] = {}
    for place, action in enumerate(session.recording.scenario.actions):
        key = action.target, action.kind
        watched = action.kind in _USES and key not in places and _sketch(session, action)[0]
        if watched:
            session.ask("mark", action.target, 0)
        yield action
        if session.recording.actions[-1].problem:
            break
        if watched:
            yield from settle(session)
            if watched.promise or session.ask("findPanel", action.target, 0, ()):
                places[key] = place
    return list(places.values())


@dataclass
class _Try:
    """The test up to an action, and then explore's own probe in place of that."""

    place: int

    def __call__(self, session: Session) -> Playing[list[Component]]:
        actions = session.recording.scenario.actions
        yield from actions[: self.place]
        yield from settle(session)
        sketch, sketches = _sketch(session, actions[self.place])
        if not (sketch and (trigger := trigger_of(session, sketch, sketches))):
            return []
        tabs = (trigger_of(session, one, sketches) for one in sketches if one.selected and trigger.tabs)
        home = next((one for one in tabs if one and one.tabs == trigger.tabs), None)
        try:
            return (yield from Probe(session, trigger, ()).run(home))
        except CoveredError:
            return []


def _merge(written: Json, component: Scenario, action: Action) -> list[str]:
    """Adds a component's scenario, but for its actions. Gives the names of the panels that are bound to its trigger."""
    targets, names = written.setdefault("targets", {}), dict[str, str]()
    drafted = component.as_written()
    # The test may have a target by the name of a data-trace-id.
    labelled = (name for name in component.target_names() if name not in component.targets)
    own = {name: f"[data-trace-id={json.dumps(name, ensure_ascii=False)}]" for name in labelled}

    def renamed(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        fields = (key for key in _NAMING_FIELDS if isinstance(entry.get(key), str) and entry.get("kind") != "press")
        return entry | {key: names.get(entry[key], entry[key]) for key in fields}

    for name, given in (own | drafted.get("targets", {})).items():
        same = (known for known, other in targets.items() if other == renamed(given))
        names[name] = next(same, None) or unused(name, targets)
        targets[names[name]] = renamed(given)
    used = next(one for one in drafted["actions"] if "target" in one)
    rules = []
    for rule in drafted.get("requests", ()):
        on = renamed(rule["on"])
        # A rule goes by the name that the action uses.
        if (rule["on"].get("target"), on.get("nth")) == (used["target"], used.get("nth")):
            on = {"kind": on["kind"] if on["kind"] == "leave" else action.kind, "target": action.target}
        rules.append(renamed(rule) | {"on": on})
    requirements = _optional([renamed(one) for one in drafted["requirements"]])
    for field, entries in (("requests", rules), ("requirements", requirements)):
        written[field] = written.get(field, []) + [one for one in entries if one not in written.get(field, ())]
    return [one["target"] for one in requirements if not _is_unbound(one)]


def _optional(requirements: Sequence[Json]) -> list[Json]:
    """The test was not written to reach them."""
    return [one if one["kind"] == "no-errors" else one | {"optional": True} for one in requirements]
