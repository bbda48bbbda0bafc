"""Finds the C++ sources: inside an installed package, or around it in a checkout."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "native" if (_PACKAGE / "native").is_dir() else _PACKAGE.parents[1]


def version() -> str:
    config = (ROOT / "include/launchfit/model/config.hpp").read_text(encoding="utf-8")
    return ".".join(re.findall(r"^#define LAUNCHFIT_VERSION_\w+ (\d+)", config, re.MULTILINE))
