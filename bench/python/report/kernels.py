"""The kernels against their yardsticks: the memory floor, and copying."""

from collections.abc import Sequence
from statistics import geometric_mean

from report.document import Plot, Section, Table
from report.drawing import add_legend, colour_of, draw_bars, panels
from report.results import Run

_MEMORY_BOUND = {
    "upsampling forward": "upsample/standard/forward/",
    "upsampling backward": "upsample/standard/backward/",
    "awkward shapes forward": "upsample/awkward/forward/",
    "awkward shapes backward": "upsample/awkward/backward/",
    "other ratios forward": "upsample/ratios/forward/",
    "other ratios backward": "upsample/ratios/backward/",
    "held-out shapes forward": "upsample/held_out/forward/",
    "held-out shapes backward": "upsample/held_out/backward/",
    "sum": "reduce/sum/",
    "softmax": "reduce/softmax/",
}


def _shares(run: Run, label: str) -> list[float]:
    cases = run.select(_MEMORY_BOUND[label], "share_of_floor")
    return [share for case in cases if (share := case.counters["share_of_floor"])]


def memory_floor(runs: Sequence[Run]) -> Section | None:
    labels = [label for label in _MEMORY_BOUND if any(_shares(run, label) for run in runs)]
    shown = [run for run in runs if any(_shares(run, label) for label in labels)]
    if not shown:
        return None
    figure, (axes,) = panels(1, 1, 0.4 + len(labels) * (0.15 + 0.13 * len(shown)))
    for place, run in enumerate(shown):
        for row, label in enumerate(labels):
            if shares := _shares(run, label):
                height = row - 0.35 + 0.7 * (place + 0.5) / len(shown)
                axes.plot(
                    shares, [height] * len(shares), ".", color=colour_of(run, runs), alpha=0.6
                )
                axes.plot(geometric_mean(shares), height, "|", color="black", markersize=8)
    axes.axvline(1, color="#999999", linewidth=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="share of a copy's speed", ylim=(len(labels) - 0.5, -0.5))
    axes.set_xlim(left=0)
    add_legend(figure, shown, runs)

    def cell(shares: Sequence[float]) -> str:
        return f"{geometric_mean(shares):.0%} (worst {min(shares):.0%})" if shares else ""

    rows = [(label, *(cell(_shares(run, label)) for run in shown)) for label in labels]
    return Section(
        "Share of the memory floor",
        "The floor is the time to copy a kernel's input and output bytes on the same GPU, with a "
        "cold L2 cache. A dot is a case, and the stroke their geometric mean. A kernel that only "
        "reads, or need not read all of its input, can pass the floor.",
        [Plot.of("memory-floor", "Each case's share of the memory floor", figure)],
        [Table(("", *(run.title for run in shown)), rows)],
    )


def mapped_memory(runs: Sequence[Run]) -> Section | None:
    ratios: dict[str, dict[str, float]] = {}
    rows = []
    for run in runs:
        for case in run.select("mapped/", "mapped_us"):
            mapped, copied = case.counters["mapped_us"], case.counters.get("copied_us", 0)
            size = f"{int(case.part(2)) // 1024:,} KB" if case.part(2).isdecimal() else case.part(2)
            label = f"{case.part(1).replace('_', ' ')}, {size}"
            rows.append((run.title, label, f"{copied:,.1f}", f"{mapped:,.1f}"))
            if mapped:
                ratios.setdefault(run.title, {})[label] = copied / mapped
    if not ratios:
        return None
    labels = sorted(
        dict.fromkeys(k for own in ratios.values() for k in own), key=lambda k: k.split(",")[0]
    )
    figure, (axes,) = panels(1, 1, 0.6 + 0.17 * len(labels) * len(ratios))
    draw_bars(axes, labels, ratios, runs, ".2f")
    axes.axvline(1, color="#999999", linewidth=1, zorder=0)
    axes.set_xlabel("speed in mapped memory over speed with copies")
    add_legend(figure, [run for run in runs if run.title in ratios], runs)
    return Section(
        "Mapped memory",
        "From an input in pinned host memory to a result there: with copies to device memory and "
        "back, or with the kernel working on the host's memory in place. The filter reads each "
        "input once, or 25 times. This is where integrated GPUs differ.",
        [Plot.of("mapped-memory", "Mapped memory's speed over that of copying", figure)],
        [Table(("run", "filter", "with copies, µs", "mapped, µs"), rows)],
    )
