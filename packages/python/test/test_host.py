from pathlib import Path

import pytest

from kerngrad import Error, Kernel

torch = pytest.importorskip("torch")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HERE = Path(__file__).parent
SIMULATE = Kernel(HERE / "rod.cu", "simulate", include_dirs=[HERE / "include"])


def simulate(rate, weights, conductivity, u):
    return SIMULATE(len(u), len(weights), rate, weights, conductivity, u)


def expected(rate, weights, conductivity, u):
    heat = 0
    for weight in weights:
        u = u + rate * conductivity * (u.roll(-1) - u)
        heat = heat + weight * u[0] ** 2
    return u, heat


def random(*shapes):
    return tuple(torch.rand(each, dtype=torch.float64, device=DEVICE, requires_grad=True) for each in shapes)


def test_values_and_both_derivatives():
    inputs, tangents, seeds = random((), 4, 5, 5), random((), 4, 5, 5), random(5, ())
    for ask in (
        lambda f: torch.autograd.grad(f(*inputs), inputs, seeds),
        lambda f: torch.autograd.grad(f(*inputs)[1], inputs),
        lambda f: torch.func.vjp(f, *inputs)[1](seeds),
        lambda f: torch.func.jvp(f, inputs, tangents),
    ):
        torch.testing.assert_close(ask(simulate), ask(expected))


def test_errors():
    inputs = random((), 4, 5, 5)
    with pytest.raises(Error, match="simulate failed: no steps"):
        simulate(*random((), 0, 5, 5))
    with pytest.raises(TypeError, match="simulate is a host function"):
        SIMULATE[1, 5](5, 4, *inputs)
    with pytest.raises(Error, match="no second derivative, as it is a host function"):
        torch.autograd.grad(simulate(*inputs)[1], inputs[0], create_graph=True)[0].backward()
