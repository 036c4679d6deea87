"""The project's registered manifests, kept in .trace/fixtures.json as relative paths."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import RootModel

from trace_ui.builds.manifest import Manifest, load_manifest
from trace_ui.errors import TraceError, did_you_mean
from trace_ui.scenario.files.jsonfile import read_json

_FILE = Path(".trace", "fixtures.json")


class _Entries(RootModel[dict[str, str]], defer_build=True):
    pass


@dataclass(frozen=True)
class Registry:
    project: Path

    @classmethod
    def nearest(cls) -> Self:
        """That of the current folder or the closest one above it in the same repository, else a new one here."""
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / _FILE).is_file():
                return cls(folder)
            if (folder / ".git").exists():
                break
        return cls(here)

    def paths(self) -> dict[str, Path]:
        """The manifest file of each name."""
        return {name: self.project / path for name, path in self._read().items()}

    def manifest(self, name: str) -> Manifest:
        path = self.paths()[name]
        if not path.is_file():
            raise TraceError(
                f'The manifest of "{name}" is no longer at {path}. Register it again with: trace fixtures add MANIFEST'
            )
        return load_manifest(path)

    def labels(self) -> list[str]:
        """Every name@build of the manifests that can be read."""
        labels: list[str] = []
        for name in self.paths():
            with suppress(TraceError):
                labels += (f"{name}@{build}" for build in self.manifest(name).builds)
        return labels

    def add(self, path: Path) -> Manifest:
        """Register a manifest under its name, in place of any other of that name."""
        manifest = load_manifest(path)
        try:
            stored = Path(os.path.relpath(path.parent.resolve() / path.name, self.project.resolve())).as_posix()
        except ValueError as error:
            raise TraceError(f"{path} is on another drive than the project. Move it into the project.") from error
        with self._editing() as entries:
            for renamed in [name for name, other in entries.items() if other == stored]:
                del entries[renamed]
            entries[manifest.name] = stored
        return manifest

    def remove(self, name: str) -> None:
        if name not in (known := self._read()):
            raise TraceError(f'"{name}" is not registered.{did_you_mean(name, known) or " See: trace fixtures list"}')
        with self._editing() as entries:
            entries.pop(name, None)

    def _read(self) -> dict[str, str]:
        file = self.project / _FILE
        return read_json(file).parse(_Entries).root if file.is_file() else {}

    @contextmanager
    def _editing(self) -> Iterator[dict[str, str]]:
        from filelock import FileLock

        file = self.project / _FILE
        file.parent.mkdir(exist_ok=True)
        with FileLock(file.with_suffix(".lock"), timeout=10):
            entries = self._read()
            yield entries
            partial = file.with_suffix(f".{uuid.uuid4().hex}")
            partial.write_text(json.dumps(entries, indent=2, sort_keys=True) + "\n", encoding="utf-8")
            partial.replace(file)
