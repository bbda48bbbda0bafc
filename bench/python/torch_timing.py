"""Times PyTorch's work as the C++ suites time memory-bound kernels."""

import sys
from collections.abc import Callable

import torch


def gpu_and_pytorch() -> str:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a GPU.")
    return f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"


def cold_seconds(enqueue: Callable[[], object]) -> float:
    """The GPU's time, with the L2 full of unrelated dirty lines and the host's time hidden."""
    l2_bytes = torch.cuda.get_device_properties().L2_cache_size
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.empty(4 * l2_bytes, dtype=torch.uint8, device="cuda").zero_()
    torch.cuda._sleep(4_000_000)
    start.record()
    enqueue()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / 1e3
