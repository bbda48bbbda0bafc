"""Compiles the ops against the installed PyTorch, once, and loads them."""

import hashlib
import os
import platform
import re
import shutil
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import FileLock

from launchfit._sources import ROOT

# Each op is a library of its own, so that nobody waits for one that they do not use.
_KERNELS = {
    "interpolate": ("upsample/arguments.cpp", "upsample/upsample.cu"),
    "matmul": (
        "gemm/arguments.cpp",
        "gemm/gemm.cpp",
        "gemm/hopper.cu",
        "gemm/register_tiled.cu",
        "gemm/tensor_core.cu",
    ),
}
_loading = threading.Lock()
_loaded: set[str] = set()


class BuildError(RuntimeError):
    """The ops could not be compiled. The message says what is missing, or what failed."""


def _architectures() -> str:
    """In the form of TORCH_CUDA_ARCH_LIST, which stands in for the GPUs where it is set."""
    if torch.version.cuda is None:
        raise BuildError(f"launchfit needs a CUDA build of PyTorch; this is {torch.__version__}.")
    chosen = os.environ.get("TORCH_CUDA_ARCH_LIST")
    if chosen and chosen != "native":
        return chosen
    if not torch.cuda.is_available():
        raise BuildError(
            "launchfit found no CUDA GPU to build its ops for. To build without one, name the "
            'architectures, as in TORCH_CUDA_ARCH_LIST="8.7;9.0".'
        )
    present = {torch.cuda.get_device_capability(i) for i in range(torch.cuda.device_count())}
    return ";".join(f"{major}.{minor}" for major, minor in sorted(present))


@contextmanager
def _targeting(architectures: str) -> Iterator[None]:
    """PyTorch takes them only from its variable. wgmma exists in 9.0a code, and not in 9.0's."""
    before = os.environ.get("TORCH_CUDA_ARCH_LIST")
    chosen = re.sub(r"\b9\.0(?![a+])", "9.0a", architectures)
    os.environ["TORCH_CUDA_ARCH_LIST"] = re.sub(r"\b9\.0\+PTX|Hopper", r"9.0a;\g<0>", chosen)
    try:
        yield
    finally:
        if before is None:
            del os.environ["TORCH_CUDA_ARCH_LIST"]
        else:
            os.environ["TORCH_CUDA_ARCH_LIST"] = before


def _sources(op: str) -> list[Path]:
    kernels = (ROOT / "kernels" / name for name in _KERNELS[op])
    return [Path(__file__).with_name(f"{op}.cpp"), *kernels]


def _cached_path(op: str, architectures: str) -> Path:
    """The name changes with anything that would change the library."""
    setting = (torch.__version__, torch.version.git_version, platform.machine(), architectures)
    digest = hashlib.sha256(repr((*setting, platform.libc_ver())).encode())
    headers = (path for part in ("include", "kernels") for path in (ROOT / part).rglob("*.hpp"))
    for path in (*_sources(op), *sorted(headers)):
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torch_extensions")
    folder = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or cache, "launchfit").absolute()
    return folder / f"{op}-{digest.hexdigest()[:16]}.so"


def _check_tools() -> None:
    from torch.utils import cpp_extension  # Slow to import, and a cached library does without it.

    home = cpp_extension.CUDA_HOME
    if home is None or not Path(home, "bin", "nvcc").is_file():
        where = f" in {home}" if home else ""
        raise BuildError(
            f"launchfit needs nvcc to build its ops, and found none{where}. "
            f"Install the CUDA {torch.version.cuda} toolkit, or set CUDA_HOME to its folder."
        )
    if shutil.which("ninja") is None:
        raise BuildError("launchfit needs ninja on the PATH to build its ops: pip install ninja")
    if shutil.which(compiler := os.environ.get("CXX", "c++")) is None:
        raise BuildError(f"launchfit needs a C++ compiler to build its ops; {compiler} is missing.")


def _build_and_load(op: str, library: Path, architectures: str) -> None:
    """The caller holds the lock. `library` appears whole or not at all."""
    from torch.utils import cpp_extension

    _check_tools()
    print(
        f"launchfit: building {op} for PyTorch {torch.__version__} and compute capability "
        f"{architectures}. That takes about a minute, once; it is kept in {library.parent}.",
        file=sys.stderr,
        flush=True,
    )
    # What a killed build left behind includes a lock file that PyTorch would wait on forever.
    workshop = library.with_suffix(".build")
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir()
    try:
        built = cpp_extension.load(
            f"ops_{uuid.uuid4().hex}",  # PyTorch skips a name that it has tried, even in vain.
            [str(source) for source in _sources(op)],
            extra_cflags=["-O2", "-fvisibility=hidden"],
            extra_cuda_cflags=["-O2", "-Xcompiler=-fvisibility=hidden"],
            extra_include_paths=[str(ROOT / part) for part in (".", "include", "kernels/include")],
            build_directory=str(workshop),
            is_python_module=False,
        )
    except (RuntimeError, ValueError) as failure:
        raise BuildError(f"launchfit could not build its ops in {workshop}:\n{failure}") from None
    os.replace(built, library)
    shutil.rmtree(workshop, ignore_errors=True)


def _load(op: str) -> None:
    architectures = _architectures()
    library = _cached_path(op, architectures)
    try:
        if not library.exists():
            library.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(library.with_suffix(".lock")):
                if not library.exists():  # Another rank may have built it meanwhile.
                    with _targeting(architectures):
                        _build_and_load(op, library, architectures)
                    return
        torch.ops.load_library(library)
    except OSError as failure:
        raise BuildError(
            f"launchfit cannot use {library}: {failure.__cause__ or failure}\nDelete that file "
            "if it is damaged, or set TORCH_EXTENSIONS_DIR to a folder that you may write to."
        ) from failure


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def load(op: str | None = None) -> None:
    """Registers "interpolate", "matmul" or both in `torch.ops.launchfit`, building if need be.

    An op's first call does this by itself. Call it to choose the moment, or before loading an
    exported program that uses the ops. Threads and processes may all call it at once.
    """
    if op in _loaded:
        return
    if op is not None and op not in _KERNELS:
        raise ValueError(f"launchfit has no op {op!r}; it has {' and '.join(_KERNELS)}.")
    with _loading:
        for name in _KERNELS if op is None else (op,):
            if name not in _loaded:
                _load(name)
                _loaded.add(name)
