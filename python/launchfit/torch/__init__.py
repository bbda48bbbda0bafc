"""Drop-in PyTorch ops on launchfit's kernels. They are compiled on first use, and cached."""

from launchfit.torch._interpolate import interpolate
from launchfit.torch._library import load
from launchfit.torch._matmul import matmul
from launchfit.torch._toolchain import BuildError

__all__ = ["BuildError", "interpolate", "load", "matmul"]
