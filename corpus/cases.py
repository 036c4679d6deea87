"""Changes with known answers. Each part of the corpus is a folder with a cases.json."""

from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue

from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import Build, from_manifest, resolve_build
from trace_ui.scenario.base import Model
from trace_ui.scenario.browsers import Engine
from trace_ui.scenario.files.jsonfile import read_json
from trace_ui.scenario.load import Loaded, load_scenario
from trace_ui.scenario.model import Scenario


class Difference(Model):
    """A known answer that is another in one engine, as seen there in real time."""

    why: str
    breaks: tuple[str, ...] = ()
    shared: bool = False


class Case(Model):
    """Paths are relative to cases.json. A build is a folder, or a manifest's path followed by @ and a name."""

    name: str
    what: str
    """The bug or the change, in a sentence."""
    source: str | None = None
    """Where a real bug was reported."""
    scenario: str
    options: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """By kind, fields to add to the scenario's requirements, where several libraries share it."""
    baseline: str | None = None
    candidate: str
    breaks: tuple[str, ...] = ()
    """The kinds that the candidate breaks. With none, the change is harmless."""
    shared: bool = False
    """The baseline has the same bug."""
    differs: dict[Engine, Difference] = Field(default_factory=dict)
    browser: Engine | None = None
    """In place of the scenario's."""

    def in_engine(self, engine: Engine) -> Self:
        other = self.differs.get(engine, self)
        return self.model_copy(update={"browser": engine, "breaks": other.breaks, "shared": other.shared})

    def load_scenario(self, folder: Path) -> Loaded:
        path = (folder / self.scenario).resolve()
        written = load_scenario(path).as_written()
        for requirement in written["requirements"]:
            requirement.update(self.options.get(requirement["kind"], {}))
        scenario = Scenario.model_validate(written)
        return Loaded(scenario.in_engine(self.browser) if self.browser else scenario, path)


class Cases(Model):
    cases: tuple[Case, ...]


def load_cases(folder: Path) -> tuple[Case, ...]:
    return read_json(folder / "cases.json").parse(Cases).cases


def find_build(folder: Path, named: str) -> Build:
    manifest, _, build = named.partition("@")
    path = (folder / manifest).resolve()
    return from_manifest(load_manifest(path), path, build) if build else resolve_build(path)
