"""Writes samples/synthetic-mi300x, an invented run of a solver with a learned term on an MI300X.

usage: synthetic.py [--check] FOLDER
With --check it writes nothing, and fails unless the folder holds exactly what it would write.
"""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

PREFIX = "synthetic-mi300x"
PROCESS = 41200
AGENT = 2
ORIGIN_NS = 1_057_963_000_000_000
US = 1000
STEPS = 22
STALLED_STEP = 13
CHANNELS = 128
CAMPED_CHANNEL = 37
LINE_BYTES = 128
COMPUTE, NETWORK, MODEL = 1, 2, 3  # queues

Cell = int | str
Row = list[Cell]


@dataclass(frozen=True)
class Kernel:
    name: str
    microseconds: int
    grid: int
    megabytes: int  # that pass through the L2
    hit_percent: int
    flop_counter: str = ""
    megaflops: int = 0
    camps: bool = False


FMA_F64, FMA_F32, MFMA_F16 = "SQ_INSTS_VALU_FMA_F64", "SQ_INSTS_VALU_FMA_F32", "SQ_INSTS_VALU_MFMA_MOPS_F16"
FLOPS_PER_COUNT = {FMA_F64: 128, FMA_F32: 128, MFMA_F16: 512}
FLOP_COUNTERS = [f"SQ_INSTS_VALU_{operation}_F{bits}" for bits in (16, 32, 64)
                 for operation in ("ADD", "MUL", "FMA", "TRANS")]
FLOP_COUNTERS += [f"SQ_INSTS_VALU_MFMA_MOPS_{kind}" for kind in ("F8", "F16", "BF16", "F32", "F64")]

FILL = Kernel("__amd_rocclr_fillBufferAligned", 42, 77824, 134, 3)
INITIALISE = Kernel("void init_field<double>(double*, Box)", 150, 16777216, 268, 4, FMA_F64, 410)
PACK = Kernel("void pack_halo<double>(double*, double const*, Box)", 14, 393216, 13, 31)
UNPACK = Kernel("void unpack_halo<double>(double*, double const*, Box)", 12, 393216, 13, 28)
EXCHANGE = Kernel("ncclDevKernel_SendRecv(ncclDevComm*, unsigned long, ncclWork*)", 205, 8192, 26, 12)
REDUCE = Kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)", 120, 16384, 38, 18)
STENCIL = "void stencil_27pt<double, 256>(double*, double const*, Box)"
INTERIOR = Kernel(STENCIL, 290, 16777216, 1350, 42, FMA_F64, 1810)
BOUNDARY = Kernel(STENCIL, 31, 393216, 42, 37, FMA_F64, 42)
TRANSPOSE = Kernel("void transpose_naive<float>(float*, float const*, int, int)", 175, 4194304, 96, 46, camps=True)
GEMM = Kernel("Cijk_Ailk_Bljk_HHS_BH_MT256x256x64_MI32x32x8x1_SN_K1", 240, 77824, 1150, 84, MFMA_F16, 137439)
SMALL_GEMM = Kernel("Cijk_Alik_Bljk_HHS_BH_MT128x64x64_MI16x16x16x1_SN_K1", 68, 38912, 260, 71, MFMA_F16, 12885)
NORM = Kernel("void residual_norm<float>(float*, float const*, int)", 38, 1245184, 118, 6, FMA_F32, 59)


@dataclass
class Dispatch:
    kernel: Kernel
    queue: int
    correlation: int
    start: int
    end: int


@dataclass
class Run:
    """The host thread calls; the GPU's queues run what it launched. Times are since the origin."""

    generator: random.Random = field(default_factory=lambda: random.Random(300))
    now: int = 0
    correlation: int = 0
    free_at: dict[int, int] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)
    calls: list[Row] = field(default_factory=list)
    copies: list[Row] = field(default_factory=list)
    ranges: list[Row] = field(default_factory=list)

    def about(self, value: int, percent: int) -> int:
        """Only random() gives the same sequence in every version of Python."""
        return value + value * percent * (int(self.generator.random() * 2001) - 1000) // 100_000

    def record(self, rows: list[Row], domain: str, name: str, start: int) -> None:
        self.correlation += 1
        rows.append([domain, name, PROCESS, PROCESS, self.correlation, ORIGIN_NS + start, ORIGIN_NS + self.now])
        self.now += self.about(900, 40)

    def call(self, function: str, microseconds: int, until: int = 0) -> None:
        start = self.now
        self.now = max(start, until) + self.about(microseconds * US, 20)
        self.record(self.calls, "HIP_RUNTIME_API", function, start)

    def close_range(self, name: str, start: int) -> None:
        self.record(self.ranges, "MARKER_CORE_RANGE_API", name, start)

    def open_range(self) -> int:
        self.now += 700
        return self.now - 700

    def launch(self, kernel: Kernel, queue: int, after: int = 0, percent: int = 100) -> int:
        """Gives the kernel's end. Its first call loads its code, and runs cold."""
        first = all(dispatch.kernel.name != kernel.name for dispatch in self.dispatches)
        self.call("hipMemsetAsync" if kernel is FILL else "hipLaunchKernel", 190 if first else 6)
        start = max(self.now, after, self.free_at.get(queue, 0)) + self.about(3 * US, 30)
        length = self.about(kernel.microseconds * US, 4) * (percent + 45 * first) // 100
        self.dispatches.append(Dispatch(kernel, queue, self.correlation, start, start + length))
        self.free_at[queue] = start + length
        return start + length

    def copy(self, to_device: bool, microseconds: int) -> None:
        start = self.now + self.about(9 * US, 20)
        end = start + self.about(microseconds * US, 5)
        self.call("hipMemcpy", 4, end)
        agents = [f"Agent {agent}" for agent in ((0, AGENT) if to_device else (AGENT, 0))]
        direction = "MEMORY_COPY_" + ("HOST_TO_DEVICE" if to_device else "DEVICE_TO_HOST")
        self.copies.append(["MEMORY_COPY", direction, 0, *agents, self.correlation, ORIGIN_NS + start, ORIGIN_NS + end])

    def wait(self) -> None:
        self.call("hipDeviceSynchronize", 5, max(self.free_at.values()))


def start_up(run: Run) -> None:
    phase = run.open_range()
    for _ in range(4):
        run.call("hipMalloc", 210)
        run.launch(FILL, COMPUTE)
    weights = run.open_range()
    for microseconds in (620, 620, 180):
        run.copy(True, microseconds)
    run.close_range("load weights", weights)
    run.launch(INITIALISE, COMPUTE)
    run.wait()
    run.close_range("start-up", phase)


def step(run: Run, number: int) -> None:
    whole = run.open_range()
    part = run.open_range()
    packed = run.launch(PACK, COMPUTE)
    run.launch(INTERIOR, COMPUTE)
    arrived = run.launch(EXCHANGE, NETWORK, packed, 230 if number % 6 == 4 else 100)
    run.launch(UNPACK, COMPUTE, arrived)
    run.launch(BOUNDARY, COMPUTE)
    run.wait()
    run.close_range("advect", part)
    part = run.open_range()
    run.launch(TRANSPOSE, MODEL)
    run.launch(NORM, COMPUTE)
    run.launch(GEMM, MODEL)
    run.launch(REDUCE, NETWORK, run.launch(SMALL_GEMM, MODEL) - 30 * US)
    run.wait()
    run.close_range("closure model", part)
    run.copy(False, 11)
    if number == STALLED_STEP:
        part = run.open_range()
        run.copy(False, 780)
        run.now += 2600 * US
        run.close_range("write checkpoint", part)
    run.close_range(f"step {number}", whole)


def counters(run: Run, kernel: Kernel) -> Row:
    share = kernel.megabytes * 1_000_000 // LINE_BYTES // CHANNELS
    cells: Row = []
    misses = 0
    for channel in range(CHANNELS):
        camped = kernel.camps and channel == CAMPED_CHANNEL
        requests = run.about(share * (14 if camped else 1), 2)
        hits = run.about(requests * (9 if camped else kernel.hit_percent) // 100, 3)
        cells += [requests, hits, requests - hits]
        misses += requests - hits
    kibibytes = misses * LINE_BYTES // 1024
    written = kibibytes * (95 if kernel in (FILL, INITIALISE) else 30) // 100
    flops = {kernel.flop_counter: kernel.megaflops * 1_000_000 // FLOPS_PER_COUNT.get(kernel.flop_counter, 1)}
    return [kernel.grid // 64, kibibytes - written, written, *(flops.get(name, 0) for name in FLOP_COUNTERS), *cells]


def table(header: str, rows: list[Row]) -> str:
    lines = [list[Cell](header.split()), *rows]
    return "".join(",".join(f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in line) + "\n"
                   for line in lines)


def files() -> dict[str, str]:
    run = Run()
    start_up(run)
    for number in range(STEPS):
        step(run, number)
    names = list(dict.fromkeys(dispatch.kernel.name for dispatch in run.dispatches))
    trace: list[Row] = []
    counted: list[Row] = []
    for number, dispatch in enumerate(run.dispatches, 1):
        kernel, times = dispatch.kernel, [ORIGIN_NS + dispatch.start, ORIGIN_NS + dispatch.end]
        resources = [65536, 0, 256, 256, 96] if kernel.flop_counter == MFMA_F16 else [0, 0, 48, 0, 32]
        trace.append(["KERNEL_DISPATCH", f"Agent {AGENT}", dispatch.queue, dispatch.queue, PROCESS, number,
                      names.index(kernel.name) + 1, kernel.name, dispatch.correlation, *times, *resources,
                      256, 1, 1, kernel.grid, 1, 1])
        counted.append([number, f"Agent {AGENT}", dispatch.queue, PROCESS, kernel.name, *times, *counters(run, kernel)])
    channels = [f"TCC_{name}[{channel}]" for channel in range(CHANNELS) for name in ("REQ", "HIT", "MISS")]
    calls = "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp"
    return {
        "kernel_trace": table(
            "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id "
            "Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count "
            "Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y Grid_Size_Z", trace),
        "counter_collection": table(
            "Dispatch_Id Agent_Id Queue_Id Process_Id Kernel_Name Start_Timestamp End_Timestamp SQ_WAVES "
            "FETCH_SIZE WRITE_SIZE " + " ".join(FLOP_COUNTERS + channels), counted),
        "memory_copy_trace": table(
            "Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id Correlation_Id Start_Timestamp "
            "End_Timestamp", run.copies),
        "hip_api_trace": table(calls, run.calls),
        "marker_api_trace": table(calls, run.ranges),
        "agent_info": table(
            "Node_Id Logical_Node_Id Agent_Type Wave_Front_Size Num_Xcc Cu_Count Num_Shader_Banks Simd_Per_Cu "
            "Device_Id Max_Engine_Clk_Fcompute Max_Waves_Per_Cu Name Product_Name",
            [[AGENT, AGENT, "GPU", 64, 8, 304, 32, 4, 0x74A1, 2100, 32, "gfx942", "AMD Instinct MI300X"]]),
    }


def write_or_check(arguments: list[str], texts: dict[str, str], usage: str) -> int:
    if not arguments or arguments[:-1] not in ([], ["--check"]) or arguments[-1].startswith("-"):
        print(usage, file=sys.stderr)
        return 2
    folder = Path(arguments[-1])
    wanted = {folder / name: text.encode() for name, text in texts.items()}
    if len(arguments) == 1:
        folder.mkdir(exist_ok=True)
        for path, content in wanted.items():
            path.write_bytes(content)
        return 0
    found = {path: path.read_bytes() for path in folder.iterdir()}
    differing = sorted(path for path in {*wanted, *found} if wanted.get(path) != found.get(path))
    for path in differing:
        print(f"{path} is not what the generator writes", file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(write_or_check(sys.argv[1:], {f"{PREFIX}_{kind}.csv": text for kind, text in files().items()}, __doc__))
