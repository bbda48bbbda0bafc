"""Which tensors our ops take. The rest go to PyTorch."""

import torch
from torch.autograd.forward_ad import unpack_dual

_DTYPES = (torch.float32, torch.float16, torch.bfloat16, torch.float64)


def suits_our_ops(tensor: torch.Tensor) -> bool:
    """Subclasses, `torch.func`, forward-mode AD and `jit.trace` know only PyTorch's own ops."""
    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and tensor.is_cuda
        and tensor.dtype in _DTYPES
        and tensor.layout == torch.strided
        and not tensor.is_nested
        and not torch._C._are_functorch_transforms_active()
        and not torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]
        and unpack_dual(tensor).tangent is None
    )
