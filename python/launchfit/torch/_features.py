"""What the installed PyTorch has. JetPack 4 stops at PyTorch 1.10, and JetPack 5 at 2.1."""

import re
from typing import Callable, Tuple, TypeVar, cast

import torch

Version = Tuple[int, ...]
Function = TypeVar("Function", bound=Callable[..., object])


def version_in(text: str) -> Version:
    """The first two numbers: (2, 1) for NVIDIA's "2.1.0a0+41361538.nv23.06"."""
    return tuple(int(number) for number in re.findall(r"\d+", text)[:2])


def version_text(version: Version) -> str:
    return ".".join(str(number) for number in version)


VERSION = version_in(torch.__version__)
MIN_VERSIONS = {"interpolate": (1, 10), "matmul": (2, 1)}

if min(MIN_VERSIONS.values()) > VERSION:
    raise ImportError(
        f"launchfit.torch needs PyTorch {version_text(min(MIN_VERSIONS.values()))} or later, "
        f"and this is {torch.__version__}. launchfit.get_include() works with any."
    )

HAS_COMPILER = VERSION >= (2, 1)
HAS_COMPLIANCE_TAG = VERSION >= (2, 2)
HAS_IS_COMPILING = VERSION >= (2, 3)
HAS_NESTED_TENSORS = VERSION >= (1, 12)
HAS_FUNCTION_TRANSFORMS = VERSION >= (1, 13)
HAS_BFLOAT16 = version_in(torch.version.cuda or "0") >= (11, 0)


def run_while_compiling(function: Function) -> Function:
    """Has torch.compile call the function as it traces, and leave it out of the graph."""
    if not HAS_COMPILER:
        return function
    return cast(Function, torch.compiler.assume_constant_result(function))
