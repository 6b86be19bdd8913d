"""Holds the translated metrics of Linux's lists to Python's own evaluation of their expressions.

Usage: test_values.py COUNTERTOP. The exit status is 77 where the shared data are absent.
"""

import csv
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
LISTS = Path(__file__).resolve().parents[2] / "../shared/data/pmu"
SECONDS = 1.75
CHAS = 56
LITERALS = {"#num_dies": 3, "#num_packages": 2, "#system_tsc_freq": 2.1e9}
CONSTANTS = ("cpu_dies=3", "cpu_packages=2", "tsc_mhz=2100", f"cha_count={CHAS}")
# perf prints these in MiB, and gives an expression the number of lines.
PRINTED_IN_MIB = ("uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/")
LINES_IN_MIB = 16384
TOKEN = re.compile(r"(\d+\.?\d*(?:e-?\d+)?(?!\w))|(#?(?:[\w.:@?]|\\.)+)")
FUNCTIONS = {"min": min, "max": max, "d_ratio": lambda a, b: a / b if b else 0, "source_count": lambda _: CHAS}


class Evaluation:
    """perf's conditionals and operators are also Python's, so only the names need replacing."""

    def __init__(self, folder: Path, threads: int) -> None:
        entries = [entry for path in sorted(folder.glob("*.json")) for entry in json.loads(path.read_text())]
        self.metrics = {entry["MetricName"].lower(): entry for entry in entries if "MetricExpr" in entry}
        self.known: dict[str, float] = {**LITERALS, "#smt_on": threads > 1, "duration_time": SECONDS}
        self.counts: dict[str, int] = {}
        self.random = random.Random(threads)
        self.code = {name: TOKEN.sub(self.replace, entry["MetricExpr"]) for name, entry in self.metrics.items()}

    def replace(self, token: re.Match[str]) -> str:
        if token[1] or token[2] in (*FUNCTIONS, "if", "else"):
            return token[0]
        name = token[2].lower().replace("\\", "").replace("@", "/").replace("?", "0")
        if name not in self.metrics and name not in self.known:
            self.known[name] = self.counts[name] = self.random.randrange(10**5, 10**7) * 3 * LINES_IN_MIB
        return f"value({name!r})"

    def value(self, name: str) -> float:
        if name not in self.known:
            self.known[name] = eval(self.code[name], {**FUNCTIONS, "value": self.value})
        return self.known[name]

    def scaled(self, name: str) -> float:
        factor = re.match(r"[\d.]+(e-?\d+)?", self.metrics[name].get("ScaleUnit", "1"))
        assert factor
        return self.value(name) * float(factor[0])

    def as_perf_prints(self) -> str:
        """In two intervals, in the same proportions, since a min or max of counts applies to each row."""
        first = {name: count // LINES_IN_MIB // 3 * LINES_IN_MIB for name, count in self.counts.items()}
        second = {name: count - first[name] for name, count in self.counts.items()}
        lines = []
        for time, counts in ((0.75, first), (SECONDS, second)):
            for name, count in counts.items():
                figure = f"{count // LINES_IN_MIB}.00;MiB" if name in PRINTED_IN_MIB else f"{count};"
                lines.append(f"{time:16.9f};{figure};{name};1000;100.00;;\n")
        return "".join(lines)


def check(program: str, name: str, threads: int, scratch: Path) -> list[str]:
    evaluation = Evaluation(LISTS / name, threads)
    scratch.write_text(evaluation.as_perf_prints())
    command = [program, str(scratch), "--events", str(LISTS / name), "--no-config", "--strict", "--view", "metrics"]
    settings = [f"--set={constant}" for constant in (*CONSTANTS, f"threads_per_core={threads}")]
    output = subprocess.run([*command, *settings, "--format=csv"], check=True, capture_output=True, text=True)
    ours = {row["metric"].lower(): row["value"] for row in csv.DictReader(output.stdout.splitlines())}
    faults = []
    translated = 0
    for metric in evaluation.metrics:
        actual = ours.get(f"perf_{metric}", ours.get(metric.replace("-", "_")))
        if actual is None:
            continue
        translated += 1
        try:
            expected = evaluation.scaled(metric)
        except ZeroDivisionError:
            expected = math.nan
        if not (math.isclose(float(actual), expected, rel_tol=1e-8) if actual else math.isnan(expected)):
            faults.append(f"{name}: {metric} is '{actual}', and should be {expected}")
    print(f"{name}: {translated} of {len(evaluation.metrics)}")
    if translated < 0.95 * len(evaluation.metrics):
        faults.append(f"{name}: too few metrics are translated")
    return faults


def main(program: str) -> int:
    if not LISTS.is_dir():
        return SKIPPED
    cases = [(name, 2) for name in ("powerpc/power8", "powerpc/power9", "powerpc/power10", "x86/amdzen3")]
    cases += [("x86/sapphirerapids", threads) for threads in (1, 2)]
    with tempfile.TemporaryDirectory() as folder:
        faults = [fault for name, threads in cases for fault in check(program, name, threads, Path(folder, "perf.txt"))]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
