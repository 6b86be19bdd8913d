"""Jobs of many ranks beside the same rows in one file."""

import csv
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cpu_inputs
from jobs import TRACE
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Setting, output_of

OPEN_FILE_LIMIT = 64
ALLOWED_RATIO = 2
MANY_RANKS = 10_000
# A row of the explorer's kernel list: the name, the calls, and the total with its unit.
KERNEL_ROW = re.compile(r"((?:stencil_|Cijk_).*?) {2,}([\d,]+) +([\d,.]+ [mµn]?s)")


def split_into_ranks(setting: Setting, whole: Path, dispatches_per_rank: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        with whole.open("rb") as file:
            header = file.readline()
            for rank in itertools.count():
                rows = b"".join(itertools.islice(file, dispatches_per_rank))
                if not rows:
                    break
                (folder / f"rank{rank}_kernel_trace.csv").write_bytes(header + rows)

    return setting.made(f"{whole.stem}-ranks-of-{dispatches_per_rank}", write)


def kernels_on_screen(screen: str) -> object:
    """The job's screen has other columns and panes, so only the first rows' own figures are compared."""
    return [row[1:] for row in KERNEL_ROW.findall(screen)[:5]]


def counts_of_runs(table: str) -> object:
    columns = ["region", "depth", "real_time_nsec", *cpu_inputs.PAPI_EVENTS]
    return [[row[column] for column in columns] for row in csv.DictReader(table.splitlines())]


@dataclass(frozen=True)
class Comparison:
    title: str
    command: list[str]  # without the path
    whole: Path
    folder: Path
    answer: Callable[[str], object]


def print_ratio(title: str, floor: float, one: float, many: float) -> None:
    ratio = judged(f"{many / one:.2f}×", many / one <= ALLOWED_RATIO)
    print_row(title, duration(one), duration(many), ratio, duration(floor))


def compare(setting: Setting, comparison: Comparison) -> None:
    limited = ["sh", "-c", f'ulimit -n {OPEN_FILE_LIMIT} && exec "$@"', "sh", *comparison.command]
    floor = setting.measure(setting.floor_command(comparison.folder))
    commands = [[*limited, str(path)] for path in (comparison.whole, comparison.folder)]
    one, many = replace(setting, repeats=min(setting.repeats, 4)).measure_in_turn(commands)
    answer = comparison.answer(one.output)
    if not answer or answer != comparison.answer(many.output):
        raise Failure(f"the answer for {comparison.folder} differs from that for {comparison.whole}")
    title = f"{sum(1 for _ in comparison.folder.iterdir()):,} {comparison.title}"
    print_ratio(f"{title}: wall time", floor.seconds, one.seconds, many.seconds)
    print_ratio("processor time", floor.processor_seconds, one.processor_seconds, many.processor_seconds)
    print_row("peak memory", megabytes(one.peak_bytes), megabytes(many.peak_bytes), "", "")


def report_ranks(setting: Setting) -> None:
    trace = setting.file(TRACE)
    gpu_job = split_into_ranks(setting, trace, TRACE.dispatches // MANY_RANKS)
    papi_job = cpu_inputs.make_papi_ranks(setting, setting.scaled(MANY_RANKS))
    frames = str(setting.tools / "frames")
    comparisons = [
        Comparison("GPU ranks, kernel list", [*setting.program, "--view", "kernels", "--format", "csv"], trace,
                   split_into_ranks(setting, trace, 2000), str),
        Comparison("GPU ranks, explorer until complete", [frames, "--open", "--no-config"], trace, gpu_job,
                   kernels_on_screen),
        Comparison("PAPI ranks, list of runs", [*setting.program, "--view", "runs", "--format", "csv"],
                   cpu_inputs.make_papi(setting, setting.scaled(MANY_RANKS)), papi_job, counts_of_runs),
    ]
    print_header(
        f"under ulimit -n {OPEN_FILE_LIMIT}", "one file", "a file for each rank",
        f"ratio (allowed: {ALLOWED_RATIO}×)", "floor (reading those files alone)",
    )
    for comparison in comparisons:
        compare(setting, comparison)
    print("\nThe answers agree.")
    for title, job in (("GPU", gpu_job), ("PAPI", papi_job)):
        print(f"\nThe explorer on the {title} ranks:\n\n{output_of([frames, '--job', '--no-config', str(job)])}")
