"""The strict base model and the field types that scenario files share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

MAX_DURATION_MS = 600_000
MAX_SIDE_PX = 8192
PASSWORD_VARIABLE = "TRACE_PASSWORD"

Name = Annotated[str, Field(min_length=1, max_length=200)]
Duration = Annotated[float, Field(ge=0, le=MAX_DURATION_MS)]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE_PX)]
Offset = Annotated[float, Field(ge=-1_000_000, le=1_000_000)]
Distance = Annotated[float, Field(ge=0, le=1_000_000)]


class Model(BaseModel):
    """camelCase in files and snake_case in Python. An unknown field is an error."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def model_post_init(self, _context: Any) -> None:
        # A file must always state the kind, even where Python's class already did.
        if "kind" in type(self).model_fields and getattr(self, "kind", None):
            self.model_fields_set.add("kind")

    def as_written(self) -> dict[str, Any]:
        """The JSON value that a file would hold: only what was given."""
        return self.model_dump(mode="json", exclude_unset=True)


class FromEnv(Model):
    """A value read from an environment variable at replay, and kept out of everything that Trace writes."""

    env: Name
    prefix: str = ""
    """Put before the value, such as "Bearer "."""


Text = Annotated[str, Field(max_length=10_000)] | FromEnv
