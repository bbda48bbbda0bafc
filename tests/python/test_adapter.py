"""launchfit/torch.hpp under cpp_extension's flags, and the code in docs/aten.md."""

import re
import subprocess
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from programs import REPOSITORY, run
from torch.utils import cpp_extension

import launchfit

HERE = Path(__file__).parent


def manual_code(language):
    page = (REPOSITORY / "docs/aten.md").read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    (folder / "manual.cu").write_text(manual_code("cpp"))
    return cpp_extension.load(
        "adapter",
        [str(folder / "manual.cu"), str(HERE / "adapter.cu"), launchfit.get_compiled_source()],
        extra_cuda_cflags=["-DLAUNCHFIT_COMPILED"],
        extra_include_paths=[launchfit.get_include()],
        build_directory=str(folder),
        is_python_module=False,
    )


@pytest.fixture
def ops(library):
    return torch.ops.adapter


def check_unfold():
    for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
        for size, pad, stride, dilation in [(3, 1, 1, 1), (5, 0, 2, 1), (2, 3, 3, 4)]:
            image = torch.randn(13, 97, 131, dtype=dtype, device="cuda")
            reach = dilation * (size - 1) + 1
            sides = [(side + 2 * pad - reach) // stride + 1 for side in image.shape[1:]]
            columns = image.new_full((13 * size * size, *sides), float("nan"))
            torch.ops.adapter.unfold(image, size, pad, stride, dilation, columns)
            assert torch.equal(columns.flatten(1), F.unfold(image, size, dilation, pad, stride))


def test_atens_im2col_equals_unfold(gpu, library):
    check_unfold()


def test_atens_im2col_equals_unfold_on_an_emulated_px2(gpu, library):
    code = f"""
import sys, torch
sys.path.insert(0, {str(HERE)!r})
torch.ops.load_library({library!r})
import test_adapter
test_adapter.check_unfold()
print(torch.ops.adapter.planned_for(torch.empty(1, device="cuda")))
"""
    assert "PX2 iGPU, emulated on" in run(code, LAUNCHFIT_EMULATE="px2-igpu")


@pytest.mark.parametrize("rows", [0, 3, 5000])
def test_the_manuals_row_reduction_is_right(gpu, ops, rows):
    matrix = torch.randint(-9, 10, (rows, 777), device=gpu).float()
    sums = matrix.new_full((rows,), float("nan"))
    ops.row_sums(matrix, sums)
    assert torch.equal(sums, matrix.sum(1))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_launch_follows_the_current_stream(gpu, ops, dtype):
    out = torch.zeros(1000, dtype=dtype, device=gpu)
    ops.fill(out, 1000, 1, 0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)  # A launch on another stream would overtake the zeroing.
        ops.fill(out.zero_(), 1000, 2.5, 0)
    torch.cuda.synchronize()
    assert out.eq(2.5).all()


def test_a_split_launch_runs_every_thread_of_the_original(gpu, ops):
    out = torch.full((37 * 1024,), -1, device=gpu)
    ops.number_threads(out)
    assert torch.equal(out, torch.arange(out.numel(), device=gpu))


def test_for_each_visits_every_index(gpu, ops):
    out = torch.full((100_003,), -1, device=gpu)
    ops.iota(out)
    assert torch.equal(out, torch.arange(100_003, device=gpu))


def test_a_refusal_carries_our_message_and_writes_nothing(gpu, ops):
    out = torch.zeros(8, device=gpu)
    with pytest.raises(RuntimeError, match=r"(?s)fill cannot launch.*1000000 bytes of shared"):
        ops.fill(out, 8, 1, 1_000_000)
    with pytest.raises(RuntimeError, match="argument 2 is 8589934592"):
        ops.fill(out, 2**33, 1, 0)
    assert not out.any()


@pytest.mark.parametrize("dtype", [torch.half, torch.int64, torch.uint8, torch.complex64])
def test_verify_takes_a_tensors_memory_and_leaves_it_alone(ops, gpu, dtype):
    whole = torch.ones(30, 50, dtype=dtype, device=gpu)
    part = whole[10:20].T
    assert ops.verify_fill(part, 500) > 6
    with pytest.raises(RuntimeError, match="wrote element 500 of buffer 1, which has 500"):
        ops.verify_fill(part, 501)
    assert torch.equal(whole, torch.ones_like(whole))


def test_verify_refuses_tensors_that_it_cannot_guard(ops):
    with pytest.raises(RuntimeError, match="needs a CUDA device"):
        ops.verify_fill(torch.ones(4), 4)
    with pytest.raises(RuntimeError, match="sparse or empty"):
        ops.verify_fill(torch.ones(0), 4)


def test_a_cpu_tensor_is_refused(ops):
    with pytest.raises(RuntimeError, match="needs a CUDA device, and was given cpu"):
        ops.row_sums(torch.ones(2, 3), torch.ones(2))


def test_the_manuals_cmake_lines_give_a_target_the_compiled_library(tmp_path):
    (tmp_path / "third_party").mkdir()
    (tmp_path / "third_party/launchfit").symlink_to(REPOSITORY)
    (tmp_path / "op.cu").write_text(
        "#include <launchfit/launchfit.hpp>\n__global__ void kernel() {}\n"
        "void op() { launchfit::launch(kernel, launchfit::cover(1), nullptr); }"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(Torch CXX CUDA)\n"
        "add_library(torch_cuda SHARED op.cu)\n"
        "target_link_options(torch_cuda PRIVATE LINKER:--no-undefined)\n" + manual_code("cmake")
    )
    subprocess.run(["cmake", "-S", ".", "-B", "build"], cwd=tmp_path, check=True)
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    assert (tmp_path / "build/libtorch_cuda.so").exists()
