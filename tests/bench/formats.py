"""An input of each format that countertop reads, for the parts of the benchmark that cover them all."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cpu_inputs
import database_inputs
import gpu_inputs
import json_trace
import kineto_trace
from setting import Failure, Setting

FORMAT_LIST = Path(__file__).resolve().parents[2] / "include" / "countertop" / "load" / "formats.h"
# These describe a machine, or are only recognised to say what to open instead.
WITHOUT_ROWS = {
    "sysinfo", "agent_info", "ceilings", "power_events",
    "nsys_calls", "nsys_ranges", "nsys_memory", "nsys_other", "nsys_empty",
}
KERNEL_NAME = r"stencil_|Cijk_"

Maker = Callable[[Setting, int], Path]


@dataclass(frozen=True)
class Sample:
    format: str  # as formats.h calls it
    title: str
    make: Maker
    count: int  # at which the default view takes some tenths of a second
    unit: str = "dispatches"
    first_row: str = KERNEL_NAME  # a regex for what the explorer then shows
    rows_come_late: bool = False  # so that only its progress can show at once

    def path(self, setting: Setting, tenths: int = 10) -> Path:
        return self.make(setting, max(setting.scaled(self.count) * tenths // 10, 1))


WIDE = Sample("rocprof", "rocprof CSV, wide", gpu_inputs.make_wide, 200_000)
TRACE = Sample("rocprof", "rocprof CSV, trace", gpu_inputs.make_trace, 4_000_000)
LONG = Sample("rocprof", "rocprof CSV, long", gpu_inputs.make_long, 250_000)
KINETO = Sample("kineto", "PyTorch's trace", kineto_trace.make, 100_000_000, "bytes", r"elementwise|sgemm|xmma", True)
PAPI = Sample("papi_json", "PAPI", cpu_inputs.make_papi, 2_000, "ranks' rows", r"assemble")
NUMBERS = Sample("number_table", "a table of only numbers", cpu_inputs.make_numbers, 1_000_000, "rows", r"#3")
GROUPS = Sample("power_groups", "POWER groups", cpu_inputs.make_power_groups, 20_000, "groups", r"pm_utilization")
EVENTS = Sample("pmu_events", "a list of events", cpu_inputs.make_event_list, 20_000, "events", r"(?i)case_")
INTERVAL = r"0\.1\d* s"

SAMPLES = (
    WIDE,
    TRACE,
    LONG,
    Sample("rocprof", "rocprof CSV, gzip", gpu_inputs.make_gzip, 400_000),
    Sample("rocprof_operations", "rocprof v2's operations", gpu_inputs.make_operations, 1_000_000),
    Sample("rocprof_activities", "rocprof's API calls", gpu_inputs.make_api_calls, 1_000_000, "calls", r"hipGetDevice"),
    Sample("rocprof_statistics", "rocprof's statistics", gpu_inputs.make_statistics, 100_000, "kernels"),
    Sample("rocprof_text", "rocprof's text", gpu_inputs.make_rocprof_text, 100_000),
    Sample("rocprof_json", "rocprofv3's JSON", json_trace.make, 200_000),
    Sample("database", "rocpd", database_inputs.make_rocpd, 1_000_000),
    Sample("database", "rocpd with counters", database_inputs.make_rocpd_counters, 50_000),
    Sample("database", "rocprof v1's database", database_inputs.make_rocprof, 200_000),
    Sample("database", "RPD", database_inputs.make_rpd, 500_000),
    Sample("database", "nsys's SQLite", database_inputs.make_nsys, 1_000_000),
    KINETO,
    Sample("chrome_trace", "Chrome trace", gpu_inputs.make_chrome_trace, 200_000),
    Sample("operator_list", "a list of operators", gpu_inputs.make_operator_list, 200_000, "operators", r"triton_"),
    Sample("ncu", "ncu's CSV", gpu_inputs.make_ncu_csv, 30_000),
    Sample("ncu_text", "ncu's text", gpu_inputs.make_ncu_text, 30_000),
    Sample("nsys", "nsys's CSV", gpu_inputs.make_nsys_csv, 300_000),
    Sample("nsys_text", "nsys's text", gpu_inputs.make_nsys_text, 100_000),
    PAPI,
    Sample("perf", "perf stat's text", cpu_inputs.make_perf_text, 50_000, "intervals", INTERVAL),
    Sample("perf", "perf stat's CSV", cpu_inputs.make_perf_csv, 50_000, "intervals", INTERVAL),
    Sample("perf", "perf stat's JSON", cpu_inputs.make_perf_json, 50_000, "intervals", INTERVAL),
    Sample("likwid", "likwid's regions", cpu_inputs.make_likwid, 20_000, "regions", r"loop_\d"),
    Sample("likwid", "likwid's timeline", cpu_inputs.make_likwid_timeline, 50_000, "intervals", r"2,400"),
    Sample("mummi", "MuMMI", cpu_inputs.make_mummi, 50_000, "runs", r"papi_tot_ins"),
    NUMBERS,
    GROUPS,
    EVENTS,
)


def check_samples() -> None:
    listed = set(re.findall(r"X\((\w+)_format\)", FORMAT_LIST.read_text()))
    lacking = listed - WITHOUT_ROWS - {sample.format for sample in SAMPLES}
    if lacking or not listed:
        raise Failure(f"formats.py has no input for these formats of {FORMAT_LIST}: {', '.join(sorted(lacking))}")
