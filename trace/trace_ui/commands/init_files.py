"""The files that `trace init` and `trace record` start a project with. None replaces a file that the user has."""

import json
import os
import re
from pathlib import Path

from trace_ui.builds.manifest import Manifest, Source, load_manifest
from trace_ui.builds.registry import Registry
from trace_ui.builds.resolve import Build
from trace_ui.builds.urls import without_credentials
from trace_ui.errors import TraceError
from trace_ui.explore.naming import slug, unused
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario.base import MAX_SIDE_PX
from trace_ui.scenario.browsers import Engine
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.load import SUFFIX, scenario_text
from trace_ui.scenario.model import Scenario

# Web apps have a manifest.json of their own.
MANIFEST = Path("trace.manifest.json")
_BUILD_NAME = "local"
_BUILT_FOLDERS = ("dist", "build", "out", "_site", ".output/public", "dist/*/browser", "dist/*")


def default_build() -> str:
    """The project's only registered build, else its built app, else the plain site in the current folder."""
    labels = Registry.nearest().labels()
    if chosen := labels if len(labels) == 1 else [label for label in labels if label.endswith(f"@{_BUILD_NAME}")]:
        return chosen[0]
    # Beside a package.json, index.html is a source that a bundler has yet to work on.
    bundled = Path("package.json").is_file()
    for pattern in (*_BUILT_FOLDERS, *(() if bundled else (".", "public", "www"))):
        if page := min(Path().glob(f"{pattern}/index.html"), default=None):
            return str(page.parent)
    if labels:
        raise TraceError(f"Name one of the registered builds: {', '.join(labels)}.")
    remedy = "Build the app, or start its server and" if bundled else "Name a folder or an HTML file, or"
    raise TraceError(f"There is no built app here. {remedy} give its address, as in: trace init http://localhost:5173/")


def blank_scenario(
    path: str, viewport: str | None, storage_state: Path | None, folder: Path, engine: Engine | None = None
) -> Scenario:
    """One that starts where the options say and does nothing. It is to be saved in `folder`."""
    fields: dict[str, object] = {"path": path} if path else {}
    secrets = Secrets(spelled=path, path=path)
    secrets.add_request(path)
    if secrets:
        raise TraceError("--path holds a credential, which would be saved. Put it in the build's URL instead.")
    if viewport is not None:
        sides = re.fullmatch(r"(\d{1,5}) *[xX\u00d7,] *(\d{1,5})", viewport.strip())
        if not sides or not all(100 <= int(side) <= MAX_SIDE_PX for side in sides.groups()):
            raise TraceError(f'--viewport is "{viewport}". Give two sides from 100 to {MAX_SIDE_PX}, as in 1280x720.')
        fields["viewport"] = Viewport(width=int(sides[1]), height=int(sides[2]))
    if engine:
        fields["context"] = {"browser": engine}
    if storage_state:
        fields["storage_state"] = Path(os.path.relpath(storage_state.resolve(), folder.resolve())).as_posix()
    return Scenario.model_validate({**fields, "actions": (), "requirements": ()})


def save_scenario(scenario: Scenario, folder: Path) -> Path:
    """Under its name, or with a number if a different file has that."""
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    while True:
        name = unused(scenario.name, taken)
        path, text = folder / f"{name}{SUFFIX}", scenario_text(scenario.model_copy(update={"name": name}))
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            return path
        except FileExistsError:
            if path.is_file() and path.read_bytes().splitlines() == text.encode().splitlines():
                return path
            taken.add(name)


def save_manifest(build: Build) -> tuple[str, str | None]:
    """What to call the build from now on, and a sentence on what was done about its manifest."""
    registry, source = Registry.nearest(), build.source
    if build.label in registry.labels():
        return build.label, None
    if any(without_credentials(text) != text for text in (source.url or "", source.path)):
        return build.label, "No manifest was written, since the build's address holds a credential. Add it to commands."
    if source.dir:
        folder = Path(os.path.relpath(build.folder / source.dir)).as_posix()
        source = Source(dir=folder, path=source.path) if source.path else Source(dir=folder)
    if os.path.lexists(MANIFEST):
        try:
            manifest = load_manifest(MANIFEST)
        except TraceError:
            return build.label, f"{MANIFEST} is not a valid manifest, and was left as it is."
        name = next((name for name, other in manifest.builds.items() if other == source), None)
        if name is None or registry.paths().get(manifest.name, MANIFEST).resolve() != MANIFEST.resolve():
            return build.label, f"{MANIFEST} does not name this build, and was left as it is."
        registry.add(MANIFEST)
        return f"{manifest.name}@{name}", None
    others = {name for name, path in registry.paths().items() if path.resolve() != MANIFEST.resolve()}
    manifest = Manifest(name=unused(slug(Path.cwd().name) or "app", others), builds={_BUILD_NAME: source})
    with MANIFEST.open("x", encoding="utf-8") as file:
        file.write(json.dumps(manifest.as_written(), indent=2, ensure_ascii=False) + "\n")
    registry.add(MANIFEST)
    label = f"{manifest.name}@{_BUILD_NAME}"
    return label, f"Wrote {MANIFEST}, and registered this build as {label}."
