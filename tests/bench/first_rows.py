"""The time from starting the explorer on a terminal until the first rows are on it, for every format."""

import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import termios
import time
from pathlib import Path

from formats import SAMPLES, check_samples
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Setting, run

LIMIT_SECONDS = 0.1
PATIENCE_SECONDS = 30
ROWS, COLUMNS = 40, 120
PROGRESS = r"loading +\d+ %"


def read_some(terminal: int, deadline: float) -> bytes:
    """Empty once the program has closed the terminal."""
    remaining = deadline - time.perf_counter()
    if remaining <= 0 or not select.select([terminal], [], [], remaining)[0]:
        raise Failure(f"the explorer did not show a row and quit within {PATIENCE_SECONDS} s")
    try:
        return os.read(terminal, 65536)
    except OSError:
        return b""


def wait_for(terminal: int, pattern: str, deadline: float) -> None:
    shown = b""
    while not re.search(pattern.encode(), shown):
        piece = read_some(terminal, deadline)
        if not piece:
            raise Failure(f"the explorer ended without showing {pattern}: {shown[-300:]!r}")
        shown += piece


def take_terminal() -> None:
    """Makes standard input the controlling terminal of a new session."""
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def time_first_rows(program: list[str], path: Path, pattern: str) -> float:
    terminal, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    environment = {"PATH": os.environ.get("PATH", os.defpath), "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    start = time.perf_counter()
    with subprocess.Popen(
        [*program, str(path)], stdin=device, stdout=device, stderr=device, env=environment,
        preexec_fn=take_terminal,
    ) as explorer:
        os.close(device)
        try:
            wait_for(terminal, pattern, start + PATIENCE_SECONDS)
            seconds = time.perf_counter() - start
            os.write(terminal, b"q")
            while read_some(terminal, start + PATIENCE_SECONDS):
                pass
            if explorer.wait() != 0:
                raise Failure(f"the explorer quit with status {explorer.returncode}")
            return seconds
        finally:
            explorer.kill()
            os.close(terminal)


def report_first_rows(setting: Setting) -> None:
    check_samples()
    print_header(f"first rows on screen (limit: {duration(LIMIT_SECONDS)})", "best", "median", "worst")
    for sample in SAMPLES:
        path = sample.path(setting)
        run(setting.floor_command(path))
        pattern = f"{sample.first_row}|{PROGRESS}" if sample.rows_come_late else sample.first_row
        times = [time_first_rows(setting.program, path, pattern) for _ in range(setting.repeats)]
        figures = (min(times), statistics.median(times), max(times))
        print_row(
            f"{sample.title} ({megabytes(path.stat().st_size)}){', or its progress' if sample.rows_come_late else ''}",
            *(judged(duration(seconds), seconds <= LIMIT_SECONDS) for seconds in figures),
        )
