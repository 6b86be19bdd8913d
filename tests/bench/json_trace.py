"""The kernel list of a rocprofv3 JSON trace, beside a script that gets it through Python's json.load."""

import json
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from answers import check_agreement
from markdown import duration, megabytes, print_header, print_row
from setting import SHARED_DATA, Setting

DISPATCHES = 500_000
KERNELS = 200
QUEUES = 4
AGENT = {"handle": 37946}
REAL_TRACE = SHARED_DATA / "rocprofv3" / "json" / "908_results.json.gz"

PYTHON_PROGRAM = """
import collections, csv, gzip, json, sys
with (gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rb") as file:
    process = json.load(file)["rocprofiler-sdk-tool"][0]
names = {symbol["kernel_id"]: symbol["formatted_kernel_name"] for symbol in process["kernel_symbols"]}
times = collections.defaultdict(list)
for record in process["buffer_records"]["kernel_dispatch"]:
    name = names[record["dispatch_info"]["kernel_id"]]
    times[name].append(record["end_timestamp"] - record["start_timestamp"])
writer = csv.writer(sys.stdout)
writer.writerow(["kernel", "calls", "total_ns", "min_ns", "max_ns"])
writer.writerows([name, len(ns), sum(ns), min(ns), max(ns)] for name, ns in times.items())
"""


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def dispatch_records(count: int) -> Iterator[str]:
    """With the fields that rocprofv3 writes."""
    chance = random.Random(1)
    end = 63_857_982_592_000
    for dispatch in range(1, count + 1):
        start = end + chance.randrange(1_000, 20_000)
        end = start + chance.randrange(2_000, 400_000)
        info = {
            "size": 72, "agent_id": AGENT, "queue_id": {"handle": 16 + chance.randrange(QUEUES)},
            "kernel_id": 1 + chance.randrange(KERNELS), "dispatch_id": dispatch,
            "private_segment_size": 0, "group_segment_size": 512 * chance.randrange(8),
            "workgroup_size": {"x": 256, "y": 1, "z": 1},
            "grid_size": {"x": 256 * chance.randrange(1, 4096), "y": 1, "z": 1},
        }
        yield compact({
            "size": 184, "kind": 11, "operation": 2, "thread_id": 908,
            "correlation_id": {"internal": dispatch, "external": 0},
            "start_timestamp": start, "end_timestamp": end, "dispatch_info": info, "stream_id": {"handle": 0},
        })


def generated_trace(setting: Setting) -> Path:
    """Makes the file unless an earlier run has."""
    count = max(round(DISPATCHES * setting.scale), 1)
    path = setting.data / f"trace-{count}.json"
    if path.exists():
        return path
    print(f"bench: making {path}", file=sys.stderr)
    symbols = [
        {"kernel_id": number, "formatted_kernel_name": f"void stencil_{number}<double>(double*, int)"}
        for number in range(1, KERNELS + 1)
    ]
    process = {
        "metadata": {"pid": 908},
        "agents": [{"id": AGENT, "name": "gfx942", "node_id": 2}],
        "kernel_symbols": symbols,
        "buffer_records": {"kernel_dispatch": ["RECORDS"]},
    }
    before, _, after = compact({"rocprofiler-sdk-tool": [process]}).partition('"RECORDS"')
    setting.data.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    with unfinished.open("w") as file:
        file.write(before)
        file.writelines(f",{record}" if i else record for i, record in enumerate(dispatch_records(count)))
        file.write(after)
        file.flush()
        os.fsync(file.fileno())
    return unfinished.rename(path)


def report_json(setting: Setting) -> None:
    paths = [generated_trace(setting), *([REAL_TRACE] if REAL_TRACE.exists() else [])]
    print_header("kernels from JSON", "countertop", "json.load", "countertop's peak memory", "json.load's")
    for path in paths:
        ours = setting.measure([*setting.program, "--view", "kernels", "--format", "csv", str(path)])
        theirs = setting.measure([sys.executable, "-c", PYTHON_PROGRAM, str(path)])
        check_agreement(ours.output, theirs.output, f"{path.name}, against json.load")
        print_row(
            f"{path.name} ({megabytes(path.stat().st_size)})",
            duration(ours.seconds), duration(theirs.seconds),
            megabytes(ours.peak_bytes), megabytes(theirs.peak_bytes),
        )
    print(f"\nThe answers agree with Python {sys.version.split()[0]}.")
