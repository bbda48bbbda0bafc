"""The results of the benchmarks in Python, which come as finished tables."""

from pathlib import Path
from typing import Any

import figures
from report import fields, remedies
from report.document import Section, Table


def is_one(document: object) -> bool:
    return isinstance(document, dict) and document.get("format") == figures.FORMAT


def _cells(row: object, count: int) -> list[str]:
    if not isinstance(row, list) or len(row) != count or not isinstance(row[0], str):
        raise ValueError("a row does not match its table's heading")
    if not all(isinstance(cell, int | float) and fields.is_number(abs(cell)) for cell in row[1:]):
        raise ValueError("a row holds something other than finite numbers")
    return [fields.printable(row[0]), *map(figures.number_text, row[1:])]


def _table(given: object) -> Table:
    heading = [fields.printable(str(name)) for name in fields.field(given, "heading", list)]
    if not heading:
        raise ValueError("a table has no heading")
    return Table(heading, [_cells(row, len(heading)) for row in fields.field(given, "rows", list)])


def read_section(path: Path, document: Any) -> Section:  # noqa: ANN401
    fields.check_version(path, fields.number(document, "version"), figures.VERSION)
    machine, date, commit = (fields.text(document, name) for name in ("machine", "date", "commit"))
    title = fields.text(document, "title")
    tables = [_table(table) for table in fields.field(document, "tables", list)]
    plots = remedies.plots_of(tables) if title == remedies.TITLE else []
    return Section(
        title, f"{machine}; {date}{', commit ' + commit if commit else ''}.", plots, tables
    )
