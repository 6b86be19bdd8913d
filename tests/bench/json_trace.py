"""PyTorch's and rocprofv3's JSON, beside DuckDB's read_json."""

import csv
import gzip
import io
import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

import kineto_trace
from answers import check_agreement
from markdown import duration, judged, megabytes, print_header, print_row
from peers import duckdb_query
from setting import SHARED_DATA, Failure, Measurement, Setting, output_of

KINETO_BYTES = (50_000_000, 1_000_000_000)
DISPATCHES = 500_000
REQUIRED_LEAD = 10
MOST_MEMORY_SHARE = 0.2  # of the larger Kineto trace's size
KERNELS = 200
QUEUES = 4
AGENT = {"handle": 37946}
REAL_KINETO = [
    SHARED_DATA / "traces" / "kineto" / f"{name}.json.gz" for name in ("a100-graphs-16rank-job", "mi300x-resnet-ddp")
]

# DuckDB is told the few fields that it needs, and that the file is one record. Without the latter, it composes
# an error message for each event that lacks a field, and takes five times as long.
DUCKDB_SOURCE = (
    "read_json('{path}', columns = {columns}, format = 'unstructured', records = true, ignore_errors = false,"
    " maximum_object_size = {size})"
)
KINETO_COLUMNS = "{traceEvents: 'STRUCT(cat VARCHAR, name VARCHAR, dur DOUBLE)[]'}"
KINETO_QUERY = """
SELECT event.name AS kernel, count(*) AS calls, sum(round(1000 * event.dur)::BIGINT) AS total_ns
FROM (SELECT unnest(traceEvents) AS event FROM {source}) WHERE event.cat = 'kernel' GROUP BY kernel
"""
ROCPROF_COLUMNS = """{"rocprofiler-sdk-tool": 'STRUCT(
    kernel_symbols STRUCT(kernel_id BIGINT, formatted_kernel_name VARCHAR)[],
    buffer_records STRUCT(kernel_dispatch STRUCT(
        start_timestamp BIGINT, end_timestamp BIGINT, dispatch_info STRUCT(kernel_id BIGINT))[]))[]'}"""
ROCPROF_QUERY = """
WITH process AS MATERIALIZED (SELECT unnest("rocprofiler-sdk-tool", max_depth := 2) FROM {source}),
totals AS (
    SELECT dispatch.dispatch_info.kernel_id, count(*) AS calls,
           sum(dispatch.end_timestamp - dispatch.start_timestamp) AS total_ns
    FROM (SELECT unnest(buffer_records.kernel_dispatch) AS dispatch FROM process) GROUP BY ALL)
SELECT formatted_kernel_name AS kernel, calls, total_ns
FROM totals JOIN (SELECT unnest(kernel_symbols, max_depth := 2) FROM process) USING (kernel_id)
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


def make(setting: Setting, count: int) -> Path:
    """rocprofv3's JSON with so many dispatches."""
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

    def write(path: Path) -> None:
        with path.open("w") as file:
            file.write(before)
            file.writelines(f",{record}" if i else record for i, record in enumerate(dispatch_records(count)))
            file.write(after)

    return setting.made(f"trace-{count}.json", write)


def unpacked(setting: Setting, packed: Path) -> Path:
    def write(path: Path) -> None:
        with gzip.open(packed) as source, path.open("wb") as file:
            shutil.copyfileobj(source, file)

    return setting.made(packed.stem, write)


def our_command(setting: Setting, view: str, path: Path) -> list[str]:
    return [*setting.program, "--view", view, "--format", "csv", str(path)]


def race(setting: Setting, view: str, query: str, columns: str, path: Path) -> tuple[Measurement, Measurement | None]:
    """Our view, and DuckDB's query where DuckDB is installed."""
    source = DUCKDB_SOURCE.format(path=str(path).replace("'", "''"), columns=columns, size=path.stat().st_size + 1)
    duckdb = [duckdb_query(peer.program, query.format(source=source)) for peer in setting.peers if peer.name == "DuckDB"]
    ours, *theirs = setting.measure_in_turn([our_command(setting, view, path), *duckdb])
    return ours, theirs[0] if theirs else None


def totals_of(answer: str) -> tuple[int, ...]:
    """For real traces, in which countertop demangles names."""
    rows = list(csv.DictReader(io.StringIO(answer)))
    return tuple(sum(int(row[column]) for row in rows) for column in ("calls", "total_ns"))


def print_result(title: str, path: Path, ours: Measurement, theirs: Measurement | None, has_target: bool) -> None:
    size = path.stat().st_size
    lead = theirs.seconds / ours.seconds if theirs else 0
    bounds_memory = has_target and size >= KINETO_BYTES[-1]
    print_row(
        f"{title} ({megabytes(size)})", duration(ours.seconds), f"{size / ours.seconds / 1e9:.1f} GB/s",
        duration(theirs.seconds) if theirs else "",
        judged(f"{lead:.1f}×", lead >= REQUIRED_LEAD or not has_target) if theirs else "",
        f"{REQUIRED_LEAD}×" if has_target else "",
        judged(megabytes(ours.peak_bytes), ours.peak_bytes < MOST_MEMORY_SHARE * size or not bounds_memory),
        megabytes(theirs.peak_bytes) if theirs else "",
    )


def report_kineto(setting: Setting, path: Path, is_generated: bool) -> None:
    ours, theirs = race(setting, "operators", KINETO_QUERY, KINETO_COLUMNS, path)
    kernels = output_of(our_command(setting, "kernels", path))
    if is_generated:
        check_agreement(ours.output, path.with_name(kineto_trace.TRUTH_NAME).read_text(), f"operators of {path}")
    if theirs and is_generated:
        check_agreement(kernels, theirs.output, f"kernels of {path}, against DuckDB")
    elif theirs and totals_of(kernels) != totals_of(theirs.output):
        raise Failure(f"kernels of {path}: the totals differ from DuckDB's")
    print_result(f"operators, {'Kineto' if is_generated else path.stem}", path, ours, theirs, is_generated)


def report_json(setting: Setting) -> None:
    print_header(
        "JSON (required: the largest in a fifth of its size)", "countertop", "rate", "DuckDB's kernel totals", "lead",
        "required", "countertop's peak memory", "DuckDB's",
    )
    for size in KINETO_BYTES:
        report_kineto(setting, kineto_trace.make(setting, setting.scaled(size)), True)
    for packed in filter(Path.exists, REAL_KINETO):
        report_kineto(setting, unpacked(setting, packed), False)
    path = make(setting, setting.scaled(DISPATCHES))
    ours, theirs = race(setting, "kernels", ROCPROF_QUERY, ROCPROF_COLUMNS, path)
    if theirs:
        check_agreement(ours.output, theirs.output, f"kernels of {path}, against DuckDB")
    print_result("kernels, rocprofv3", path, ours, theirs, True)
