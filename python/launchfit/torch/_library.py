"""Compiles the ops against the installed PyTorch, once, and loads them."""

import hashlib
import os
import platform
import shutil
import sys
import threading
import uuid
from pathlib import Path

import torch
from filelock import FileLock

from launchfit._sources import ROOT

_SOURCES = (
    Path(__file__).with_name("ops.cpp"),
    ROOT / "kernels/upsample/arguments.cpp",
    ROOT / "kernels/upsample/upsample.cu",
)
_loading = threading.Lock()
_loaded = False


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


def _cached_path(architectures: str) -> Path:
    """The name changes with anything that would change the library."""
    setting = (torch.__version__, torch.version.git_version, platform.machine(), architectures)
    digest = hashlib.sha256(repr((*setting, platform.libc_ver())).encode())
    headers = (path for part in ("include", "kernels") for path in (ROOT / part).rglob("*.hpp"))
    for path in (*_SOURCES, *sorted(headers)):
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torch_extensions")
    folder = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or cache, "launchfit").absolute()
    return folder / f"ops-{digest.hexdigest()[:16]}.so"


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


def _build_and_load(library: Path, architectures: str) -> None:
    """The caller holds the lock. `library` appears whole or not at all."""
    from torch.utils import cpp_extension

    _check_tools()
    print(
        f"launchfit: building its ops for PyTorch {torch.__version__} and compute capability "
        f"{architectures}. That takes about a minute, once; they are kept in {library.parent}.",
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
            [str(source) for source in _SOURCES],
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


def _load() -> None:
    architectures = _architectures()
    library = _cached_path(architectures)
    try:
        if not library.exists():
            library.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(library.with_suffix(".lock")):
                if not library.exists():  # Another rank may have built it meanwhile.
                    _build_and_load(library, architectures)
                    return
        torch.ops.load_library(library)
    except OSError as failure:
        raise BuildError(
            f"launchfit cannot use {library}: {failure.__cause__ or failure}\nDelete that file "
            "if it is damaged, or set TORCH_EXTENSIONS_DIR to a folder that you may write to."
        ) from failure


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def load() -> None:
    """Registers the ops as `torch.ops.launchfit`, after building them if they are not cached.

    The first op does this by itself. Call it to choose the moment, or before loading an exported
    program that uses them. Threads and processes may all call it at once.
    """
    global _loaded
    if _loaded:
        return
    with _loading:
        if not _loaded:
            _load()
            _loaded = True
