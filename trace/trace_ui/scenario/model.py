"""A whole scenario."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field

from trace_ui.errors import TraceError
from trace_ui.scenario.actions import MODELS, Action
from trace_ui.scenario.base import Model, Name, Text
from trace_ui.scenario.browsers import Engine
from trace_ui.scenario.changes import DiffSettings, Region
from trace_ui.scenario.context import Context, Variant, Viewport
from trace_ui.scenario.fuzzing import FuzzSettings, Guard
from trace_ui.scenario.network import Har, NetworkRule
from trace_ui.scenario.requests import RequestRule
from trace_ui.scenario.requirements import FocusReturns, Requirement
from trace_ui.scenario.targets import NamedTargets

MAX_ACTIONS = 10_000


class Scenario(Model):
    """What the user does, and what must stay true meanwhile."""

    schema_url: str | None = Field(default=None, alias="$schema")
    name: Name = "scenario"
    """By default, the name of the file."""
    description: str = ""
    path: str = ""
    """Where in the build the session starts, such as "/settings"."""
    viewport: Viewport = Field(default_factory=Viewport)
    context: Context = Field(default_factory=Context)
    contexts: Annotated[tuple[Variant, ...], Field(max_length=100)] = ()
    """Run once in each of these."""
    targets: NamedTargets = Field(default_factory=dict)
    """A CSS selector or a locator for each name. Any other name means [data-trace-id="name"]."""
    requests: tuple[RequestRule, ...] = ()
    network: tuple[NetworkRule, ...] = ()
    har: Har | None = None
    storage_state: str | None = None
    """A Playwright storage state file, relative to the scenario file."""
    headers: dict[str, Text] = Field(default_factory=dict)
    """Sent with every request to the build's own origin."""
    setup: Annotated[tuple[Action, ...], Field(max_length=MAX_ACTIONS)] = ()
    """Done before recording starts, such as signing in."""
    mask: tuple[Name | Region, ...] = ()
    """Targets and regions that are painted over in every frame and left out of the diff."""
    diff: DiffSettings = Field(default_factory=DiffSettings)
    fuzz: FuzzSettings = Field(default_factory=FuzzSettings)
    actions: Annotated[tuple[Action, ...], Field(max_length=MAX_ACTIONS)]
    requirements: Annotated[tuple[Requirement, ...], Field(max_length=1000)]

    def target_names(self) -> list[str]:
        """Every name that the scenario uses, each once."""
        names = [
            *self.targets,
            *(name for action in (*self.setup, *self.actions) for name in (action.target, getattr(action, "to", None))),
            *(name for rule in self.requests for name in (rule.key, rule.on.target)),
            *(name for requirement in self.requirements for name in requirement.targets()),
            *self.mask,
            *self.diff.targets(),
        ]
        return list(dict.fromkeys(name for name in names if isinstance(name, str)))

    def guard(self, *, wary: bool = True) -> Guard:
        opening = (
            rule.on for rule in self.requests if rule.state not in ("closed", "$any") and rule.on.kind != "leave"
        )
        openers = (on.target for on in opening if on.target and MODELS[on.kind or "click"].effect == "commands")
        homes = (spec.to for spec in self.requirements if isinstance(spec, FocusReturns))
        return Guard(self.fuzz.exclude, wary, self.fuzz.allow, (*openers, *homes))

    def expressions(self) -> list[str]:
        return list(dict.fromkeys(text for requirement in self.requirements for text in requirement.expressions()))

    def in_each_context(self, engines: Sequence[Engine] = ()) -> list[Self]:
        """One scenario for each declared context, named after it, or just this one.

        With `engines`, that is in each of them. A context that names its browser stays in it, or is left out.
        """
        found = []
        for variant in self.contexts or (None,):
            one = self._in_context(variant) if variant else self
            if engines and not (variant and "browser" in variant.model_fields_set):
                found += [one.in_engine(engine, named=len(engines) > 1) for engine in engines]
            elif not engines or one.context.browser in engines:
                found.append(one)
        if not found:
            raise TraceError(
                f'Each of the "contexts" of {self.name} names another browser than {" or ".join(engines)}. '
                "Add one, or leave out --browser."
            )
        return found

    def in_engine(self, engine: Engine, *, named: bool = False) -> Self:
        name = {"name": f"{self.name} [{engine}]"[-200:]} if named else {}
        return self.model_copy(update={"context": self.context.model_copy(update={"browser": engine}), **name})

    def _in_context(self, variant: Variant) -> Self:
        given = {field: getattr(variant, field) for field in variant.model_fields_set & Context.model_fields.keys()}
        return self.model_copy(
            update={
                "name": f"{self.name} [{variant.name}]"[-200:],
                "viewport": variant.viewport or self.viewport,
                "context": self.context.model_copy(update=given),
                "contexts": (),
            }
        )
