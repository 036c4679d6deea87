"""Scripted and recorded answers to the page's requests."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from trace_ui.scenario.base import Duration, Model, Name


class NetworkRule(Model):
    """Answers matching requests after delayMs of virtual time. With only a delay, the real server answers."""

    url: Annotated[str, Field(min_length=1, max_length=2000)]
    """`**` matches anything, `*` anything but a slash, and `?` itself."""
    method: Name | None = None
    delay_ms: Duration = 0
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    json_body: JsonValue = Field(default=None, alias="json")
    body: str | None = None
    fail: bool = False
    """Fail as a dropped connection does."""

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if self.has_json + (self.body is not None) + self.fail > 1:
            raise ValueError('give at most one of "json", "body" and "fail"')
        return self

    @property
    def has_json(self) -> bool:
        """Whether "json" was given: null is an answer too."""
        return "json_body" in self.model_fields_set

    @property
    def only_delays(self) -> bool:
        return not (self.fail or self.has_json or self.body is not None or self.status or self.headers)


class Har(Model):
    """Answers from a HAR file. Several for one URL are served in their order."""

    path: str
    """Relative to the scenario file."""
    url: str | None = None
    """Which requests it answers. By default, every fetch and XHR, and whatever goes to another origin."""
    not_found: Literal["fail", "pass"] = "fail"
    """What happens to such a request when the file has no answer: it fails, or it goes to the server."""
