"""Runs the scripts of plans, opens what they wrote, and expects the metrics that were asked for.

Usage: round_trip.py COUNTERTOP [unittest's arguments]. The profilers are rocprofv3.py and the real perf.
"""

import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import rocprofv3
from rocprofv3 import CALLS, COPY, GEMM

COUNTERTOP = Path(sys.argv.pop(1)).resolve()
PROGRAM = ["./app", "two words"]

Row = dict[str, str]


class Folder(unittest.TestCase):
    """Each test has a folder, and finds countertop and rocprofv3 on its path."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        tools = self.folder / "bin"
        tools.mkdir()
        (tools / "countertop").symlink_to(COUNTERTOP)
        stand_in = tools / "rocprofv3"
        stand_in.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-BS", rocprofv3.__file__])} "$@"\n')
        stand_in.chmod(0o755)
        self.environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}", "LC_ALL": "C"}

    def shell(self, line: str) -> str:
        done = subprocess.run(
            ["sh", "-c", line], cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        return done.stdout

    def rows(self, line: str) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.shell(line + " --format csv"))))

    def follow(self, line: str, program: list[str] = PROGRAM) -> str:
        """Runs the plan of a command line, and gives the line that opens the result."""
        script = self.shell(line + " --format script")
        (self.folder / "plan.sh").write_text(script)
        self.shell("sh plan.sh " + shlex.join(program))
        return str(re.findall(r"countertop .*counters\S*$", script, re.MULTILINE)[-1])

    def assert_near(self, text: str, expected: float) -> None:
        self.assertAlmostEqual(float(text) / expected, 1, places=6)


def total(event: str, kernel: str) -> int:
    return sum(sum(rocprofv3.instances(event, call)) for call, name in enumerate(CALLS) if name == kernel)


def hit_rate(kernel: str) -> float:
    return 100 * total("TCC_HIT", kernel) / (total("TCC_HIT", kernel) + total("TCC_MISS", kernel))


class Rocprofv3(Folder):
    def record(self, options: str) -> None:
        self.shell(f"rocprofv3 --kernel-trace {options} --output-format csv -d first -- {shlex.join(PROGRAM)}")

    def kernels(self, opening: str, columns: str) -> dict[str, Row]:
        rows = self.rows(f"{opening} --columns kernel,calls,{columns}")
        self.assertEqual([int(row["calls"]) for row in rows], [CALLS.count(row["kernel"]) for row in rows])
        return {row["kernel"]: row for row in rows}

    def written(self, pattern: str) -> int:
        return len(list(self.folder.glob("counters/pass_*/*/" + pattern)))

    def test_ratios_come_from_a_bare_trace_in_csv(self) -> None:
        self.record("")
        opening = self.follow("countertop first --plan l2_hit_rate,vmem_latency,smem_latency")
        self.assertEqual((opening, self.written("*_counter_collection.csv")), ("countertop counters", 2))
        kernels = self.kernels(opening, "l2_hit_rate,vmem_latency,smem_latency")
        self.assertEqual(set(kernels), set(CALLS))
        for name, row in kernels.items():
            self.assert_near(row["l2_hit_rate"], hit_rate(name))
            for unit in ("VMEM", "SMEM"):
                cycles = 300 * total(f"SQ_INST_LEVEL_{unit}", name)
                self.assert_near(row[f"{unit.lower()}_latency"], cycles / total(f"SQ_INSTS_{unit}", name))

    def test_channels_of_the_selected_kernels_come_in_json(self) -> None:
        self.record("")
        opening = self.follow("countertop first --filter 'gemm|^copy$' --plan heatmap")
        self.assertEqual(self.written("*.csv"), 0)
        kernels = self.kernels(opening + " --derive 'last=TCC_REQ[127]'", "last")
        self.assertEqual(set(kernels), {GEMM, COPY})
        self.assert_near(kernels[COPY]["last"], sum(rocprofv3.count("TCC_REQ", call, 127) for call in (1, 4)))

    def test_passes_add_to_a_profile(self) -> None:
        self.record("--pmc TCC_HIT_sum SQ_WAVES")
        # The first run hit more often, which a ratio over both runs would show.
        (table,) = self.folder.glob("first/*/*_counter_collection.csv")
        table.write_text(table.read_text().replace('"TCC_HIT_sum",', '"TCC_HIT_sum",9'))
        opening = self.follow("countertop first --filter gemm --plan l2_hit_rate,SQ_WAVES")
        self.assertNotIn("SQ_WAVES", (self.folder / "plan.sh").read_text().partition("rocprofv3 --pmc")[2])
        kernels = self.kernels(opening, "l2_hit_rate,SQ_WAVES")
        self.assert_near(kernels[GEMM]["l2_hit_rate"], hit_rate(GEMM))
        self.assertEqual((kernels[COPY]["l2_hit_rate"], int(kernels[COPY]["SQ_WAVES"])), ("", total("SQ_WAVES", COPY)))

        opening = self.follow(opening + " --filter '^copy$' --plan l2_hit_rate,SQ_WAVES")
        self.assertEqual(self.written("*_counter_collection.csv"), 2)
        kernels = self.kernels(opening, "l2_hit_rate,TCC_MISS_sum")
        for name in (GEMM, COPY):
            self.assert_near(kernels[name]["l2_hit_rate"], hit_rate(name))
            self.assert_near(kernels[name]["TCC_MISS_sum"], total("TCC_MISS", name))

    def test_the_whole_catalog_keeps_to_the_limits(self) -> None:
        opening = self.follow("countertop --machine mi300x --view plan --plan all")
        self.assertEqual(self.rows(opening + " --view plan --plan all"), [])
        metrics = {row["metric"]: row for row in self.rows(opening + " --filter gemm --view metrics")}
        self.assert_near(metrics["l2_hit_rate"]["value"], hit_rate(GEMM))
        self.assertGreater(len(metrics), 250)


def event(name: str, kind: str, unit: str | None = None) -> Row:
    return {"EventName": name, "EventType": kind, **({"Unit": unit} if unit else {})}


class Perf(Folder):
    def plan(self, events: list[Row], formula: str) -> str:
        """The list is in the form of `perf list -j`, which older versions of perf lack."""
        metric = {"MetricGroup": "Own", "MetricName": "wanted", "MetricExpr": formula.replace("-", "\\-")}
        (self.folder / "list.json").write_text(json.dumps([*events, metric]))
        return "countertop list.json --view plan --plan wanted"

    def test_slots_lead_their_group(self) -> None:
        names = ["topdown-retiring", "topdown-be-bound"]
        (run,) = self.rows(self.plan([event(name, "Kernel PMU event", "cpu") for name in names], " / ".join(names)))
        self.assertRegex(run["command"], r" -e '\{(cpu/)?slots/?(,(cpu/)?topdown-[a-z-]+/?){2}\}' ")

    def test_only_runs_with_uncore_events_count_the_whole_machine(self) -> None:
        events = [event("unc_m_cas_count.rd", "Kernel PMU event", "uncore_imc"), event("page-faults", "Software event")]
        runs = self.rows(self.plan(events, "unc_m_cas_count.rd / duration_time") + ",page-faults")
        self.assertEqual(
            {run["events"]: " -a " in run["command"] for run in runs},
            {"unc_m_cas_count.rd": True, "page-faults": False},
        )

    def test_software_events_give_their_metric(self) -> None:
        if subprocess.run(["sh", "-c", "perf stat -e page-faults true"], capture_output=True, check=False).returncode:
            self.skipTest("perf cannot count here")
        events = [event("page-faults", "Software event"), event("minor-faults", "Software event")]
        line = self.plan([*events, event("duration_time", "Tool event")], "(page-faults + minor-faults) / duration_time")
        self.follow(line + ",duration_time", ["true"])
        opening = self.follow(line, ["sh", "-c", "exit 0"])
        text = (self.folder / "counters-2" / "perf.txt").read_text()
        faults = sum(map(int, re.findall(r"(\d+) +(?:page|minor)-faults", text)))
        self.assertRegex((self.folder / "counters" / "perf.txt").read_text(), r"[1-9]\d* ns +duration_time")
        times = [float(time) for time in re.findall(r"(\S+) seconds time elapsed", text)]
        self.assertEqual(len(times), 1)
        metrics = {row["metric"]: row for row in self.rows(opening + " --view metrics")}
        self.assert_near(metrics["wanted"]["value"], faults / sum(times))

    def test_earlier_results_are_left_alone(self) -> None:
        (self.folder / "counters").mkdir()
        commands = [row["command"] for row in self.rows("countertop --machine mi300x --plan l2_hit_rate")]
        self.assertEqual(len(commands), 1)
        self.assertIn("-d counters-2/pass_1 ", commands[0])


if __name__ == "__main__":
    unittest.main()
