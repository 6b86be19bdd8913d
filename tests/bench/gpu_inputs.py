"""Writers of GPU profiles in text, in shapes and formats that make_profile does not write. The values are made up."""

import gzip
import itertools
import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from line_inputs import lines_file, write_lines
from setting import Setting

KERNELS = 200
FIRST_NS = 8_819_330_200_067_564
TRACE_HEADER = (
    '"Kind","Agent_Id","Queue_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name","Correlation_Id",'
    '"Start_Timestamp","End_Timestamp","Workgroup_Size_X","Grid_Size_X"'
)
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)"
TYPES = ("float", "double", "__half2", "HIP_vector_type<float, 4u>")


def kernel_name(number: int) -> str:
    """Distinct for distinct numbers, as those of an autotuner are."""
    if number % 5 == 0:
        return f"Cijk_Alik_Bljk_HHS_BH_MT{32 << number % 3}x{64 << number % 2}x32_MI32x32x8x1_SN_WG{number}_4_1"
    kind = TYPES[number % 4]
    block = 64 << number // 4 % 2
    return f"void solver::stencil_{number // 8}<{kind}, {block}, true>({kind} const*, {kind}*, int)"


@dataclass(frozen=True)
class Call:
    number: int  # from 1
    name: str
    start: int
    end: int
    queue: int = 1


def calls(count: int, seed: int = 1) -> Iterator[Call]:
    """One after the other on one queue."""
    chance = random.Random(seed)
    names = [kernel_name(number) for number in range(KERNELS)]
    end = FIRST_NS
    for number in range(1, count + 1):
        kernel = int(chance.random() ** 2 * KERNELS)
        start = end + 1000 + chance.getrandbits(13)
        end = start + 2000 + 97 * kernel + chance.getrandbits(11)
        yield Call(number, names[kernel], start, end)


def trace_lines(dispatches: Iterator[Call]) -> Iterator[str]:
    yield TRACE_HEADER
    for call in dispatches:
        yield (
            f'"KERNEL_DISPATCH",2,{call.queue},4711,{call.number},7,"{call.name}",{call.number},'
            f"{call.start},{call.end},256,1048576"
        )


def make_trace(setting: Setting, count: int) -> Path:
    return setting.made_by_profile("trace", str(count))


def make_long(setting: Setting, count: int) -> Path:
    return setting.made_by_profile("long", str(count))


def make_wide(setting: Setting, count: int) -> Path:
    return setting.made_by_profile("wide", str(count), "128")


def make_wider(setting: Setting, count: int) -> Path:
    """`count` channels of eight counters."""
    return setting.made_by_profile("wide", str(setting.scaled(40_000)), str(count))


def make_gzip(setting: Setting, count: int) -> Path:
    def write(path: Path) -> None:
        with make_trace(setting, count).open("rb") as plain, gzip.open(path, "wb", compresslevel=1) as packed:
            shutil.copyfileobj(plain, packed)

    make_trace(setting, count)
    return setting.made(f"trace-{count}-quick.csv.gz", write)


def make_names(setting: Setting, count: int) -> Path:
    """Every dispatch has a kernel of its own."""

    def renamed() -> Iterator[Call]:
        numbers = random.Random(2).sample(range(count), count)
        return (Call(c.number, kernel_name(n), c.start, c.end) for c, n in zip(calls(count), numbers))

    return lines_file(setting, f"names-{count}.csv", lambda: trace_lines(renamed()))


def make_queues(setting: Setting, count: int) -> Path:
    """Four dispatches on each of `count` queues, which overlap with those of a few others."""
    dispatches = (Call(c.number, c.name, c.start, c.end + 50_000, c.number % count) for c in calls(4 * count))
    return lines_file(setting, f"queues-{count}.csv", lambda: trace_lines(dispatches))


def make_overlap(setting: Setting, count: int) -> Path:
    """Each of `count` dispatches starts before any has ended."""
    dispatches = (Call(c.number, c.name, c.start, c.end + count * 30_000, c.number % 8) for c in calls(count))
    return lines_file(setting, f"overlap-{count}.csv", lambda: trace_lines(dispatches))


def make_profiles(setting: Setting, count: int, cut_rows: int = 0) -> Path:
    """A folder of `count` short traces that are no job, as a sweep leaves them."""

    def write(folder: Path) -> None:
        folder.mkdir()
        for run in range(1, count + 1):
            lines = [*trace_lines(calls(20, run)), *['"KERNEL_DISPATCH",2'] * cut_rows]
            write_lines(folder / f"size{run}_kernel_trace.csv", lines)

    return setting.made(f"profiles-{count}-{cut_rows}", write)


def make_damaged_profiles(setting: Setting, count: int) -> Path:
    return make_profiles(setting, count, cut_rows=8)


def make_job(setting: Setting, count: int) -> Path:
    """`count` ranks of 100 dispatches, of which every tenth is a collective."""

    def write(folder: Path) -> None:
        folder.mkdir()
        common = [Call(c.number, c.name if c.number % 10 else ALL_REDUCE, c.start, c.end) for c in calls(100)]
        chance = random.Random(3)
        for rank in range(count):
            own = (Call(c.number, c.name, c.start + chance.getrandbits(9), c.end) for c in common)
            write_lines(folder / f"rank{rank}_kernel_trace.csv", trace_lines(own))

    return setting.made(f"job-{count}", write)


def make_flops(setting: Setting, count: int) -> Path:
    """rocprof's wide form, with the counters of a roofline."""
    counters = [
        *(f"SQ_INSTS_VALU_{op}_F{bits}" for op in ("ADD", "MUL", "TRANS", "FMA") for bits in (16, 32, 64)),
        *(f"SQ_INSTS_VALU_MFMA_MOPS_{kind}" for kind in ("F8", "F16", "BF16", "F32", "F64")),
        "FETCH_SIZE", "WRITE_SIZE", "TCC_HIT_sum", "TCC_MISS_sum",
    ]

    def lines() -> Iterator[str]:
        yield f"Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,{','.join(counters)},Start_Timestamp,End_Timestamp"
        chance = random.Random(4)
        values = [",".join(str(chance.randrange(100, 9000)) for _ in counters) for _ in range(997)]
        for call in calls(count):
            yield f'{call.number},"{call.name}",2,1,{values[call.number % len(values)]},{call.start},{call.end}'

    return lines_file(setting, f"flops-{count}.csv", lines)


def make_operations(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield "Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID"
        for call in calls(count):
            what = f'"KernelExecution","{call.name}"' if call.number % 20 else '"CopyHostToDevice",'
            yield f"HIP_OPS_DOMAIN,{what},{call.start},{call.end},{call.number}"

    return lines_file(setting, f"hcc_ops_{count}.csv", lines)


def make_api_calls(setting: Setting, count: int) -> Path:
    functions = ("hipLaunchKernel", "hipGetDevice", "hipMemcpyAsync", "hipStreamSynchronize", "hipGetLastError")

    def lines() -> Iterator[str]:
        yield '"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"'
        for call in calls(count):
            function = functions[call.start % len(functions)]
            yield f'"HIP_RUNTIME_API","{function}",501,501,{call.number},{call.start},{call.end}'

    return lines_file(setting, f"calls-{count}_hip_api_trace.csv", lines)


def make_statistics(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield '"Name","Calls","TotalDurationNs","AverageNs","Percentage","MinNs","MaxNs","StdDev"'
        for call in calls(count):
            mean = call.end - call.start
            yield f'"{kernel_name(call.number)}",4,{4 * mean},{mean}.000000,0.01,{mean - 90},{mean + 90},73.484692'

    return lines_file(setting, f"statistics-{count}_kernel_stats.csv", lines)


def make_rocprof_text(setting: Setting, count: int) -> Path:
    lines = (
        f"Dispatch_ID({call.number}), GPU_ID(2), Queue_ID(1), Grid_Size(4096), Workgroup_Size(256), "
        f'Kernel_Name("{call.name}"), Begin_Timestamp({call.start}), End_Timestamp({call.end}), '
        f"GRBM_COUNT({2 * (call.end - call.start)}.000000)"
        for call in calls(count)
    )
    return lines_file(setting, f"rocprof-text-{count}.txt", lambda: lines)


def ncu_metrics(call: Call) -> list[tuple[str, str, str]]:
    duration = call.end - call.start
    return [
        ("Elapsed Cycles", "cycle", f"{duration * 14 // 10:,}"),
        ("Memory Throughput", "%", f"{call.start % 9000 / 100:.2f}"),
        ("Duration", "us", f"{duration / 1000:.2f}"),
        ("L2 Cache Throughput", "%", f"{call.end % 7000 / 100:.2f}"),
        ("Compute (SM) Throughput", "%", f"{duration % 8000 / 100:.2f}"),
    ]


NCU_SECTION = "GPU Speed Of Light Throughput"


def make_ncu_csv(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield "==PROF== Connected to process 9 (/home/user/app)"
        yield (
            '"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size",'
            '"Device","CC","Section Name","Metric Name","Metric Unit","Metric Value"'
        )
        for call in calls(count):
            launch = f'"{call.number - 1}","9","app","127.0.0.1","{call.name}","1","7","(256, 1, 1)","(64, 1, 1)"'
            for name, unit, value in ncu_metrics(call):
                yield f'{launch},"0","8.0","{NCU_SECTION}","{name}","{unit}","{value}"'

    return lines_file(setting, f"ncu-{count}.csv", lines)


def make_ncu_text(setting: Setting, count: int) -> Path:
    rule = f"    {'-' * 23} {'-' * 11} {'-' * 12}"

    def lines() -> Iterator[str]:
        yield "==PROF== Connected to process 9 (/home/user/app)\n[9] app@127.0.0.1"
        for call in calls(count):
            yield f"  {call.name} (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.0"
            yield f"    Section: {NCU_SECTION}\n{rule}\n    {'Metric Name':23} Metric Unit Metric Value\n{rule}"
            yield from (f"    {name:23} {unit:>11} {value:>12}" for name, unit, value in ncu_metrics(call))
            yield f"{rule}\n"

    return lines_file(setting, f"ncu-{count}.txt", lines)


NSYS_HEADINGS = ("Start (ns)", "Duration (ns)", "CorrId", "GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ", "Strm")
NSYS_DEVICE = "NVIDIA A100-SXM4-40GB (0)"


def nsys_numbers(call: Call) -> tuple[int, ...]:
    return (call.start - FIRST_NS, call.end - call.start, call.number, 160, 1, 1, 1024, 1, 1, 7)


def make_nsys_csv(setting: Setting, count: int) -> Path:
    header = [f"{','.join(NSYS_HEADINGS)},Device,Name"]
    rows = (f'{",".join(map(str, nsys_numbers(call)))},{NSYS_DEVICE},"{call.name}"' for call in calls(count))
    return lines_file(setting, f"nsys-{count}_cuda_gpu_trace.csv", lambda: itertools.chain(header, rows))


def make_nsys_text(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield " ** CUDA GPU Trace (cuda_gpu_trace):\n"
        yield f" {'  '.join(f'{heading:>14}' for heading in NSYS_HEADINGS)}  {'Device':25}  Name"
        yield f" {'  '.join('-' * 14 for _ in NSYS_HEADINGS)}  {'-' * 25}  {'-' * 100}"
        for call in calls(count):
            numbers = "  ".join(f"{number:>14,}" for number in nsys_numbers(call))
            yield f" {numbers}  {NSYS_DEVICE}  {call.name[:100]}"

    return lines_file(setting, f"nsys-{count}.txt", lines)


def make_operator_list(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield "operator,calls,gpu_ns,communication_ns,percent,dispatches"
        for call in calls(count):
            yield f"triton_poi_fused_{call.number},4,{4 * (call.end - call.start)},0,0.01,4"

    return lines_file(setting, f"operators-{count}.csv", lines)


def make_chrome_trace(setting: Setting, count: int) -> Path:
    """countertop's own export."""
    trace = make_trace(setting, count)
    return setting.written_by(
        f"exported-{count}.json", [*setting.program, "--view", "timeline", "--format", "trace", str(trace)]
    )
