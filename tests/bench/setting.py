"""What every part of the benchmark shares: the programs, the input files, and how a run is measured."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jobs import JOBS, Input, Job
from peers import Peer

# A program is not repeated further once it has run twice and for this long in all.
PATIENCE_SECONDS = 8
# Real profiles, which are too large for the repository. What needs them is left out without them.
SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


class Failure(Exception):
    """A program failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    output: str


def run(command: Sequence[str]) -> "subprocess.CompletedProcess[str]":
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Failure(f"status {result.returncode} from {shlex.join(command)}\n{result.stderr}")
    return result


def output_of(command: Sequence[str]) -> str:
    return run(command).stdout.rstrip()


@dataclass(frozen=True)
class Setting:
    countertop: str
    tools: Path
    data: Path
    scale: float
    repeats: int
    job_names: list[str]
    peers: list[Peer]

    @property
    def jobs(self) -> list[Job]:
        return [job for job in JOBS if job.name in self.job_names]

    @property
    def program(self) -> list[str]:
        """The start of a command line. The user's own columns and metrics must not count."""
        return [self.countertop, "--no-config"]

    def file(self, wanted: Input) -> Path:
        """Makes the file unless an earlier run has, and brings it into the page cache."""
        arguments = [wanted.shape, str(max(round(wanted.dispatches * self.scale), 1))]
        if wanted.shape == "wide":
            arguments.append(str(wanted.channels))
        path = self.data / f"{'-'.join(arguments)}.csv"
        if not path.exists():
            print(f"bench: making {path}", file=sys.stderr)
            self.data.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            with unfinished.open("wb") as file:
                if subprocess.call([str(self.tools / "make_profile"), *arguments], stdout=file) != 0:
                    raise Failure(f"could not write {unfinished}")
                os.fsync(file.fileno())  # or writing it back would disturb the first measurements
            unfinished.rename(path)
        run(self.floor_command(path))
        return path

    def floor_command(self, path: Path) -> list[str]:
        return [str(self.tools / "read_floor"), str(path)]

    def command(self, job: Job, path: Path, *options: str) -> list[str]:
        return [*self.program, "--view", job.view, *job.options, "--format", "csv", *options, str(path)]

    def measure(self, command: Sequence[str]) -> Measurement:
        """Gives the shortest time and the highest peak of several runs."""
        times: list[float] = []
        peak_bytes = 0
        while True:
            result = run([str(self.tools / "timed"), *command])
            nanoseconds, kibibytes = result.stderr.split()[-2:]
            times.append(int(nanoseconds) / 1e9)
            peak_bytes = max(peak_bytes, int(kibibytes) * 1024)
            if len(times) == self.repeats or (len(times) >= 2 and sum(times) > PATIENCE_SECONDS):
                return Measurement(min(times), peak_bytes, result.stdout)
