"""`launchfit.torch.matmul` against `torch.matmul` in float64."""

import random

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.utils.flop_counter import FlopCounterMode

from launchfit.torch import _toolchain, load, matmul

ROUNDING = {torch.float16: 2**-10, torch.bfloat16: 2**-7, torch.float32: 1e-5, torch.float64: 1e-12}


@pytest.fixture
def op():
    load("matmul")
    return torch.ops.launchfit.matmul.default


def laid_out_at_random(shape, dtype, device, chance):
    def new(*size):
        return torch.randn(size, device=device).to(dtype)

    *batch, rows, columns = shape
    return chance.choice(
        [
            lambda: new(*shape),
            lambda: new(*batch, columns, rows).mT,
            lambda: new(*batch, rows + 1, columns + 3)[..., 1:, 3:],
            lambda: new(*batch, rows, 2 * columns)[..., ::2],
            lambda: new(rows, *batch, columns).movedim(0, -2),
            lambda: new(*batch, 1, columns).expand(shape),
            lambda: new(rows, columns).expand(shape),
        ]
    )()


@pytest.mark.parametrize("dtype", ROUNDING)
def test_random_shapes_and_layouts_match_pytorch(gpu, dtype):
    chance = random.Random(1)
    batches = [((), ()), ((3,), (3,)), ((2, 3), ()), ((), (2,)), ((2, 1), (3,)), ((0,), (1,))]
    for _ in range(120):
        rows, inner, columns = (chance.choice([0, 1, 1, 7, 8, 40, 64, 136]) for _ in range(3))
        left_batch, right_batch = chance.choice(batches)
        left = laid_out_at_random((*left_batch, rows, inner), dtype, gpu, chance)
        right = laid_out_at_random((*right_batch, inner, columns), dtype, gpu, chance)
        product = matmul(left, right)
        exact = left.double() @ right.double()
        case = (left.shape, left.stride(), right.shape, right.stride())
        assert (product.shape, product.dtype) == (exact.shape, dtype), case
        allowed = ROUNDING[dtype] * (left.double().abs() @ right.double().abs() + 1e-3)
        assert ((product - exact).abs() <= allowed).all(), case


@pytest.mark.parametrize(
    "shapes",
    [((3, 4), (4, 2)), ((2, 3, 4), (4, 2)), ((3, 2), (2, 2, 2)), ((2, 1, 2, 3), (2, 3, 2))],
)
def test_gradients_are_right_to_the_second_order(gpu, shapes):
    factors = [torch.randn(shape, device=gpu).double().requires_grad_() for shape in shapes]
    assert torch.autograd.gradcheck(matmul, factors)
    assert torch.autograd.gradgradcheck(matmul, factors)
    assert torch.autograd.gradcheck(lambda right: matmul(factors[0].detach(), right), factors[1])


def test_the_op_passes_opcheck(gpu, op):
    factors = [torch.randn(s, device=gpu, requires_grad=True) for s in ((2, 5, 8), (2, 8, 3))]
    assert set(torch.library.opcheck(op, factors).values()) == {"SUCCESS"}


@pytest.mark.parametrize("dynamic", [False, True])
def test_it_compiles_into_one_graph(gpu, dynamic):
    left = torch.randn(2, 3, 5, 8, device=gpu, requires_grad=True)
    right = torch.randn(3, 8, 4, device=gpu)
    product = torch.compile(matmul, fullgraph=True, dynamic=dynamic)(left, right)
    torch.testing.assert_close(product, left @ right)
    torch.testing.assert_close(
        torch.autograd.grad(product.sum(), left), torch.autograd.grad((left @ right).sum(), left)
    )


def test_autocast_gives_pytorchs_type(gpu):
    left = torch.randn(16, 8, device=gpu, requires_grad=True)
    right = torch.randn(8, 24, device=gpu).half()
    with torch.autocast("cuda", torch.bfloat16):
        product = matmul(left, right)
        torch.testing.assert_close(product, left @ right)
    assert torch.autograd.grad(product.sum(), left)[0].dtype == torch.float32


def test_it_replays_in_a_cuda_graph(gpu):
    left, right = torch.randn(2, 256, 256, device=gpu).half()
    matmul(left, right)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        product = matmul(left, right)
    right.copy_(torch.eye(256))
    graph.replay()
    assert torch.equal(product, left)


def test_vectors_and_mistakes_go_to_pytorch(gpu):
    matrix = torch.randn(3, 4, device=gpu)
    assert torch.equal(matmul(matrix, matrix[0]), matrix @ matrix[0])
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        matmul(matrix, matrix)


def test_cpu_tensors_go_to_pytorch_even_when_we_have_taken_its_place(monkeypatch):
    monkeypatch.setattr(torch, "matmul", matmul)
    left, right = torch.randn(2, 4, 4)
    assert torch.equal(torch.matmul(left, right), left @ right)


def test_the_fake_product_and_its_gradients_have_their_shapes(op):
    with FakeTensorMode():
        factors = [torch.empty(s, device="meta").requires_grad_() for s in ((2, 5, 8), (2, 8, 3))]
        product = op(*factors)
        gradients = torch.autograd.grad(product, factors, torch.empty_like(product))
    assert (product.shape, product.stride()) == ((2, 5, 3), (15, 3, 1))
    assert [gradient.shape for gradient in gradients] == [factor.shape for factor in factors]


def test_the_op_names_what_does_not_agree(op):
    matrix = torch.empty(3, 4, device="meta")
    with pytest.raises(RuntimeError, match=r"was given \[3, 4\] and \[3, 4\]"):
        op(matrix, matrix)
    with pytest.raises(RuntimeError, match="Float on meta and Half on meta"):
        op(matrix, matrix.T.half())
    with pytest.raises(ValueError, match="no op 'gemm'"):
        load("gemm")


@pytest.mark.parametrize(
    ("asked", "built"),
    [("8.7;9.0", {"sm_87", "sm_90a"}), ("9.0a", {"sm_90a"}), ("9.0+PTX", {"sm_90a", "compute_90"})],
)
def test_a_build_for_hopper_includes_its_own_instructions(monkeypatch, asked, built):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", asked)
    flags = _toolchain.architecture_flags("matmul", (13, 0))
    assert {flag.rpartition("=")[2] for flag in flags} == built


@pytest.mark.parametrize("weight_shape", [(512, 512), (1, 512, 512)])
@pytest.mark.parametrize("autocast", [False, True])
def test_a_shared_weight_is_not_copied_for_each_product(gpu, weight_shape, autocast):
    weight = torch.randn(weight_shape, device=gpu, requires_grad=not autocast)
    inputs = torch.randn(256, 512, 4, device=gpu)

    def measured(multiply):
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        with torch.autocast("cuda", enabled=autocast):
            product = multiply(weight, inputs)
        gradients = torch.autograd.grad(product.sum(), weight) if weight.requires_grad else ()
        return (torch.cuda.max_memory_allocated() - before, product, *gradients)

    measured(torch.matmul)  # cuBLAS takes its workspace.
    ours, theirs = measured(matmul), measured(torch.matmul)
    assert ours[0] < 256 * weight.numel() // 2  # An eighth of the copies.
    assert ours[1].stride() == theirs[1].stride()
    torch.testing.assert_close(ours[1:], theirs[1:], rtol=5e-3, atol=5e-2)


@pytest.mark.parametrize(
    "shapes", [((2, 3, 4), (4, 5)), ((2, 3, 4), (2, 4, 5)), ((1, 4), (2, 4, 5)), ((3, 4), (4, 5))]
)
def test_the_result_can_be_changed_in_place(gpu, shapes):
    factors = [torch.randn(shape, device=gpu, requires_grad=True) for shape in shapes]
    with torch.no_grad():
        product = matmul(*factors)
    product += torch.ones(5, device=gpu, requires_grad=True)
    assert product.requires_grad
    assert not matmul(*factors).detach_().requires_grad


def test_a_long_product_is_accurate_and_repeats(gpu):
    left, right = torch.rand(2, 16, 1_000_000, device=gpu)
    product = matmul(left, right.T)
    assert torch.equal(product, matmul(left, right.T))
    torch.testing.assert_close(
        product.double(), left.double() @ right.double().T, rtol=1e-6, atol=0
    )


def test_flops_are_counted_as_pytorchs_are(op):
    def flops(multiply):
        factors = [torch.empty(s, device="meta").requires_grad_() for s in ((2, 5, 8), (2, 8, 3))]
        with FlopCounterMode(display=False) as counter:
            multiply(*factors).sum().backward()
        return counter.get_total_flops()

    assert flops(op) == flops(torch.matmul) == 3 * 2 * 2 * 5 * 8 * 3


@pytest.mark.parametrize("strict", [False, True])
def test_only_a_strict_export_keeps_our_op(gpu, strict):
    class Product(torch.nn.Module):
        def forward(self, left, right):
            return matmul(left, right)

    factors = tuple(torch.randn(2, 8, 8, device=gpu))
    program = torch.export.export(Product(), factors, strict=strict)
    assert ("launchfit.matmul" in program.graph_module.code) == strict
    torch.testing.assert_close(program.module()(*factors), factors[0] @ factors[1])
