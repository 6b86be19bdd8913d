"""Stands in for rocprofv3 on an MI300X: takes its options, keeps to its limits, and writes its files.

It runs no program. The dispatches are those of CALLS, and `count` gives their counters.
"""

import argparse
import csv
import json
import os
import re
import sys
import zlib
from pathlib import Path
from typing import Any

GEMM = "void gemm<float, 8>(float*, int (&) [3])"
COPY = "copy"
CALLS = [GEMM, COPY, "copy_back", GEMM, COPY, GEMM]
CHANNELS = 128
LIMITS = {"SQ": 8, "TA": 2, "TD": 2, "TCP": 4, "TCC": 4, "CPC": 2, "CPF": 2, "SPI": 2, "GRBM": 2}
# Each sums a level over the cycles, and divides by a count.
LATENCIES = {
    "VmemLatency": ("SQ_INST_LEVEL_VMEM", "SQ_INSTS_VMEM"),
    "SmemLatency": ("SQ_INST_LEVEL_SMEM", "SQ_INSTS_SMEM_NORM"),
    "LdsLatency": ("SQ_INST_LEVEL_LDS", "SQ_INSTS_LDS"),
    "InstrFetchLatency": ("SQ_IFETCH_LEVEL", "SQ_IFETCH"),
}
OTHER_DERIVED = {
    "FETCH_SIZE": "TCC_BUBBLE TCC_EA0_RDREQ TCC_EA0_RDREQ_32B",
    "FetchSize": "TCC_BUBBLE TCC_EA0_RDREQ TCC_EA0_RDREQ_32B",
    "WRITE_SIZE": "TCC_EA0_WRREQ TCC_EA0_WRREQ_64B",
    "WriteSize": "TCC_EA0_WRREQ TCC_EA0_WRREQ_64B",
    "LDSBankConflict": "SQ_LDS_BANK_CONFLICT GRBM_GUI_ACTIVE",
    "MemUnitStalled": "TCP_TCP_TA_DATA_STALL_CYCLES GRBM_GUI_ACTIVE",
    "OccupancyPercent": "SQ_WAVE_CYCLES GRBM_GUI_ACTIVE",
    "SALUBusy": "SQ_INST_CYCLES_SALU GRBM_GUI_ACTIVE",
    "VALUBusy": "SQ_ACTIVE_INST_VALU GRBM_GUI_ACTIVE",
    "VALUUtilization": "SQ_THREAD_CYCLES_VALU SQ_ACTIVE_INST_VALU",
}
AGENT: dict[str, Any] = {
    "Node_Id": 2,
    "Logical_Node_Id": 2,
    "Agent_Type": "GPU",
    "Wave_Front_Size": 64,
    "Num_Xcc": 8,
    "Cu_Count": 304,
    "Num_Shader_Banks": 32,
    "Simd_Per_Cu": 4,
    "Device_Id": 29857,
    "Max_Engine_Clk_Fcompute": 2100,
    "Max_Waves_Per_Cu": 32,
    "Name": "gfx942",
    "Product_Name": "AMD Instinct MI300X",
}

Row = dict[str, Any]


def count(event: str, call: int, channel: int = 0) -> int:
    """One instance of a raw counter. Those that count a part of another's events are the smaller."""
    size = 100 if re.search(r"_32B|_64B|BUBBLE", event) else 10_000
    return size + zlib.crc32(f"{event} {call} {channel}".encode()) % size


def instances(event: str, call: int) -> list[int]:
    return [count(event, call, channel) for channel in range(CHANNELS if event.startswith("TCC_") else 1)]


def values(counter: str, call: int) -> list[float]:
    if counter in LATENCIES:
        level, divisor = LATENCIES[counter]
        return [300 * count(level, call) / count(divisor, call)]
    if counter in OTHER_DERIVED:
        return [50]
    if counter.endswith("_sum"):
        return [sum(instances(counter.removesuffix("_sum"), call))]
    return list(instances(counter, call))


def check_limits(counters: list[str]) -> None:
    events: set[str] = set()
    for counter in counters:
        if counter in LATENCIES:
            events |= {*LATENCIES[counter], f"SQ_ACCUM_{counter}"}
        else:
            events |= set(OTHER_DERIVED.get(counter, counter.removesuffix("_sum")).split())
    blocks = [event.split("_")[0].replace("SQC", "SQ") for event in events]
    for block in set(blocks):
        if blocks.count(block) > LIMITS[block]:
            sys.exit(f"one pass cannot count {blocks.count(block)} events of {block}")
    if len(LATENCIES.keys() & counters) > 1:
        sys.exit("one pass cannot sum two levels")
    if not all(re.fullmatch(r"\w+", counter) for counter in counters):
        sys.exit(f"not all of these are counters: {counters}")


def times(call: int) -> tuple[int, int]:
    start = 10**15 + os.getpid() * 10**9 + call * 10**6
    return start, start + 10_000 * (call + 1)


def write_csv(path: str, rows: list[Row]) -> None:
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def trace_row(call: int) -> Row:
    start, end = times(call)
    return {
        "Kind": "KERNEL_DISPATCH",
        "Agent_Id": "Agent 2",
        "Queue_Id": 1,
        "Thread_Id": os.getpid(),
        "Dispatch_Id": call + 1,
        "Kernel_Id": CALLS.index(CALLS[call]) + 1,
        "Kernel_Name": CALLS[call],
        "Correlation_Id": call + 1,
        "Start_Timestamp": start,
        "End_Timestamp": end,
        **{f"Workgroup_Size_{axis}": size for axis, size in zip("XYZ", (256, 1, 1))},
        **{f"Grid_Size_{axis}": size for axis, size in zip("XYZ", (4096, 2, 1))},
    }


def counter_row(call: int, counter: str) -> Row:
    start, end = times(call)
    return {
        "Correlation_Id": call + 1,
        "Dispatch_Id": call + 1,
        "Agent_Id": "Agent 2",
        "Queue_Id": 1,
        "Process_Id": os.getpid(),
        "Thread_Id": os.getpid(),
        "Grid_Size": 8192,
        "Kernel_Id": CALLS.index(CALLS[call]) + 1,
        "Kernel_Name": CALLS[call],
        "Workgroup_Size": 256,
        "LDS_Block_Size": 0,
        "Scratch_Size": 0,
        "VGPR_Count": 32,
        "Accum_VGPR_Count": 0,
        "SGPR_Count": 16,
        "Counter_Name": counter,
        "Counter_Value": float(sum(values(counter, call))),
        "Start_Timestamp": start,
        "End_Timestamp": end,
    }


def json_counter(handle: int, counter: str) -> Row:
    is_derived = counter in LATENCIES or counter in OTHER_DERIVED or counter.endswith("_sum")
    sizes = {"DIMENSION_XCC": 8, "DIMENSION_INSTANCE": 16} if len(values(counter, 0)) > 1 else {}
    return {
        "id": {"handle": handle},
        "name": counter,
        "expression": "reduce(X,sum)" if is_derived else "",
        "dimensions": [{"name": name, "instance_size": size} for name, size in sizes.items()],
    }


def json_record(call: int, counters: list[str]) -> Row:
    start, end = times(call)
    return {
        "thread_id": os.getpid(),
        "dispatch_data": {
            "correlation_id": {"internal": call + 1, "external": 0},
            "start_timestamp": start,
            "end_timestamp": end,
            "dispatch_info": {
                "agent_id": {"handle": 9002},
                "queue_id": {"handle": 1},
                "kernel_id": CALLS.index(CALLS[call]) + 1,
                "dispatch_id": call + 1,
                "private_segment_size": 0,
                "group_segment_size": 0,
                "workgroup_size": {"x": 256, "y": 1, "z": 1},
                "grid_size": {"x": 4096, "y": 2, "z": 1},
            },
        },
        "records": [
            {"counter_id": {"handle": handle}, "value": float(value)}
            for handle, counter in enumerate(counters)
            for value in values(counter, call)
        ],
    }


def write_json(path: str, calls: list[int], counters: list[str]) -> None:
    process = {
        "metadata": {"pid": os.getpid()},
        "agents": [{"id": {"handle": 9002}, **{name.lower(): value for name, value in AGENT.items()}}],
        "counters": [json_counter(handle, counter) for handle, counter in enumerate(counters)],
        "kernel_symbols": [
            {"kernel_id": CALLS.index(name) + 1, "kernel_name": "mangled.kd", "formatted_kernel_name": name}
            for name in dict.fromkeys(CALLS)
        ],
        "callback_records": {"counter_collection": [json_record(call, counters) for call in calls]},
    }
    Path(path).write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--pmc", nargs="+", default=[])
    parser.add_argument("--kernel-trace", action="store_true")
    parser.add_argument("--kernel-include-regex", default=".*")
    parser.add_argument("--output-format", choices=("csv", "json"), required=True)
    parser.add_argument("-d", required=True)
    end = sys.argv.index("--")
    options = parser.parse_args(sys.argv[1:end])
    if sys.argv[end + 1 :] != ["./app", "two words"]:
        sys.exit(f"this is not the program: {sys.argv[end + 1 :]}")
    counters = sorted(set(options.pmc))
    check_limits(counters)
    calls = [call for call, name in enumerate(CALLS) if re.search(options.kernel_include_regex, name)]
    folder = Path(options.d) / "node1"
    folder.mkdir(parents=True, exist_ok=True)
    prefix = f"{folder}/{os.getpid()}_"
    if options.output_format == "json":
        write_json(prefix + "results.json", calls, counters)
        return
    write_csv(prefix + "agent_info.csv", [AGENT])
    if options.kernel_trace:
        write_csv(prefix + "kernel_trace.csv", [trace_row(call) for call in range(len(CALLS))])
    if counters:
        write_csv(prefix + "counter_collection.csv", [counter_row(c, name) for c in calls for name in counters])


if __name__ == "__main__":
    main()
