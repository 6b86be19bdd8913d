"""A job of many ranks beside the same rows in one file."""

import itertools
import os
import resource
import shutil
import sys
from pathlib import Path

from jobs import TRACE
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Setting, run

DISPATCHES_PER_RANK = 2000
OPEN_FILE_LIMIT = 64
ALLOWED_RATIO = 2


def split_into_ranks(whole: Path) -> Path:
    """Makes the folder unless an earlier run has."""
    folder = whole.with_name(f"{whole.stem}-ranks")
    if folder.exists():
        return folder
    print(f"bench: making {folder}", file=sys.stderr)
    unfinished = folder.with_suffix(".part")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    with whole.open("rb") as file:
        header = file.readline()
        for rank in itertools.count():
            rows = b"".join(itertools.islice(file, DISPATCHES_PER_RANK))
            if not rows:
                break
            (unfinished / f"rank{rank}_kernel_trace.csv").write_bytes(header + rows)
    os.sync()
    unfinished.rename(folder)
    return folder


def kernels_command(setting: Setting, path: Path) -> list[str]:
    limited = ["sh", "-c", f'ulimit -n {OPEN_FILE_LIMIT} && exec "$@"', "sh"]
    return [*limited, *setting.program, "--view", "kernels", "--format", "csv", str(path)]


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_ratio(title: str, one: float, many: float) -> None:
    ratio = judged(f"{many / one:.2f}×", many / one <= ALLOWED_RATIO)
    print_row(title, duration(one), duration(many), ratio, f"{ALLOWED_RATIO}×")


def report_ranks(setting: Setting) -> None:
    whole = setting.file(TRACE)
    folder = split_into_ranks(whole)
    commands = [kernels_command(setting, path) for path in (whole, folder)]
    # These runs take turns, so that other load falls on both alike. They also fill the page cache.
    turns = [[processor_seconds(command) for command in commands] for _ in range(setting.repeats)]
    one, many = (setting.measure(command) for command in commands)
    if one.output != many.output:
        raise Failure(f"the kernels of {folder} differ from those of {whole}")
    ranks = f"{sum(1 for _ in folder.iterdir()):,} ranks"
    print_header(f"kernels, under ulimit -n {OPEN_FILE_LIMIT}", "one file", ranks, "ratio", "allowed")
    print_ratio("wall time", one.seconds, many.seconds)
    print_ratio("processor time", min(turn[0] for turn in turns), min(turn[1] for turn in turns))
    print_row("peak memory", megabytes(one.peak_bytes), megabytes(many.peak_bytes), "", "")
    print("\nThe two answers are identical.")
