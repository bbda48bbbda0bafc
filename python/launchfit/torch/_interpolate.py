"""`F.interpolate`, with bilinear resampling of CUDA tensors taken over."""

from numbers import Integral
from typing import Any, Optional, Sequence, Tuple, Union

import torch

# Bound now, so that a program may put our function in its place.
from torch.nn.functional import interpolate as pytorch_interpolate

from launchfit.torch._features import HAS_COMPILER
from launchfit.torch._library import bindings, load
from launchfit.torch._tensors import is_eager, suits_our_ops

_FACTOR_KINDS: Tuple[type, ...] = (float, int, torch.SymFloat) if HAS_COMPILER else (float, int)
_SIZE_KINDS: Tuple[type, ...] = (int, torch.SymInt, Integral) if HAS_COMPILER else (int, Integral)


def _pair(value: object, kinds: Tuple[type, ...]) -> Optional[Sequence[Any]]:
    """The value for height and width, or None unless both are of those kinds."""
    pair = value if isinstance(value, (list, tuple)) else (value, value)
    if len(pair) == 2 and isinstance(pair[0], kinds) and isinstance(pair[1], kinds):
        return pair
    return None


def _scaled(side: int, factor: float) -> int:
    scaled: int = torch.sym_int(side * factor) if HAS_COMPILER else int(side * factor)
    return scaled


def interpolate(
    input: torch.Tensor,
    size: Union[int, Sequence[int], None] = None,
    scale_factor: Union[float, Sequence[float], None] = None,
    mode: str = "nearest",
    align_corners: Optional[bool] = None,
    recompute_scale_factor: Optional[bool] = None,
    antialias: bool = False,
) -> torch.Tensor:
    """As `torch.nn.functional.interpolate`.

    `mode="bilinear"` on a floating-point CUDA tensor runs launchfit's kernels. Every other call
    goes to PyTorch, and so do arguments of the wrong form, which get its errors.
    """
    sizes: Optional[Sequence[int]] = None
    scales: Sequence[Optional[float]] = (None, None)
    if mode == "bilinear" and not antialias and suits_our_ops(input) and input.dim() == 4:
        if size is None:
            factors = _pair(scale_factor, _FACTOR_KINDS)
            if factors is not None:
                sizes = [_scaled(input.shape[2], factors[0]), _scaled(input.shape[3], factors[1])]
                scales = scales if recompute_scale_factor else factors
        elif scale_factor is None and not recompute_scale_factor:
            sizes = _pair(size, _SIZE_KINDS)

    if sizes is None:
        newer = {"antialias": antialias} if antialias else {}  # PyTorch 1.10 does not have it.
        return pytorch_interpolate(
            input, size, scale_factor, mode, align_corners, recompute_scale_factor, **newer
        )
    load("interpolate")
    if is_eager(input) and "interpolate" in bindings:
        op = bindings["interpolate"].upsample_bilinear2d
    else:
        overloads = torch.ops.launchfit.upsample_bilinear2d
        op = overloads.default if HAS_COMPILER else overloads
    result: torch.Tensor = op(input, sizes, bool(align_corners), scales[0], scales[1])
    return result
