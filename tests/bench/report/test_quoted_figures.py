"""Each number in a paragraph that links to the results is one of their cells, in its own place."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
RESULTS = (ROOT / "docs" / "results" / "results.md").read_text(encoding="utf-8")
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?!\w)")


def cells(section, start):
    """The numbers that follow, in the section's first row that starts so."""
    text = RESULTS.split(f"\n## {section}\n")[1].split("\n## ")[0].replace("\\", "")
    row = text.split(f"\n| {start} |")[1].splitlines()[0]
    return [float(number) for number in NUMBER.findall(row.replace(",", ""))]


def policy(name):
    keys = ("failed", "cases", "mean", "worst", "design", "design's worst", "held out", "its worst")
    return dict(zip(keys, cells("Launch policies", name), strict=True))


def on_h200(section, start):
    return cells(section, f"NVIDIA H200 | {start}")


def run(start):
    return cells("The cost of launchfit run", start)


def floor(start):
    return cells("Share of the memory floor", start)


def in_pytorch(start):
    return cells("interpolate in PyTorch", start)


def to(decimals, *numbers):
    return [f"{number:.{decimals}f}" for number in numbers]


OURS, OCCUPANCY = policy("launchfit"), policy("occupancy API")
CAPPED, FIXED = policy("256 threads, capped grid"), policy("1024 threads")
LEARNT = on_h200("Learning", "all")[1]
LAUNCH = on_h200("Host cost", "changing_n/threads:1")
PLAN_NS = on_h200("Host cost", "cover/changing_n/threads:1")[0]
RESCUE = cells("Rescues in old PyTorch libraries", "PyTorch 1.1.0, bilinear upsampling")
COMPILING = [cells("Compile time", form)[1] for form in ("header-only", "compiled once")]
UPSAMPLING = [floor(f"upsampling {way}")[0] for way in ("forward", "backward")]
AWKWARD = [floor(f"awkward shapes {way}") for way in ("forward", "backward")]
LAYERS = [on_h200("GEMM at small batches", f"layers, {kind}") for kind in ("half", "float")]
NARROW = (
    "skinny, half",
    "held out, half",
    "deep, without a workspace",
    "deep, without one, in a graph",
)
OVER_EAGER, OVER_COMPILED = (in_pytorch(f"forward, over {x}")[0] for x in ("eager", "compiled"))
TINY_CALL = in_pytorch("without a gradient")

# What is written out here names a case, and is no measurement.
QUOTED = {
    "README.md": [
        *to(0, OURS["cases"]),
        *to(2, OURS["mean"], OURS["worst"], OURS["held out"]),
        *to(2, OCCUPANCY["mean"], OCCUPANCY["worst"]),
        *("256", *to(2, CAPPED["mean"], CAPPED["worst"])),
        *("1024", *to(0, FIXED["failed"]), *to(2, FIXED["mean"])),
        *(*to(2, LEARNT), "100"),
        *(*to(3, LAUNCH[1]), *to(0, PLAN_NS)),
        *(*to(3, run("a launch that fits")[2]), *to(2, run("split")[2])),
        *(*to(1, RESCUE[0] / 1000), *to(0, RESCUE[1])),
        *to(1, *COMPILING),
        *to(0, *UPSAMPLING),
        *to(1, OVER_EAGER, OVER_COMPILED, *TINY_CALL),
        *to(2, *(on_h200("GEMM", kind)[0] for kind in ("half", "float"))),
    ],
    "docs/performance.md": [
        *to(3, run("a launch that fits")[2]),
        *to(2, *(run(remedy)[2] for remedy in ("opted in", "split", "as a twin"))),
        *to(0, run("a first twin")[0]),
        *(*to(3, run("80,021 rows of 32 floats")[2]), "32"),
        *(*to(3, run("80,021 rows of 1024 floats")[2]), "1024"),
        *(*to(0, *RESCUE[:2]), *to(1, RESCUE[2])),
        *to(2, OURS["mean"], OURS["held out"]),
        *("256", *to(2, CAPPED["mean"], OCCUPANCY["mean"])),
        *to(2, OURS["worst"], CAPPED["worst"], OCCUPANCY["worst"]),
        *to(3, *(on_h200("Strided work", kernels)[1] for kernels in ("design", "held out"))),
        *to(2, on_h200("Migrated launches", "split, over the launch as it was written")[2]),
        *(*to(3, LEARNT, on_h200("Learning", "of 10 µs or more")[1]), "10"),
        *to(2, *on_h200("Learning", "all")[3:]),
        *to(3, policy("launchfit, tuned")["mean"]),
        *(*to(3, LAUNCH[1], LAUNCH[4]), *to(0, PLAN_NS)),
        *to(3, on_h200("Host cost", "changing_n/threads:8")[1]),
        *to(1, *COMPILING),
        *to(0, *UPSAMPLING, *(way[i] for i in (0, 1) for way in AWKWARD)),
        *to(0, *(floor(f"held-out shapes {way}")[0] for way in ("forward", "backward"))),
        *to(0, floor("softmax")[0]),
        *to(0, cells("Softmax beside PyTorch", "4 x 1048576 float")[2]),
        *to(2, *(on_h200("GEMM", kind)[0] for kind in ("half", "bfloat16", "float", "double"))),
        *to(2, *(kind[i] for i in (0, 1) for kind in LAYERS)),
        *to(2, *(each for row in NARROW for each in on_h200("GEMM at small batches", row))),
        *to(1, OVER_EAGER, in_pytorch("backward, over eager")[0], OVER_COMPILED, *TINY_CALL),
        *to(1, *in_pytorch("recording a gradient")),
    ],
}


def numbers_beside_links(page):
    paragraphs = "\n".join(each for each in page.split("\n\n") if "results/results.md" in each)
    return NUMBER.findall(re.sub(r"\]\([^)]*\)|`[^`]*`", " ", paragraphs))


@pytest.mark.parametrize("name", QUOTED)
def test_a_page_quotes_the_results(name):
    assert numbers_beside_links((ROOT / name).read_text(encoding="utf-8")) == QUOTED[name]


def test_any_change_to_a_figure_in_the_readme_is_seen():
    page = (ROOT / "README.md").read_text(encoding="utf-8")
    speed = page.split("\n## Speed\n")[1].split("\n## ")[0]
    assert numbers_beside_links(speed) == numbers_beside_links(page)
    # The one number in code is that of LAUNCHFIT_LEARN=1.
    figures = [each for each in NUMBER.finditer(speed) if speed[each.start() - 1] != "="]
    assert len(figures) == len(QUOTED["README.md"])
    for figure in figures:
        changed = f"{speed[: figure.end()]}1{speed[figure.end() :]}"
        assert numbers_beside_links(changed) != QUOTED["README.md"]
