"""`torch.matmul`, with products of CUDA matrices taken over."""

import math
from typing import Optional

import torch

# Bound now, so that a program may put our function in its place.
from torch import matmul as pytorch_matmul

from launchfit.torch._library import load
from launchfit.torch._tensors import suits_our_ops


def _are_matrices_that_agree(left: torch.Tensor, right: torch.Tensor) -> bool:
    batches = zip(reversed(left.shape[:-2]), reversed(right.shape[:-2]))
    return (
        min(left.dim(), right.dim()) >= 2
        and left.shape[-1] == right.shape[-2]
        and all(one == other or one == 1 or other == 1 for one, other in batches)
        and left.device == right.device
        and (left.dtype == right.dtype or torch.is_autocast_enabled())
    )


def _as_batch(tensor: torch.Tensor, batch: torch.Size) -> torch.Tensor:
    rows, columns = tensor.shape[-2:]
    return tensor.expand(*batch, rows, columns).reshape(math.prod(batch), rows, columns)


def matmul(
    input: torch.Tensor, other: torch.Tensor, *, out: Optional[torch.Tensor] = None
) -> torch.Tensor:
    """As `torch.matmul`.

    Floating-point CUDA tensors of two or more dimensions run launchfit's kernels. Every other call
    goes to PyTorch, and so do malformed ones, which get its errors.
    """
    if not (
        out is None
        and suits_our_ops(input)
        and suits_our_ops(other)
        and _are_matrices_that_agree(input, other)
    ):
        return pytorch_matmul(input, other, out=out)

    load("matmul")
    op = torch.ops.launchfit.matmul.default
    if other.dim() == 2:
        # One tall product, and so also one for the gradient of `other`.
        batch = input.shape[:-2]
        left, right = input.flatten(0, -2), other
    else:
        batch = torch.broadcast_shapes(input.shape[:-2], other.shape[:-2])
        left, right = _as_batch(input, batch), _as_batch(other, batch)
    product: torch.Tensor = op(left, right)
    return product if len(batch) == 0 else product.view(*batch, input.shape[-2], other.shape[-1])
