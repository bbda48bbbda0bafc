"""What the plots have in common."""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from report.results import Run

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777")

mpl.rcParams.update(
    {
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "hatch.color": "white",
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "launchfit",  # The same results give the same files.
        "text.parse_math": False,  # A GPU's name may hold a dollar sign.
    }
)


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`height` is in inches, for each row."""
    rows = -(-count // columns)
    figure = Figure(figsize=(10, 0.7 + height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def colour_of(run: Run, runs: Sequence[Run]) -> str:
    return COLOURS[runs.index(run) % len(COLOURS)]


def hatch_of(run: Run) -> str:
    return "///" if run.is_emulated else ""


def add_legend(figure: Figure, shown: Sequence[Run], runs: Sequence[Run]) -> None:
    patches = [Patch(facecolor=colour_of(run, runs), hatch=hatch_of(run)) for run in shown]
    figure.legend(patches, [run.title for run in shown], loc="outside upper center", ncols=4)


def draw_bars(
    axes: Axes,
    labels: Sequence[str],
    values: Mapping[str, Mapping[str, float]],
    runs: Sequence[Run],
    style: str,
) -> None:
    """A group of bars for each label, with a bar for each run that has `values[title][label]`."""
    shown = [run for run in runs if run.title in values]
    thickness = 0.8 / max(len(shown), 1)
    for place, run in enumerate(shown):
        own = values[run.title]
        rows = [row for row, label in enumerate(labels) if label in own]
        bars = axes.barh(
            [row - 0.4 + (place + 0.5) * thickness for row in rows],
            [own[labels[row]] for row in rows],
            thickness,
            color=colour_of(run, runs),
            hatch=hatch_of(run),
        )
        axes.bar_label(
            bars,
            [format(own[labels[row]], style) for row in rows],
            padding=2,
            fontsize=7,
            bbox={"color": "white", "pad": 0},
        )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.margins(x=0.15)
