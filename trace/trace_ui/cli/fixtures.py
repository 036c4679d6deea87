import os
from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import example_help, say
from trace_ui.errors import TraceError

EXAMPLE = "trace fixtures add manifest.json"

app = typer.Typer(help="Register manifests, so that their builds can be named as name@build.", no_args_is_help=True)


@app.command(epilog=example_help(EXAMPLE))
def add(manifest: Annotated[Path, typer.Argument(metavar="MANIFEST", help="A manifest file.")]) -> None:
    """Register a manifest in this project. Later edits to it count at once."""
    from trace_ui.builds.registry import Registry

    registry = Registry.nearest()
    before = registry.paths()
    added = registry.add(manifest / "manifest.json" if manifest.is_dir() else manifest)
    say(f"Registered {', '.join(f'{added.name}@{build}' for build in added.builds)}")
    if (earlier := before.get(added.name)) and earlier != registry.paths()[added.name]:
        say(f"This replaces {os.path.relpath(earlier)}, which has the same name.")


@app.command("list", epilog=example_help("trace fixtures list"))
def list_builds() -> None:
    """List the registered builds."""
    from trace_ui.builds.registry import Registry

    registry = Registry.nearest()
    if not registry.paths():
        say("Nothing is registered. Add a manifest with: trace fixtures add MANIFEST")
    for name, path in registry.paths().items():
        say(f"{name} ({os.path.relpath(path)})")
        try:
            for build, source in registry.manifest(name).builds.items():
                say(f"  {name}@{build}  {source.words()}")
        except TraceError as error:
            say(f"  {error}")


@app.command(epilog=example_help("trace fixtures remove tabs"))
def remove(name: Annotated[str, typer.Argument(metavar="NAME", help="The manifest's name.")]) -> None:
    """Forget a manifest. Its files stay."""
    from trace_ui.builds.registry import Registry

    Registry.nearest().remove(name)
    say(f"Removed {name}")
