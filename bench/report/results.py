"""Reads the files that the benchmarks write."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

FORMAT = 1
T = TypeVar("T")


class ReportError(Exception):
    """Something that the user can put right. The message says what."""


@dataclass(frozen=True)
class Case:
    name: str
    counters: dict[str, float]
    note: str

    def part(self, index: int) -> str:
        """One of the name's parts between slashes, or nothing."""
        parts = self.name.split("/")
        return parts[index] if index < len(parts) else ""


@dataclass(frozen=True)
class Run:
    path: Path
    title: str
    """Names the run everywhere, and says so if it is emulated."""
    gpu: str
    is_emulated: bool
    is_integrated: bool
    sm_count: int
    confined_sms: int
    registers_per_block: int
    shared_bytes: int
    copy_bytes_per_second: float
    provenance: str
    cases: dict[str, Case]
    not_measured: dict[str, str]

    def select(self, prefix: str, counter: str) -> list[Case]:
        return [
            c for c in self.cases.values() if c.name.startswith(prefix) and counter in c.counters
        ]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e30


def _field(owner: Any, name: str, kind: type[T]) -> T:  # noqa: ANN401
    value = owner.get(name) if isinstance(owner, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f'"{name}" is missing, or is not a {kind.__name__}')
    return value


def _number(owner: Any, name: str) -> float:  # noqa: ANN401
    value = owner.get(name) if isinstance(owner, dict) else None
    if value is None or not _is_number(value):
        raise ValueError(f'"{name}" is missing, or is not a finite number from 0 up')
    return float(value)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:300])


def _text(owner: Any, name: str) -> str:  # noqa: ANN401
    return _printable(_field(owner, name, str))


def _read_cases(rows: list[Any]) -> tuple[dict[str, Case], dict[str, str]]:
    cases: dict[str, Case] = {}
    not_measured: dict[str, str] = {}
    for row in rows:
        name = re.sub(r"/(iterations:\d+|repeats:\d+|manual_time)", "", _text(row, "name"))
        if row.get("run_type") == "aggregate" or "summary" in name.split("/"):
            continue
        if row.get("error_occurred"):
            not_measured[name] = _text(row, "error_message")
            continue
        _number(row, "real_time")  # A row without its time is damaged.
        counters = {
            _printable(key): float(value) for key, value in row.items() if _is_number(value)
        }
        note = _text(row, "label") if "label" in row else ""
        cases[name] = Case(name, counters, note)
    return cases, not_measured


def _provenance(context: dict[str, Any], about: dict[str, Any]) -> str:
    versions = _field(about, "versions", dict)
    facts = [f"{_printable(name)} {_text(versions, name)}" for name in versions]
    facts += [
        f"{key.replace('_', ' ')} {_text(about, key)}"
        for key in ("commit", "power_mode")
        if about.get(key)
    ]
    facts += [f"--{flag}" for flag in ("long", "tuned") if about.get(flag)]
    return ", ".join([_text(context, "date")[:10], *facts])


def _read_run(path: Path, document: Any) -> Run:  # noqa: ANN401
    context = _field(document, "context", dict)
    if "launchfit" not in context:
        raise ReportError(f"{path} does not describe its GPU. Write it with scripts/bench.")
    about = _field(context, "launchfit", dict)
    if (version := _number(about, "format")) != FORMAT:
        raise ReportError(f"{path} has format version {version:g}, and this report knows {FORMAT}.")

    gpu = _text(about, "gpu")
    emulated = about.get("emulated")
    limits = _field(about, "limits", dict)
    cases, not_measured = _read_cases(_field(document, "benchmarks", list))
    if not cases:
        raise ReportError(f"{path} holds no measured case.")
    return Run(
        path=path,
        title=gpu if emulated is None else f"{_text(emulated, 'profile')} (emulated)",
        gpu=gpu,
        is_emulated=emulated is not None,
        is_integrated=_field(about, "integrated", bool),
        sm_count=math.floor(_number(limits, "sm_count")),
        confined_sms=0 if emulated is None else math.floor(_number(emulated, "confined_sms")),
        registers_per_block=math.floor(_number(limits, "registers_per_block")),
        shared_bytes=math.floor(_number(limits, "shared_bytes_opt_in")),
        copy_bytes_per_second=_number(about, "copy_bytes_per_second"),
        provenance=_provenance(context, about),
        cases=cases,
        not_measured=not_measured,
    )


def read_run(path: Path) -> Run:
    try:
        return _read_run(path, json.loads(path.read_bytes()))
    except OSError as failure:
        raise ReportError(f"Cannot read {path}: {failure.strerror}.") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as failure:
        raise ReportError(f"{path} is cut short, or is not JSON: {failure}.") from None
    except ValueError as failure:
        raise ReportError(f"{path} is damaged: {failure}.") from None


def shared_cases(runs: Sequence[Run]) -> set[str]:
    return set.intersection(*(set(run.cases) for run in runs))


def read_runs(paths: Sequence[Path]) -> list[Run]:
    runs = [read_run(path) for path in paths]
    if not shared_cases(runs):
        held = (
            f"{run.path} has {', '.join(sorted({c.part(0) for c in run.cases.values()}))}"
            for run in runs
        )
        raise ReportError(
            f"These runs share no case, so they cannot be compared: {'; '.join(held)}."
        )
    titles = Counter(run.title for run in runs)
    return [
        replace(run, title=f"{run.title}, run {place}") if titles[run.title] > 1 else run
        for place, run in enumerate(runs, start=1)
    ]
