"""JSON Schema for editors, made from the models."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from trace_ui.scenario.base import Model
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
        for name, docstring in _field_docstrings(schema["cls"]).items():
            if docstring and (field := schema["cls"].model_fields.get(name)):
                written["properties"][field.alias]["description"] = docstring
        # In Python the class says which kind it is. A file has to.
        if "const" in (kind := written.get("properties", {}).get("kind", {})):
            kind.pop("default", None)
            written["required"] = ["kind", *written.get("required", ())]
        return written

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # "discriminator" is OpenAPI's word, and strict validators refuse it.
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"]}


def _field_docstrings(model: type[BaseModel]) -> dict[str, str | None]:
    """Pydantic can read them too, but only as each class is made, which would slow the start of every command."""
    docstrings = {}
    for base in (one for one in reversed(model.__mro__) if issubclass(one, Model)):
        [definition] = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for field, below in pairwise([*definition.body, ast.Pass()]):
            if isinstance(field, ast.AnnAssign):
                docstrings[ast.unparse(field.target)] = ast.get_docstring(ast.Module([below], []))
    return docstrings


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$schema": _ForFiles.schema_dialect, **model.model_json_schema(schema_generator=_ForFiles)}
    if model is Scenario:
        # Loading resolves it, so the model does not know it. What is required may then come from another file.
        schema["properties"]["extends"] = _EXTENDS
        schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    return schema
