"""Writers of CPU profiles, tables and lists of events. The values are made up."""

import itertools
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from line_inputs import lines_file, write_lines
from setting import Setting

PAPI_EVENTS = ("perf::TASK-CLOCK", "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_FP_INS", "PAPI_L2_TCM")
# Each with the id of the one around it.
PAPI_REGIONS = (("init", -1), ("solve", -1), ("assemble", 1), ("exchange", 1), ("reduce", 3))
THREADS_PER_RANK = 4
POWER5_GROUPS = Path(__file__).resolve().parents[2] / "samples" / "power5-groups.txt"


def papi_thread(number: int, seed: int) -> str:
    chance = random.Random(seed)
    regions = []
    for region, (name, parent) in enumerate(PAPI_REGIONS):
        time = (9_000_000 >> region) + chance.getrandbits(16)
        counts = {"cycles": 2 * time, "real_time_nsec": time}
        counts |= {event: (3 * time >> place) + chance.getrandbits(12) for place, event in enumerate(PAPI_EVENTS)}
        values = ",\n".join(f'          "{key}":"{value}"' for key, value in counts.items())
        regions.append(
            f'        "{region}":{{\n          "name":"{name}",\n          "parent_region_id":"{parent}",\n'
            f"{values}\n        }}"
        )
    return f'    "{number}":{{\n      "regions":{{\n' + ",\n".join(regions) + "\n      }\n    }"


def papi_lines(seeds: Iterable[int]) -> Iterator[str]:
    """As PAPI 7 writes a rank, with a thread for each seed."""
    yield '{\n  "papi_version":"7.1.0.0",\n  "cpu_info":"AMD EPYC 7763 64-Core Processor",\n  "event_definitions":{'
    yield ",\n".join(
        f'    "{event}":{{\n      "component":"perf_event",\n      "type":"delta"\n    }}' for event in PAPI_EVENTS
    )
    yield '  },\n  "threads":{'
    yield ",\n".join(papi_thread(number, seed) for number, seed in enumerate(seeds))
    yield "  }\n}"


def make_papi_ranks(setting: Setting, count: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        for rank in range(count):
            seeds = range(rank * THREADS_PER_RANK, (rank + 1) * THREADS_PER_RANK)
            write_lines(folder / f"rank_{rank:06}.json", papi_lines(seeds))

    return setting.made(f"papi-ranks-{count}", write)


def make_papi(setting: Setting, count: int) -> Path:
    """The rows of `count` ranks, as the threads of one."""
    return lines_file(setting, f"papi-{count}.json", lambda: papi_lines(range(count * THREADS_PER_RANK)))


def perf_counts(count: int) -> Iterator[tuple[str, int, str]]:
    """The time, the count and the event of each line, for `count` intervals."""
    chance = random.Random(1)
    for interval in range(1, count + 1):
        time = f"{interval // 10}.{interval % 10}{chance.getrandbits(17):08}"
        for place, event in enumerate(("instructions", "cycles", "branches", "cache-misses", "branch-misses")):
            yield time, (400_000_000 >> 2 * place) + chance.getrandbits(20), event


def make_perf_text(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        yield "#           time             counts unit events"
        yield from (f"{time:>16} {value:>18,}      {event}" for time, value, event in perf_counts(count))

    return lines_file(setting, f"perf-{count}.txt", lines)


def make_perf_csv(setting: Setting, count: int) -> Path:
    lines = (f"{time:>16},{value},,{event},100000000,100.00,," for time, value, event in perf_counts(count))
    return lines_file(setting, f"perf-{count}.csv", lambda: lines)


def make_perf_json(setting: Setting, count: int) -> Path:
    lines = (
        f'{{"interval" : {time}, "counter-value" : "{value}.000000", "unit" : "", "event" : "{event}", '
        f'"event-runtime" : 100000000, "pcnt-running" : 100.00}}'
        for time, value, event in perf_counts(count)
    )
    return lines_file(setting, f"perf-{count}.json", lambda: lines)


def make_perf_ranks(setting: Setting, count: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        chance = random.Random(2)
        for rank in range(count):
            counts = (f"{value + chance.getrandbits(20):>18,}      {event}" for _, value, event in perf_counts(1))
            banner = "\n Performance counter stats for './app':\n"
            write_lines(folder / f"rank{rank}.txt", [banner, *counts, "\n       1.201734112 seconds time elapsed"])

    return setting.made(f"perf-ranks-{count}", write)


LIKWID_EVENTS = ("INSTR_RETIRED_ANY,FIXC0", "CPU_CLK_UNHALTED_CORE,FIXC1", "L2_RQSTS_MISS,PMC0")
LIKWID_THREADS = 8


def make_likwid(setting: Setting, count: int) -> Path:
    """`count` regions on eight threads."""
    threads = ",".join(f"HWThread {thread}" for thread in range(LIKWID_THREADS))

    def lines() -> Iterator[str]:
        chance = random.Random(3)

        def counts(least: int) -> str:
            return ",".join(str(least + chance.randrange(least // 8)) for _ in range(LIKWID_THREADS))

        yield "STRUCT,Info,3\nCPU name:,Some CPU,\nCPU type:,Intel Skylake SP processor,\nCPU clock:,2.40 GHz,"
        for region in range(count):
            yield f"TABLE,Region loop_{region},Group 1 Raw,L2CACHE,{len(LIKWID_EVENTS)}\nRegion Info,{threads}"
            yield f"RDTSC Runtime [s]{',0.038283' * LIKWID_THREADS}\ncall count{',1' * LIKWID_THREADS}"
            yield f"Event,Counter,{threads}"
            yield from (f"{event},{counts(80_000_000 >> 3 * place)}" for place, event in enumerate(LIKWID_EVENTS))

    return lines_file(setting, f"likwid-{count}.csv", lines)


def make_likwid_timeline(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        chance = random.Random(4)
        yield "# HWThreads,0,1\n# GID,MetricsCount,CpuCount,Total runtime [s],Runtime (RDTSC) [s],Clock [MHz],CPI"
        for second in range(1, count + 1):
            yield f"1,3,2,{second}.001,1.0,1.0,2400,2500,0.{chance.randrange(300, 999)},0.{chance.randrange(300, 999)}"

    return lines_file(setting, f"likwid-timeline-{count}.csv", lines)


RUN_COUNTERS = ("cycles", "instructions", "branches", "cache-misses", "branch-misses", "dTLB-load-misses")
MUMMI_COUNTERS = ("papi_tot_cyc", "papi_tot_ins", "papi_l2_tcm", "papi_br_msp", "papi_fp_ins", "papi_tlb_dm")


def run_counts(chance: random.Random) -> list[int]:
    return [int((2e11 / 4**place) * chance.uniform(0.5, 1.5)) for place in range(len(RUN_COUNTERS))]


def make_numbers(setting: Setting, count: int) -> Path:
    """A sweep's table without a word in it. Its power follows two of its counters."""

    def lines() -> Iterator[str]:
        chance = random.Random(5)
        yield f"{','.join(RUN_COUNTERS)},threads,frequency,runtime_s,power_sys"
        for run in range(count):
            counts = run_counts(chance)
            threads = 1 << run % 7
            power = 90 + 40 * counts[1] / counts[0] + 300 * counts[2] / counts[0] + chance.random()
            time = 2 + 60 / threads + chance.random()
            yield f"{','.join(map(str, counts))},{threads},{1.6 + run % 5 * 0.2:.1f},{time:.4f},{power:.2f}"

    return lines_file(setting, f"numbers-{count}.csv", lines)


def make_mummi(setting: Setting, count: int) -> Path:
    def lines() -> Iterator[str]:
        chance = random.Random(6)
        yield "sweep; invented cluster; 4 processors\n4 Nodes, 1 Proc/Node"
        yield f"| frequency | {' | '.join(MUMMI_COUNTERS)} | papiaid | fk_apfid |\n|{'---|' * (len(RUN_COUNTERS) + 3)}"
        for run in range(count):
            counts = " | ".join(map(str, run_counts(chance)))
            yield f"| {1.6 + run % 5 * 0.2:.1f} | {counts} | {1001 + run} | {5001 + run} |"

    return lines_file(setting, f"mummi-{count}.txt", lines)


def make_power_groups(setting: Setting, count: int) -> Path:
    """The groups of POWER5, over and over under new numbers and names."""
    entries = re.findall(r"^#\d+,([\d,]+)(\w+)(,.*\n##.*\n.*\n.*)", POWER5_GROUPS.read_text(), re.MULTILINE)

    def lines() -> Iterator[str]:
        yield f"{{ File: events/power5/groups\n{{ Number of groups\n{count}\n{{ Group descriptions"
        for group, (events, name, rest) in zip(range(count), itertools.cycle(entries)):
            yield f"#{group},{events}{name}_{group}{rest}"

    return lines_file(setting, f"groups-{count}.txt", lines)


def make_event_list(setting: Setting, count: int) -> Path:
    events = (
        {
            "EventName": f"UNIT_{event // 16}.CASE_{event % 16}",
            "EventCode": hex(event // 16),
            "UMask": hex(event % 16),
            "Counter": "0,1,2,3",
            "BriefDescription": f"Cycles in which unit {event // 16} waits for reason {event % 16}.",
        }
        for event in range(count)
    )
    return lines_file(setting, f"events-{count}.json", lambda: [json.dumps(list(events), indent=4)])
