"""Time against block size, and the host's cost of choosing one."""

import re
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from report.document import Plot, Section, Table
from report.drawing import COLOURS, panels
from report.policies import POLICIES
from report.results import Case, Run

_MARKS = {
    "launchfit": ("o", COLOURS[0]),
    "fixed_1024": ("s", COLOURS[5]),
    "occupancy_api": ("^", COLOURS[2]),
}
_SHOWN_KERNELS = ("saxpy", "stencil", "sum", "heavy_128")


def _points(case: Case, policy: str = "") -> list[tuple[int, float]]:
    """Threads and microseconds: of a policy's choice, or else of the best shape at each size."""
    pattern = rf"us_at_{policy + '_' if policy else ''}([1-9]\d{{0,3}})"
    matches = ((re.fullmatch(pattern, name), value) for name, value in case.counters.items())
    return sorted((int(match[1]), value) for match, value in matches if match)


def _draw_curve(axes: Axes, case: Case) -> None:
    curve = _points(case)
    axes.plot([point[0] for point in curve], [point[1] for point in curve], ".-", color="#999999")
    for policy, (marker, colour) in _MARKS.items():
        for threads, time in _points(case, policy):
            if time:
                axes.plot(
                    threads,
                    time,
                    marker,
                    color=colour,
                    markersize=9,
                    fillstyle="none",
                    markeredgewidth=2,
                )
            else:
                axes.text(
                    threads,
                    0.05,
                    "fails",
                    color=colour,
                    ha="center",
                    transform=axes.get_xaxis_transform(),
                )
    axes.set_xscale("log", base=2)
    axes.set_xticks([32, 128, 512, 1024], ["32", "128", "512", "1024"])
    axes.minorticks_off()
    axes.set(title=f"{case.part(2)}, {case.part(3)}", xlabel="threads per block", xlim=(24, 1500))
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])


def block_sizes(runs: Sequence[Run]) -> Section | None:
    plots = []
    for place, run in enumerate(runs, start=1):
        # Each kernel's sizes rise, so the last is the largest.
        largest = {c.part(2): c for c in run.select("policy/", "launchfit") if _points(c)}
        shown = [largest[name] for name in _SHOWN_KERNELS if name in largest] or list(
            largest.values()
        )[:4]
        if not shown:
            continue
        figure, grid = panels(len(shown), 4, 2.2)
        for axes, case in zip(grid, shown, strict=True):
            _draw_curve(axes, case)
        grid[0].set_ylabel("microseconds")
        marks = [
            Line2D(
                [],
                [],
                marker=marker,
                color=colour,
                linestyle="",
                fillstyle="none",
                markeredgewidth=2,
            )
            for marker, colour in _MARKS.values()
        ]
        figure.legend(
            marks,
            [POLICIES[p] for p in _MARKS],
            loc="outside upper center",
            ncols=3,
            title=run.title,
        )
        plots.append(
            Plot.of(f"block-size-{place}", f"Time against block size on {run.title}", figure)
        )
    text = (
        "The line is the best layout and grid at each block size. A mark is a policy's own launch, "
        "which is above the line where its grid or layout is not the best."
    )
    return Section("Time against block size", text, plots) if plots else None


def host_cost(runs: Sequence[Run]) -> Section | None:
    launches = [
        (
            run.title,
            case.name.partition("/")[2],
            f"{case.counters.get('chevrons_ns', 0):,.0f}",
            f"{case.counters['launch_ratio']:.3f}",
            *(
                f"{case.counters[key]:.3f}" if key in case.counters else ""
                for key in ("header_only_ratio", "split_ratio", "learnt_ratio", "control_ratio")
            ),
        )
        for run in runs
        for case in run.select("launch_cost/", "launch_ratio")
    ]
    plans = [
        (run.title, case.name.partition("/")[2], f"{case.counters['plan_ns']:.0f}")
        for run in runs
        for case in run.select("plan_cost/", "plan_ns")
    ]
    products = [
        (run.title, *(f"{case.counters.get(key, 0):,.0f}" for key in ("gemm_ns", "cublas_ns")))
        for run in runs
        for case in run.select("gemm_cost/", "gemm_ns")
    ]
    tables = [
        Table(
            (
                "run",
                "launch",
                "<<<>>>, ns",
                "lf::launch over it",
                "header-only",
                "split",
                "learnt",
                "itself over it",
            ),
            launches,
        ),
        Table(("run", "plan", "ns"), plans),
        Table(("run", "lf::gemm, ns", "cuBLAS, ns"), products),
    ]
    text = (
        "The host's time for a warm call. The ratio of <<<>>> to itself is the method's own noise."
    )
    filled = [table for table in tables if table.rows]
    return Section("Host cost", text, tables=filled) if filled else None
