"""Loads the ops from a cache, which it fills on first use."""

import hashlib
import importlib.util
import os
import platform
import shutil
import sys
import threading
from contextlib import contextmanager, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Dict, Iterator, Optional, Set

import torch

from launchfit._sources import ROOT
from launchfit.torch import _toolchain
from launchfit.torch._features import (
    MIN_VERSIONS,
    VERSION,
    Version,
    run_while_compiling,
    version_in,
    version_text,
)
from launchfit.torch._toolchain import BuildError

_loading = threading.Lock()
_loaded: Set[str] = set()
# The ops whose libraries are Python modules too.
bindings: Dict[str, ModuleType] = {}


def _cache_stem(op: str, architectures: str) -> Path:
    """The start of the library's path. It changes with all that would change it, but for nvcc."""
    setting = (torch.__version__, torch.version.git_version, platform.machine(), architectures)
    digest = hashlib.sha256(repr((*setting, platform.libc_ver(), EXTENSION_SUFFIXES)).encode())
    folders = (ROOT / "include", ROOT / "kernels", Path(__file__).parent)
    headers = sorted(path for folder in folders for path in folder.rglob("*.hpp"))
    for path in (_toolchain.SOURCE_LIST, *_toolchain.sources(op), *headers):
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torch_extensions")
    folder = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or cache, "launchfit").absolute()
    return folder / f"{op}-{digest.hexdigest()[:16]}"


def _cached_library(stem: Path, nvcc: Optional[Version]) -> Optional[Path]:
    """The one from the newest nvcc, unless ours is newer still, and so may build more kernels."""
    built = {
        version_in(path.name.partition("-nvcc")[2]): path
        for path in stem.parent.glob(f"{stem.name}-nvcc*.so")
    }
    return built[max(built)] if built and max(built) >= (nvcc or ()) else None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system releases it if the process is killed."""
    import fcntl  # Not on Windows, where the rest of the package still imports.

    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _import_binding(op: str, library: Path) -> None:
    """The library is already loaded, under this very path."""
    spec = importlib.util.spec_from_file_location(f"launchfit_{op}", library)
    assert spec and spec.loader
    with suppress(ImportError):  # It was built without one.
        binding = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(binding)
        bindings[op] = binding


def _build_and_load(op: str, stem: Path, architectures: str, nvcc: Version) -> None:
    """The caller holds the lock. The library appears whole or not at all."""
    print(
        f"launchfit: building {op} for PyTorch {torch.__version__} and compute capability "
        f"{architectures}. That takes a minute or more, once; it is kept in {stem.parent}.",
        file=sys.stderr,
        flush=True,
    )
    # What a killed build left behind includes a lock file that PyTorch would wait on forever.
    workshop = stem.with_suffix(".build")
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir()
    built = _toolchain.build_and_load(op, nvcc, workshop)
    _import_binding(op, built)
    os.replace(built, f"{stem}-nvcc{version_text(nvcc)}.so")
    shutil.rmtree(workshop, ignore_errors=True)


def _load(op: str) -> None:
    if MIN_VERSIONS[op] > VERSION:
        raise BuildError(
            f"launchfit's {op} needs PyTorch {version_text(MIN_VERSIONS[op])} or later, and "
            f"this is {torch.__version__}."
        )
    architectures = _toolchain.architectures()
    stem = _cache_stem(op, architectures)
    nvcc = _toolchain.nvcc_version()
    library = None
    try:
        library = _cached_library(stem, nvcc)
        if library is None:
            stem.parent.mkdir(parents=True, exist_ok=True)
            with _locked(stem.with_suffix(".lock")):
                library = _cached_library(stem, nvcc)  # Another rank may have built it meanwhile.
                if library is None:
                    _build_and_load(op, stem, architectures, _toolchain.check_tools(nvcc))
                    return
        torch.ops.load_library(str(library))
        _import_binding(op, library)
    except OSError as failure:
        raise BuildError(
            f"launchfit cannot use {library or stem.parent}: {failure.__cause__ or failure}\n"
            "Delete that file if it is damaged, or set TORCH_EXTENSIONS_DIR to a folder that you "
            "may write to."
        ) from failure


@run_while_compiling
def load(op: Optional[str] = None) -> None:
    """Registers "interpolate" or "matmul" in `torch.ops.launchfit`, building it if need be.

    With no name, it takes each op that this PyTorch is new enough for. Each is a library of its
    own, so that nobody waits for one that they do not use.

    An op's first call does this by itself. Call it to choose the moment, or before loading an
    exported program that uses the ops. Threads and processes may all call it at once.
    """
    if op in _loaded:
        return
    if op is not None and op not in MIN_VERSIONS:
        raise ValueError(f"launchfit has no op {op!r}; it has {' and '.join(MIN_VERSIONS)}.")
    available = [name for name, least in MIN_VERSIONS.items() if least <= VERSION]
    with _loading:
        for name in available if op is None else [op]:
            if name not in _loaded:
                _load(name)
                _loaded.add(name)
