"""Reads a result file's JSON, and its fields. Whatever is damaged is named."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class ReportError(Exception):
    """Something that the user can put right. The message says what."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e30


def field(owner: Any, name: str, kind: type[T]) -> T:  # noqa: ANN401
    value = owner.get(name) if isinstance(owner, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f'"{name}" is missing, or is not a {kind.__name__}')
    return value


def number(owner: Any, name: str) -> float:  # noqa: ANN401
    value = owner.get(name) if isinstance(owner, dict) else None
    if value is None or not is_number(value):
        raise ValueError(f'"{name}" is missing, or is not a finite number from 0 up')
    return float(value)


def printable(words: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in words[:300])


def text(owner: Any, name: str) -> str:  # noqa: ANN401
    return printable(field(owner, name, str))


def check_version(path: Path, version: float, known: int) -> None:
    if version != known:
        raise ReportError(f"{path} has format version {version:g}, and this report knows {known}.")


def read_file(path: Path, read: Callable[[Path, Any], T]) -> T:
    try:
        return read(path, json.loads(path.read_bytes()))
    except OSError as failure:
        raise ReportError(f"Cannot read {path}: {failure.strerror}.") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as failure:
        raise ReportError(f"{path} is cut short, or is not JSON: {failure}.") from None
    except ValueError as failure:
        raise ReportError(f"{path} is damaged: {failure}.") from None
