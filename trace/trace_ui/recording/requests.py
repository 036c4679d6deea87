"""What the user asked of each key, worked out from the scenario's rules and the log of actions."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from trace_ui.recording.model import ActionRecord, Recording, Sample
from trace_ui.recording.motion import (
    REACTION_FRAMES,
    moving,
    resting,
    runs,
    timer_imminent,
    transition_running,
    turns_to_twin,
)
from trace_ui.recording.rest import LOAD, STILL_FRAMES, is_input, last_input, settled
from trace_ui.recording.states import CLOSED, OPEN, View, views
from trace_ui.scenario.requests import RequestRule
from trace_ui.scenario.requirements import LatestRequestWins

TOGGLE = "toggle"
VALUE = "$value"
ANY = "$any"
OPPOSITES = ((OPEN, CLOSED), ("true", "false"), ("on", "off"), ("checked", "unchecked"), ("expanded", "collapsed"))
# How much of its size a key must win back or lose to have turned round. A spring's overshoot is less.
_TURN = 0.25


class Request(NamedTuple):
    frame: int
    """The last frame before it can show."""
    state: str | None
    """None releases the key: any state is right until the next request."""
    action: int
    typed: bool = False
    """The state is a field's text, whatever it reads."""
    why: str = ""
    """Of a release: its reason, in words."""


def requests(recording: Recording, key: str, seen: list[View], spec: LatestRequestWins | None = None) -> list[Request]:
    """The key's requests and releases in order, at most one for each frame. `seen` is the key's views."""
    spec = spec or LatestRequestWins(key=key)
    rules = [rule for rule in recording.scenario.requests if rule.key == key]
    # Within one frame, what an action asks for outranks what its pointer implies.
    sources = (*_lapses(recording, rules, seen), *_leaves(recording, rules), *_asked(recording, rules))
    asked = {request.frame: request for request in sources}
    result: list[Request] = []
    frames = sorted(frame for frame in asked if frame < len(seen))
    for frame, until in pairwise([*frames, len(seen) - 1]):
        request = asked[frame]
        previous = result[-1] if result else Request(0, None, LOAD)
        if request.state == TOGGLE and not request.typed:
            state = _toggled(recording, spec, seen, previous, frame)
            if state == CLOSED and turns_to_twin(recording, request.action):
                state = None
            why = "" if state else "it was toggled while nobody could tell which way it would go"
            request = request._replace(state=state, why=why)
        droppable = spec.ignores_mid_transition and request.state not in (None, previous.state)
        # What is still being fetched is on its way in, and is not there to hear that it should close.
        unheard = request.state == CLOSED and not seen[frame].visible and _loading(recording, frame)
        if (
            droppable
            and (unheard or _in_transition(recording, frame, key))
            and not _turns(seen[frame : until + 1], previous, request)
        ):
            request = Request(frame, None, request.action, why="the request came in mid-transition, and may be dropped")
        result.append(request)
    return result


def sure_requests(recording: Recording, key: str, seen: list[View]) -> list[Request]:
    """For the checks that only consult the requests. Whether one in mid-transition binds is not theirs to say."""
    return requests(recording, key, seen, LatestRequestWins(key=key, ignores_mid_transition=True))


def releases(asked: list[Request]) -> Iterator[tuple[Request, int | None]]:
    """The first of each run of releases, with the frame of the request that ends the run, if one does."""
    starts = [next(run) for _, run in groupby(asked, key=lambda request: request.state is None)]
    for request, following in pairwise([*starts, None]):
        if request and request.state is None:
            yield request, following.frame if following else None


def shows(state: str | None, wanted: str) -> bool:
    """Whether an observed state answers a request. Pages trim what is typed, and may close on an empty field."""
    if state is None or state == wanted:
        return state is not None
    return state.strip() == wanted.strip() or (state == CLOSED and not wanted.strip())


def unanswered(recording: Recording, spec: LatestRequestWins | None = None) -> bool:
    """Whether, as of the last frame, the latest request for this key (by default, for any) has not yet shown."""
    for key in [spec.key] if spec else dict.fromkeys(rule.key for rule in recording.scenario.requests):
        seen = views(recording, key)
        for request in requests(recording, key, seen, spec)[-1:]:
            if request.state is None or seen[-1].state is None:
                continue
            showing = [shows(view.state, request.state) for view in seen[request.frame :]]
            if not showing[-1] and not any(now and not before for before, now in pairwise(showing)):
                return True
    return False


def awaited(recording: Recording) -> bool:
    """Whether any requirement still waits for a requested state."""
    specs = (spec for spec in recording.scenario.requirements if isinstance(spec, LatestRequestWins))
    return any(unanswered(recording, spec) for spec in (None, *specs))


def _ruled(recording: Recording, rules: list[RequestRule]) -> Iterator[tuple[int, RequestRule | None]]:
    """Each input's index, with the most precise rule that it matches. One that missed matches none."""
    by_precision = sorted(rules, key=lambda rule: sum(value is None for _, value in rule.on))
    for index, (action, record) in enumerate(zip(recording.scenario.actions, recording.actions, strict=False)):
        if is_input(record):
            matching = (rule for rule in by_precision if record.outcome == "done" and rule.matches(action))
            yield index, next(matching, None)


def _asked(recording: Recording, rules: list[RequestRule]) -> Iterator[Request]:
    """What the actions ask for, with toggles not yet resolved."""
    for index, rule in _ruled(recording, rules):
        action, record = recording.scenario.actions[index], recording.actions[index]
        # What is typed may be a secret.
        what = action.words() if action.typed is None else f"typing into {action.target}"
        if rule is None:
            if record.effect == "commands":
                why = "matches no rule" if record.outcome == "done" else f"met a {record.outcome} target"
                yield Request(record.frame, None, index, why=f"{what} {why}")
            continue
        before = recording.samples[record.frame]
        hovered = any(m.hovered and m.id == record.element for m in before.targets.get(action.target or "", ()))
        if record.kind == "hover" and (hovered or record.point == before.pointer):
            # The pointer is already there, so the page hears nothing new.
            continue
        if rule.state in (ANY, VALUE) or action.travels:
            why = f"asks for {ANY}" if rule.state == ANY else "is still under way"
            yield Request(record.frame, None, index, why=f"{what} {why}")
        if rule.state == VALUE:
            yield from (Request(key.frame, key.value, index, typed=True) for key in record.keystrokes)
        elif rule.state != ANY:
            yield Request(record.end_frame - 1 if action.travels else record.frame, rule.state, index)


def _lapses(recording: Recording, rules: list[RequestRule], seen: list[View]) -> Iterator[Request]:
    """What the pointer's place asked for lasts until it leaves what it opened, or reaches what may undo it."""
    triggers = {rule.on.target for rule in rules if rule.on.kind == "hover"}
    asker: ActionRecord | None = None
    opened = False
    for index, rule in _ruled(recording, rules):
        record = recording.actions[index]
        if rule:
            asker, opened = record if record.effect == "points" else None, rule.state == OPEN
        elif asker:
            if asker.element is None:
                # A place has no trigger, so anything may be one.
                lapsed = record.kind == "hover" or bool(_entered(recording, record))
            elif opened:
                # A tooltip that lies over the next control need not stay under the pointer.
                in_the_way = record.outcome == "covered" and bool(seen[min(record.end_frame, len(seen) - 1)].visible)
                lapsed = in_the_way or _pointer_off(recording, record, asker.element, seen)
            else:
                lapsed = bool(_entered(recording, record) & triggers)
            if lapsed:
                asker = None
                yield Request(record.frame, None, index, why="the pointer had asked for it, and went elsewhere")


def _after(recording: Recording, record: ActionRecord) -> Sample:
    """The first sample that is sure to know what an input has left under the pointer."""
    frame = record.end_frame + 2 * (record.effect == "moves-view")
    return recording.samples[min(frame, len(recording.samples) - 1)]


def _entered(recording: Recording, record: ActionRecord) -> set[str]:
    """The targets that an input brought the pointer onto, or brought under the pointer."""
    before, after = (
        {(name, match.id) for name, matches in sample.targets.items() for match in matches if match.hovered}
        for sample in (recording.samples[record.frame], _after(recording, record))
    )
    return {name for name, _ in after - before}


def _pointer_off(recording: Recording, record: ActionRecord, trigger: int | None, seen: list[View]) -> bool:
    """Whether an input left the pointer neither on the trigger that it hovered nor where the key was showing."""
    sample = _after(recording, record)
    if sample.pointer is None:
        return False
    places = [match.rect for match in seen[record.frame].visible.values()] if record.effect == "points" else []
    on_key = any(rect.contains(sample.pointer) for rect in places)
    return not on_key and not any(m.id == trigger and m.hovered for found in sample.targets.values() for m in found)


def _leaves(recording: Recording, rules: list[RequestRule]) -> Iterator[Request]:
    """What the pointer asks for by leaving a target. Coming back, or onto the key itself, takes that back."""
    for rule in (rule for rule in rules if rule.on.kind == "leave"):
        was_on = was_on_key = left = False
        for frames, sample in runs(recording):
            matches = [match for match in sample.targets.get(rule.on.target or rule.key, ()) if match.rendered]
            on = any(match.hovered for nth, match in enumerate(matches) if rule.on.nth in (None, nth))
            on_key = any(match.hovered for match in sample.targets.get(rule.key, ()))
            frame, action = frames.start - 1, last_input(recording, frames.start)
            if was_on and not on:
                # Many tooltips stay for as long as their trigger has the focus.
                reasons = {
                    f"leaving asks for {ANY}": rule.state == ANY,
                    "the pointer went onto it": on_key,
                    "its trigger kept the focus": any(match.has_focus for match in matches),
                }
                why = next((reason for reason, applies in reasons.items() if applies), "")
                left = not why
                yield Request(frame, rule.state if left else None, action, why=why)
            elif left and (on or (on_key and not was_on_key)):
                left = False
                yield Request(frame, None, action, why="the pointer came back")
            was_on, was_on_key = on, on_key


def _in_transition(recording: Recording, frame: int, key: str) -> bool:
    return transition_running(recording, frame) or timer_imminent(recording, frame) or moving(recording, frame, key)


def _turns(seen: list[View], previous: Request, request: Request) -> bool:
    """Whether the key turned round for the request, and so did not drop it."""
    if {previous.state, request.state} != {OPEN, CLOSED}:
        return False
    extents = [
        sum(match.shown.width * match.shown.height * match.opacity for match in view.visible.values() if match.shown)
        for view in seen
    ]
    heading = extents if request.state == OPEN else [-extent for extent in extents]
    gains = (now - least for now, least in zip(heading, accumulate(heading, min), strict=True))
    return max(gains) > _TURN * max(extents)


def _toggled(
    recording: Recording, spec: LatestRequestWins, seen: list[View], previous: Request, frame: int
) -> str | None:
    """The opposite of the pending request, else of the observed state. None where the user could not tell either."""
    observed = seen[frame].state
    waiting = any(wait.action >= max(previous.action, 0) for wait in recording.samples[frame].pending)
    if previous.state is not None:
        # A toast that has closed itself is asked to open again, but a page that is merely slow is still on its way.
        answered = any(shows(view.state, previous.state) for view in seen[previous.frame + 1 : frame + 1])
        # A request that was passed over has failed once, and does not make every later toggle fail too.
        ignored = not transition_running(recording, frame) and settled(recording, frame, previous.action, [spec.key])
        lapsed = (answered or ignored) and observed is not None and resting(recording, frame, [spec.key])
        current = observed if lapsed and not waiting else previous.state
    else:
        # A panel that is fading out after Escape is visible, yet the next click opens it.
        just_released = previous.action != LOAD and frame - previous.frame < STILL_FRAMES and observed != CLOSED
        busy = previous.action != LOAD and (timer_imminent(recording, frame) or _loading(recording, frame))
        current = None if just_released or busy or moving(recording, frame, spec.key, REACTION_FRAMES) else observed
    pairs = (spec.terminal, *OPPOSITES) if len(spec.terminal) == 2 else OPPOSITES
    return next((pair[current == pair[0]] for pair in pairs if current in pair), None)


def _loading(recording: Recording, frame: int) -> bool:
    return any(wait.kind == "request" and wait.action != LOAD for wait in recording.samples[frame].pending)
