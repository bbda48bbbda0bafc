import os

import pytest
import torch


@pytest.fixture(scope="session")
def gpu():
    if torch.cuda.is_available():
        return torch.device("cuda")
    if os.environ.get("LAUNCHFIT_REQUIRE_GPU") == "1":
        pytest.fail("LAUNCHFIT_REQUIRE_GPU=1, and there is no GPU")
    pytest.skip("no GPU")


@pytest.fixture(scope="session", autouse=True)
def architecture():
    """Without a GPU, everything is still compiled."""
    with pytest.MonkeyPatch.context() as patch:
        if not torch.cuda.is_available():
            patch.setenv("TORCH_CUDA_ARCH_LIST", os.environ.get("TORCH_CUDA_ARCH_LIST", "8.7"))
        yield


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
