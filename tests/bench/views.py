"""The other views and the explorer, each beside a job that reads as much of the same file."""

import csv
import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jobs import LOOP, TRACE, WIDE
from markdown import duration, judged, megabytes, print_header, print_row
from peers import duckdb_query
from ranks import KERNEL_ROW
from setting import Failure, Setting, output_of

MEMORY_MIB = 256

Rows = list[dict[str, str]]

# A GPU is busy in the union of its kernels' intervals.
BUSY_QUERY = """
SELECT 'gpu' || gpu AS gpu, sum(greatest(stop - greatest(start, coalesce(before, 0)), 0)) AS busy_ns
FROM (SELECT Agent_Id AS gpu, Start_Timestamp AS start, End_Timestamp AS stop,
             max(End_Timestamp) OVER (PARTITION BY Agent_Id ORDER BY Start_Timestamp, Dispatch_Id
                                      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
      FROM source) GROUP BY gpu
"""

COUNTERS_QUERY = r"""
WITH counts AS (
    SELECT list_sum(list_value(*COLUMNS('^TCC_HIT\['))) AS hits, list_sum(list_value(*COLUMNS('^TCC_MISS\['))) AS misses,
           "TCC_HIT[3]" AS a, End_Timestamp - Start_Timestamp AS b FROM source)
SELECT 100 * sum(hits) / sum(hits + misses) AS l2_hit_rate, corr(rank_a, rank_b) AS spearman
FROM (SELECT *, rank() OVER (ORDER BY a) + count(*) OVER (PARTITION BY a) / 2 AS rank_a,
                rank() OVER (ORDER BY b) + count(*) OVER (PARTITION BY b) / 2 AS rank_b FROM counts)
"""


@dataclass(frozen=True)
class Contender:
    title: str
    command: list[str]
    allowed: float | None  # times the yardstick's processor time
    is_right: Callable[[str], bool]
    files: int = 1


def rows_of(table: str) -> Rows:
    return list(csv.DictReader(table.splitlines()))


def column_of(table: str, key: str, column: str) -> dict[str, str]:
    return {row[key]: row[column] for row in rows_of(table)}


def ask_duckdb(setting: Setting, query: str, path: Path) -> Rows:
    """Empty without DuckDB."""
    source = "CREATE VIEW source AS FROM read_csv('{}');".format(str(path).replace("'", "''"))
    programs = [peer.program for peer in setting.peers if peer.name == "DuckDB"]
    return rows_of(output_of(duckdb_query(programs[0], source + query))) if programs else []


def view(setting: Setting, name: str, path: Path, *options: str) -> list[str]:
    return [*setting.program, "--view", name, "--format", "csv", *options, str(path)]


def race(setting: Setting, yardstick: str, command: list[str], contenders: list[Contender]) -> None:
    base, *measured = setting.measure_in_turn([command, *(contender.command for contender in contenders)])
    print_row(yardstick, duration(base.seconds), duration(base.processor_seconds), "", "", megabytes(base.peak_bytes))
    for contender, own in zip(contenders, measured):
        if not contender.is_right(own.output):
            raise Failure(f"{contender.title}: the answer is wrong:\n{own.output[:500]}")
        ratio = own.processor_seconds / (contender.files * base.processor_seconds)
        print_row(
            contender.title, duration(own.seconds), duration(own.processor_seconds),
            judged(f"{ratio:.2f}×", contender.allowed is None or ratio <= contender.allowed),
            f"{contender.allowed:g}×" if contender.allowed else "", megabytes(own.peak_bytes),
        )


def race_on_trace(setting: Setting, path: Path, has_steps: bool) -> None:
    kernels = output_of(view(setting, "kernels", path))
    totals = column_of(kernels, "kernel", "total_ns")
    calls = [int(row["calls"]) for row in rows_of(kernels)]
    busy = {row["gpu"]: int(row["busy_ns"]) for row in ask_duckdb(setting, BUSY_QUERY, path)}

    def shows_kernels(screen: str) -> bool:
        shown = [int(row[1].replace(",", "")) for row in KERNEL_ROW.findall(screen)]
        return "% busy" in screen and len(shown) > 5 and set(shown) <= set(calls)

    def has_busy_time(table: str) -> bool:
        own = {row["gpu"]: int(row["span_ns"]) - int(row["idle_ns"]) for row in rows_of(table)}
        return own == busy if busy else bool(own)

    def has_totals(table: str) -> bool:
        return column_of(table, "kernel", "total_ns") == column_of(table, "kernel", "baseline_total_ns") == totals

    frames = [str(setting.tools / "frames")]
    baseline = ("--baseline", str(path))
    race(setting, f"**kernels, {path.stem.partition('-')[0]}**", view(setting, "kernels", path), [
        Contender("the explorer, until the kernel list and timeline are complete",
                  [*frames, "--panes", "--no-config", str(path)], 2, shows_kernels),
        Contender("the same, with the breakdown and findings above the list",
                  [*frames, "--open", "--no-config", str(path)], None, shows_kernels),
        Contender("findings", view(setting, "findings", path), 3,
                  lambda table: ("exposed-communication" in table) == has_steps),
        Contender("breakdown", view(setting, "breakdown", path), 3, has_busy_time),
        Contender("steps", view(setting, "steps", path), 3, lambda table: bool(rows_of(table)) == has_steps),
        Contender("compare, for each of two files", view(setting, "compare", path, *baseline), 3, has_totals, 2),
        Contender("the same with `--fail-over`", view(setting, "compare", path, *baseline, "--fail-over", "5"), 3,
                  has_totals, 2),
    ])


def race_on_wide(setting: Setting, path: Path) -> None:
    expected = ask_duckdb(setting, COUNTERS_QUERY, path)

    def has(key: str, name: str, column: str, theirs: str) -> Callable[[str], bool]:
        def check(table: str) -> bool:
            own = float(column_of(table, key, column)[name])
            return all(math.isclose(own, float(row[theirs]), rel_tol=1e-9) for row in expected)

        return check

    checks = {
        "metrics": has("metric", "l2_hit_rate", "value", "l2_hit_rate"),
        "findings": lambda table: table.startswith("severity,"),
        "correlate": has("column", "TCC_HIT[3]", "spearman", "spearman"),
    }
    race(setting, "**kernels, wide, with `--strict`**", view(setting, "kernels", path, "--strict"), [
        Contender(name, view(setting, name, path), 3 if name == "correlate" else 1.5, check)
        for name, check in checks.items()
    ])
    print()
    print_header(f"wide, with `--memory {MEMORY_MIB}M`", "processor time", "peak memory")
    for name in checks:
        own = setting.measure(view(setting, name, path, "--memory", f"{MEMORY_MIB}M"))
        if not checks[name](own.output):
            raise Failure(f"{name}: the answer is wrong with little memory")
        print_row(name, duration(own.processor_seconds), judged(megabytes(own.peak_bytes), own.peak_bytes <= MEMORY_MIB << 20))


def time_head(command: list[str]) -> float:
    """Until ten lines have come, as for `head`."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as program:
        lines = [program.stdout.readline() for _ in range(10)] if program.stdout else []
        seconds = time.perf_counter() - start
        program.kill()
    if not any(b"stencil_" in line for line in lines):
        raise Failure(f"no kernel among the first lines of {' '.join(command)}")
    return seconds


def report_heads(setting: Setting, path: Path) -> None:
    print_header("the first ten lines, trace", "kernels", "dispatches (required: no later)")
    for form in ("text", "csv"):
        commands = [[*setting.program, "--view", name, "--format", form, str(path)] for name in ("kernels", "dispatches")]
        turns = [[time_head(command) for command in commands] for _ in range(setting.repeats)]
        kernels, dispatches = (min(turn[side] for turn in turns) for side in range(2))
        print_row(form, duration(kernels), judged(duration(dispatches), dispatches <= kernels))


def report_views(setting: Setting) -> None:
    print_header("beside the job in bold", "wall time", "processor time", "ratio", "allowed", "peak memory")
    race_on_trace(setting, setting.file(TRACE), has_steps=False)
    race_on_trace(setting, setting.file(LOOP), has_steps=True)
    race_on_wide(setting, setting.file(WIDE))
    print()
    report_heads(setting, setting.file(TRACE))
