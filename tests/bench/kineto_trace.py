"""Writes a trace of a training loop as PyTorch's profiler does, and what its operators view must say.

The layout is Kineto's: first the operators with their shapes, then the calls and the GPU's work with the flows
between them. The shares of these are those of real traces of ResNet under DistributedDataParallel.
"""

import collections
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from setting import Setting

TRACE_NAME = "trace.json"
TRUTH_NAME = "operators.csv"
LAYERS = 150
PROCESS, FORWARD, BACKWARD = 2910249, 2910249, 2919752
FIRST_NS = 4_458_676_475_566_658
COPY = "Memcpy DtoD (Device -> Device)"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)"
# An operator, those that it calls one within the other, and the innermost's work.
OPERATORS: list[tuple[str, list[str], str]] = [
    ("aten::conv2d", ["aten::convolution", "aten::_convolution", "aten::cudnn_convolution"], "conv"),
    ("aten::batch_norm", ["aten::_batch_norm_impl_index", "aten::cudnn_batch_norm"], "norm"),
    ("aten::relu_", ["aten::clamp_min_"], "elementwise"),
    ("aten::linear", ["aten::addmm"], "gemm"),
    ("aten::add_", [], "elementwise"),
    ("aten::to", ["aten::_to_copy", "aten::copy_"], "copy"),
    ("aten::mul", [], "elementwise"),
    ("aten::reshape", ["aten::view"], ""),
    ("aten::t", ["aten::transpose", "aten::as_strided"], ""),
]
KERNELS = {
    "conv": "sm80_xmma_fprop_implicit_gemm_tf32f32_tf32f32_f32_nhwckrsc_nchw_tilesize{0}x128x16_stage4_warpsize2x2x1"
    "_g1_tensor16x8x8_execute_kernel__5x_cudnn",
    "norm": "void cudnn::bn_fw_tr_1C11_kernel_NCHW<float, float, int, {0}, true, 1, true>(cudnnTensorStruct, "
    "float const*, cudnnTensorStruct, float*, float const*, float const*, float, float, float*, float*, float*)",
    "gemm": "ampere_sgemm_{0}x64_tn",
    "elementwise": "void at::native::vectorized_elementwise_kernel<{0}, at::native::(anonymous namespace)::"
    "launch_clamp_scalar(at::TensorIteratorBase&, c10::Scalar, c10::Scalar, at::native::detail::ClampLimits)::"
    "{{lambda()#1}}::operator()() const::{{lambda(float)#1}}, at::detail::Array<char*, 2> >(int, "
    "at::native::CUDAFunctor_add<float>, at::detail::Array<char*, 2>)",
}
OTHER_CALLS = ["cudaEventRecord", "cudaStreamIsCapturing", "cudaStreamGetPriority", "cudaStreamWaitEvent"]

HEAD = """
{
  "schemaVersion": 1,
  "deviceProperties": [
    {
      "id": 0, "name": "NVIDIA A100-SXM4-40GB", "totalGlobalMem": 42297524224,
      "computeMajor": 8, "computeMinor": 0, "warpSize": 32, "numSms": 108
    }
  ],
  "record_shapes": 1,
  "traceEvents": ["""
TAIL = """
  {
    "name": "Record Window End", "ph": "i", "s": "g",
    "pid": "", "tid": "", "ts": 4458676475566.658
  }
  ],
  "traceName": "trace.json",
  "displayTimeUnit": "ms",
  "baseTimeNanoseconds": 1711964646000000000
}
"""


@dataclass(frozen=True)
class Operation:
    names: list[str]  # from the outermost
    inputs: list[str]  # for each, its arguments that describe the inputs
    work: str  # the name of a kernel or a copy; may be empty
    thread: int


def inputs_text(chance: random.Random, name: str, width: int) -> str:
    side = 7 * chance.choice([1, 2, 4, 8])
    tensors = [[32, width, side, side]] + [[width, width, 3, 3], [width]][: chance.randrange(3)]
    if name in ("aten::linear", "aten::addmm"):
        tensors = [[width], [32, 4 * width], [4 * width, width]]
    scalars = chance.choices(["", "1", "False", "[1, 1]", "[2, 2]", "0.10000000000000001"], k=chance.randrange(5))
    empty: list[list[int]] = [[] for _ in scalars]
    strides = [[size * 49 for size in tensor[1:]] + [1] for tensor in tensors]
    return json.dumps({
        "Concrete Inputs": [""] * len(tensors) + scalars,
        "Input type": ["float"] * len(tensors) + ["ScalarList" if "[" in text else "Scalar" for text in scalars],
        "Input Strides": strides + empty,
        "Input Dims": tensors + empty,
    })[1:-1]


def step_operations() -> list[Operation]:
    chance = random.Random(1)
    operations = []
    for thread in (FORWARD, BACKWARD):
        for layer in range(LAYERS):
            width = 16 * chance.randrange(1, 33)
            for outer, inner, work in chance.sample(OPERATORS, 5):
                names = [outer, *inner]
                if thread == BACKWARD:
                    node = f"{outer[6:].title().replace('_', '')}Backward0"
                    names = [f"autograd::engine::evaluate_function: {node}", node, *names[-1:]]
                kernel = COPY if work == "copy" else KERNELS.get(work, "").format(width)
                operations.append(Operation(names, [inputs_text(chance, n, width) for n in names], kernel, thread))
            if thread == BACKWARD and layer % 30 == 29:
                names = ["c10d::allreduce_", "record_param_comms"]
                operations.append(Operation(names, [inputs_text(chance, n, width) for n in names], ALL_REDUCE, thread))
    return operations


def microseconds(nanoseconds: int) -> str:
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"


def complete(category: str, name: str, place: str, start: int, duration: int, arguments: str) -> str:
    return (
        f'\n  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {place},\n'
        f'    "ts": {microseconds(start)}, "dur": {microseconds(duration)},\n'
        f'    "args": {{\n      {arguments}\n    }}\n  }},'
    )


def flow(phase: str, category: str, number: int, place: str, time: int) -> str:
    binding = ', "bp": "e"' if phase == "f" else ""
    return (
        f'\n  {{\n    "ph": "{phase}", "id": {number}, {place}, "ts": {microseconds(time)},\n'
        f'    "cat": "{category}", "name": "{category}"{binding}\n  }},'
    )


@dataclass
class Recorder:
    host: TextIO
    device: TextIO
    chance: random.Random = field(default_factory=lambda: random.Random(2))
    time: int = FIRST_NS
    gpu_time: int = FIRST_NS
    operators: int = 0
    correlation: int = 0
    # By operator: calls, gpu_ns and communication_ns.
    truth: dict[str, list[int]] = field(default_factory=lambda: collections.defaultdict(lambda: [0, 0, 0]))

    def call(self, name: str, place: str) -> int:
        """Gives its start."""
        start = self.time + self.chance.randrange(100, 900)
        self.time = start + self.chance.randrange(400, 12_000)
        self.correlation += self.chance.randrange(1, 9)
        arguments = f'"External id": {self.operators},      "cbid": {len(name) * 9}, "correlation": {self.correlation}'
        self.device.write(complete("cuda_runtime", name, place, start, self.time - start, arguments))
        return start

    def launch(self, operation: Operation, place: str) -> None:
        for name in self.chance.choices(OTHER_CALLS, k=self.chance.randrange(4)):
            start = self.call(name, place)
            self.device.write(flow("f", "ac2g", self.correlation, place, start))
        called = self.call("cudaMemcpyAsync" if operation.work == COPY else "cudaLaunchKernel", place)
        start = max(self.gpu_time, self.time) + self.chance.randrange(900, 3_000)
        duration = int(self.chance.lognormvariate(10, 1)) + 1
        self.gpu_time = start + duration
        stream = 20 if operation.work == ALL_REDUCE else 7
        queue = f'"pid": 0, "tid": {stream}'
        arguments = f'"device": 0, "context": 1,      "stream": {stream}, "correlation": {self.correlation},      '
        blocks = 1 + len(operation.inputs[0]) * 7 % 2048
        if operation.work == COPY:
            arguments += f'"bytes": {blocks * 512}, "memory bandwidth (GB/s)": {blocks * 512 / duration}'
        else:
            arguments = (
                f'"queued": 0, {arguments}"registers per thread": 32,      "shared memory": 0,      '
                f'"blocks per SM": {blocks / 108:.6f},      "warps per SM": {blocks / 27:.6f},      '
                f'"grid": [{blocks}, 1, 1],      "block": [128, 1, 1],      "est. achieved occupancy %": 100'
            )
        self.device.write(
            flow("s", "ac2g", self.correlation, place, called)
            + complete("gpu_memcpy" if operation.work == COPY else "kernel", operation.work, queue, start, duration,
                       f'"External id": {self.operators},      {arguments}')
            + flow("f", "ac2g", self.correlation, queue, start)
        )
        figures = self.truth[operation.names[-1]]
        figures[0] += 1
        figures[2 if operation.work == ALL_REDUCE else 1] += duration

    def operate(self, operation: Operation) -> None:
        place = f'"pid": {PROCESS}, "tid": {operation.thread}'
        starts = []
        for _ in operation.names:
            self.time += self.chance.randrange(200, 4_000)
            starts.append(self.time)
        if operation.work:
            self.launch(operation, place)
        self.time += self.chance.randrange(2_000, 9_000)
        for depth, (name, inputs, start) in enumerate(zip(operation.names, operation.inputs, starts)):
            self.operators += 1
            sequence = f'"Sequence number": {self.operators // 3}, "Fwd thread id": 0, ' if depth == 0 else ""
            arguments = (
                f'"External id": {self.operators},{sequence}"Record function id": 0, {inputs}, '
                f'"Ev Idx": {self.operators - 1}'
            )
            self.host.write(complete("cpu_op", name, place, start, self.time - 300 * depth - start, arguments))
        if len(starts) > 2:
            phase = "s" if operation.thread == FORWARD else "f"
            self.host.write(flow(phase, "fwdbwd", self.operators, place, starts[0]))


def write(folder: Path, size: int) -> None:
    folder.mkdir()
    operations = step_operations()
    with (folder / TRACE_NAME).open("w") as host, (folder / "later").open("w+") as device:
        host.write(HEAD)
        recorder = Recorder(host, device)
        step = 0
        while host.tell() + device.tell() < size:
            start = recorder.time
            for operation in operations:
                recorder.operate(operation)
            host.write(complete("user_annotation", f"ProfilerStep#{step}", f'"pid": {PROCESS}, "tid": {FORWARD}',
                                start, recorder.time - start, f'"External id": {recorder.operators}'))
            step += 1
        device.seek(0)
        while piece := device.read(1 << 20):
            host.write(piece)
        host.write(TAIL)
    (folder / "later").unlink()
    rows = [f"{name},{','.join(map(str, figures))}\n" for name, figures in recorder.truth.items()]
    (folder / TRUTH_NAME).write_text("operator,calls,gpu_ns,communication_ns\n" + "".join(rows))


def make(setting: Setting, count: int) -> Path:
    """A trace of about `count` bytes, in whole steps of 3 MB. TRUTH_NAME lies beside it."""
    return setting.made(f"kineto-{count}", lambda folder: write(folder, count)) / TRACE_NAME
