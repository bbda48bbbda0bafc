"""A picture of what each remedy of `launchfit run` costs."""

from collections.abc import Sequence

from report.document import Plot, Table
from report.drawing import COLOURS, panels

TITLE = "The cost of launchfit run"


def plots_of(tables: Sequence[Table]) -> list[Plot]:
    """A panel for each table that compares launchfit with a launch that was mended by hand."""
    compared = [table for table in tables if table.heading[-1] == "ratio" and table.rows]
    if not compared:
        return []
    figure, grid = panels(len(compared), len(compared), 1.4)
    for axes, table in zip(grid, compared, strict=True):
        extra = [100 * (float(row[-1].replace(",", "")) - 1) for row in table.rows]
        bars = axes.barh([row[0] for row in table.rows], extra, 0.6, color=COLOURS[0])
        axes.bar_label(bars, [f"{percent:+.1f}%" for percent in extra], padding=2)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.set_title(table.heading[0])
        axes.set_xlabel("time beyond a fix by hand, %")
    return [Plot.of("remedies", "What each remedy costs", figure)]
