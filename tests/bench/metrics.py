"""The whole metrics view of a real workload folder, from the start of the program to its end."""

from markdown import duration, judged, megabytes, print_header, print_row
from setting import SHARED_DATA, Failure, Setting

LIMIT_SECONDS = 0.1
WORKLOAD = SHARED_DATA / "workloads" / "mixbench-mi200"


def report_metrics(setting: Setting) -> None:
    if not WORKLOAD.is_dir():
        print(f"The metrics view is left out, since {WORKLOAD} is absent.")
        return
    ours = setting.measure([*setting.program, "--view", "metrics", "--format", "csv", str(WORKLOAD)])
    metric_count = len(ours.output.splitlines()) - 1
    if metric_count < 1:
        raise Failure(f"{WORKLOAD.name} gave no metrics")
    print_header(f"metrics view (limit: {duration(LIMIT_SECONDS)})", "metrics", "wall time", "peak memory")
    time = judged(duration(ours.seconds), ours.seconds < LIMIT_SECONDS)
    print_row(WORKLOAD.name, str(metric_count), time, megabytes(ours.peak_bytes))
