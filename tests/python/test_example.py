"""examples/torch_extension, installed the way its setup.py says."""

import importlib
import shutil
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
from programs import REPOSITORY


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(REPOSITORY / "examples/torch_extension", folder / "source")
    install = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, "--target", folder / "site", source], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        return importlib.import_module("launchfit_example")


def test_it_builds_and_checks_its_arguments(example):
    with pytest.raises(RuntimeError, match="must be on one CUDA device"):
        example.swiglu_after(torch.ones(3), torch.ones(3))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("n", [0, 1, 3_000_017])
def test_migrating_changes_no_result(gpu, example, dtype, n):
    gate, value = torch.randn(2, n, dtype=dtype, device=gpu)
    after = example.swiglu_after(gate, value)
    assert torch.equal(after, example.swiglu_before(gate, value))
    torch.testing.assert_close(after, (F.silu(gate.float()) * value).to(dtype))
