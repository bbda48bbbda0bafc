"""The runs themselves, and their headline figures side by side."""

from collections.abc import Sequence
from statistics import geometric_mean

from report.document import Plot, Section, Table
from report.drawing import add_legend, draw_bars, panels
from report.results import Run, shared_cases

NOT_EMULATED = (
    "An emulated run has a profile's limits, and its SM count where the driver can confine the "
    "work. It does not reproduce the board's memory speed, its clocks, or its own register counts."
)

# Each is the geometric mean of a counter, over the shared cases that start with a prefix.
_HEADLINES = (
    ("launchfit's time over the best", "policy/", "launchfit", ".2f"),
    ("the occupancy API's time over the best", "policy/", "occupancy_api", ".2f"),
    (
        "upsampling forward, share of the floor",
        "upsample/standard/forward/",
        "share_of_floor",
        ".2f",
    ),
    (
        "upsampling backward, share of the floor",
        "upsample/standard/backward/",
        "share_of_floor",
        ".2f",
    ),
    ("float GEMM, TFLOP/s", "gemm/float/", "tflops", ".3g"),
    ("half GEMM, TFLOP/s", "gemm/half/", "tflops", ".3g"),
)


def _kind(run: Run) -> str:
    if not run.is_emulated:
        return "integrated" if run.is_integrated else "discrete"
    sms = f"confined to {run.confined_sms} SMs" if run.confined_sms else "with all of its SMs"
    return f"emulated on {run.gpu}, {sms}"


def runs_section(runs: Sequence[Run]) -> Section:
    heading = ("run", "kind", "SMs", "registers per block", "shared KB", "copy, GB/s", "from")
    rows = [
        (
            run.title,
            _kind(run),
            str(run.sm_count),
            str(run.registers_per_block),
            str(run.shared_bytes // 1024),
            f"{run.copy_bytes_per_second / 1e9:,.0f}",
            run.provenance,
        )
        for run in runs
    ]
    text = "The copy rate counts bytes read plus bytes written."
    if any(run.is_emulated for run in runs):
        text += " " + NOT_EMULATED
    return Section("The runs", text, tables=[Table(heading, rows)])


def side_by_side(runs: Sequence[Run]) -> Section | None:
    shared = shared_cases(runs)
    found = []
    for title, prefix, counter, style in _HEADLINES:
        means = {}
        for run in runs:
            values = [c.counters[counter] for c in run.select(prefix, counter) if c.name in shared]
            if any(values):
                means[run.title] = {"": geometric_mean(value for value in values if value)}
        if means:
            found.append((title, means, style))
    if not found:
        return None

    figure, grid = panels(len(found), 3, 0.6 + 0.25 * len(runs))
    for axes, (title, means, style) in zip(grid, found, strict=True):
        draw_bars(axes, [""], means, runs, style)
        axes.set(title=title, yticks=[])
    add_legend(figure, runs, runs)
    rows = [
        (title, *(format(means[r.title][""], style) if r.title in means else "" for r in runs))
        for title, means, style in found
    ]
    return Section(
        "Side by side",
        "Geometric means over the cases that every run measured. A small GPU runs the largest "
        "cases at a reduced size. Launches that failed are left out.",
        [Plot.of("side-by-side", "Each run's headline figures", figure)],
        [Table(("", *(run.title for run in runs)), rows)],
    )


def omissions(runs: Sequence[Run]) -> Section | None:
    rows = []
    for run in runs:
        by_cause: dict[str, list[str]] = {}
        for name, cause in run.not_measured.items():
            by_cause.setdefault(cause, []).append(name)
        for case in run.cases.values():
            if "reduced to" in case.note:
                by_cause.setdefault("ran at a reduced size", []).append(case.name)
        rows += [(run.title, cause, str(len(names)), names[0]) for cause, names in by_cause.items()]
    if not rows:
        return None
    text = "Cases that did not run as they are named. Those with an error are in no figure above."
    return Section("Exceptions", text, tables=[Table(("run", "cause", "cases", "the first"), rows)])
