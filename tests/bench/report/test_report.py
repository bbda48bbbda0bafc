"""The report, on made-up results in the format of version 1, and on real ones."""

import argparse
import base64
import copy
import json
import random
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from figures import Figures
from report.__main__ import main

ROOT = Path(__file__).resolve().parents[3]


def row(name, label="", **counters):
    full_name = f"{name}/iterations:1/manual_time"
    return {"name": full_name, "real_time": 5.0, "time_unit": "us", "label": label, **counters}


def result(gpu="Test GPU", profile=None, rows=None):
    curve = {"us_at_32": 9, "us_at_256": 4, "us_at_launchfit_256": 4, "us_at_fixed_1024_1024": 0}
    usual = [
        row("policy/design/saxpy/640x480", launchfit=1.0, fixed_1024=0, **curve),
        row("policy/design/sum/640x480", launchfit=1.44, fixed_1024=3.0, **curve),
        row("policy/design/summary/launchfit", launchfit=99),
        row("upsample/standard/forward/a/float/nchw", share_of_floor=0.25),
        row("upsample/standard/forward/b/float/nchw", "reduced to a batch of 2", share_of_floor=1),
        row("gemm/half/8x8x8/NN", tflops=30.0, cublas_tflops=40.0, share_of_cublas=0.75),
        row("gemm_cost/half", gemm_ns=5000, cublas_ns=9000),
        row("mapped/one_read/65536", copied_us=20.0, mapped_us=10.0),
        row("launch_cost/fixed_n", chevrons_ns=2400, launch_ratio=1.0123, control_ratio=1),
        row("launch_cost/varying_n", launch_ratio=1.01, header_only_ratio=1.02, split_ratio=1.03),
        {"name": "reduce/sum/8/half", "error_occurred": True, "error_message": "wrong result"},
    ]
    about = {
        "format": 1,
        "gpu": gpu,
        "integrated": False,
        "emulated": profile and {"profile": profile, "confined_sms": 2},
        "limits": {"sm_count": 2, "registers_per_block": 32768, "shared_bytes_opt_in": 49152},
        "copy_bytes_per_second": 5e10,
        "versions": {"launchfit": "0.1.0"},
        "commit": "abc1234",
        "power_mode": "MODE_15W",
    }
    context = {"date": "2026-01-02T03:04:05+00:00", "launchfit": about}
    return {"context": context, "benchmarks": usual if rows is None else rows}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.tables, self.plots, self.cell = set(), [], [], None
        self.html = path.read_text(encoding="utf-8")
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.cell = ""
        elif tag == "img":
            svg = base64.b64decode(dict(attrs)["src"].removeprefix("data:image/svg+xml;base64,"))
            self.plots.append(" ".join(ElementTree.fromstring(svg).itertext()))

    def handle_data(self, data):
        if self.cell is not None:
            self.cell += data

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.tables[-1][-1].append(self.cell)
            self.cell = None

    @property
    def rows(self):
        return [cells for table in self.tables for cells in table]


@pytest.fixture
def report(tmp_path):
    def run(*documents, options=()):
        paths = [tmp_path / f"{place}.json" for place in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_bytes(
                document if isinstance(document, bytes) else json.dumps(document).encode()
            )
        page = tmp_path / "page.html"
        status = main([*map(str, paths), "-o", str(page), *map(str, options)])
        return Page(page) if status == 0 else status

    return run


def test_small_batches_errors_and_the_mma_rate_have_their_tables(report):
    rows = [
        row("gemm_layers/half/8x1x9/TN", tflops=3, cublas_tflops=2, share_of_cublas=1.5),
        row("gemm_layers/half/8x2x9/TN", tflops=4, tflops_without_workspace=1, share_of_cublas=0.5),
        row("gemm_batches/float/3x3x3/NN/100", tflops=0.5),
        row("gemm_error/float/1024", error=1e-7, worst_variant_error=2e-7),
        row("gemm_mma/half", "a kernel", tflops=400, mma_tflops=600),
    ]
    page = report(result(rows=rows))
    assert ["Test GPU", "layers, half", "1.00", "0.50"] in page.rows
    assert ["half 8x1x9 TN", "3 (2)"] in page.rows
    assert ["half 8x2x9 TN", "4 / 1"] in page.rows
    assert ["float 3³ NN 100", "0.5"] in page.rows
    assert ["Test GPU", "float, k = 1024", "1.0e-07", "2.0e-07", ""] in page.rows
    assert ["Test GPU", "a kernel", "400", "600"] in page.rows


def test_deep_products_are_compared_without_a_workspace_too(report):
    speeds = {"cublas_tflops": 4, "tflops_without_workspace": 3, "tflops_in_graph": 2}
    deep = row("gemm_deep/half/8x2x99/TN", tflops=4, share_of_cublas=1, **speeds)
    page = report(result(rows=[deep]))
    assert ["Test GPU", "deep, half", "1.00", "1.00"] in page.rows
    assert ["Test GPU", "deep, without a workspace", "0.75", "0.75"] in page.rows
    assert ["Test GPU", "deep, without one, in a graph", "0.50", "0.50"] in page.rows


def test_strided_work_has_a_table_without_the_other_kinds(report):
    loop = row("policy/held_out/a/1x1", launchfit=1.2, learnt=1.1, strided=1)
    page = report(result(rows=[loop, row("policy/held_out/b/1x1", launchfit=2, learnt=2)]))
    assert ["Test GPU", "held out", "1", "1.200", "1.20", "1.100", "1.10"] in page.rows


def test_the_page_has_the_figures_and_needs_no_other_file(report):
    page = report(result())
    assert ["launchfit", "0 of 2", "1.200", "1.44", "1.200", "1.44", "", ""] in page.rows
    assert ["1024 threads", "1 of 2", "3.000", "3.00", "3.000", "3.00", "", ""] in page.rows
    assert ["upsampling forward", "50% (worst 25%)"] in page.rows
    assert ["half 8³ NN", "30 (40)"] in page.rows
    assert ["Test GPU", "half", "0.75", "0.75"] in page.rows
    assert ["Test GPU", "5,000", "9,000"] in page.rows
    assert ["Test GPU", "fixed_n", "2,400", "1.012", "", "", "", "1.000"] in page.rows
    assert ["Test GPU", "varying_n", "0", "1.010", "1.020", "1.030", "", ""] in page.rows
    assert ["Test GPU", "wrong result", "1", "reduce/sum/8/half"] in page.rows
    assert "power mode MODE_15W" in page.html
    assert len(page.plots) == 6
    assert "fails" in page.plots[1]
    assert not re.search(r'(src|href)="(?!data:|#)', page.html)


def test_learning_and_migrated_launches_have_their_tables(report):
    short = row("policy/design/a/1x1", launchfit=1, learnt=1.21, learning_cost=1, real_time=3)
    long = row("policy/held_out/b/1x1", launchfit=1, learnt=1, learning_cost=1.44, real_time=30)
    page = report(result(rows=[short, long | {"split_over_original": 0.5}]))
    assert ["Test GPU", "all", "2", "1.100", "1.21", "1.200", "1.44"] in page.rows
    assert ["Test GPU", "of 10 µs or more", "1", "1.000", "1.00", "1.440", "1.44"] in page.rows
    assert [
        "Test GPU",
        "split, over the launch as it was written",
        "1",
        "0.500",
        "0.50",
    ] in page.rows


def test_a_result_of_the_first_release_compares_with_todays(report):
    old = ROOT / "tests" / "released" / "0.1.0-bench.json"
    page = report(old.read_bytes(), (ROOT / "bench" / "results" / "h200.json").read_bytes())
    assert "launchfit 0.1.0" in page.html
    side_by_side = {cells[0]: cells[1:] for cells in page.tables[1]}
    for headline in ("launchfit's time over the best", "float GEMM, TFLOP/s"):
        assert len([float(cell) for cell in side_by_side[headline]]) == 2


@pytest.fixture
def figures_file(tmp_path):
    path = tmp_path / "figures.json"
    figures = Figures("A <suite>", "a machine", argparse.Namespace(out=path, commit="abc1234"))
    figures.add(("case", "seconds", "MB"), [("first", (1.23456, 12345.6))])
    return path.read_bytes()


def test_a_python_suites_figures_are_reported_alone_and_beside_a_run(report, figures_file):
    for page in (report(figures_file), report(result(), figures_file)):
        assert page.tables[-1] == [["case", "seconds", "MB"], ["first", "1.235", "12,346"]]
        assert "A &lt;suite&gt;" in page.html
        assert "commit abc1234" in page.html


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"tables": [{"heading": [], "rows": [[]]}]}, "no heading"),
        ({"tables": [{"heading": ["a", "b"], "rows": [["c"]]}]}, "does not match"),
        ({"tables": [{"heading": ["a", "b"], "rows": [["c", float("nan")]]}]}, "finite numbers"),
    ],
)
def test_damaged_figures_are_named(report, figures_file, capsys, change, cause):
    assert report(json.loads(figures_file) | change) == 2
    assert cause in capsys.readouterr().err


def test_an_emulated_run_says_so_in_every_table_and_plot(report):
    page = report(result(profile="Board"))
    assert all("Board (emulated)" in text for text in page.plots)
    assert all("Board (emulated)" in str(table) for table in page.tables)
    assert "does not reproduce" in page.html
    assert "does not reproduce" not in report(result()).html


def test_side_by_side_counts_only_the_cases_that_all_runs_share(report):
    page = report(result(), result(rows=[row("policy/design/sum/640x480", launchfit=2.0)]))
    assert ["", "Test GPU, run 1", "Test GPU, run 2"] in page.rows
    assert ["launchfit's time over the best", "1.44", "2.00"] in page.rows


def test_names_are_escaped_in_the_page_the_plots_and_the_markdown(report, tmp_path):
    name = '_<script>"&$x^{$|[a](b)\x00'
    page = report(result(name), options=["--plots", tmp_path / "docs"])
    assert "script" not in page.tags
    assert page.rows[1][0] == name.replace("\x00", " ")
    assert all(name[:-1] in text for text in page.plots)
    markdown = (tmp_path / "docs/results.md").read_text(encoding="utf-8")
    assert r'\_\<script\>"\&$x^{$\|\[a\](b)' in markdown
    links = re.findall(r"\]\(([\w-]+\.svg)\)", markdown)
    assert sorted(links) == sorted(path.name for path in (tmp_path / "docs").glob("*.svg"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_reads_the_same(report, encoding):
    assert report(json.dumps(result()).encode(encoding)).html == report(result()).html


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cut short, or is not JSON"),
        (json.dumps(result()).encode()[:500], "cut short"),
        (b"\x89PNG\xff\xfe", "not JSON"),
        (b"[" * 100000, "not JSON"),
        ([1], '"context" is missing'),
        ({"context": {}, "benchmarks": []}, "Write it with scripts/bench"),
        ({"context": {"launchfit": {"format": 2}}}, "format version 2"),
        (result(rows=[]), "no measured case"),
        (result(rows=[row("a", real_time="soon")]), '"real_time" is missing, or is not'),
        (result(rows=[row("other/case")]), "share no case"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_named_and_the_old_page_stays(report, tmp_path, capsys, content, cause):
    (tmp_path / "page.html").write_text("old")
    assert report(result(), content) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert "1.json" in message
    assert (tmp_path / "page.html").read_text() == "old"


def test_nothing_is_written_unless_all_can_be(report, tmp_path, capsys):
    assert report(result(), options=["--plots", tmp_path / "0.json"]) == 2
    assert report(result(), options=["-o", tmp_path / "0.json"]) == 2
    assert main([str(tmp_path / "absent.json")]) == 2
    assert re.search("Cannot write.*one of the results.*Cannot read", capsys.readouterr().err, re.S)
    assert [path.name for path in tmp_path.iterdir()] == ["0.json"]


def test_no_single_damaged_value_ends_in_a_traceback(report):
    def places(value):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in keys:
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    chance = random.Random(1)
    outcomes = set()
    for _ in range(25):
        document = copy.deepcopy(result(profile="Board"))
        owner, key = chance.choice(list(places(document)))
        owner[key] = chance.choice([None, "", "a/b", -1, 0, float("nan"), 1e300, [], {}, True])
        outcome = report(document)
        outcomes.add(outcome if outcome == 2 else type(outcome))
    assert outcomes == {2, Page}


def test_the_manuals_tables_are_those_of_the_committed_results(tmp_path):
    results = sorted(map(str, (ROOT / "bench" / "results").glob("*.json")))
    assert main([*results, "-o", str(tmp_path / "page.html"), "--plots", str(tmp_path)]) == 0
    published = ROOT / "docs" / "results"
    assert (tmp_path / "results.md").read_bytes() == (published / "results.md").read_bytes()
    assert {p.name for p in tmp_path.glob("*.svg")} == {p.name for p in published.glob("*.svg")}
