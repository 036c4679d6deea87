"""When two failures are one finding, how much each hurts, and what a person would see of it."""

import hashlib
import re
from collections.abc import Iterable

from trace_ui.explore.crawling.site import Subject
from trace_ui.explore.failures import Sighting
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import quoted

# The most hurtful first.
_SENTENCES = {
    "page-recovers": "After {it} has closed, the page can no longer be used as before.",
    "operable": "After {it} is used, a control no longer responds.",
    "latest-request-wins": "{it} does not end up as it was last asked to.",
    "stays-closed": "{it} closes and comes back by itself.",
    "no-stale-content": "{it} shows the answer to an earlier input.",
    "no-errors": "The page throws an error.",
    "always": "{it} gets into a state that it should never be in.",
    "single-interactive": "{it} is open twice at once.",
    "eventually": "{it} never gets to where it should.",
    "comes-to-rest": "{it} never stops moving.",
    "geometry-fits": "{it} is cut off by the edge of the window.",
    "geometry-anchored": "{it} is not beside the control that opened it.",
    "page-stays-put": "The page moves when {it} opens or closes.",
    "focus-stays": "The keyboard focus jumps away from where it was put.",
    "no-overlap": "{it} covers something that should stay in view.",
    "focus-trapped": "The keyboard reaches the page behind {it}.",
    "no-flicker": "{it} flickers.",
    "geometry-origin": "{it} comes in from the wrong place.",
    "no-jump": "{it} jumps.",
    "state-announced": "{it} is closed, but a screen reader is told that it is open.",
    "focus-returns": "When {it} closes, the keyboard focus does not go back to its control.",
    "focus-valid": "The keyboard focus is lost.",
}
_NOUNS = {"suggestions": "list of suggestions", "tabs": "tab"}
# Each with the kinds that say the same in other words.
_ECHOES = {
    "focus-returns": ("focus-valid",),
    "stays-closed": ("latest-request-wins", "no-flicker"),
    "latest-request-wins": ("state-announced",),
}


def harm_rank(kind: str) -> int:
    return list(_SENTENCES).index(kind if kind in _SENTENCES else "eventually")


def sentence(kind: str, subject: Subject) -> str:
    one = subject.component
    it = f"the {quoted(one.trigger.title)} {_NOUNS.get(one.kind, one.kind)}" if one else "the page"
    words = _SENTENCES.get(kind, "Something goes wrong with {it}.").format(it=it)
    return words[0].upper() + words[1:]


def steps_of(scenario: Scenario, subject: Subject) -> tuple[str, ...]:
    """With the trigger called as a person would call it."""
    page, trigger = subject.page, subject.component and subject.component.trigger
    targets = scenario.targets.items()
    names = {name: quoted(trigger.title) for name, how in targets if trigger and how == trigger.way.written}
    named = (
        one.model_copy(update={"target": names[one.target]}) if one.target in names else one for one in scenario.actions
    )
    return *[f"start {page.where}"] * bool(page.where), *(one.words() for one in named)


def causes_of(sighting: Sighting, subject: Subject, *, scripted: bool) -> list[str]:
    """Ids that are the same in another row, on another page and in the next build. Sharing one makes two sightings one.

    What befalls the page as a whole is only put down to the component if nothing else was used.
    """
    failure = sighting.failure
    kind = _ECHOES.get(failure.kind, failure.kind)
    reason = "" if kind in _ECHOES.values() else failure.reason
    places = [subject.build] if failure.target or (scripted and subject.component and not failure.detail) else []
    places += [] if failure.target else [failure.detail or re.sub(r"\d+", "#", sighting.message)]
    return [f"{kind}-{hashlib.sha256(f'{reason} {place}'.encode()).hexdigest()[:8]}" for place in places]


def without_echoes(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Of one session's sightings, those that do not only repeat another in other words."""
    listed = list(sightings)
    echoes = {echo for one in listed for echo in _ECHOES.get(one.failure.kind, ())}
    return [one for one in listed if one.failure.kind not in echoes]
