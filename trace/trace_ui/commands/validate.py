"""Checks a file that a user wrote, whichever kind it is."""

from pathlib import Path

from trace_ui.builds.manifest import Manifest
from trace_ui.scenario.files.jsonfile import read_json
from trace_ui.scenario.load import is_manifest, parse_scenario


def validate(path: Path) -> str:
    """A few words on what the file holds. Raises TraceError if it is not valid."""
    file = read_json(path)
    if is_manifest(file):
        manifest = file.parse(Manifest)
        return f'valid manifest "{manifest.name}" (builds: {", ".join(manifest.builds)})'
    scenario = parse_scenario(file)
    counts = f"actions: {len(scenario.actions)}, requirements: {len(scenario.requirements)}"
    return f'valid scenario "{scenario.name}" ({counts})'
