"""Fails on an #include that goes against the table of layers in docs/architecture.md.

A row's first cell has its paths. Its last lists the other rows that it may include, each by the end
of its first path: `model/` is that row alone, and "all up to `model/`" adds those above it.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CHECKED = ("include", "kernels", "support", "src", "bench")
INCLUDE_FOLDERS = ("", "include", "kernels/include")


class Layers:
    def __init__(self, page: str) -> None:
        table = page.split("\n## Layers\n")[1].split("\n## ")[0]
        rows = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("| `")]
        self.paths = [re.findall("`(.*?)`", row[0]) for row in rows]
        self.allowed = [{place, *self.rows_in(row[-1], place)} for place, row in enumerate(rows)]

    def rows_in(self, cell: str, own: int) -> Iterator[int]:
        for is_range, name in re.findall("(all up to )?`(.*?)`", cell):
            above = [row for row in range(own) if f"/{self.paths[row][0]}".endswith(f"/{name}")]
            if len(above) != 1:
                sys.exit(f"The row of {self.paths[own][0]} names {name}, which is not a row above.")
            yield from range(0 if is_range else above[0], above[0] + 1)

    def row_of(self, file: str) -> int | None:
        matches = [
            (len(path), row)
            for row, paths in enumerate(self.paths)
            for path in paths
            if file == path or (path.endswith("/") and file.startswith(path))
        ]
        return max(matches)[1] if matches else None


def includes_of(source: Path, root: Path) -> Iterator[tuple[int, str]]:
    """Those that are files of the repository, with their lines."""
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), start=1):
        name = re.match(r'\s*#\s*include\s*["<](.*?)[">]', line)
        for folder in (source.parent, *(root / each for each in INCLUDE_FOLDERS)):
            if name and (folder / name[1]).is_file():
                yield number, (folder / name[1]).resolve().relative_to(root).as_posix()
                break


def faults_in(root: Path) -> Iterator[str]:
    layers = Layers((root / "docs/architecture.md").read_text(encoding="utf-8"))
    for source in sorted(path for top in CHECKED for path in (root / top).rglob("*")):
        if source.suffix not in (".hpp", ".cpp", ".cu"):
            continue
        file = source.relative_to(root).as_posix()
        row = layers.row_of(file)
        if row is None:
            yield f"{file}: it is in no layer of docs/architecture.md"
            continue
        for line, header in includes_of(source, root):
            if layers.row_of(header) not in layers.allowed[row]:
                yield f"{file}:{line}: its layer may not include {header}"


if __name__ == "__main__":
    faults = list(faults_in(Path(sys.argv[1]).resolve()))
    print("\n".join(faults) or "Every include keeps to its layer.")
    sys.exit(1 if faults else 0)
