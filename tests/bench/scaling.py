"""Ten times the input may cost at most eleven times the time and the memory."""

from dataclasses import replace

from jobs import Input, Job
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Measurement, Setting

LIMIT = 11


def smaller_inputs(full: Input) -> dict[str, Input]:
    smaller = {"rows": replace(full, dispatches=full.dispatches // 10)}
    if full.shape == "wide":
        smaller["columns"] = replace(full, channels=11)  # 102 columns against 1,038
    return smaller


def measure(setting: Setting, job: Job, source: Input) -> Measurement:
    return setting.measure(setting.command(job, setting.file(source)))


def growth(small: float, full: float) -> str:
    return judged(f"{full / small:.1f}×", full / small <= LIMIT)


def report_scaling(setting: Setting) -> None:
    print_header(f"a tenth against all (limit: {LIMIT}×)", "time", "growth", "peak memory", "growth")
    for job in setting.jobs:
        full = measure(setting, job, job.input)
        for dimension, source in smaller_inputs(job.input).items():
            small = measure(setting, job, source)
            print_row(
                f"{job.title}: {dimension}",
                f"{duration(small.seconds)} → {duration(full.seconds)}",
                growth(small.seconds, full.seconds),
                f"{megabytes(small.peak_bytes)} → {megabytes(full.peak_bytes)}",
                growth(small.peak_bytes, full.peak_bytes),
            )
