"""Writes samples/synthetic-mummi.txt, a MuMMI page of invented runs whose runtime and power follow known equations.

usage: synthetic_mummi.py [--check] FILE
With --check it writes nothing, and fails unless the file holds exactly what it would write.
"""

import random
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

LABEL = "SYNTHETIC: these runs are invented, and nothing here was measured. See samples/README.md."
FREQUENCIES = (1.6, 1.8, 2.0, 2.2, 2.4, 2.6)  # GHz
SIZES = (4, 8, 16, 32, 64, 128, 256, 512)  # processes, each with the same amount of work
NOISE = 0.015  # the most by which a runtime or a power is off its equation

# The least and the most events in a cycle.
RATES = {
    "papi_tot_ins": (0.9, 1.5),
    "papi_l2_tcm": (0.002, 0.012),
    "papi_br_msp": (0.0005, 0.002),
    "papi_fp_ins": (0.1, 0.4),
    "papi_l1_icm": (0.0001, 0.0004),
    "papi_br_ins": (0.06, 0.12),
    "papi_l1_dcm": (0.02, 0.04),
    "papi_tlb_dm": (0.0001, 0.001),
    "papi_ld_ins": (0.2, 0.3),
    "papi_sr_ins": (0.05, 0.1),
}
COUNTERS = ("papi_tot_cyc", *RATES, "papi_l3_tcm")
OUTCOMES = ("nruntime", "power_sys", "power_cpu", "power_mem")


@dataclass(frozen=True)
class Run:
    number: int
    processes: int
    frequency: float
    counts: list[int]  # in the order of COUNTERS
    runtime: float
    powers: tuple[float, float, float]  # of the system, the CPU and the memory

    def papi_row(self) -> str:
        return row([self.frequency, *self.counts, 1000 + self.number, 5000 + self.number])

    def eamom_row(self) -> str:
        cycles = self.counts[0]
        rates = [f"{count / cycles:.8f}" for count in self.counts[1:]]
        powers = [f"{power:.3f}" for power in self.powers]
        ids = [2000 + self.number, 5000 + self.number]
        return row([self.frequency, 1, *rates, f"{self.runtime / cycles:.18f}", *powers, self.processes, 1, *ids])


def between(generator: random.Random, least: float, most: float) -> float:
    """Only random() gives the same sequence in every version of Python."""
    return least + (most - least) * generator.random()


def invent(generator: random.Random, number: int, processes: int, frequency: float) -> Run:
    rates = {name: between(generator, *bounds) for name, bounds in RATES.items()}
    rates["papi_l3_tcm"] = rates["papi_l2_tcm"] * between(generator, 0.34, 0.46)
    cube = frequency * frequency * frequency
    runtime = 10 + 120 / frequency + 3000 * rates["papi_l2_tcm"] + 15000 * rates["papi_tlb_dm"]
    cpu = 20 + 3 * cube + 60 * rates["papi_fp_ins"]
    memory = 12 + 1500 * rates["papi_l2_tcm"]
    runtime, system, cpu, memory = (
        exact * between(generator, 1 - NOISE, 1 + NOISE) for exact in (runtime, 40 + cpu + memory, cpu, memory)
    )
    cycles = round(runtime * frequency * 1e9)
    counts = [cycles, *(round(rate * cycles) for rate in rates.values())]
    return Run(number, processes, frequency, counts, runtime, (system, cpu, memory))


def row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*closing: str) -> list[str]:
    names = ["frequency", *COUNTERS, *closing]
    return [row(names), "|" + "---|" * len(names)]


def page() -> str:
    generator = random.Random(5)
    lines = [LABEL]
    for i, processes in enumerate(SIZES):
        first = 1 + i * len(FREQUENCIES)
        runs = [invent(generator, first + k, processes, frequency) for k, frequency in enumerate(FREQUENCIES)]
        lines += ["", f"synthetic; invented cluster; {processes} processors", f"{processes} Nodes, 1 Proc/Node"]
        lines += header("papiaid", "fk_apfid") + [run.papi_row() for run in runs]
        lines += header(*OUTCOMES, "num_mpi", "num_omppn", "eamomid", "fk_apfid") + [run.eamom_row() for run in runs]
    return "\n".join(lines) + "\n"


def main(arguments: list[str]) -> int:
    if not arguments or arguments[:-1] not in ([], ["--check"]) or arguments[-1].startswith("-"):
        print(__doc__, file=sys.stderr)
        return 2
    path = Path(arguments[-1])
    if len(arguments) == 1:
        path.write_bytes(page().encode())
    elif path.read_bytes() != page().encode():
        print(f"{path} is not what the generator writes", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
