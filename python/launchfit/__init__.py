"""launchfit's C++ headers, for building extensions. The PyTorch ops are in `launchfit.torch`."""

from launchfit import _sources

__all__ = ["__version__", "get_compiled_source", "get_include"]
__version__ = _sources.version()


def get_include() -> str:
    """The folder to put on the include path, for `#include <launchfit/torch.hpp>`."""
    return str(_sources.ROOT / "include")


def get_compiled_source() -> str:
    """The one source file to add to an extension that defines `LAUNCHFIT_COMPILED`."""
    return str(_sources.ROOT / "include" / "launchfit" / "compiled.cpp")
