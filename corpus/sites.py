"""Bundles the corpus pages that use libraries from npm, at their pinned versions. Needs Node.

`python -m corpus.sites` builds them all, into corpus/.built/. A page is built again only when its sources change.
"""

import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trace_ui.errors import TraceError

CORPUS = Path(__file__).parent
BUILT = CORPUS / ".built"
INSTALL = ("npm", "ci", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund", "--loglevel=error")
ESBUILD = ("npx", "--yes", "esbuild@0.25.10", "--bundle", "--jsx=automatic", "--log-level=error")
COMMON = ("dialog", "menu", "drawer", "accordion")
STOCK = {
    "radix.jsx": (*COMMON, "tooltip"),
    "mui.jsx": (*COMMON, "tooltip"),
    "headlessui.jsx": (*COMMON, "popover"),
    "bootstrap.js": (*COMMON, "tooltip"),
}


def build_real(part: str = "real") -> None:
    """Writes PART/CASE/good and PART/CASE/bad."""
    for package in sorted(CORPUS.glob(f"{part}/*/*/package.json")):
        case, site = package.parents[1], BUILT / package.parent.relative_to(CORPUS)
        entry = next(case.glob("app.js*"))
        sources = [entry, case / "index.html", *package.parent.glob("*.json")]
        if not _is_current(site, sources):
            with _installed(sources, site) as scratch:
                _bundle(scratch, entry.name, site)
                shutil.copyfile(case / "index.html", site / "index.html")


def build_stock() -> None:
    """Writes stock/LIBRARY-COMPONENT."""
    folder, out = CORPUS / "stock", BUILT / "stock"
    sources = [path for path in folder.iterdir() if path.is_file() and path.name != "cases.json"]
    if _is_current(out, sources):
        return
    page = (folder / "index.html").read_text(encoding="utf-8")
    with _installed(sources, out) as scratch:
        for entry, components in STOCK.items():
            _bundle(scratch, entry, scratch / "site")
            for component in components:
                site = Path(shutil.copytree(scratch / "site", out / f"{Path(entry).stem}-{component}"))
                (site / "index.html").write_text(page.replace("{component}", component), encoding="utf-8")


def _stamp(sources: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()


def _is_current(out: Path, sources: list[Path]) -> bool:
    return (out / _stamp(sources)).exists()


@contextmanager
def _installed(sources: list[Path], out: Path) -> Iterator[Path]:
    """A scratch folder with the sources and their packages. `out` is emptied before, and marked as current after."""
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        for source in sources:
            shutil.copyfile(source, Path(scratch, source.name))
        _run(Path(scratch), *INSTALL)
        yield Path(scratch)
    (out / _stamp(sources)).touch()


def _bundle(scratch: Path, entry: str, site: Path) -> None:
    _run(scratch, *ESBUILD, '--define:process.env.NODE_ENV="production"', entry, f"--outfile={site / 'app.js'}")


def _run(folder: Path, program: str, *arguments: str) -> None:
    # On Windows these are .cmd files, which only a search of the path finds.
    path = shutil.which(program)
    if path is None:
        raise TraceError(f"The real and stock pages are built with {program}. Install Node, or score only `seeded`.")
    subprocess.run([path, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    build_real()
    build_stock()
    print(BUILT)
