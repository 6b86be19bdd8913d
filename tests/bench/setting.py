"""What every part of the benchmark shares: the programs, the input files, and how a run is measured."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jobs import JOBS, Input, Job
from peers import Peer

# Real profiles, which are too large for the repository. What needs them is left out without them.
SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


class Failure(Exception):
    """A program failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    output: str


def best_of(runs: Sequence[Measurement]) -> Measurement:
    return Measurement(
        min(one.seconds for one in runs), min(one.processor_seconds for one in runs),
        max(one.peak_bytes for one in runs), runs[0].output,
    )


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

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)

    def made(self, name: str, write: Callable[[Path], None]) -> Path:
        """Has a file or folder written, unless an earlier run has."""
        path = self.data / name
        if not path.exists():
            print(f"bench: making {path}", file=sys.stderr)
            unfinished = self.data / f"unfinished-{os.getpid()}"
            unfinished.mkdir(parents=True)
            try:
                write(unfinished / name)
                (unfinished / name).rename(path)
            finally:
                shutil.rmtree(unfinished)
            os.sync()  # or writing it back would disturb the first measurements
        return path

    def written_by(self, name: str, command: Sequence[str]) -> Path:
        """The output of a command as a file, in the page cache."""

        def write(path: Path) -> None:
            with path.open("wb") as file:
                if subprocess.call(command, stdout=file) != 0:
                    raise Failure(f"could not write {path}")

        path = self.made(name, write)
        run(self.floor_command(path))
        return path

    def made_by_profile(self, *arguments: str) -> Path:
        return self.written_by(f"{'-'.join(arguments)}.csv", [str(self.tools / "make_profile"), *arguments])

    def file(self, wanted: Input) -> Path:
        arguments = [wanted.shape, str(self.scaled(wanted.dispatches))]
        if wanted.shape == "wide":
            arguments.append(str(wanted.channels))
        return self.made_by_profile(*arguments)

    def floor_command(self, path: Path) -> list[str]:
        return [str(self.tools / "read_floor"), str(path)]

    def command(self, job: Job, path: Path, *options: str) -> list[str]:
        return [*self.program, "--view", job.view, *job.options, "--format", "csv", *options, str(path)]

    def measure_once(self, command: Sequence[str]) -> Measurement:
        result = run([str(self.tools / "timed"), *command])
        nanoseconds, processor_nanoseconds, kibibytes = map(int, result.stderr.split()[-3:])
        return Measurement(nanoseconds / 1e9, processor_nanoseconds / 1e9, kibibytes * 1024, result.stdout)

    def measure_in_turn(self, commands: Sequence[Sequence[str]]) -> list[Measurement]:
        """The shortest times and the highest peak of each. The runs take turns, so that other load falls on all alike."""
        turns = [[self.measure_once(command) for command in commands] for _ in range(self.repeats)]
        return [best_of(runs) for runs in zip(*turns)]

    def measure(self, command: Sequence[str]) -> Measurement:
        return self.measure_in_turn([command])[0]
