"""The kernel list of a gzipped trace, beside ISA-L's igzip, which only inflates it."""

import shutil
from pathlib import Path

from jobs import TRACE
from markdown import duration, judged, megabytes, print_header, print_row
from setting import Failure, Setting

ALLOWED_RATIO = 1.2


def make(setting: Setting, plain: Path) -> Path:
    """One of the benchmark's inputs, as gzip packs it by default."""
    name = "-".join(plain.relative_to(setting.data).parts)
    return setting.written_by(f"{name}.gz", ["gzip", "-c", str(plain)])


def report_gzip(setting: Setting) -> None:
    plain = setting.file(TRACE)
    packed = make(setting, plain)
    command = [*setting.program, "--view", "kernels", "--format", "csv"]
    igzip = [["igzip", "-t", str(packed)]] if shutil.which("igzip") else []
    ours, unpacked, *inflaters = setting.measure_in_turn([[*command, str(packed)], [*command, str(plain)], *igzip])
    if ours.output != unpacked.output:
        raise Failure(f"the kernels of {packed} are not those of {plain}")
    print_header(
        f"kernels, gzipped trace ({megabytes(packed.stat().st_size)})", "countertop", "on the plain file",
        "igzip alone", "ratio", "allowed",
    )
    wall = [duration(ours.seconds), duration(unpacked.seconds)]
    processor = [duration(ours.processor_seconds), duration(unpacked.processor_seconds)]
    for inflater in inflaters:
        ratio = ours.seconds / inflater.seconds
        wall += [duration(inflater.seconds), judged(f"{ratio:.2f}×", ratio <= ALLOWED_RATIO), f"{ALLOWED_RATIO}×"]
        processor += [
            duration(inflater.processor_seconds), f"{ours.processor_seconds / inflater.processor_seconds:.2f}×", "",
        ]
    print_row("wall time", *wall)
    print_row("processor time", *processor)
    if not inflaters:
        print("\nigzip was not found and is left out. Debian has it in the package isal.")
