"""`extends`: one scenario from its own file and the files of shared parts that it names."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trace_ui.errors import TraceError
from trace_ui.scenario.files.jsonfile import JsonFile, read_json
from trace_ui.scenario.files.problems import Place, Problem

MAX_FILES = 100

_NOT_SHARED = ("$schema", "name", "description", "extends")
# The first rule that matches decides, so a scenario's own come first.
_OWN_FIRST = {("network",), ("requests",)}
_REPLACED_LISTS = {("actions",), ("fuzz", "kinds"), ("fuzz", "width"), ("fuzz", "height")}


@dataclass(frozen=True)
class _Joined(JsonFile):
    origins: dict[int, tuple[JsonFile, Place]] = field(default_factory=dict)
    """By the identity of each object in `value` that was not joined from several: where it was written."""
    files: tuple[JsonFile, ...] = ()

    def where(self, place: Place) -> str:
        value, found = self.value, None
        for depth, step in enumerate(place):
            try:
                value = value[step]
            except (KeyError, IndexError, TypeError):
                break
            if id(value) in self.origins:
                file, start = self.origins[id(value)]
                found = file.where((*start, *place[depth + 1 :]))
        writers = (file for file in reversed(self.files) if _has(file.value, place))
        return found or next(writers, self.files[-1]).where(place)


def with_shared_parts(file: JsonFile) -> JsonFile:
    """Objects gain each other's fields and lists each other's items. Where both give a value, the later file wins."""
    if not (isinstance(file.value, dict) and "extends" in file.value):
        return file
    files = lineage(file)
    value: dict[str, Any] = {}
    origins: dict[int, tuple[JsonFile, Place]] = {}
    for one in files:
        left_out = ("extends",) if one is file else _NOT_SHARED
        part = {key: member for key, member in one.value.items() if key not in left_out}
        _rebase(part, one.path.parent, file.path.parent)
        for key, members in part.items():
            steps = (
                enumerate(members)
                if isinstance(members, list)
                else members.items()
                if isinstance(members, dict)
                else ()
            )
            origins |= {id(member): (one, (key, step)) for step, member in steps if isinstance(member, dict)}
        value = _joined(value, part, ())
    return _Joined(file.path, file.text, value, origins, tuple(files))


def lineage(file: JsonFile) -> list[JsonFile]:
    """Each file that it extends, once, and after those that it extends in turn. Then the file itself."""
    found: dict[Path, JsonFile] = {}

    def visit(one: JsonFile, chain: tuple[Path, ...]) -> None:
        for place, path in _bases(one):
            if any(path.resolve() == other.resolve() for other in chain):
                circle = " -> ".join(map(str, (*chain, path)))
                one.refuse(Problem(place, f"these files extend each other in a circle: {circle}. Remove one link."))
            if len(found) + len(chain) > MAX_FILES:
                one.refuse(Problem(place, f"a scenario may extend up to {MAX_FILES} files. Join some of them."))
            if path.resolve() not in found:
                try:
                    base = read_json(path)
                except TraceError as error:
                    one.refuse(Problem(place, str(error)))
                if not isinstance(base.value, dict):
                    one.refuse(Problem(place, f"{path} should hold a JSON object with the parts to share."))
                visit(base, (*chain, path))
        found[one.path.resolve()] = one

    visit(file, (file.path,))
    return list(found.values())


def _bases(file: JsonFile) -> Iterator[tuple[Place, Path]]:
    given = file.value.get("extends", []) if isinstance(file.value, dict) else []
    for index, name in enumerate(given if isinstance(given, list) else [given]):
        place = ("extends", index) if isinstance(given, list) else ("extends",)
        if not isinstance(name, str) or not name.strip() or "\0" in name:
            file.refuse(Problem(place, "should be the path of a file, or a list of them."))
        yield place, file.path.parent / name.replace("\\", "/")


def _joined(base: Any, own: Any, place: Place) -> Any:
    # A target or a header is one value, not a set of settings.
    if isinstance(base, dict) and isinstance(own, dict) and len(place) < 2:
        return base | {key: _joined(base.get(key), member, (*place, key)) for key, member in own.items()}
    if isinstance(base, list) and isinstance(own, list) and place not in _REPLACED_LISTS:
        return own + base if place in _OWN_FIRST else base + own
    return own


def _rebase(part: dict[str, Any], folder: Path, home: Path) -> None:
    """A path is relative to the file that it is written in."""
    prefix = folder.relative_to(home).as_posix() if folder.is_relative_to(home) else folder.absolute().as_posix()

    def moved(path: Any) -> Any:
        if isinstance(path, list):
            return list(map(moved, path))
        return posixpath.join(prefix, path) if isinstance(path, str) and not Path(path).is_absolute() else path

    steps = [step for key in ("setup", "actions") if isinstance(part.get(key), list) for step in part[key]]
    for holder, key in ((part, "storageState"), (part.get("har"), "path"), *((step, "files") for step in steps)):
        if prefix != "." and isinstance(holder, dict) and key in holder:
            holder[key] = moved(holder[key])


def _has(value: Any, place: Place) -> bool:
    return not place or (isinstance(value, dict) and place[0] in value and _has(value[place[0]], place[1:]))
