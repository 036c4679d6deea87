"""The bundled example."""

from pathlib import Path

from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import from_manifest
from trace_ui.commands.run import Run
from trace_ui.runner.runner import Runner

_PACKAGE = Path(__file__).resolve().parents[1]


def demo_run(out: Path, runner: Runner) -> Run:
    # A wheel carries the example inside the package. In a checkout it is at the root, beside the other examples.
    root = _PACKAGE / "example" if (_PACKAGE / "example").is_dir() else _PACKAGE.parents[1]
    manifest_path = root / "fixtures" / "inspector" / "manifest.json"
    manifest = load_manifest(manifest_path)
    return Run(
        root / "scenarios" / "reopen-after-resize.scenario.json",
        baseline=from_manifest(manifest, manifest_path, "main"),
        candidate=from_manifest(manifest, manifest_path, "stale-origin"),
        out=out,
        runner=runner,
        command="trace demo",
    )
