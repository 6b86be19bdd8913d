"""Parses the report as HTML and as XML, and checks what it says. Usage: test_report.py PROGRAM"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

PROGRAM = Path(sys.argv.pop(1)).resolve()
ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
SVG = "{http://www.w3.org/2000/svg}"
TIMED = "Kernel_Name,Start_Timestamp,End_Timestamp"

TAGS = set(
    "html head meta title style body main div section article header nav h1 h2 h3 p a b span code dl dt dd ol ul li "
    "table thead tbody tr th td details summary figure figcaption svg defs pattern path g rect circle line text".split()
)


class Tags(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str]]] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, {name: value or "" for name, value in attrs}))


def find(element: Element, path: str) -> Element:
    found = element.find(path)
    assert found is not None, path
    return found


def text(element: Element) -> str:
    return "".join(element.itertext())


def section(page: Element, view: str) -> Element:
    return find(page, f".//section[@data-view='{view}']")


def views(page: Element) -> list[str]:
    return [each.attrib["data-view"] for each in page.iter("section") if each.get("data-view")]


def facts(page: Element) -> dict[str, str]:
    items = list(find(page, ".//dl[@class='facts']"))
    return {text(label): text(value) for label, value in zip(items[::2], items[1::2])}


def rows(element: Element) -> list[dict[str, str]]:
    headings = [text(cell) for cell in find(element, ".//thead/tr")]
    return [dict(zip(headings, map(text, row))) for row in element.findall(".//tbody/tr")]


class Report(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, header: str, lines: list[str]) -> str:
        (self.folder / name).write_text("\n".join([header, *lines]) + "\n", encoding="utf-8")
        return name

    def run_program(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8")

    def page(self, *arguments: str | Path) -> Element:
        """Every page must be the same tree to both parsers, and need nothing but itself."""
        done = self.run_program(*arguments, "--format=html")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.source = done.stdout
        tree = fromstring(done.stdout)
        tags = Tags(done.stdout).tags
        self.assertEqual([tag for tag, _ in tags], [each.tag.replace(SVG, "") for each in tree.iter()])
        self.assertLessEqual({tag for tag, _ in tags}, TAGS)
        ids = [attributes["id"] for _, attributes in tags if "id" in attributes]
        self.assertEqual(len(ids), len(set(ids)))
        targets = {f"#{each}" for each in ids} | {f"url(#{each})" for each in ids}
        for _, attributes in tags:
            for name, value in attributes.items():
                self.assertFalse(name.startswith("on") or name == "src", name)
                if name == "href" or (name in ("fill", "style") and "url(" in value):
                    self.assertIn(value, targets)
        self.assertNotRegex(text(find(tree, "head/style")), r"url\(|@import")
        return tree

    def test_each_kind_of_profile_gets_the_views_that_fit(self) -> None:
        cases: list[tuple[list[str | Path], str, str]] = [
            ([SAMPLES / "synthetic-mi300x"], "findings kernels channels timeline roofline metrics", "compare ranks"),
            ([SAMPLES / "mi200-mixbench-timestamps.txt"], "findings kernels timeline", "channels roofline metrics"),
            ([ROOT / "tests/cases/findings/slow-node"], "findings kernels ranks", "runs"),
            ([SAMPLES / "mummi-spmz-systemg.txt"], "findings runs channels balance metrics", "kernels timeline"),
            ([self.write("one.csv", "run,cycles,instructions", ["a,10,20"])], "runs metrics", "balance"),
            ([SAMPLES / "power5-groups.txt"], "groups presets", "plan findings"),
            ([SAMPLES / "power5-groups.txt", "--plan=PM_LD_MISS_L1"], "plan groups", "findings"),
        ]
        for arguments, wanted, unwanted in cases:
            with self.subTest(arguments):
                found = views(self.page(*arguments))
                self.assertEqual([view for view in found if view in wanted.split()], wanted.split())
                self.assertFalse(set(found) & set(unwanted.split()))

    def test_the_heading_names_the_machine_and_pictures_are_svg(self) -> None:
        page = self.page(SAMPLES / "synthetic-mi300x")
        self.assertEqual(text(find(page, ".//h1")), "synthetic-mi300x")
        self.assertIn("MI300X · gfx942 · 304 compute units", facts(page)["Machine"])
        for view in ("channels", "timeline", "roofline"):
            self.assertGreater(len(find(section(page, view), f".//{SVG}svg")), 20)
        self.assertIn("channel-imbalance", text(find(section(page, "findings"), "div")))

    def test_the_kernel_list_is_rounded_and_has_bars(self) -> None:
        path = self.write("k.csv", TIMED, ["long,1000,1501000", "long,2000000,3500000", "short,4000000,5000000"])
        kernels = section(self.page(path), "kernels")
        self.assertEqual(
            [(row["kernel"], row["calls"], row["total"], row["percent"]) for row in rows(kernels)],
            [("long", "2", "3.00 ms", "75.0 %"), ("short", "1", "1.00 ms", "25.0 %")],
        )
        bars = [bar.get("style") for bar in kernels.findall(".//span[@class='bar']/span")]
        self.assertEqual(bars, ["width:100.0%;background:#af87d7", "width:33.3%;background:#d7af5f"])
        swatches = [swatch.get("style") for swatch in kernels.findall(".//span[@class='swatch']")]
        self.assertEqual(swatches, ["background:#af87d7", "background:#d7af5f"])
        parts = [part.get("style") for part in kernels.findall(".//div[@class='shares']/span")]
        self.assertEqual(parts, ["width:75.0%;background:#af87d7", "width:25.0%;background:#d7af5f"])
        self.assertNotIn("left out", text(kernels))

    def test_cut_rows_are_counted(self) -> None:
        lines = [f"k{i},{1000 * i},{1000 * i + i},5,6" for i in range(1, 41)]
        path = self.write("k.csv", TIMED + ",TCC_REQ[0],TCC_REQ[1]", lines)
        page = self.page(path)
        self.assertEqual([row["kernel"] for row in rows(section(page, "kernels"))], [f"k{i}" for i in range(40, 15, -1)])
        self.assertIn("15 of 40 rows are left out.", text(section(page, "kernels")))
        self.assertIn("16 of 40 rows are left out.", text(section(page, "channels")))
        self.assertIn("1 of 40 rows is left out.", text(section(self.page(path, "--limit=39"), "kernels")))
        alone = self.page(path, "--view=kernels")
        self.assertEqual((views(alone), len(rows(alone))), (["kernels"], 40))

    def test_a_wide_sheet_loses_no_column_in_silence(self) -> None:
        names = [f"counter_number_{i}" for i in range(70)]
        lines = [",".join([run] + [str(base + i) for i in range(70)]) for run, base in (("a", 100), ("b", 300))]
        runs = section(self.page(self.write("wide.csv", ",".join(["run"] + names), lines)), "runs")
        shown = {name: value for table in runs.iter("table") for name, value in rows(table)[1].items() if name}
        self.assertEqual(shown, {"run": "b", **{name: str(300 + i) for i, name in enumerate(names[:59])}})
        self.assertIn("11 of 71 columns are left out.", text(runs))

    def test_constant_and_empty_columns_are_stated_once(self) -> None:
        names = [f"c{i}" for i in range(9)]
        lines = [f"r{run},7,,{run}," + ",".join(str(run + i) for i in range(9)) for run in range(1, 4)]
        runs = section(self.page(self.write("r.csv", "run,nodes,cycles,size," + ",".join(names), lines)), "runs")
        self.assertEqual([name for name in rows(runs)[0] if name], ["run", "size", *names])
        self.assertEqual([text(each) for each in find(runs, "dl")[1]], ["nodes", "7"])
        self.assertIn("No row above has a value for cycles.", text(runs))

    def test_doubts_keep_their_mark_and_reason_and_notices_appear(self) -> None:
        header = TIMED + ",TCC_REQ_sum,TCC_HIT_sum,TCC_MISS_sum"
        path = self.write("h.csv", header, ["odd,1000,4000,1000,2000,500", "fine,5000,7000,1000,900,100", "x,9,bad,1,1,0"])
        page = self.page(path, "--columns=kernel,TCC_HIT_sum", "--filter=odd|fine")
        self.assertEqual([row["TCC_HIT_sum"] for row in rows(section(page, "kernels"))], ["2,000?", "900"])
        for view in ("kernels", "metrics"):
            self.assertIn("in doubt: TCC_HIT_sum is more than TCC_REQ_sum", text(section(page, view)))
        self.assertIn("h.csv:4: ", text(find(page, ".//section[@class='notices']")))

    def test_a_baseline_adds_the_change_and_can_fail_the_run(self) -> None:
        def calls(duration: int) -> list[str]:
            return [f"k,{10**6 * i},{10**6 * i + duration + i % 2}" for i in range(1, 21)]

        arguments = [self.write("now.csv", TIMED, calls(150000)), "--baseline", self.write("old.csv", TIMED, calls(100000))]
        page = self.page(*arguments)
        change = rows(section(page, "compare"))[0]
        self.assertEqual((change["change"], change["verdict"]), ("+50.0 %", "slower"))
        self.assertEqual(facts(page)["Baseline"], "old.csv")
        self.assertEqual(self.run_program(*arguments, "--fail-over=10", "--output=r.html").returncode, 3)
        self.assertIn("+50.0 %", (self.folder / "r.html").read_text(encoding="utf-8"))

    def test_an_option_goes_to_the_views_that_take_it(self) -> None:
        page = self.page(SAMPLES / "synthetic-mi300x", "--by=category", "--metric=TCC_HIT[*]", "--sort=calls")
        self.assertIn("category", rows(section(page, "kernels"))[0])
        self.assertIn("TCC_HIT[*] by category", text(find(section(page, "channels"), ".//figcaption")))
        self.assertIn("timeline", views(page))

    def test_an_option_that_no_view_can_obey_is_refused(self) -> None:
        for option, reason in [
            ("--filter=(", "--filter"),
            ("--metric=nothing", "nothing"),
            ("--by=nothing", "nothing"),
            ("--sort=nothing", "nothing"),
            ("--plan=PM_CYC", "no event, preset or metric"),
        ]:
            done = self.run_program(SAMPLES / "mi100-vcopy-channels.txt", option, "--format=html")
            self.assertEqual((done.returncode, done.stdout), (2, ""), option)
            self.assertIn(reason, done.stderr)

    def test_several_profiles_are_chapters(self) -> None:
        page = self.page(SAMPLES / "mi100-vcopy-channels.txt", SAMPLES / "mummi-spmz-systemg.txt")
        self.assertEqual([text(title) for title in page.iter("h1")], ["2 profiles", "mi100-vcopy-channels", "mummi-spmz-systemg"])
        self.assertEqual(views(page).count("channels"), 2)

    def rerun(self, command: str) -> str:
        path = f"{PROGRAM.parent}:{os.environ['PATH']}"
        return subprocess.run(
            command, shell=True, cwd=self.folder, capture_output=True, encoding="utf-8", env={**os.environ, "PATH": path}
        ).stdout

    def test_text_from_files_stays_text_and_the_command_reproduces_the_page(self) -> None:
        names = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</title></svg><!--", "&lt;]]>'"]
        names.append('void f<int>(int) " onmouseover="alert(1)' + "x" * 100)
        quoted = ['"' + name.replace('"', '""') + '"' for name in names]
        lines = [f"{name},{1000 * i + 1},{1000 * i + 900},1,900000,1,1,2" for i, name in enumerate(quoted)]
        header = TIMED + ",TCC_REQ[0],TCC_REQ[1],TCC_REQ[2],TCC_REQ[3],<b>"
        path = self.write("<i>'&\"`$(x)\n# .csv", header, lines + ["k,1,<iframe>,1,1,1,1,1"])
        page = self.page(path, "--filter=!^<u>'k", "--derive=d='<hr>'")
        self.assertEqual(text(find(page, ".//h1")).split(), ["<i>'&\"`$(x)", "#"])
        shown = {code.get("title") or text(code) for code in section(page, "kernels").iter("code")}
        self.assertEqual(shown, {*names, "k"})
        self.assertIn("<iframe>", text(find(page, ".//section[@class='notices']")))
        self.assertIn("name does not match /^<u>'k/", facts(page)["Selection"])
        self.assertEqual(self.rerun(facts(page)["Reproduce"]), self.source)
        self.assertIn("<b>", rows(self.page(path, "--view=dispatches"))[0])

        markdown = self.run_program(path, "--filter=a|\n|", "--format=markdown").stdout
        parts = re.fullmatch(r"(.*?)\n\nTo reproduce this:\n\n((?:    [^\n]*\n)+)\n(.*)", markdown, re.S)
        assert parts, markdown
        heading, command, table = parts.groups()
        self.assertRegex(heading, r"\A### [^\n]*: kernels\n(\n- \*\*[^\n]*)+\Z")
        self.assertNotRegex(heading, r"(?<!\\)[<`|]")
        self.assertTrue(all(line.startswith("|") for line in table.splitlines()))
        self.assertEqual(self.rerun(re.sub(r"(?m)^    ", "", command)), markdown)

    def test_a_crowded_timeline_is_drawn_coarser(self) -> None:
        lines = [f"k{i % 7},{1000 * i + 1},{1000 * i + 700},{i % 20}" for i in range(20000)]
        path = self.write("t.csv", TIMED + ",Queue_Id", lines)
        self.assertGreater(len(self.run_program(path, "--view=timeline", "--format=svg").stdout), 1_000_000)
        self.assertGreater(len(find(section(self.page(path), "timeline"), f".//{SVG}svg")), 1000)
        self.assertLess(len(self.source.encode()), 500_000)

    def test_a_picture_that_cannot_fit_is_named_instead(self) -> None:
        lines = [f"k,{1000 * i + 1},{1000 * i + 700},{i}" for i in range(1000)]
        timeline = section(self.page(self.write("t.csv", TIMED + ",Queue_Id", lines)), "timeline")
        self.assertIsNone(timeline.find(f".//{SVG}svg"))
        self.assertIn("--view timeline --format svg", text(timeline))


if __name__ == "__main__":
    unittest.main()
