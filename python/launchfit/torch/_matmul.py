"""`torch.matmul`, with products of CUDA matrices taken over."""

import math
from typing import Optional, Sequence

import torch

# Bound now, so that a program may put our function in its place.
from torch import matmul as pytorch_matmul

from launchfit.torch._features import HAS_COMPLIANCE_TAG, MIN_VERSIONS, VERSION
from launchfit.torch._library import load
from launchfit.torch._tensors import suits_our_ops


def _flops(left: Sequence[int], right: Sequence[int], **_others: object) -> int:
    return 2 * math.prod(left) * right[-1]


def _declare_op() -> "torch.library.Library":
    """A flop counter takes the formulas that exist when it is made, which may be before the op's
    first call. So the op is declared on import, and matmul.cpp only implements it."""
    from torch.utils import flop_counter

    library = torch.library.Library("launchfit", "FRAGMENT")
    newer = {"tags": (torch.Tag.pt2_compliant_tag,)} if HAS_COMPLIANCE_TAG else {}
    library.define("matmul(Tensor input, Tensor other) -> Tensor", **newer)
    if hasattr(flop_counter, "flop_mapping"):  # PyTorch 2.1.
        flop_counter.flop_mapping[torch.ops.launchfit.matmul] = _flops
    else:
        flop_counter.register_flop_formula(torch.ops.launchfit.matmul)(_flops)
    return library


if MIN_VERSIONS["matmul"] <= VERSION:
    _declaration = _declare_op()  # The op lasts as long as this does.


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


def _as_rows(tensor: torch.Tensor) -> torch.Tensor:
    """One tall matrix, for one product with a matrix that the whole batch shares."""
    return tensor.flatten(0, -2)


def _is_one_matrix(tensor: torch.Tensor) -> bool:
    return all(size == 1 for size in tensor.shape[:-2])


def _would_be_copied(shared: torch.Tensor) -> bool:
    """Whether its gradient, or its cast, would be made once for each product of the batch."""
    return (shared.requires_grad and torch.is_grad_enabled()) or torch.is_autocast_enabled()


def _product(left: torch.Tensor, right: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    """As in `torch.matmul`, it is no view to autograd, which would forbid some changes in place."""
    product = torch.ops.launchfit.matmul.default(left, right)
    shaped: torch.Tensor = torch.ops.aten._unsafe_view.default(product, shape)
    return shaped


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
    if input.dim() == 2 and other.dim() == 2:
        product: torch.Tensor = torch.ops.launchfit.matmul.default(input, other)
        return product
    batch = torch.broadcast_shapes(input.shape[:-2], other.shape[:-2])
    rows, columns = input.shape[-2], other.shape[-1]
    if _is_one_matrix(other):
        return _product(_as_rows(input), _as_rows(other), (*batch, rows, columns))
    if _is_one_matrix(input) and _would_be_copied(input):
        turned = _product(_as_rows(other.mT), _as_rows(input).mT, (*batch, columns, rows))
        return turned.mT.clone(memory_format=torch.contiguous_format)
    return _product(_as_batch(input, batch), _as_batch(other, batch), (*batch, rows, columns))
