"""Pydantic's errors, in the words of someone who is looking at the file."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from trace_ui.errors import did_you_mean

Place = tuple[str | int, ...]
Schema = dict[str, Any]

_MAX_ERRORS = 50
_MISSING = "this field is required. Add it."
_TYPE_WORDS = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list",
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
    "model_attributes_type": "an object",
}


class Problem(NamedTuple):
    place: Place
    words: str


def place_words(place: Place) -> str:
    """Such as `actions[2].target`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in place).removeprefix(".")


def explain(error: ValidationError, model: type[BaseModel], value: Any) -> list[Problem]:
    schema = model.model_json_schema()
    by_place: dict[Place, list[ErrorDetails]] = {}
    for found in error.errors(include_url=False)[:_MAX_ERRORS]:
        by_place.setdefault(_place(found, value), []).append(found)

    problems: list[Problem] = []
    misspelt: set[Place] = set()
    for place, errors in by_place.items():
        # Each branch of a union reports its own error. Only the branch of the right shape has anything to say.
        if any(other != place and other[: len(place)] == place for other in by_place):
            continue
        details = next((details for details in errors if details["type"] not in _TYPE_WORDS), None)
        if details is None:
            wanted = " or ".join(dict.fromkeys(_TYPE_WORDS[details["type"]] for details in errors))
            problems.append(Problem(place, _wrong_type(wanted, errors[0]["input"])))
        elif details["type"] == "extra_forbidden":
            fields = _fields(schema, value, place[:-1])
            hint = did_you_mean(str(place[-1]), fields)
            misspelt.update((*place[:-1], field) for field in fields if f'"{field}"' in hint)
            problems.append(Problem(place, f"unknown field.{hint or _choices(fields)}"))
        else:
            problems.append(Problem(place, _words(details)))
    return [problem for problem in problems if not (problem.place in misspelt and problem.words == _MISSING)]


def _words(details: ErrorDetails) -> str:
    given, context = details["input"], details.get("ctx", {})
    match details["type"]:
        case "missing":
            return _MISSING
        case "union_tag_not_found":
            return f'give it a "kind".{"".join(_misspelt_kind(given))}'
        case "union_tag_invalid":
            kinds = _unquoted(context["expected_tags"])
            return f"unknown kind {_short(context['tag'])}.{did_you_mean(context['tag'], kinds) or _choices(kinds)}"
        case "literal_error":
            values = _unquoted(context["expected"])
            return f"{_short(given)} is not allowed.{did_you_mean(str(given), values) or _choices(values)}"
        case "value_error":
            words = str(context["error"])
            return words if words.endswith((".", "?")) else f"{words}."
        case "json_invalid":
            return "a \\u escape stands for only half of a character. Write the character itself."
        case "too_long":
            return f"holds more than the limit of {context['max_length']} items. Split it."
    _, should, rest = details["msg"].partition("should ")
    return f"{should + rest or details['msg']}, but is {_short(given)}."


def _misspelt_kind(given: Any) -> Iterator[str]:
    for key in given if isinstance(given, dict) else ():
        if key in ("type", "action") or did_you_mean(key, ["kind"]):
            yield f' Did you mean "kind" instead of {_short(key)}?'


def _wrong_type(wanted: str, given: Any) -> str:
    remedy = ""
    if isinstance(given, str) and ("number" in wanted or "true" in wanted):
        remedy = " Write it without quotes or a unit."
    return f"should be {wanted}, but is {_short(given)}.{remedy}"


def _choices(known: list[str]) -> str:
    return f" Choose from: {', '.join(known)}." if known else ""


def _unquoted(listed: str) -> list[str]:
    return [word.strip("'") for word in listed.replace(" or ", ", ").split(", ")]


def _short(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _place(details: ErrorDetails, value: Any) -> Place:
    """The error's location without the steps that only name a branch of a union."""
    place: list[str | int] = []
    kind_passed = False
    for step in details["loc"]:
        if isinstance(value, dict) and place and not kind_passed and value.get("kind") == step:
            kind_passed = True
        elif (isinstance(value, dict) and step in value) or (isinstance(value, list) and isinstance(step, int)):
            place.append(step)
            value, kind_passed = value[step], False  # type: ignore[index]
    if details["type"] == "missing" and details["loc"][-1:] != tuple(place[-1:]):
        place.append(details["loc"][-1])
    return tuple(place)


def _fields(root: Schema, value: Any, place: Place) -> list[str]:
    """The fields that the object at this place may have."""
    schemas = list(_branches(root, root, value))
    for step in place:
        value = value[step]
        inner = (
            schema.get("items")
            if isinstance(step, int)
            else schema.get("properties", {}).get(step, schema.get("additionalProperties"))
            for schema in schemas
        )
        schemas = [branch for schema in inner if isinstance(schema, dict) for branch in _branches(root, schema, value)]
    return list(dict.fromkeys(field for schema in schemas for field in schema.get("properties", ())))


def _branches(root: Schema, schema: Schema, value: Any) -> Iterator[Schema]:
    if "$ref" in schema:
        yield from _branches(root, root["$defs"][schema["$ref"].rpartition("/")[2]], value)
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from _branches(root, option, value)
    else:
        kind = schema.get("properties", {}).get("kind", {}).get("const")
        if kind is None or (isinstance(value, dict) and value.get("kind") == kind):
            yield schema
