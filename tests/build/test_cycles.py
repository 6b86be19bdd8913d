#!/usr/bin/env python3
"""Fails if source files depend on each other in a cycle, as the symbols of their object files show.

usage: test_cycles.py NM BUILD_FOLDER
"""

import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"

# A table refers to everything that it lists, and what it lists may look things up in it.
TABLES = {"ui/actions.c", "ui/panes/pane_table.c", "view/view.c"}


def read_uses(nm: str, build: Path) -> dict[str, dict[str, str]]:
    """For each source file, the files that it uses, each with one of the symbols that it takes from there."""
    sources = {
        str(path): str(path.relative_to(folder).with_suffix(""))
        for folder in (build / "src/CMakeFiles").glob("*.dir")
        for path in folder.rglob("*.c.o")
    }
    # The other objects are generated, or left from an earlier build.
    objects = sorted(path for path, source in sources.items() if (SOURCES / source).exists())
    owners: dict[str, str] = {}
    undefined: dict[str, list[str]] = {sources[path]: [] for path in objects}
    listing = subprocess.run([nm, "-AgP", *objects], check=True, capture_output=True, text=True).stdout
    for line in listing.splitlines():
        path, symbol = line.rsplit(": ", 1)
        name, kind = symbol.split()[:2]
        if kind == "U":
            undefined[sources[path]].append(name)
        else:
            owners[name] = sources[path]
    return {
        source: {owners[name]: name for name in names if name in owners and source not in TABLES}
        for source, names in undefined.items()
    }


def reachable(uses: dict[str, dict[str, str]], start: str) -> set[str]:
    found: set[str] = set()
    pending = [start]
    while pending:
        new = uses[pending.pop()].keys() - found
        found |= new
        pending += new
    return found


def main(nm: str, build: str) -> int:
    uses = read_uses(nm, Path(build))
    if not any(uses.values()):
        print(f"{nm} shows no calls between the object files under {build}")
        return 1
    reached = {source: reachable(uses, source) for source in uses}
    cycles = {tuple(sorted(other for other in reached[source] if source in reached[other])) for source in uses} - {()}
    for cycle in sorted(cycles):
        print(f"{len(cycle)} files form a cycle:")
        for source in cycle:
            calls = [f"{symbol} from {other}" for other, symbol in uses[source].items() if other in cycle]
            print(f"  {source} uses {', '.join(calls)}")
    return 1 if cycles else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
