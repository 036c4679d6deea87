"""Reaches targets inside iframes, whose documents the top one may not be allowed to read."""

from msgspec import convert
from msgspec.structs import replace

from trace_ui.driver.chromium.connection import Json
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
        realm, host = self._realms.top, None
        for selector in self._locators[name].frames if name in self._locators else ():
            host = self._realms.ask(realm, "hostFor", selector, host)
            inner = self._realms.inside(realm, selector)
            if host is None or inner is None:
                return None
            realm = inner
        return realm, host

    def element_id(self, realm: Realm, local_id: int) -> int:
        return self._id_bases.setdefault(realm, len(self._id_bases) * _IDS_PER_DOCUMENT) + local_id

    def complete(self, sample: Sample) -> Sample:
        """Add to the top document's sample what is in its iframes."""
        top = self._realms.top
        targets, focus = sample.targets, sample.focus
        if self.element_id(top, 0):
            targets = {name: self._renumbered(top, matches) for name, matches in targets.items()}
            focus = self._renumbered_focus(top, focus)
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
        for realm in self._realms.all:
            if realm.context and realm is not self._realms.top and (inner := self._realms.ask(realm, "ownFocus")):
                return replace(self._renumbered_focus(realm, convert(inner, FocusState)), rect=on_iframe.rect)
        return on_iframe

    def _renumbered(self, realm: Realm, matches: tuple[Match, ...]) -> tuple[Match, ...]:
        return tuple(replace(match, id=self.element_id(realm, match.id)) for match in matches)

    def _renumbered_focus(self, realm: Realm, focus: FocusState) -> FocusState:
        return focus if focus.id is None else replace(focus, id=self.element_id(realm, focus.id))
