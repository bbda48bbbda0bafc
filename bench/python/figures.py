"""What the benchmarks in Python share: they print tables, and keep them in a result file."""

import argparse
import datetime
import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

FORMAT = "launchfit-figures"
VERSION = 1

Row = tuple[str, Sequence[float]]


def number_text(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, help="a result file for scripts/report")
    parser.add_argument("--commit", default="", help="of the source, to record there")
    return parser


class Figures:
    """Writes the file again after each table, so that a later failure loses nothing."""

    def __init__(self, title: str, machine: str, arguments: argparse.Namespace) -> None:
        self._path: Path | None = arguments.out
        self._tables: list[dict[str, object]] = []
        self._document = {
            "format": FORMAT,
            "version": VERSION,
            "title": title,
            "machine": machine,
            "date": datetime.date.today().isoformat(),
            "commit": arguments.commit,
            "tables": self._tables,
        }
        print(f"{title}: {machine}")
        if self._path and (self._path.is_dir() or not os.access(self._path.parent, os.W_OK)):
            sys.exit(f"Cannot write {self._path}: it is a folder, or is not in a writable one.")

    def add(self, heading: Sequence[str], rows: Iterable[Row]) -> None:
        """The heading has a name for the rows' labels, and then one for each of their numbers."""
        given = list(rows)
        lines = [heading, *([label, *map(number_text, numbers)] for label, numbers in given)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print()
        for label, *cells in lines:
            print(label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")

        kept = [[label, *numbers] for label, numbers in given]
        self._tables.append({"heading": list(heading), "rows": kept})
        if self._path:
            draft = self._path.with_name(self._path.name + ".partial")
            draft.write_text(json.dumps(self._document, indent=1) + "\n", encoding="utf-8")
            draft.replace(self._path)


def host_name() -> str:
    """The processor, and how many cores this process may use."""
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{len(os.sched_getaffinity(0))} cores of {next(models, os.uname().machine)}"
