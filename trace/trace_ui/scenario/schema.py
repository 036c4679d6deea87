"""JSON Schema for editors, made from the models."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from trace_ui.scenario.model import Scenario

_EXTENDS = {
    "description": "Files with shared parts, relative to this one. Its own fields add to theirs, or win.",
    "anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}],
}


class _ForFiles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        written = super().model_schema(schema)
        # In Python the class says which kind it is. A file has to.
        if "const" in (kind := written.get("properties", {}).get("kind", {})):
            kind.pop("default", None)
            written["required"] = ["kind", *written.get("required", ())]
        return written

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # "discriminator" is OpenAPI's word, and strict validators refuse it.
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"]}


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$schema": _ForFiles.schema_dialect, **model.model_json_schema(schema_generator=_ForFiles)}
    if model is Scenario:
        # Loading resolves it, so the model does not know it. What is required may then come from another file.
        schema["properties"]["extends"] = _EXTENDS
        schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    return schema
