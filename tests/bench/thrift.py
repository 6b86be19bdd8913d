"""What the explorer sends to a terminal of 120×40: while idle, for a cursor move, and under a held key."""

import fcntl
import os
import select
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from first_rows import COLUMNS, PATIENCE_SECONDS, ROWS, read_some, take_terminal
from jobs import Input
from markdown import duration, judged, print_header, print_row
from metrics import WORKLOAD
from setting import Failure, Setting

TABLE_LIMIT_BYTES = 300
LINKED_LIMIT_BYTES = 1500
MOVES = b"j" * 60 + b"k" * 20
IDLE_SECONDS = 3
QUIET_SECONDS = 0.05
KEYS_A_SECOND = 30
HELD_SECONDS = 3
SLOW_BYTES_A_SECOND = 7000
# The frames that may be under way when the key is let go, and the one that shows where it ended.
LATE_LIMIT_BYTES = 4 * 2 * LINKED_LIMIT_BYTES
REQUEST, RECEIPT = b"\033[5n", b"\033[0n"


def is_readable(terminal: int, seconds: float) -> bool:
    return bool(select.select([terminal], [], [], seconds)[0])


def read_until_quiet(terminal: int, seconds: float = QUIET_SECONDS) -> bytes:
    """Answers as a terminal does."""
    output = b""
    while is_readable(terminal, seconds):
        piece = read_some(terminal, time.perf_counter() + PATIENCE_SECONDS)
        if not piece:
            raise Failure(f"the explorer ended: {output[-300:]!r}")
        os.write(terminal, RECEIPT * ((output[1 - len(REQUEST):] + piece).count(REQUEST)))
        output += piece
    return output


@contextmanager
def explorer_on_terminal(command: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Gives the terminal's other end and the process, once that has drawn all that it is going to."""
    terminal, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    with subprocess.Popen(
        command, stdin=device, stdout=device, stderr=device, preexec_fn=take_terminal,
        env={"PATH": os.defpath, "TERM": "xterm-256color", "LANG": "C.UTF-8"},
    ) as explorer:
        os.close(device)
        try:
            is_readable(terminal, PATIENCE_SECONDS)
            read_until_quiet(terminal, 1)
            yield terminal, explorer.pid
        finally:
            explorer.kill()
            os.close(terminal)


def bytes_for(terminal: int, key: int) -> int:
    os.write(terminal, bytes([key]))
    is_readable(terminal, PATIENCE_SECONDS)
    return len(read_until_quiet(terminal))


def processor_nanoseconds(process: int) -> int:
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat"))


def report_idle(terminal: int, process: int) -> None:
    before = processor_nanoseconds(process)
    count = len(read_until_quiet(terminal, IDLE_SECONDS))
    used = processor_nanoseconds(process) - before
    print_row(f"idle for {IDLE_SECONDS} s", "none", judged(f"{count} bytes, {used} ns of CPU", count + used == 0))


def report_moves(terminal: int, title: str, limit: int) -> None:
    counts = [bytes_for(terminal, key) for key in MOVES]
    median = statistics.median_low(counts)
    print_row(
        title,
        f"{limit:,} bytes",
        f"{judged(f'median {median:,}', median < limit)}, {judged(f'most {max(counts):,}', max(counts) < limit)}",
    )


def report_held_key(terminal: int) -> None:
    """The link takes all that it is given, as sshd does, and passes it on slowly."""
    backlog = b""
    credit = 0
    late_bytes = 0
    ticks = HELD_SECONDS * KEYS_A_SECOND
    tick = 0
    while tick < ticks or backlog or is_readable(terminal, 0.3):
        if tick < ticks:
            os.write(terminal, b"j")
        time.sleep(1 / KEYS_A_SECOND)
        while is_readable(terminal, 0):
            backlog += read_some(terminal, time.perf_counter() + PATIENCE_SECONDS)
        credit += SLOW_BYTES_A_SECOND // KEYS_A_SECOND
        frame, request, rest = backlog.partition(REQUEST)
        passed = min(credit, len(frame))
        if request and passed == len(frame):
            os.write(terminal, RECEIPT)
        backlog = rest if passed == len(frame) else backlog[passed:]
        credit = credit - passed if backlog else 0
        late_bytes += passed if tick >= ticks else 0
        tick += 1
    print_row(
        f"after a key is held for {HELD_SECONDS} s, at {SLOW_BYTES_A_SECOND * 8 // 1000} kbit/s",
        "four frames",
        judged(f"{late_bytes:,} bytes, {duration(late_bytes / SLOW_BYTES_A_SECOND)}", late_bytes < LATE_LIMIT_BYTES),
    )


def report_thrift(setting: Setting) -> None:
    path = WORKLOAD if WORKLOAD.is_dir() else setting.file(Input("wide", 2000, 32))
    print_header(f"sent to the terminal at {COLUMNS}×{ROWS}, {path.name}", "limit", "measured")
    with explorer_on_terminal([*setting.program, str(path)]) as (terminal, process):
        report_idle(terminal, process)
        report_moves(terminal, "a cursor move, linked panes", LINKED_LIMIT_BYTES)
        bytes_for(terminal, ord("g"))
        report_held_key(terminal)
        for key in b"gz":
            bytes_for(terminal, key)
        report_moves(terminal, "a cursor move, maximised table", TABLE_LIMIT_BYTES)
