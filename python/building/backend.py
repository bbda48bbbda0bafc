"""The build back end: scikit-build-core, or setup.py for a Python that is too old for that."""

import importlib
import sys
from typing import Any

_BACKEND = "scikit_build_core.build" if sys.version_info >= (3, 8) else "setuptools.build_meta"

# A module can stand in for another with __getattr__ only from Python 3.7 on.
_hooks: Any = importlib.import_module(_BACKEND)
globals().update(
    (name, getattr(_hooks, name))
    for name in dir(_hooks)
    if name.startswith(("build_", "get_requires_"))
)
