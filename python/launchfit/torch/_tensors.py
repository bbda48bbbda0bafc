"""Which tensors our ops take. The rest go to PyTorch."""

import torch
from torch.autograd import forward_ad
from torch.overrides import has_torch_function_unary

from launchfit.torch._features import (
    HAS_BFLOAT16,
    HAS_FUNCTION_TRANSFORMS,
    HAS_IS_COMPILING,
    HAS_NESTED_TENSORS,
)

_TYPES = (torch.Tensor, torch.nn.Parameter)
_DTYPES = (torch.float32, torch.float16, torch.float64, *([torch.bfloat16] if HAS_BFLOAT16 else []))


def suits_our_ops(tensor: torch.Tensor) -> bool:
    """Subclasses, `torch.func`, forward-mode AD and `jit.trace` know only PyTorch's own ops."""
    return (
        type(tensor) in _TYPES
        and tensor.is_cuda
        and tensor.dtype in _DTYPES
        and tensor.layout == torch.strided
        and not (HAS_NESTED_TENSORS and tensor.is_nested)
        and not (HAS_FUNCTION_TRANSFORMS and torch._C._are_functorch_transforms_active())
        and not torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]
        and (forward_ad._current_level < 0 or forward_ad.unpack_dual(tensor)[1] is None)
    )


def is_eager(tensor: torch.Tensor) -> bool:
    """Whether a call may skip `torch.ops`, where torch.compile and a TorchFunctionMode watch."""
    return (
        HAS_IS_COMPILING
        and not torch.compiler.is_compiling()
        and not has_torch_function_unary(tensor)
    )
