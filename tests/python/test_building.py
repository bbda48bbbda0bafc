"""The build on first use, each time from an empty cache."""

import pytest
from programs import finish, run, start

LOAD = """
import torch, launchfit.torch
launchfit.torch.load("interpolate")
image = torch.empty(1, 2, 3, 4, device="meta")
print(torch.ops.launchfit.upsample_bilinear2d(image, [5, 6], True).shape)
"""
DIE_WHILE_BUILDING = """
import os, torch.utils.cpp_extension
torch.utils.cpp_extension._run_ninja_build = lambda *_, **__: os._exit(9)
"""
LOADED = "torch.Size([1, 2, 5, 6])"
BUILDING = "launchfit: building interpolate"


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"CUDA_VISIBLE_DEVICES": "", "TORCH_CUDA_ARCH_LIST": ""}, "found no CUDA GPU"),
        (
            {"CUDA_HOME": "/no/toolkit"},
            "needs nvcc to build its ops, and found none in /no/toolkit",
        ),
        ({"CXX": "no-such-compiler"}, "no-such-compiler is missing"),
        ({"TORCH_CUDA_ARCH_LIST": "0.1"}, "Unknown CUDA arch"),
        ({"TORCH_EXTENSIONS_DIR": "/dev/null/cache"}, "set TORCH_EXTENSIONS_DIR"),
    ],
)
def test_a_build_that_cannot_work_says_why_and_caches_nothing(tmp_path, environment, cause):
    output = run(LOAD, status=1, **{"TORCH_EXTENSIONS_DIR": tmp_path, **environment})
    assert cause in output.split("BuildError: ")[-1]
    assert not list(tmp_path.glob("launchfit/*.so"))


def test_ranks_that_start_together_build_once_even_after_a_killed_build(tmp_path):
    run(DIE_WHILE_BUILDING + LOAD, status=9, TORCH_EXTENSIONS_DIR=tmp_path)
    assert list(tmp_path.glob("launchfit/*.build/lock"))

    ranks = [start(LOAD, TORCH_EXTENSIONS_DIR=tmp_path) for _ in range(3)]
    outputs = [finish(rank) for rank in ranks]
    assert all(LOADED in output for output in outputs)
    assert sum(BUILDING in output for output in outputs) == 1

    without_nvcc = run(LOAD, TORCH_EXTENSIONS_DIR=tmp_path, CUDA_HOME="/no/toolkit")
    assert LOADED in without_nvcc
    assert BUILDING not in without_nvcc

    (library,) = tmp_path.glob("launchfit/*.so")
    library.write_text("damaged")
    assert f"cannot use {library}" in run(LOAD, status=1, TORCH_EXTENSIONS_DIR=tmp_path)
