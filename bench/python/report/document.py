"""A report's content, and its two forms: one HTML page, or Markdown with the plots beside it."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Plot:
    name: str
    """Of its file."""
    description: str
    svg: bytes

    @staticmethod
    def of(name: str, description: str, figure: Figure) -> "Plot":
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
        return Plot(name, description, buffer.getvalue())

    @property
    def as_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    plots: Sequence[Plot] = field(default_factory=list)
    tables: Sequence[Table] = field(default_factory=list)


def as_html(sections: Sequence[Section]) -> str:
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page: jinja2.Template = jinja2.Template(template, autoescape=True, trim_blocks=True)
    return page.render(sections=sections)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", text)


def as_markdown(sections: Sequence[Section]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(_escaped, cells)) + " |"

    blocks = ["# Benchmark results", "Written by `scripts/report --plots`."]
    for section in sections:
        blocks += [f"## {section.title}", _escaped(section.text)]
        blocks += [f"![{_escaped(plot.description)}]({plot.name}.svg)" for plot in section.plots]
        for table in section.tables:
            rule = "|" + "---|" * len(table.heading)
            blocks.append("\n".join([line(table.heading), rule, *map(line, table.rows)]))
    return "\n\n".join(blocks) + "\n"
