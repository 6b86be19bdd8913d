"""Runs the recipe of docs/jobs.md under a real mpirun, and holds the merged kernel lists to the raw files.

Usage: mpirun.py COUNTERTOP. The exit status is 77 where Open MPI is not installed.
"""

import csv
import math
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RANKS = 4
SKIPPED = 77
MANUAL = Path(__file__).resolve().parents[2] / "docs" / "jobs.md"
# Each kernel's least duration, the spread of its durations, and its calls on each rank.
KERNELS = {
    "void gemm<float, 8>(float*, int)": (40_000, 9_000, (300, 280, 310, 1)),
    "steady": (3_000_000_000, 7, (50, 50, 50, 50)),
    "once_on_each": (900, 500, (1, 1, 1, 1)),
    "on_one_rank": (10, 90, (0, 0, 25, 0)),
    "single": (5, 1, (0, 1, 0, 0)),
}

Rows = dict[str, dict[str, str]]


def write_raw_files(folder: Path) -> dict[str, list[int]]:
    """Gives each kernel's durations on all ranks."""
    generator = random.Random(1)
    durations: dict[str, list[int]] = {name: [] for name in KERNELS}
    folder.mkdir()
    for rank in range(RANKS):
        with (folder / f"rank{rank}_kernel_trace.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["Kernel_Name", "Start_Timestamp", "End_Timestamp"])
            now = 10**15 + generator.randrange(10**6)  # the ranks share a clock, or --strict would fail
            for name, (least, spread, calls) in KERNELS.items():
                for _ in range(calls[rank]):
                    durations[name].append(least + generator.randrange(spread * (rank + 1)))
                    writer.writerow([name, now, now + durations[name][-1]])
                    now += durations[name][-1] + 100
    return durations


def run_recipe(countertop: Path, folder: Path) -> None:
    recipe = re.search(r"^mkdir -p kernels\n(mpirun .*?')$", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
    assert recipe, "the manual has no recipe for mpirun"
    settings = {
        "PATH": f"{countertop.parent}{os.pathsep}{os.environ['PATH']}",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_plm": "isolated",
    }
    subprocess.run(["sh", "-ec", recipe[0]], cwd=folder, env={**os.environ, **settings}, check=True, timeout=120)


def kernels_of(countertop: Path, folder: Path) -> Rows:
    command = [str(countertop), "--strict", "--view", "kernels", "--format", "csv", str(folder)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {row["kernel"]: row for row in csv.DictReader(output.splitlines())}


def check(rows: Rows, durations: dict[str, list[int]]) -> None:
    assert list(rows) == sorted(durations, key=lambda name: -sum(durations[name])), list(rows)
    for name, values in durations.items():
        row = rows[name]
        exact = [row[column] for column in ("calls", "total_ns", "min_ns", "max_ns")]
        assert exact == [str(figure) for figure in (len(values), sum(values), min(values), max(values))], row
        assert math.isclose(float(row["mean_ns"]), statistics.mean(values), rel_tol=1e-9), row
        if len(values) == 1:
            assert row["stddev_ns"] == "", row
        else:
            assert math.isclose(float(row["stddev_ns"]), statistics.stdev(values), rel_tol=1e-9), row


def has_open_mpi() -> bool:
    if not shutil.which("mpirun"):
        return False
    return "Open MPI" in subprocess.run(["mpirun", "--version"], capture_output=True, text=True, check=False).stdout


def main() -> int:
    if not has_open_mpi():
        return SKIPPED
    countertop = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        durations = write_raw_files(folder / "traces")
        run_recipe(countertop, folder)
        assert len(list((folder / "kernels").iterdir())) == RANKS
        raw, merged = (kernels_of(countertop, folder / part) for part in ("traces", "kernels"))
    check(raw, durations)
    check(merged, durations)
    for kernel, row in merged.items():
        assert row["median_ns"] == "" and float(raw[kernel]["median_ns"]) == statistics.median(durations[kernel])
        assert math.isclose(float(row["percent"]), float(raw[kernel]["percent"]), rel_tol=1e-9), row
    return 0


if __name__ == "__main__":
    sys.exit(main())
