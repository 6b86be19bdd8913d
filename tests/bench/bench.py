"""Measures countertop on large synthetic profiles, beside DuckDB and Polars where they are installed.

The report is Markdown. The exit status is 1 if a program fails or two answers differ; a missed time or memory
target is marked in the report and does not change it.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

import databases
import first_rows
import gzip_input
import json_trace
import metrics
import peers
import ranks
import scaling
import speed
import thrift
import views
from jobs import JOBS, TRACE
from setting import Failure, Setting, output_of


def report_frames(setting: Setting) -> None:
    frames = setting.tools / "frames"
    print(output_of([str(frames), "--no-config", str(setting.file(TRACE))]))


PARTS = {
    "speed": speed.report_speed,
    "views": views.report_views,
    "scaling": scaling.report_scaling,
    "threads": speed.report_threads,
    "first-rows": first_rows.report_first_rows,
    "frames": report_frames,
    "json": json_trace.report_json,
    "databases": databases.report_databases,
    "gzip": gzip_input.report_gzip,
    "metrics": metrics.report_metrics,
    "ranks": ranks.report_ranks,
    "thrift": thrift.report_thrift,
}


def add_choices(parser: argparse.ArgumentParser, option: str, names: list[str], purpose: str) -> None:
    def parse(text: str) -> list[str]:
        chosen = [] if text == "none" else text.split(",")
        for name in chosen:
            if name not in names:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(names)}")
        return chosen

    parser.add_argument(
        option, type=parse, default=names, metavar="A,B", help=f"{purpose}: {','.join(names)} or none"
    )


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("must be above zero")
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./build.sh bench", description=__doc__)
    add_choices(parser, "--only", list(PARTS), "the parts to run")
    add_choices(parser, "--jobs", [job.name for job in JOBS], "the jobs to run")
    add_choices(parser, "--peers", ["duckdb", "polars"], "the peers to run")
    parser.add_argument("--scale", type=positive, default=1.0, help="multiplies the number of rows")
    parser.add_argument("--repeats", type=positive, default=7, help="runs of which the best counts")
    parser.add_argument("--duckdb", default="duckdb", metavar="PROGRAM", help="DuckDB's command line program")
    parser.add_argument("--python", default=sys.executable, metavar="PROGRAM", help="a Python that has Polars")
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER", help="keeps the inputs")
    parser.add_argument("--countertop", required=True, metavar="PROGRAM", help="the program to measure")
    parser.add_argument("--tools", type=Path, required=True, metavar="FOLDER", help="has make_profile")
    return parser.parse_args()


def processor_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        key, _, value = line.partition(":")
        if key.strip() in ("model name", "cpu"):
            return value.strip()
    return platform.machine()


def report_machine(setting: Setting) -> None:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    versions = [output_of([setting.countertop, "--version"]).partition("\n")[0]]
    versions += [f"{peer.name} {peer.version}" for peer in setting.peers]
    print(f"{processor_name()}, {len(os.sched_getaffinity(0))} cores, {memory / 2**30:.0f} GiB, ", end="")
    print(f"{platform.system()} {platform.release()}.\n{', '.join(versions)}.")
    print(f"Warm cache, best of {setting.repeats} runs, or of fewer for growth and for ranks.")
    if setting.scale != 1:
        print(f"The inputs have {setting.scale:g} times the rows for which the targets are set.")


def main() -> int:
    options = parse_options()
    setting = Setting(
        countertop=options.countertop,
        tools=options.tools.resolve(),
        data=options.data.resolve(),
        scale=options.scale,
        repeats=max(round(options.repeats), 1),
        job_names=options.jobs,
        peers=peers.find(options.peers, options.duckdb, options.python),
    )
    try:
        report_machine(setting)
        for part in options.only:
            print(flush=True)
            PARTS[part](setting)
    except (Failure, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
