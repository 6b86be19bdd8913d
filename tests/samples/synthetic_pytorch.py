"""Writes samples/synthetic-pytorch, PyTorch's traces of an invented training job on two MI300X.

usage: synthetic_pytorch.py [--check] FOLDER
With --check it writes nothing, and fails unless the folder holds exactly what it would write.
"""

import json
import math
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from synthetic import write_or_check

RANKS = 2
STEPS = 8
SLOW_STEP, SLOW_RANK = 5, 1  # its batch has sequences of twice the length
BATCH, LENGTH, HEADS, WIDTH = 6, 1024, 16, 2048
PARAMETERS = ([4 * WIDTH, WIDTH], [4 * WIDTH], [WIDTH, 4 * WIDTH], [WIDTH])
US = 1000
COMPUTE, NETWORK = 0, 4  # streams
ATTENTION = "aten::_flash_attention_forward"
GEMM = "Cijk_Alik_Bljk_BBS_BH_MT256x256x64_MI16x16x1_SN_K1"
ELEMENTWISE = "void at::native::vectorized_elementwise_kernel<4, at::native::{}>(int)"

Shapes = list[list[int]]


class Rank:
    """One process. Its host thread runs ahead of its GPU, until it asks for a result."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.random = random.Random(number)
        self.events: list[str] = []
        self.host = self.gpu = 1000 * US  # when each is next free
        self.correlation = 0

    def vary(self, nanoseconds: float) -> int:
        return int(nanoseconds * (0.99 + 0.02 * self.random.random()))

    def add(self, category: str, name: str, start: int, end: int, args: dict[str, object]) -> None:
        process = 5200 + self.number
        event = {"ph": "X", "cat": category, "name": name, "pid": args.get("device", process),
                 "tid": args.get("stream", process), "ts": start / US, "dur": (end - start) / US, "args": args}
        self.events.append(json.dumps(event, separators=(",", ":")))

    @contextmanager
    def span(self, category: str, name: str, microseconds: int, args: dict[str, object]) -> Iterator[None]:
        """An event of the host, which works for that long before the events within it."""
        start = self.host
        self.host += self.vary(microseconds * US)
        yield
        self.host += US
        self.add(category, name, start, self.host, args)

    def call(self, name: str = "hipLaunchKernel", until: int = 0) -> None:
        self.correlation += 1
        with self.span("cuda_runtime", name, 5, {"correlation": self.correlation}):
            self.host = max(self.host, until)

    def work(self, category: str, name: str, start: int, end: int, args: dict[str, object]) -> None:
        self.gpu = end
        self.add(category, name, start, end,
                 {"device": self.number, "stream": COMPUTE, "correlation": self.correlation, **args})

    def operator(self, name: str, shapes: Shapes, kernel: str, nanoseconds: float, host_us: int = 12) -> None:
        args: dict[str, object] = {"Input Dims": shapes, "Input type": ["c10::BFloat16"] * len(shapes)}
        if name == ATTENTION:
            args["Concrete Inputs"] = [""] * 8 + ["False"]  # is_causal
        with self.span("cpu_op", name, host_us, args):
            self.call()
            start = max(self.gpu + 2 * US, self.host + 4 * US)
            self.work("kernel", kernel, start, start + self.vary(nanoseconds), {})

    def product(self, rows: int, inner: int, columns: int, teraflops: int) -> None:
        self.operator("aten::mm", [[rows, inner], [inner, columns]], GEMM, 2 * rows * inner * columns / teraflops / 1e3)

    def compute(self, length: int) -> None:
        tokens = BATCH * length
        with self.span("user_annotation", "forward", 20, {}):
            self.operator(ATTENTION, [[BATCH, length, HEADS, WIDTH // HEADS]] * 3, "attn_fwd",
                          420 * US * (length / LENGTH) ** 2)
            self.product(tokens, WIDTH, 4 * WIDTH, 640)
            self.operator("aten::gelu", [[tokens, 4 * WIDTH]], ELEMENTWISE.format("GeluFunctor"), 9 * tokens)
            self.product(tokens, 4 * WIDTH, WIDTH, 590)
        with self.span("user_annotation", "backward", 20, {}):
            self.product(WIDTH, tokens, 4 * WIDTH, 410)
            self.product(4 * WIDTH, tokens, WIDTH, 430)
        with self.span("cpu_op", "record_param_comms", 25, {}):
            self.call()

    def update(self) -> None:
        """Reading the loss drains the GPU, and the optimiser then launches its small kernels slowly."""
        with self.span("cpu_op", "aten::item", 4, {}):
            self.call("hipStreamSynchronize", until=self.gpu)
        with self.span("user_annotation", "Optimizer.step#SGD.step", 60, {}):
            for shape in PARAMETERS:
                for name, functor in (("aten::mul_", "MulFunctor"), ("aten::add_", "AddFunctor")):
                    self.operator(name, [shape], ELEMENTWISE.format(functor), 3 * US + math.prod(shape) / 900, 150)

    def trace(self) -> str:
        head = {"schemaVersion": 1, "traceName": "synthetic: nothing here was measured",
                "deviceProperties": [{"id": i, "name": "AMD Instinct MI300X", "numSms": 304, "warpSize": 64,
                                      "computeMajor": 9, "computeMinor": 4} for i in range(RANKS)],
                "distributedInfo": {"backend": "nccl", "rank": self.number, "world_size": RANKS},
                "baseTimeNanoseconds": 7_889_238 * 222 * 10**9}
        return json.dumps(head)[:-1] + ', "traceEvents": [\n' + ",\n".join(self.events) + "\n]}\n"


def all_reduce(ranks: list[Rank]) -> None:
    """Each rank's kernel starts when that rank is ready, and all end together."""
    end = max(rank.gpu for rank in ranks) + ranks[0].vary(700 * US)
    for rank in ranks:
        rank.work("kernel", "ncclDevKernel_Generic(ncclDevComm*)", rank.gpu + 2 * US, end,
                  {"stream": NETWORK, "Collective name": "allreduce", "dtype": "BFloat16", "Group size": RANKS,
                   "In msg nelems": sum(map(math.prod, PARAMETERS)), "Process Group Name": "0"})


def files() -> dict[str, str]:
    ranks = [Rank(number) for number in range(RANKS)]
    for step in range(STEPS):
        starts = [rank.host for rank in ranks]
        for rank in ranks:
            rank.compute(2 * LENGTH if (step, rank.number) == (SLOW_STEP, SLOW_RANK) else LENGTH)
        all_reduce(ranks)
        for rank, start in zip(ranks, starts):
            rank.update()
            rank.add("user_annotation", f"ProfilerStep#{step}", start - US, rank.host + US, {})
            rank.host += 5 * US
    return {f"synthetic-rank{rank.number}.pt.trace.json": rank.trace() for rank in ranks}


if __name__ == "__main__":
    sys.exit(write_or_check(sys.argv[1:], files(), __doc__))
