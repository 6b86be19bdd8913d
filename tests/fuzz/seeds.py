"""Collects the fuzzers' seeds: the samples, and what the tests write and type.

usage: seeds.py BUILD_FOLDER SEED_FOLDER
"""

import contextlib
import hashlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST = 16384
KINDS = ("files", "folders", "formulas", "commands", "keys")
TESTS = "^(io_|formats_|load_|ui_|formula_(errors|values)|analysis_(devices|findings|rank)|app_(conf|roof|runs|cpu))"
GENERATING_TESTS = "ui_robustness|csv_|records|lazy|live|many_ranks|real|propert"
# A file with such a line is a seed for that one of the user's files.
USER_FILES = {
    b"config": rb"(bind|set|derive|theme) ",
    b"machines/own.txt": rb"(machine|constant) ",
    b"metrics/own.txt": rb"(metric|rule) ",
    b"themes/own.theme": rb"color ",
    b"views/own.view": rb"countertop-view",
}
OWN_MACHINE = b"""version 1
constant issue_width
    about instructions that a core can start in a cycle
    tolerance 5
machine own
    extends MI100
    also mine
    chip 0x738C
    $issue_width 6
"""

Seeds = Iterator[tuple[str, bytes]]


def head(text: bytes, lines: int) -> bytes:
    return b"".join(text.splitlines(keepends=True)[:lines])


def contents(folder: Path, pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob(pattern))]


def pack(folder: Path, lines: int) -> bytes:
    """Its first files as one text, in the form of head(1)."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and os.access(path, os.R_OK))[:8]
    return b"\n".join(
        b"==> %s <==\n%s" % (bytes(path.relative_to(folder)), head(path.read_bytes(), lines)) for path in files
    )


def shrink(database: Path) -> bytes:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA page_size = 512; VACUUM")
    return database.read_bytes()


def from_tests(pool: Path) -> Seeds:
    for kind in ("files", "formulas", "keys"):
        yield from ((kind, text) for text in contents(pool / kind, "*"))
    for folder in (pool / "folders").iterdir():
        yield from (("files", shrink(database)) for database in folder.glob("*.db"))
        if (packed := pack(folder, 20)).count(b"==> ") > 1:
            yield "folders", packed
    for keys in contents(pool / "keys", "*"):
        if commands := re.findall(rb":([a-z-]+ [^{]*)\{Enter}", keys):
            yield "commands", head(keys, 1) + b"\n".join(commands)


def from_project(pool: Path) -> Seeds:
    for sample in contents(ROOT / "samples", "**/*.txt") + contents(ROOT / "samples", "**/*.csv"):
        yield "files", sample[: sample.rfind(b"\n", 0, LONGEST // 3) + 1]
    yield "folders", pack(ROOT / "samples/synthetic-mi300x", 5)
    catalog = contents(ROOT, "src/catalog/metrics/*.txt")
    for formula in re.findall(rb"(?m)^ *formula (.*)", b"".join(catalog))[::16]:
        yield "formulas", formula
    user_files = catalog + contents(ROOT, "src/catalog/machines/*.txt") + contents(ROOT, "themes/*")
    for text in user_files + contents(ROOT, "tests/app/views/*") + contents(pool, "files/*"):
        for name, pattern in USER_FILES.items():
            if re.search(rb"(?m)^" + pattern, text):
                yield "commands", b"mi100-vcopy-channels.txt\n%s\n%s" % (name, head(text, 40))
    for name in re.findall(rb'\{"([a-z-]+)", "', (ROOT / "src/ui/actions.c").read_bytes())[::4]:
        yield "commands", b"samples\n%s\n" % name
    yield "commands", b"mi100-vcopy-channels.txt\nmachines/own.txt\n" + OWN_MACHINE
    yield "commands", b"samples\nhistory\nfilter\tgemm\n"


def main(build: str, destination: Path) -> None:
    # The tests move their scratch folders here, so it must be on the same file system.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        pool = Path(name)
        for kind in KINDS:
            (pool / kind).mkdir()
        subprocess.run(
            ["ctest", "--quiet", "--parallel", "2", "-R", TESTS, "-E", GENERATING_TESTS],
            cwd=build,
            env={**os.environ, "COUNTERTOP_SEEDS": name},
            check=False,
        )
        if not any((pool / "files").iterdir()):
            sys.exit(f"the tests in {build} wrote nothing; build them first")
        seeds = [*from_tests(pool), *from_project(pool)]
    shutil.rmtree(destination, ignore_errors=True)
    for kind in KINDS:
        (destination / kind).mkdir(parents=True)
    for kind, seed in seeds:
        if 0 < len(seed) <= LONGEST:  # named by content, so that every run has them in the same order
            (destination / kind / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
