"""The kernel list of each kind of database, beside a GROUP BY in SQLite's own command line program."""

import shutil
from pathlib import Path

from answers import check_agreement
from database_inputs import SUFFIX, make_nsys, make_rocpd, make_rocprof, make_rpd
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Setting, output_of

DISPATCHES = 1_000_000
CALLS_EACH = 4
REQUIRED_LEAD = 2.5
MEMORY_LIMIT = 60_000_000


def totals(table: str, key: str, name: str, times: str = "end - start") -> str:
    """Groups the table alone, and looks up a name only for each group."""
    figures = f"count(*) AS calls, sum({times}) AS total_ns, min({times}) AS min_ns, max({times}) AS max_ns"
    groups = f"SELECT {key} AS key, {figures} FROM {table} GROUP BY 1"
    return f"SELECT {name} AS kernel, calls, total_ns, min_ns, max_ns FROM ({groups})"


ROCPD_TOTALS = totals(
    f"rocpd_kernel_dispatch{SUFFIX}", "kernel_id",
    f"(SELECT display_name FROM rocpd_info_kernel_symbol{SUFFIX} WHERE id = key)",
)
NSYS_TOTALS = totals("CUPTI_ACTIVITY_KIND_KERNEL", "demangledName", "(SELECT value FROM StringIds WHERE id = key)")
RPD_TOTALS = totals(
    "rocpd_op WHERE opType_id = (SELECT id FROM rocpd_string WHERE string = 'KernelExecution')",
    "description_id", "(SELECT string FROM rocpd_string WHERE id = key)",
)
ROCPROF_TOTALS = totals("KERN", "KernelName", "trim(key, '\"')", "EndNs - BeginNs")


def report_database(setting: Setting, title: str, path: Path, query: str) -> None:
    ours, theirs = setting.measure_in_turn([
        [*setting.program, "--view", "kernels", "--format", "csv", str(path)],
        ["sqlite3", "-readonly", "-csv", "-header", str(path), query],
    ])
    check_agreement(ours.output, theirs.output, f"{path.name}, against sqlite3")
    lead = theirs.seconds / ours.seconds
    print_row(
        f"{title} ({megabytes(path.stat().st_size)})", duration(ours.seconds), duration(theirs.seconds),
        judged(f"{lead:.1f}×", lead >= REQUIRED_LEAD),
        judged(megabytes(ours.peak_bytes), ours.peak_bytes < MEMORY_LIMIT),
        f"{REQUIRED_LEAD}×, under {megabytes(MEMORY_LIMIT)}",
    )


def report_databases(setting: Setting) -> None:
    if not shutil.which("sqlite3"):
        print("The databases are left out, since sqlite3 is not installed.")
        return
    count = setting.scaled(DISPATCHES)
    calls = f"with {count * CALLS_EACH:,} API calls"
    print_header(f"kernels, {count:,} dispatches", "countertop", "sqlite3", "lead", "peak memory", "required")
    report_database(setting, "rocpd", make_rocpd(setting, count), ROCPD_TOTALS)
    report_database(setting, f"rocpd {calls}", make_rocpd(setting, count, CALLS_EACH), ROCPD_TOTALS)
    report_database(setting, "Nsight Systems", make_nsys(setting, count), NSYS_TOTALS)
    report_database(setting, f"Nsight Systems {calls}", make_nsys(setting, count, CALLS_EACH), NSYS_TOTALS)
    report_database(setting, "rocprof v1", make_rocprof(setting, count), ROCPROF_TOTALS)
    report_database(setting, f"RPD {calls}", make_rpd(setting, count, CALLS_EACH), RPD_TOTALS)
    print(f"\nThe answers agree with SQLite {output_of(['sqlite3', '--version']).split()[0]}.")
