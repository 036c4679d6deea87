"""The part of `corpus.explore_score` that explores the whole apps, each by its address."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from corpus.apps.__main__ import APPS, MANIFEST
from corpus.plain_browser import plain_browser
from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import from_manifest
from trace_ui.builds.start import start_build
from trace_ui.explore.crawling.results import ExploreResult, FailureEntry


class Expected(msgspec.Struct, frozen=True):
    name: str
    kinds: tuple[str, ...]

    def fits(self, kind: str, *names: str) -> bool:
        return kind in self.kinds and any(re.search(self.name, name) for name in names)

    def is_shown_by(self, failure: FailureEntry) -> bool:
        return self.fits(failure.kind, *failure.steps, *failure.also_in)


class App(msgspec.Struct, frozen=True, rename="camel"):
    components: tuple[Expected, ...]
    faults: tuple[Expected, ...] = ()
    path: str = ""
    seconds: float = 60
    sign_in: dict[str, str] = {}
    """What to type into which field."""

    def missed_components(self, result: ExploreResult) -> list[str]:
        found = [one for one in result.components if one.path == "/" and not one.where]
        return [one.name for one in self.components if not any(one.fits(each.kind, each.name) for each in found)]

    def missed_faults(self, result: ExploreResult) -> list[str]:
        return [
            f"{one.kinds[0]} of {one.name}" for one in self.faults if not any(map(one.is_shown_by, result.failures))
        ]


def load_apps() -> dict[str, App]:
    return msgspec.convert(msgspec.json.decode((APPS / "expected.json").read_bytes())["apps"], dict[str, App])


@contextmanager
def serving(name: str, app: App, folder: Path) -> Iterator[tuple[str, Path | None]]:
    """Its address, and the storage state of a user who has signed in."""
    with start_build(from_manifest(load_manifest(MANIFEST), MANIFEST, name), lambda _: None) as started:
        url, state = started.url + app.path, folder / f"{name}-state.json" if app.sign_in else None
        if state:
            with plain_browser() as browser:
                page = browser.new_page()
                page.goto(url)
                for field, text in app.sign_in.items():
                    page.fill(field, text)
                page.press(field, "Enter")
                page.wait_for_selector(field, state="detached")
                page.context.storage_state(path=state)
        yield url, state
