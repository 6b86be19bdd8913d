"""DuckDB and Polars: whether they are installed, and the commands with which they do a job."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jobs import Job


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    program: str
    command: Callable[[Job, Path], list[str]]


DUCKDB_KERNELS = """
SELECT kernel, count(*) AS calls, sum(ns) AS total_ns, avg(ns) AS mean_ns, median(ns) AS median_ns,
       min(ns) AS min_ns, max(ns) AS max_ns, stddev_samp(ns) AS stddev_ns,
       100 * sum(ns) / sum(sum(ns)) OVER () AS percent
FROM (SELECT Kernel_Name AS kernel, End_Timestamp - Start_Timestamp AS ns FROM {source} {one_row_each})
GROUP BY kernel ORDER BY total_ns DESC
"""

DUCKDB_CHANNELS = r"""
UNPIVOT (SELECT sum(COLUMNS('^TCC_REQ\[(\d+)\]$')) AS '\1' FROM {source})
ON COLUMNS(*) INTO NAME channel VALUE value
"""

POLARS_KERNELS = """
ns = pl.col("ns")
result = (
    source{one_row_each}
    .select(kernel="Kernel_Name", ns=pl.col("End_Timestamp") - pl.col("Start_Timestamp"))
    .group_by("kernel")
    .agg(calls=pl.len(), total_ns=ns.sum(), mean_ns=ns.mean(), median_ns=ns.median(),
         min_ns=ns.min(), max_ns=ns.max(), stddev_ns=ns.std())
    .with_columns(percent=100 * pl.col("total_ns") / pl.col("total_ns").sum())
    .sort("total_ns", descending=True)
)
"""

POLARS_CHANNELS = r"""
result = (
    source.select(pl.col(r"^TCC_REQ\[\d+\]$").sum())
    .unpivot(variable_name="channel")
    .with_columns(pl.col("channel").str.extract(r"(\d+)"))
)
"""

POLARS_PROGRAM = """
import sys
import polars as pl
source = pl.scan_csv(sys.argv[1])
{query}
print(result.collect(engine="streaming").write_csv(), end="")
"""

# The long form repeats a dispatch for each counter. The peers are told of one that every dispatch has, which
# spares them the search for distinct dispatches that countertop must make.
COMMON_COUNTER = "GRBM_COUNT"


def duckdb_query(program: str, query: str) -> list[str]:
    return [program, "-init", "/dev/null", "-csv", "-c", query]


def duckdb_command(program: str, job: Job, path: Path) -> list[str]:
    quoted_path = str(path).replace("'", "''")
    query = (DUCKDB_KERNELS if job.view == "kernels" else DUCKDB_CHANNELS).format(
        source=f"read_csv('{quoted_path}')",
        one_row_each=f"WHERE Counter_Name = '{COMMON_COUNTER}'" if job.input.shape == "long" else "",
    )
    return duckdb_query(program, query)


def polars_command(python: str, job: Job, path: Path) -> list[str]:
    query = (POLARS_KERNELS if job.view == "kernels" else POLARS_CHANNELS).format(
        one_row_each=f".filter(Counter_Name='{COMMON_COUNTER}')" if job.input.shape == "long" else ""
    )
    return [python, "-c", POLARS_PROGRAM.format(query=query), str(path)]


def version_from(command: Sequence[str]) -> str:
    """Empty if the command does not work."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[0].lstrip("v")
    except (OSError, subprocess.CalledProcessError, IndexError):
        return ""


def find(wanted: Sequence[str], duckdb: str, python: str) -> list[Peer]:
    candidates = [
        ("DuckDB", "--duckdb", [duckdb, "--version"], partial(duckdb_command, duckdb)),
        ("Polars", "--python", [python, "-c", "import polars; print(polars.__version__)"],
         partial(polars_command, python)),
    ]
    found = []
    for name, option, version_command, command in candidates:
        if name.lower() not in wanted:
            continue
        if version := version_from(version_command):
            found.append(Peer(name, version, version_command[0], command))
        else:
            print(f"bench: {name} was not found and is left out (see {option})", file=sys.stderr)
    return found
