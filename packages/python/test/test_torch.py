import copy
import dataclasses

import pytest
from kernels import ENERGY, GATE, SOURCE, advance, expected_advance, expected_gate, gate

from kerngrad import Error, Kernel, New

torch = pytest.importorskip("torch")
from torch.func import grad, hessian, jacfwd, jacrev, jvp, vmap  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
on_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(1)


def random(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, device=DEVICE).requires_grad_()


def expected(k, x, bias):
    return expected_gate(torch, k, x, bias)


def gradients(function, *inputs):
    outputs = function(*inputs)
    outputs = [outputs] if torch.is_tensor(outputs) else outputs[:2]
    wanted = [each for each in inputs if torch.is_tensor(each) and each.requires_grad]
    return outputs, torch.autograd.grad(sum(each.square().sum() for each in outputs), wanted)


def test_gradcheck_and_gradgradcheck():
    inputs = random(), random(5), random(3)
    assert_close(gate(*inputs), expected(*inputs))
    assert torch.autograd.gradcheck(gate, inputs, check_forward_ad=True, nondet_tol=1e-10)
    assert torch.autograd.gradgradcheck(gate, inputs, check_fwd_over_rev=True, nondet_tol=1e-10)


def test_opcheck():
    torch.library.opcheck(*GATE[1, 32].torch_operator(5, random(), random(5), random(3), New(5)))


def first(f):
    return lambda x: f(x).square().sum()


@pytest.mark.parametrize(
    "ask",
    [
        lambda f, x: vmap(grad(first(f)))(torch.stack([x, 2 * x])),
        lambda f, x: grad(first(vmap(f, 1)))(torch.stack([x, 2 * x], 1)),
        lambda f, x: jvp(f, (x,), (x.cos(),)),
        lambda f, x: jvp(f, (x,), (x.cos().float(),)),
        lambda f, x: hessian(first(f))(x),
        lambda f, x: jacrev(jacrev(f))(x),
        lambda f, x: jacrev(jacfwd(f))(x),
        lambda f, x: torch.autograd.functional.jacobian(f, x, vectorize=True),
        lambda f, x: torch.autograd.functional.hessian(first(f), x),
    ],
)
def test_transforms(ask):
    k, x, bias = (each.detach() for each in (random(), random(4), random(2)))
    assert_close(*(ask(lambda x, f=f: f(k, x, bias), x) for f in (gate, expected)))


def test_refuses_the_derivatives_that_it_lacks():
    k, x, bias = (each.detach() for each in (random(), random(2), random(1)))
    with pytest.raises(Error, match="forward mode alone"):
        jacfwd(jacfwd(lambda x: gate(k, x, bias)))(x)
    with pytest.raises(Error, match="no third derivative"):
        jacrev(jacrev(jacrev(lambda x: gate(k, x, bias))))(x)


def test_compiles_whole_for_any_size_and_exports():
    class Model(torch.nn.Module):
        def forward(self, k, x, bias):
            return 2 * gate(k, x.sin(), bias)

    def plain(k, x, bias):
        return 2 * expected(k, x.sin(), bias)

    compiled = torch.compile(
        Model(), fullgraph=True, dynamic=True, backend="inductor" if DEVICE == "cuda" else "aot_eager"
    )
    size = torch.export.Dim("size")
    program = torch.export.export(Model(), (random(), random(8), random(4)), dynamic_shapes=(None, [2 * size], [size]))
    for n in 6, 40:
        inputs = random(), random(n), random(n // 2)
        for function in compiled, program.module():
            assert_close(gradients(function, *inputs), gradients(plain, *inputs))


def test_any_layout_a_null_pointer_and_no_elements():
    k = random()
    for x, bias in (random(9, 2)[:, 1], random(1).expand(5)), (random(5), None), (random(0), random(0)):
        assert_close(gradients(gate, k, x, bias), gradients(expected, k, x, bias))


def test_dispatches_on_dtype_and_follows_autocast():
    k, x, bias = random(), random(6, dtype=torch.bfloat16), random(3, dtype=torch.float32)
    with pytest.raises(TypeError, match="bias must be torch.float64, not torch.float32"):
        gate(k, x.double(), bias)
    with torch.autocast(DEVICE, torch.bfloat16):
        found = gradients(gate, k, x, bias)
    assert_close(
        found, gradients(lambda k, x, bias: expected(k.float(), x.float(), bias), k, x, bias), rtol=1e-2, atol=1e-5
    )


def test_returns_a_changed_copy_of_what_the_kernel_updates():
    speed, u = random(6, dtype=torch.float32), random(6, dtype=torch.float32)
    before = u.detach().clone()
    assert_close(gradients(advance, 3, speed, u), gradients(lambda *x: expected_advance(torch, *x), 3, speed, u))
    assert_close(advance(3, speed, u)[2], (u < 0).int())
    assert torch.equal(u, before)


def test_activation_checkpointing_runs_the_forward_again_at_other_addresses():
    def again(*inputs):
        return checkpoint(advance, *inputs, use_reentrant=False)

    for n in range(2, 40, 2):
        speed, u = random(n, dtype=torch.float32), random(n, dtype=torch.float32)
        assert_close(gradients(again, 3, speed, u), gradients(lambda *x: expected_advance(torch, *x), 3, speed, u))


def test_a_sparse_seed_and_zeros_that_have_no_memory():
    k, x = random(), random(6)
    bias = torch._efficientzerotensor(3, dtype=x.dtype, device=DEVICE)
    seed = torch.tensor([0, 2, 0, 0, 1, 0], dtype=x.dtype, device=DEVICE)
    wanted = torch.autograd.grad(expected(k, x, None), x, seed)
    assert_close(torch.autograd.grad(gate(k, x, bias), x, seed), wanted)
    assert_close(torch.autograd.grad(gate(k, x, bias.clone()), x, seed.to_sparse()), wanted)


def test_a_raised_pullback_in_bfloat16():
    kernel = Kernel(SOURCE.parents[3] / "e2e/operators/rmsnorm.cu")
    x, gain = random(9, 64, dtype=torch.bfloat16), random(64, dtype=torch.bfloat16)
    seed = torch.randn_like(x)
    results = (
        kernel[9, 32](64, x, gain, New(x.shape)),
        torch.nn.functional.rms_norm(x.float(), [64], gain.float(), 1e-5),
    )
    assert_close(*(torch.autograd.grad(y, (x, gain), seed.to(y.dtype)) for y in results))


@dataclasses.dataclass
class Units:
    power: int
    scale: float


def energy(rest, stiffness, mass, at, weights, scale=0.5):
    spring = {"key": 2**63, "mass": mass, "rest": rest, "stiffness": (stiffness, 3)}
    return ENERGY[1, len(at), 8 * len(at)](spring, at, New((len(at), 2)), weights=weights, units=Units(2, scale))


def test_structs_accessors_and_constants():
    def plain(rest, stiffness, mass, at, weights, scale=0.5):
        stretch = at[:, 0] * weights[0] + at[:, -1] * weights[1] - rest
        return torch.stack([stiffness * stretch * stretch.roll(-1) * scale + 2, 6 * mass], 1)

    inputs = [random().abs(), random(), random(5), random(3, 5).T, random(2)]

    def twice(f):
        """The second call sets the constants again before the first one's backward."""
        return lambda *x: f(*x) * f(*x[:-1], x[-1].flip(0), 4.0)

    assert_close(gradients(twice(energy), *inputs), gradients(twice(plain), *inputs))
    assert_close(
        vmap(energy, (None, None, 0, None, None))(*inputs[:2], inputs[2][None], *inputs[3:])[0], plain(*inputs)
    )
    with pytest.raises(ValueError, match=r"outside spring.mass, which has the shape \(4,\)"):
        energy(*inputs[:2], random(4), *inputs[3:])
    with pytest.raises(ValueError, match="weights must hold 2 numbers, not 3"):
        energy(*inputs[:4], random(3))
    with pytest.raises(ValueError, match="at must have 2 dimensions, not 1"):
        energy(*inputs[:3], random(5), inputs[4])
    if DEVICE == "cpu":
        with pytest.raises(Error, match="energy failed: trap"):
            energy(-inputs[0], *inputs[1:])
        assert_close(energy(*inputs), plain(*inputs))


def test_a_wrong_argument_is_named():
    k, x, bias = random(), random(6), random(3)
    for error, message, call in [
        (ValueError, r"outside bias, which has the shape \(2,\)", lambda: gate(k, x, bias[:2])),
        (ValueError, "outside y", lambda: GATE[1, 32](6, k, x, bias, New(5))),
        (ValueError, "outside x, which is None", lambda: GATE[1, 32](6, k, None, bias, New(6))),
        (ValueError, "bias is on meta, but x is on", lambda: gate(k, x, bias.to("meta"))),
        (ValueError, "k must hold one number, not 6", lambda: gate(x, x, bias)),
        (ValueError, "n = 4294967296 does not fit", lambda: GATE[1, 32](2**32, k, x, bias, New(6))),
        (ValueError, "cannot launch", lambda: GATE[1, 2048](6, k, x, bias, New(6))),
        (TypeError, "n must be an integer, not float", lambda: GATE[1, 32](0.5, k, x, bias, New(6))),
        (TypeError, "bias must be an array, not str", lambda: gate(k, x, "bias")),
        (TypeError, "bias must be a tensor", lambda: gate(k, x, bias.detach().cpu().numpy())),
        (TypeError, "no value is given for y", lambda: GATE[1, 32](6, k, x, bias)),
        (TypeError, "no parameter or global 'z'", lambda: GATE[1, 32](6, k, x, bias, z=New(6))),
        (TypeError, "reads the global weights", lambda: ENERGY[1, 1]((0, 0, (0, 0), x), x[None], New((1, 2)))),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_copy_of_a_kernel_works_and_a_passive_argument_has_no_derivative():
    k, x, bias = random(), random(6), random(3)
    assert_close(copy.deepcopy(GATE)[1, 32](6, k, x, bias, New(6)), expected(k, x, bias))
    with pytest.raises(ValueError, match="no derivative for bias"):
        Kernel(SOURCE, "gate<double>", wrt="k, x")[1, 32](6, k, x, bias, New(6))


@on_gpu
@pytest.mark.parametrize("toolchain", ["nvrtc", "nvcc"])
def test_a_graph_captures_a_step_on_its_stream(toolchain):
    kernel = Kernel(SOURCE, "gate", toolchain=toolchain)
    inputs = 0.5, random(64), random(32)

    def function(k, x, bias):
        return kernel[2, 32](64, k, x, bias, New(64))

    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        gradients(function, *inputs)
    with torch.cuda.graph(graph, stream=stream):
        found = gradients(function, *inputs)
    inputs[1].detach().normal_()
    graph.replay()
    assert_close(found, gradients(expected, *inputs))
