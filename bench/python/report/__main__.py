"""Writes one self-contained HTML page that compares benchmark results."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from report import gemm, kernels, launches, other_suites, overview, policies
from report.document import Section, as_html, as_markdown
from report.fields import ReportError, read_file
from report.results import Run, comparable, read_run


def sections_of(runs: Sequence[Run]) -> list[Section]:
    makers = (
        overview.runs_section,
        overview.side_by_side,
        launches.block_sizes,
        policies.policies,
        policies.strided_work,
        policies.migrated_launches,
        policies.learning,
        kernels.memory_floor,
        gemm.large_products,
        gemm.layers,
        gemm.mma,
        gemm.errors,
        kernels.mapped_memory,
        launches.host_cost,
        overview.omissions,
    )
    return [section for make in makers if (section := make(runs))]


def read_result(path: Path, document: object) -> Run | Section:
    read = other_suites.read_section if other_suites.is_one(document) else read_run
    return read(path, document)


def report_on(paths: Sequence[Path]) -> list[Section]:
    results = [read_file(path, read_result) for path in paths]
    runs = [result for result in results if isinstance(result, Run)]
    others = [result for result in results if isinstance(result, Section)]
    return (sections_of(comparable(runs)) if runs else []) + others


def write_all(files: dict[Path, bytes]) -> None:
    """No file is replaced until all are ready."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            if path.exists() and not path.is_file():
                raise ReportError(f"Cannot write {path}: it is not a regular file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f"{path.name}.{os.getpid()}.partial")
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as failure:
        raise ReportError(f"Cannot write {path}: {failure.strerror}.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/report", description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files that scripts/bench wrote")
    parser.add_argument(
        "-o", "--out", type=Path, default=Path("report.html"), help="default: report.html"
    )
    parser.add_argument(
        "--plots",
        type=Path,
        metavar="FOLDER",
        help="also write the plots there, and the page as results.md",
    )
    given = parser.parse_args(arguments)
    try:
        if given.out.resolve() in [path.resolve() for path in given.results]:
            raise ReportError(f"{given.out} is one of the results; name another file for the page.")
        sections = report_on(given.results)
        files = {given.out: as_html(sections).encode()}
        if given.plots:
            files[given.plots / "results.md"] = as_markdown(sections).encode()
            files |= {given.plots / f"{p.name}.svg": p.svg for s in sections for p in s.plots}
        write_all(files)
    except ReportError as failure:
        print(failure, file=sys.stderr)
        return 2
    print(f"Wrote {given.out}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
