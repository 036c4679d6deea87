"""Reaches targets in other windows and inside iframes, whose documents the top one may not be allowed to read."""

from msgspec import convert
from msgspec.structs import replace

from trace_ui.driver.protocol import Json
from trace_ui.errors import ReplayError
from trace_ui.recording.model import FocusState, Match, Sample
from trace_ui.replay.clock.realms import Realm, Realms
from trace_ui.scenario.targets import Locator

# Element ids are counted in each document. This keeps those of different documents apart.
_IDS_PER_DOCUMENT = 10_000_000


class Targets:
    def __init__(self, realms: Realms, locators: dict[str, Locator]) -> None:
        self._realms = realms
        self._locators = locators
        self._id_bases: dict[Realm, int] = {}
        self._samples: dict[Realm, Sample] = {}
        """The latest of each window's document."""

    def check_selectors(self) -> None:
        owners = {
            selector: name
            for name, locator in self._locators.items()
            for selector in (locator.css, *locator.frames)
            if selector is not None
        }
        for selector in self._realms.ask(self._realms.top, "invalidSelectors", list(owners)) or ():
            raise ReplayError(
                f'targets.{owners[selector]}: "{selector}" is not a CSS selector. '
                'To find by text or role, write {"text": ...} or {"role": ..., "name": ...}.'
            )

    def home(self, name: str) -> tuple[Realm, Json | None] | None:
        """The document that a target is in, with how its iframes place it."""
        frames = self._locators[name].frames if name in self._locators else ()
        if not frames:
            return self._window_with(name), None
        tops = map(self._realms.top_of, reversed(self._realms.windows))
        return next(filter(None, (self._inside(top, frames) for top in tops)), None)

    def _window_with(self, name: str) -> Realm:
        """The document of the frontmost window that renders the target, or else has it. By default, the front one."""
        tops = [self._realms.top_of(window) for window in reversed(self._realms.windows)]

        def merit(top: Realm) -> tuple[bool, bool]:
            matches = self._samples[top].targets.get(name, ()) if top in self._samples else ()
            return any(match.rendered for match in matches), bool(matches)

        return max(tops, key=merit)

    def _inside(self, realm: Realm, frames: tuple[str, ...]) -> tuple[Realm, Json | None] | None:
        host = None
        for selector in frames:
            host = self._realms.ask(realm, "hostFor", selector, host)
            inner = self._realms.inside(realm, selector)
            if host is None or inner is None:
                return None
            realm = inner
        return realm, host

    def element_id(self, realm: Realm, local_id: int) -> int:
        return self._id_bases.setdefault(realm, len(self._id_bases) * _IDS_PER_DOCUMENT) + local_id

    def joined(self, fresh: dict[Realm, Sample]) -> Sample:
        """The front window's sample, with what is in its iframes and in the other windows.

        Expressions are those of the window that the session began in.
        """
        self._samples = {top: sample for top, sample in (self._samples | fresh).items() if top in fresh or not top.gone}
        top = self._realms.top
        if top in self._samples:
            self._front = top, self._samples[top]
        top, sample = self._front
        targets, focus = sample.targets, sample.focus
        if self.element_id(top, 0):
            targets = {name: self._renumbered(top, matches) for name, matches in targets.items()}
            focus = self._renumbered_focus(top, focus)
        if len(self._samples) > 1:
            for name in {name: None for one in self._samples.values() for name in one.targets}:
                if (other := self._window_with(name)) is not top and other in self._samples:
                    targets = {**targets, name: self._renumbered(other, self._samples[other].targets.get(name, ()))}
            if first := self._samples.get(self._realms.first):
                sample = replace(sample, values=first.values)
        for name, locator in self._locators.items():
            if locator.frames and (home := self.home(name)):
                matches = convert(self._realms.ask(home[0], "matches", name, home[1]) or (), tuple[Match, ...])
                targets = {**targets, name: self._renumbered(home[0], matches)}
        if focus.element.startswith("iframe") and focus.id is not None and not focus.problem:
            focus = self._focus_inside(focus)
        return (
            sample
            if targets is sample.targets and focus is sample.focus
            else replace(sample, targets=targets, focus=focus)
        )

    def _focus_inside(self, on_iframe: FocusState) -> FocusState:
        front = self._realms.windows[-1]
        for realm in self._realms.documents:
            if realm.window is front and not realm.is_top and (inner := self._realms.ask(realm, "ownFocus")):
                return replace(self._renumbered_focus(realm, convert(inner, FocusState)), rect=on_iframe.rect)
        return on_iframe

    def _renumbered(self, realm: Realm, matches: tuple[Match, ...]) -> tuple[Match, ...]:
        return tuple(replace(match, id=self.element_id(realm, match.id)) for match in matches)

    def _renumbered_focus(self, realm: Realm, focus: FocusState) -> FocusState:
        return focus if focus.id is None else replace(focus, id=self.element_id(realm, focus.id))
