"""From what the user typed to a build."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from trace_ui.builds.manifest import Manifest, Source
from trace_ui.builds.registry import Registry
from trace_ui.builds.urls import url_problem, without_credentials
from trace_ui.errors import TraceError, did_you_mean

_FORMS = "A build is name@build, a folder, an HTML file or a URL."
_HOST_AND_PORT = re.compile(r"(localhost|[\w.-]+:\d+)(/.*)?")


@dataclass(frozen=True)
class Build:
    label: str
    """As the user named it, without credentials."""
    source: Source
    folder: Path
    """What the source's paths and commands are relative to."""
    page: str = "index.html"
    """The file that answers for the served folder itself and for a single-page app's deep paths."""


def resolve_build(named: str | Path) -> Build:
    """Find the build without starting anything."""
    text = str(named)
    if text.lower().startswith("file:"):
        from urllib.request import url2pathname

        parts = urlsplit(text)
        rest = parts._replace(scheme="", netloc="", path="").geturl()
        return _local(text, Path(url2pathname(parts.path)), rest)
    if "://" in text:
        if problem := url_problem(text):
            raise TraceError(f"The build {without_credentials(text)} {problem}")
        return Build(without_credentials(text), Source(url=text), Path.cwd())
    if isinstance(named, str) and "@" in text:
        registry = Registry.nearest()
        paths = registry.paths()
        # Both halves may hold an @, as in @acme/ui@main.
        if name := max((name for name in paths if text.startswith(f"{name}@")), key=len, default=None):
            return from_manifest(registry.manifest(name), paths[name], text[len(name) + 1 :], name)
    if text and not os.path.exists(text) and (parts_of := re.fullmatch(r"([^?#]+)([?#].*)", text)):  # noqa: PTH110
        return _local(text, Path(parts_of[1]), parts_of[2])
    return _local(text, Path(text))


def from_manifest(manifest: Manifest, path: Path, build: str, name: str | None = None) -> Build:
    name = name or manifest.name
    if build not in manifest.builds:
        labels = [f"{name}@{known}" for known in manifest.builds]
        hint = did_you_mean(build, manifest.builds).replace('"', f'"{name}@', 1)
        raise TraceError(f'{path} has no build "{build}".{hint} It has: {", ".join(labels)}.')
    return Build(f"{name}@{build}", manifest.builds[build], path.absolute().parent)


def _local(text: str, path: Path, rest: str = "") -> Build:
    label = without_credentials(text)
    # Unlike pathlib's, these tests also answer for a name that is too long to be a path.
    if text and os.path.isdir(path):  # noqa: PTH112
        return Build(label, Source(dir=".", path=rest), path.absolute())
    if not os.path.isfile(path):  # noqa: PTH113
        raise TraceError(f'Unknown build "{label}".{_hint(label)}')
    if path.suffix.lower() == ".json":
        raise TraceError(f"{path} is not a build. Register a manifest with `trace fixtures add`, then use name@build.")
    if path.suffix.lower() not in (".html", ".htm", ".xhtml", ".svg"):
        raise TraceError(f"{path} is not an HTML file. {_FORMS}")
    path = path.resolve()
    page = "" if path.name == "index.html" else quote(path.name)
    return Build(label, Source(dir=".", path=page + rest), path.parent, path.name)


def _hint(text: str) -> str:
    if _HOST_AND_PORT.fullmatch(text):
        return f' Did you mean "http://{text}"?'
    labels = Registry.nearest().labels()
    beside = [str(path) for path in Path(text[:200]).parent.glob("*")]
    if hint := did_you_mean(text, labels) or did_you_mean(text, beside):
        return hint
    if "@" in text:
        return (
            f' No manifest named "{text.rpartition("@")[0]}" is registered. Add one with: trace fixtures add MANIFEST'
        )
    return f" {_FORMS}" + (f" Registered: {', '.join(labels)}." if labels else "")
