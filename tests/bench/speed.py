"""The batch jobs: time and memory beside the peers, and the same bytes at any number of threads."""

from dataclasses import dataclass

from answers import check_agreement
from jobs import Job
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Measurement, Setting, run

THREAD_COUNTS = (1, 2, 7)


@dataclass(frozen=True)
class Race:
    title: str
    job: Job
    floor: Measurement
    ours: Measurement
    theirs: dict[str, Measurement]


def run_race(setting: Setting, job: Job) -> Race:
    path = setting.file(job.input)
    floor, ours, *others = setting.measure_in_turn(
        [setting.floor_command(path), setting.command(job, path), *(peer.command(job, path) for peer in setting.peers)]
    )
    theirs = {peer.name: measurement for peer, measurement in zip(setting.peers, others)}
    for name, measurement in theirs.items():
        check_agreement(ours.output, measurement.output, f"{job.title}, against {name}")
    return Race(f"{job.title} ({megabytes(path.stat().st_size)})", job, floor, ours, theirs)


def print_times(race: Race) -> None:
    ours = race.ours.seconds
    theirs = [measurement.seconds for measurement in race.theirs.values()]
    cells = [race.title, duration(race.floor.seconds), duration(ours), f"{ours / race.floor.seconds:.1f}×"]
    if theirs:
        lead = min(theirs) / ours
        required = race.job.required_ratio
        cells += [*map(duration, theirs), judged(f"{lead:.1f}×", lead >= required), f"{required}×"]
    print_row(*cells)


def print_memory(race: Race) -> None:
    met = "DuckDB" not in race.theirs or race.ours.peak_bytes < race.theirs["DuckDB"].peak_bytes
    theirs = [megabytes(measurement.peak_bytes) for measurement in race.theirs.values()]
    print_row(race.title, judged(megabytes(race.ours.peak_bytes), met), *theirs)


def report_speed(setting: Setting) -> None:
    names = [peer.name for peer in setting.peers]
    against_peers = [*names, "lead over the faster peer", "required"] if names else []
    print_header("wall time", "floor (pread alone)", "countertop", "over the floor", *against_peers)
    races = []
    for job in setting.jobs:
        races.append(run_race(setting, job))
        print_times(races[-1])
    print()
    print_header("peak memory (required: below DuckDB's)", "countertop", *names)
    for race in races:
        print_memory(race)
    print(f"\nThe answers agree with {' and '.join(names)}." if names else "\nNo peer checked the answers.")


def report_threads(setting: Setting) -> None:
    counts = ", ".join(map(str, THREAD_COUNTS))
    for job in setting.jobs:
        path = setting.file(job.input)
        outputs = {run(setting.command(job, path, "--threads", str(count))).stdout for count in THREAD_COUNTS}
        if len(outputs) > 1:
            raise Failure(f"{job.title}: the output differs between --threads {counts}")
    print(f"The output of each job is identical with --threads {counts}.")
