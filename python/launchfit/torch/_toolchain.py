"""Finds nvcc and the GPUs, and compiles an op for them."""

import configparser
import os
import shutil
import subprocess
import uuid
from pathlib import Path
from typing import List, Optional

import torch

from launchfit import get_compiled_source
from launchfit._sources import ROOT
from launchfit.torch._features import Version, version_in

# CMake reads the same file.
SOURCE_LIST = ROOT / "kernels" / "sources.ini"
_KERNELS_OF = {"interpolate": "upsample", "matmul": "gemm"}


class BuildError(RuntimeError):
    """The ops could not be compiled. The message says what is missing, or what failed."""


def _setting(name: str) -> str:
    settings = configparser.ConfigParser()
    settings.read(SOURCE_LIST, encoding="utf-8")
    return settings["kernels"][name]


def sources(op: str) -> List[Path]:
    kernels = (ROOT / "kernels" / name for name in _setting(_KERNELS_OF[op]).split())
    return [Path(__file__).with_name(f"{op}.cpp"), Path(get_compiled_source()), *kernels]


def _chosen_architectures() -> Optional[str]:
    chosen = os.environ.get("TORCH_CUDA_ARCH_LIST")
    return chosen if chosen and chosen != "native" else None


def architectures() -> str:
    """In the form of TORCH_CUDA_ARCH_LIST, which stands in for the GPUs where it is set."""
    if torch.version.cuda is None:
        raise BuildError(f"launchfit needs a CUDA build of PyTorch; this is {torch.__version__}.")
    chosen = _chosen_architectures()
    if chosen:
        return chosen
    if not torch.cuda.is_available():
        raise BuildError(
            "launchfit found no CUDA GPU to build its ops for. To build without one, name the "
            'architectures, as in TORCH_CUDA_ARCH_LIST="8.7;9.0".'
        )
    present = {torch.cuda.get_device_capability(i) for i in range(torch.cuda.device_count())}
    return ";".join(f"{major}.{minor}" for major, minor in sorted(present))


def _toolkit() -> Path:
    """Where PyTorch will look. Its own answer is in a module that takes a second to import."""
    nvcc = shutil.which("nvcc")
    beside_nvcc = Path(nvcc).parents[1] if nvcc else "/usr/local/cuda"
    return Path(os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH") or beside_nvcc)


def nvcc_version() -> Optional[Version]:
    """None if there is no nvcc that runs."""
    try:
        banner = subprocess.check_output([str(_toolkit() / "bin" / "nvcc"), "--version"])
    except (OSError, subprocess.CalledProcessError):
        return None
    return version_in(banner.decode().partition("release ")[2]) or None


def usable_version(nvcc: Version) -> Version:
    """The ops get the CUDA runtime that PyTorch has loaded, which may be older than nvcc's."""
    pytorchs = version_in(torch.version.cuda or "")
    return min(nvcc, pytorchs) if nvcc[:1] == pytorchs[:1] else nvcc


def architecture_flags(op: str, cuda: Version) -> List[str]:
    if _chosen_architectures():
        from torch.utils import cpp_extension

        flags = cpp_extension._get_cuda_arch_flags()  # It also knows names, such as Ampere.
    else:
        numbers = architectures().replace(".", "").split(";")
        flags = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in numbers]

    has_hopper_code = ROOT / "kernels" / _setting("hopper_source") in sources(op)
    if not has_hopper_code or cuda < version_in(_setting("hopper_min_cuda")):
        return flags
    # PyTorch has no flags for a single file. sm_90a code runs wherever sm_90 code does.
    hopper = _setting("hopper_flag")
    return sorted({hopper if flag.endswith("code=sm_90") else flag for flag in flags})


def check_tools(nvcc: Optional[Version]) -> Version:
    """Returns the version of nvcc, now that there is known to be one."""
    if nvcc is None:
        raise BuildError(
            f"launchfit needs nvcc to build its ops, and found none in {_toolkit()}. "
            f"Install the CUDA {torch.version.cuda} toolkit, or set CUDA_HOME to its folder."
        )
    if shutil.which("ninja") is None:
        raise BuildError(
            "launchfit needs ninja on the PATH to build its ops: pip install ninja, or "
            "sudo apt-get install ninja-build"
        )
    compiler = os.environ.get("CXX", "c++")
    if shutil.which(compiler) is None:
        raise BuildError(f"launchfit needs a C++ compiler to build its ops; {compiler} is missing.")
    return nvcc


def build_and_load(op: str, nvcc: Version, workshop: Path) -> Path:
    """Builds in that empty folder, and returns the library."""
    from torch.utils import cpp_extension  # Slow to import, and a cached library does without it.

    name = f"ops_{uuid.uuid4().hex}"  # PyTorch skips a name that it has tried, even in vain.
    cuda = usable_version(nvcc)
    flags = [
        "-O2",
        "-DLAUNCHFIT_COMPILED",
        f"-DLAUNCHFIT_CUDART_VERSION={1000 * cuda[0] + 10 * cuda[1]}",
    ]
    try:
        cpp_extension.load(
            name,
            [str(source) for source in sources(op)],
            extra_cflags=[*flags, "-fvisibility=hidden"],
            extra_cuda_cflags=[
                *flags,
                "-Xcompiler=-fvisibility=hidden",
                *architecture_flags(op, cuda),
            ],
            extra_include_paths=[str(ROOT / part) for part in (".", "include", "kernels/include")],
            build_directory=str(workshop),
            is_python_module=False,
        )
    except (RuntimeError, ValueError) as failure:
        raise BuildError(f"launchfit could not build its ops in {workshop}:\n{failure}") from None
    return workshop / f"{name}.so"  # Before 2.5, `load` does not return it.
