"""When two failures are one finding, how much each hurts, and what a person would see of it."""

import hashlib
import re
from collections.abc import Iterable

from trace_ui.explore.crawling.site import Subject
from trace_ui.explore.failures import Sighting
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator
from trace_ui.scenario.words import quoted

# The most hurtful first.
_SENTENCES = {
    "page-recovers": "After {it} has closed, the page can no longer be used as before.",
    "operable": "After {it} is used, a control no longer responds.",
    "latest-request-wins": "{it} does not end up as it was last asked to.",
    "stays-closed": "{it} closes and comes back by itself.",
    "no-stale-content": "{it} shows the answer to an earlier input.",
    "no-errors": "The page throws an error.",
    "always": "The row with {it} does not show clearly which tab is selected.",
    "single-interactive": "{it} is open twice, or together with another that it should close.",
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
    "no-snap": "{it} jerks as it moves.",
    "state-announced": "{it} is closed, but a screen reader is told that it is open.",
    "focus-returns": "When {it} closes, the keyboard focus does not go back to its control.",
    "focus-valid": "The keyboard focus is lost.",
}
_NOUNS = {"suggestions": "list of suggestions", "tabs": "tab", "choices": "choice"}
# Each with the kinds that say the same in other words.
_ECHOES = {
    "focus-returns": ("focus-valid",),
    "focus-trapped": ("focus-valid",),
    "stays-closed": ("latest-request-wins", "no-flicker"),
    "latest-request-wins": ("state-announced",),
    "comes-to-rest": ("no-snap",),
}
# Each with the reasons that follow from it, after the same input. What snaps back to its start is gone for a frame.
_ECHOES_OF_THE_MOMENT = {
    "no-snap": ("fell-back", "flicker"),
    "no-flicker": ("fell-back",),
    "geometry-fits": ("adrift",),
    "page-recovers": ("wrong-state",),
}
# A focus that has fallen with its popup has not returned either.
_DROPS = ("detached", "hidden")
# When it happened, how long it lasted, and which of the hidden elements Tab came to.
_INCIDENTAL = re.compile(r"(, and stayed|(?<=was on aria-hidden)) .*|\d+")


def harm_rank(kind: str) -> int:
    return list(_SENTENCES).index(kind if kind in _SENTENCES else "eventually")


def sentence(kind: str, subject: Subject) -> str:
    one = subject.component
    it = f"the {quoted(one.trigger.title)} {_NOUNS.get(one.kind, one.kind)}" if one else "the page"
    words = _SENTENCES.get(kind, "Something goes wrong with {it}.").format(it=it)
    return words[0].upper() + words[1:]


def steps_of(scenario: Scenario, subject: Subject) -> tuple[str, ...]:
    """With each control called as a person would call it."""
    page, trigger = subject.page, subject.component.trigger if subject.component else subject.suspect
    targets = scenario.targets.items()
    called = ((name, how.name or how.text or how.has_text) for name, how in targets if isinstance(how, Locator))
    names = {name: quoted(words) for name, words in called if words}
    names |= {name: quoted(trigger.title) for name, how in targets if trigger and how == trigger.way.written}
    if trigger and trigger.way.trace_id:
        names[trigger.way.trace_id] = quoted(trigger.title)
    named = (
        one.model_copy(update={"target": names[one.target]}) if one.target in names else one for one in scenario.actions
    )
    return *[f"start {page.where}"] * bool(page.where), *(one.words() for one in named if one.kind != "checkpoint")


def causes_of(sighting: Sighting, subject: Subject, *, scripted: bool) -> list[str]:
    """Ids that are the same in another row, on another page and in the next build. Sharing one makes two sightings one.

    What befalls the page as a whole is only put down to the component if nothing else was used.
    """
    failure = sighting.failure
    kind = "focus-returns" if failure.kind == "focus-valid" and failure.reason in _DROPS else failure.kind
    reason = "" if kind in _ECHOES else failure.reason
    places = [subject.build] if failure.target or (scripted and subject.component and not failure.detail) else []
    places += subject.popup_classes * bool(places)
    if failure.kind in ("single-interactive", "operable") and subject.component:
        # What goes wrong between neighbours is seen from each of them.
        places.append(subject.component.trigger.shape)
    if failure.reason == "shifted":
        # By the same distance, as under every popup that takes the scroll bar away.
        places.insert(0, sighting.message.partition(" when ")[0])
    places += [] if failure.target else [failure.detail or _INCIDENTAL.sub("#", sighting.message)]
    return [f"{kind}-{hashlib.sha256(f'{reason} {place}'.encode()).hexdigest()[:8]}" for place in places]


def echoes_of(sighting: Sighting, others: Iterable[Sighting]) -> tuple[Sighting, ...]:
    """Of one session's sightings, those that only repeat this one in other words."""
    if reasons := _ECHOES_OF_THE_MOMENT.get(sighting.failure.kind):
        return tuple(one for one in others if one.action == sighting.action and one.failure.reason in reasons)
    return tuple(one for one in others if one.failure.kind in _ECHOES.get(sighting.failure.kind, ()))
