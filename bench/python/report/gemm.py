"""GEMM against cuBLAS, against its instruction's rate, and against an exact sum."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from report.document import Plot, Section, Table
from report.drawing import add_legend, draw_bars, panels
from report.results import Case, Run


def _product(name: str) -> str:
    """Gives 4096³ NT for gemm/half/4096x4096x4096/NT."""
    return re.sub(r"\b(\d+)x\1x\1\b", r"\1³", " ".join(name.split("/")[2:]))


def _speeds(
    shown: Sequence[Run], cases_of: Callable[[Run], list[Case]], counters: Sequence[str]
) -> Table:
    """A row for each product and a column for each run, with those counters and cuBLAS's."""

    def cell(case: Case | None) -> str:
        if case is None or "tflops" not in case.counters:
            return ""
        ours = " / ".join(f"{case.counters[key]:.3g}" for key in counters if key in case.counters)
        rival = case.counters.get("cublas_tflops")
        speed = ours + (f" ({rival:.3g})" if rival else "")
        return speed + (", reduced" if "reduced to" in case.note else "")

    names = dict.fromkeys(case.name for run in shown for case in cases_of(run))
    rows = [
        (f"{name.split('/')[1]} {_product(name)}", *(cell(run.cases.get(name)) for run in shown))
        for name in names
    ]
    return Table(("", *(run.title for run in shown)), rows)


def _medians_against_cublas(shown: Sequence[Run]) -> Table:
    rows = []
    for run in shown:
        by_type: dict[str, list[float]] = {}
        for case in run.select("gemm/", "share_of_cublas"):
            if case.part(3) == "NN" and (share := case.counters["share_of_cublas"]):
                by_type.setdefault(case.part(1), []).append(share)
        rows += [
            (run.title, kind, f"{median(shares):.2f}", f"{min(shares):.2f}")
            for kind, shares in by_type.items()
        ]
    return Table(("run", "type", "speed over cuBLAS's, NN: median", "worst"), rows)


def _against_cublas(shown: Sequence[Run], runs: Sequence[Run]) -> Plot:
    cases = {run.title: run.select("gemm/", "share_of_cublas") for run in shown}
    types = list(dict.fromkeys(case.part(1) for own in cases.values() for case in own))
    figure, grid = panels(len(types), 2, 1.2 + 0.9 * len(shown))
    for axes, kind in zip(grid, types, strict=True):
        values = {
            title: {
                _product(c.name): c.counters["share_of_cublas"] for c in own if c.part(1) == kind
            }
            for title, own in cases.items()
        }
        draw_bars(
            axes,
            list(dict.fromkeys(k for own in values.values() for k in own)),
            values,
            runs,
            ".2f",
        )
        axes.axvline(1, color="#999999", linewidth=1, zorder=0)
        axes.set_title(f"{kind}: speed over cuBLAS's")
    add_legend(figure, shown, runs)
    return Plot.of("gemm", "GEMM's speed over that of cuBLAS", figure)


def large_products(runs: Sequence[Run]) -> Section | None:
    shown = [run for run in runs if run.select("gemm/", "tflops")]
    if not shown:
        return None
    with_rival = [run for run in shown if run.select("gemm/", "share_of_cublas")]
    return Section(
        "GEMM",
        "TFLOP/s at m x n x k, with cuBLAS's in brackets. Float does not use TF32. An emulated run "
        "has no cuBLAS, which cannot be held to a profile's limits.",
        [_against_cublas(with_rival, runs)] if with_rival else [],
        [
            *([_medians_against_cublas(with_rival)] if with_rival else []),
            _speeds(shown, lambda run: run.select("gemm/", "tflops"), ["tflops"]),
        ],
    )


_LAYER_GROUPS = ("gemm_layers", "gemm_deep", "gemm_skinny", "gemm_held_out", "gemm_batches")


def _layer_cases(run: Run) -> list[Case]:
    return [case for group in _LAYER_GROUPS for case in run.select(f"{group}/", "tflops")]


def _layers_against_cublas(shown: Sequence[Run]) -> list[Table]:
    rows = []
    for run in shown:
        compared = {
            f"{group.removeprefix('gemm_').replace('_', ' ')}, {kind}": [
                case.counters["share_of_cublas"]
                for case in run.select(f"{group}/{kind}/", "share_of_cublas")
            ]
            for group in _LAYER_GROUPS
            for kind in ("float", "half")
        }
        for counter, label in (
            ("tflops_without_workspace", "deep, without a workspace"),
            ("tflops_in_graph", "deep, without one, in a graph"),
        ):
            compared[label] = [
                case.counters[counter] / rival
                for case in run.select("gemm_deep/", counter)
                if (rival := case.counters.get("cublas_tflops"))
            ]
        rows += [
            (run.title, label, f"{median(shares):.2f}", f"{min(shares):.2f}")
            for label, shares in compared.items()
            if shares
        ]
    return [Table(("run", "", "speed over cuBLAS's: median", "worst"), rows)] if rows else []


def layers(runs: Sequence[Run]) -> Section | None:
    shown = [run for run in runs if _layer_cases(run)]
    if not shown:
        return None
    return Section(
        "GEMM at small batches",
        "TFLOP/s at m x n x k, and for a batch its count. Where k is split, the figure after the "
        "stroke is without a workspace. cuBLAS's is in brackets.",
        [],
        [
            *_layers_against_cublas(shown),
            _speeds(shown, _layer_cases, ["tflops", "tflops_without_workspace"]),
        ],
    )


def errors(runs: Sequence[Run]) -> Section | None:
    keys = ("error", "worst_variant_error", "cublas_error")
    rows = [
        (
            run.title,
            f"{case.part(1)}, k = {case.part(2)}",
            *(f"{case.counters[key]:.1e}" if key in case.counters else "" for key in keys),
        )
        for run in runs
        for case in run.select("gemm_error/", "error")
    ]
    if not rows:
        return None
    return Section(
        "GEMM's error",
        "The largest relative error of 16 elements of a long product of positive numbers.",
        [],
        [Table(("run", "", "lf::gemm", "its worst variant", "cuBLAS"), rows)],
    )


def mma(runs: Sequence[Run]) -> Section | None:
    rows = [
        (
            run.title,
            case.note,
            *(f"{case.counters.get(key, 0):.3g}" for key in ("tflops", "mma_tflops")),
        )
        for run in runs
        for case in run.select("gemm_mma/", "tflops")
    ]
    if not rows:
        return None
    return Section(
        "GEMM by mma.sync",
        "TFLOP/s of the kernel that an Orin runs, beside a loop of nothing but its instruction.",
        [],
        [Table(("run", "kernel", "GEMM", "mma.sync alone"), rows)],
    )
