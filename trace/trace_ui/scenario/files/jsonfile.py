"""Strict reading of the JSON files that users write. Every refusal names the file and the place."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from trace_ui.errors import TraceError, did_you_mean
from trace_ui.scenario.files.problems import Place, Problem, explain, place_words

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64
MAX_PROBLEMS_SHOWN = 5

M = TypeVar("M", bound=BaseModel)

_SEPARATORS = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class JsonFile:
    path: Path
    text: str
    value: Any

    def parse(self, model: type[M]) -> M:
        try:
            return model.model_validate_json(json.dumps(self.value), strict=True, by_name=False)
        except ValidationError as error:
            self.refuse(*explain(error, model, self.value))

    def refuse(self, *problems: Problem) -> NoReturn:
        lines = [f"{self.where(problem.place)}: {problem.words}" for problem in problems[:MAX_PROBLEMS_SHOWN]]
        if len(problems) > MAX_PROBLEMS_SHOWN:
            lines.append("There are more problems after these.")
        raise TraceError("\n".join(lines))

    def where(self, place: Place) -> str:
        if not place:
            return str(self.path)
        start = _skip(self.text, 0)
        for step in place:
            start = dict(_members(self.text, start)).get(step, start)
        line = self.text.count("\n", 0, start) + 1
        return f"{self.path}:{line}: {place_words(place)}"


class _Repeats(dict[str, Any]):
    """An object that gives one key twice. A plain dict would silently keep the last."""

    key: str


def read_json(path: Path) -> JsonFile:
    return parse_json(path, _read_text(path))


def parse_json(path: Path, text: str) -> JsonFile:
    too_deep = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."
    try:
        file = JsonFile(path, text, json.loads(text, object_pairs_hook=_object, parse_float=_number))
    except json.JSONDecodeError as error:
        raise TraceError(f"{path}:{error.lineno}:{error.colno}: {_syntax_words(error)}") from error
    except RecursionError as error:
        raise TraceError(f"{path} {too_deep}") from error
    except ValueError as error:
        raise TraceError(f"{path} holds a number with too many digits. Shorten it.") from error
    for place, value in _containers(file.value):
        if len(place) >= MAX_DEPTH:
            raise TraceError(f"{path} {too_deep}")
        if isinstance(value, _Repeats):
            file.refuse(Problem((*place, value.key), f"{json.dumps(value.key)} is given twice. Keep one."))
    return file


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError as error:
        siblings = (str(sibling) for sibling in path.parent.glob("*.json"))
        raise TraceError(f"{path}: no such file.{did_you_mean(str(path), siblings)}") from error
    except OSError as error:
        raise TraceError(f"{path}: {error.strerror}. Name a JSON file that you can read.") from error
    if len(content) > MAX_BYTES:
        raise TraceError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Split it, or move answers to a HAR file.")
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TraceError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def _number(text: str) -> float:
    """JSON has one kind of number, so 600.0 is as whole as 600."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        value = _Repeats(value)
        value.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return value


def _containers(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict | list):
        yield place, value
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(child, dict | list):
                yield from _containers(child, (*place, step))


def _skip(text: str, start: int) -> int:
    separators = _SEPARATORS.match(text, start)
    return separators.end() if separators else start


def _members(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """The key or index of each member of the valid JSON value at `start`, and where the member's value begins."""
    if text[start] not in "{[":
        return
    decode = json.JSONDecoder().raw_decode
    at, index = _skip(text, start + 1), 0
    while text[at] not in "}]":
        step = index
        if text[start] == "{":
            step, at = decode(text, at)
            at = _skip(text, at)
        yield step, at
        at, index = _skip(text, decode(text, at)[1]), index + 1


def _syntax_words(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not rest:
        return "the file is empty. It should hold a JSON object."
    if rest.startswith(("//", "/*", "#")):
        remedy = "JSON has no comments; remove this one."
    elif re.match(r",?\s*[}\]]", rest) and (before.endswith(",") or rest.startswith(",")):
        remedy = "Remove the comma after the last item."
    elif rest.startswith(("'", "\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")):
        remedy = 'Use straight double quotes (").'
    elif not rest:
        remedy = "The file ends too early; close every bracket."
    else:
        remedy = f"Correct the text at {rest.splitlines()[0][:20]!a}."
    return f"not valid JSON ({error.msg.removesuffix(' at')}). {remedy}"
