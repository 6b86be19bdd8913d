"""Ten times the input may cost at most twelve times the time and the memory, in every view and format."""

import re
from dataclasses import dataclass, replace

import cpu_inputs
import gpu_inputs
from formats import EVENTS, GROUPS, KINETO, LONG, NUMBERS, PAPI, SAMPLES, TRACE, WIDE, Sample, check_samples
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Setting, output_of

LIMIT = 12
MOST_REPEATS = 3
OWN_PATH = "PATH"  # among the options, it stands for the input


@dataclass(frozen=True)
class Case:
    title: str
    sample: Sample
    options: tuple[str, ...] = ()
    format: str | None = "csv"  # None for the explorer, until it has nothing left to work out

    def command(self, setting: Setting, tenths: int) -> list[str]:
        path = str(self.sample.path(setting, tenths))
        start = (
            [*setting.program, "--format", self.format]
            if self.format
            else [str(setting.tools / "frames"), "--open", "--no-config"]
        )
        return [*start, *(path if option == OWN_PATH else option for option in self.options), path]


def view(name: str, sample: Sample, *options: str, written_as: str = "csv") -> Case:
    title = name if written_as == "csv" else f"{name} as {written_as}"
    return Case(f"{title}: {sample.title}", sample, ("--view", name, *options), written_as)


def sized(sample: Sample, count: int) -> Sample:
    return replace(sample, count=count)


SHORT_TRACE = sized(TRACE, 400_000)
SHORT_WIDE = sized(WIDE, 20_000)
RUNS = sized(NUMBERS, 100_000)
CHANNELS = Sample("rocprof", "rocprof CSV, wide", gpu_inputs.make_wider, 120, "channels")
FLOPS = Sample("rocprof", "FLOP counters", gpu_inputs.make_flops, 400_000)
JOB = Sample("rocprof", "a job", gpu_inputs.make_job, 2_000, "ranks")
PAPI_JOB = Sample("papi_json", "a job of PAPI", cpu_inputs.make_papi_ranks, 2_000, "ranks")
PERF_JOB = Sample("perf", "a job of perf stat", cpu_inputs.make_perf_ranks, 2_000, "ranks")
QUEUES = Sample("rocprof", "many queues", gpu_inputs.make_queues, 100_000, "queues")
OVERLAP = Sample("rocprof", "kernels that all overlap", gpu_inputs.make_overlap, 40_000)
PROFILES = Sample("rocprof", "separate profiles", gpu_inputs.make_profiles, 10_000, "profiles")
DAMAGED = Sample("rocprof", "profiles with notices", gpu_inputs.make_damaged_profiles, 10_000, "profiles")
NAMES = Sample("rocprof", "distinct names", gpu_inputs.make_names, 1_000_000, "kernels")
POWER = ("--metric", "power_sys")

VIEWS = (
    view("kernels", CHANNELS),
    Case(f"a group for each row: {TRACE.title}", TRACE, ("--by", "dispatch", "--sort", "-grid", "--limit", "9")),
    view("dispatches", SHORT_TRACE),
    view("runs", RUNS),
    view("channels", WIDE),
    view("channels", CHANNELS),
    view("channels", JOB),
    view("timeline", SHORT_TRACE),
    view("groups", GROUPS),
    view("events", GROUPS),
    view("presets", GROUPS),
    view("plan", EVENTS, "--plan", "UNIT_1.CASE_1,UNIT_2.CASE_2,UNIT_3.CASE_3,UNIT_4.CASE_4,UNIT_5.CASE_5"),
    view("metrics", SHORT_WIDE),
    view("roofline", FLOPS, "--machine", "MI300X"),
    view("findings", SHORT_TRACE),
    view("findings", SHORT_WIDE),
    view("findings", JOB),
    view("findings", PAPI_JOB),
    view("compare", SHORT_TRACE, "--baseline", OWN_PATH),
    view("regions", PAPI_JOB),
    view("ranks", JOB),
    view("balance", RUNS),
    view("balance", PERF_JOB),
    view("correlate", sized(LONG, 50_000)),
    view("breakdown", SHORT_TRACE),
    view("operators", KINETO),
    view("host", KINETO),
    view("tree", KINETO),
    view("steps", KINETO),
    view("step-changes", KINETO),
    view("sequences", SHORT_TRACE),
    view("collectives", JOB),
    view("scaling", RUNS, "--by", "threads"),
    view("plot", RUNS, *POWER, "--across", "cycles"),
    view("model", RUNS, *POWER),
    view("what-if", RUNS, *POWER, "--change", "instructions=-20"),
    view("notices", SHORT_TRACE),
)
DRAWINGS = (
    view("timeline", SHORT_TRACE, written_as="svg"),
    view("timeline", SHORT_TRACE, written_as="trace"),
    view("channels", SHORT_WIDE, written_as="svg"),
    view("roofline", FLOPS, "--machine", "MI300X", written_as="svg"),
    view("plot", RUNS, *POWER, "--across", "cycles", written_as="svg"),
    view("model", RUNS, *POWER, written_as="svg"),
    *(Case(f"the report: {sample.title}", sample, format="html") for sample in (SHORT_TRACE, KINETO, JOB, PAPI)),
)
CROWDS = (
    view("timeline", QUEUES, written_as="text"),
    Case(f"exposed_ns: {OVERLAP.title}", OVERLAP, ("--view", "kernels", "--columns", "kernel,exposed_ns")),
    view("kernels", PROFILES, "--limit", "3", written_as="text"),
    view("kernels", DAMAGED, "--limit", "3", written_as="text"),
    Case(f"the explorer: {PROFILES.title}", PROFILES, format=None),
    view("timeline", NAMES, written_as="svg"),
    Case(f"the explorer: {NAMES.title}", NAMES, format=None),
    Case(f"the explorer: {NUMBERS.title}", NUMBERS, format=None),
    Case(f"the explorer: {JOB.title}", JOB, format=None),
)
# Only a few rows are written, so that reading takes the time.
FORMATS = tuple(Case(sample.title, sample, ("--limit", "20")) for sample in SAMPLES)


def check_views(setting: Setting) -> None:
    listed = re.search(r"^Views: (.*)$", output_of([setting.countertop, "--help"]), re.MULTILINE)
    if not listed:
        raise Failure("--help lists no views")
    lacking = set(listed[1].split(", ")) - {case.options[1] for case in VIEWS}
    if lacking:
        raise Failure(f"scaling.py has no row for these views: {', '.join(sorted(lacking))}")


def growth(small: float, full: float) -> str:
    return judged(f"{full / small:.1f}×", full / small <= LIMIT)


def report_case(setting: Setting, case: Case) -> None:
    commands = [case.command(setting, tenths) for tenths in (1, 10)]
    small, full = replace(setting, repeats=min(setting.repeats, MOST_REPEATS)).measure_in_turn(commands)
    print_row(
        case.title,
        f"{setting.scaled(case.sample.count):,} {case.sample.unit}",
        f"{duration(small.seconds)} → {duration(full.seconds)}",
        growth(small.seconds, full.seconds),
        f"{megabytes(small.peak_bytes)} → {megabytes(full.peak_bytes)}",
        growth(small.peak_bytes, full.peak_bytes),
    )


def report_scaling(setting: Setting) -> None:
    check_views(setting)
    check_samples()
    tables = {"views": VIEWS, "drawings": DRAWINGS, "many of one thing": CROWDS, "formats": FORMATS}
    for place, (title, cases) in enumerate(tables.items()):
        if place > 0:
            print()
        print_header(f"{title}, from a tenth to all (limit: {LIMIT}×)", "all", "time", "growth", "peak memory", "growth")
        for case in cases:
            report_case(setting, case)
