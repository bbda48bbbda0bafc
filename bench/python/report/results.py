"""Reads the files that the benchmarks in C++ write."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from report import fields
from report.fields import ReportError

FORMAT = 1
_MICROSECONDS_IN = {"ns": 1e-3, "us": 1, "ms": 1e3, "s": 1e6}


@dataclass(frozen=True)
class Case:
    name: str
    microseconds: float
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


def _read_cases(rows: list[Any]) -> tuple[dict[str, Case], dict[str, str]]:
    cases: dict[str, Case] = {}
    not_measured: dict[str, str] = {}
    for row in rows:
        name = re.sub(r"/(iterations:\d+|repeats:\d+|manual_time)", "", fields.text(row, "name"))
        if row.get("run_type") == "aggregate" or "summary" in name.split("/"):
            continue
        if row.get("error_occurred"):
            not_measured[name] = fields.text(row, "error_message")
            continue
        microseconds = fields.number(row, "real_time") * _MICROSECONDS_IN.get(
            fields.text(row, "time_unit"), 0
        )
        counters = {
            fields.printable(key): float(value)
            for key, value in row.items()
            if fields.is_number(value)
        }
        note = fields.text(row, "label") if "label" in row else ""
        cases[name] = Case(name, microseconds, counters, note)
    return cases, not_measured


def _provenance(context: dict[str, Any], about: dict[str, Any]) -> str:
    versions = fields.field(about, "versions", dict)
    facts = [f"{fields.printable(name)} {fields.text(versions, name)}" for name in versions]
    facts += [
        f"{key.replace('_', ' ')} {fields.text(about, key)}"
        for key in ("commit", "power_mode")
        if about.get(key)
    ]
    facts += [f"--{flag}" for flag in ("long", "tuned") if about.get(flag)]
    return ", ".join([fields.text(context, "date")[:10], *facts])


def read_run(path: Path, document: Any) -> Run:  # noqa: ANN401
    context = fields.field(document, "context", dict)
    if "launchfit" not in context:
        raise ReportError(f"{path} does not describe its GPU. Write it with scripts/bench.")
    about = fields.field(context, "launchfit", dict)
    fields.check_version(path, fields.number(about, "format"), FORMAT)

    gpu = fields.text(about, "gpu")
    emulated = about.get("emulated")
    limits = fields.field(about, "limits", dict)
    cases, not_measured = _read_cases(fields.field(document, "benchmarks", list))
    if not cases:
        raise ReportError(f"{path} holds no measured case.")
    return Run(
        path=path,
        title=gpu if emulated is None else f"{fields.text(emulated, 'profile')} (emulated)",
        gpu=gpu,
        is_emulated=emulated is not None,
        is_integrated=fields.field(about, "integrated", bool),
        sm_count=math.floor(fields.number(limits, "sm_count")),
        confined_sms=0 if emulated is None else math.floor(fields.number(emulated, "confined_sms")),
        registers_per_block=math.floor(fields.number(limits, "registers_per_block")),
        shared_bytes=math.floor(fields.number(limits, "shared_bytes_opt_in")),
        copy_bytes_per_second=fields.number(about, "copy_bytes_per_second"),
        provenance=_provenance(context, about),
        cases=cases,
        not_measured=not_measured,
    )


def shared_cases(runs: Sequence[Run]) -> set[str]:
    return set.intersection(*(set(run.cases) for run in runs))


def comparable(runs: Sequence[Run]) -> list[Run]:
    """The same runs, with titles that tell them apart."""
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
