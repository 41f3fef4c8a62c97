import importlib

import numpy
import pytest
from conftest import HAS_GPU
from kernels import advance, expected_advance, expected_gate, gate

import kerngrad
from kerngrad import dlpack

xp = importlib.import_module("cupy" if HAS_GPU else "numpy")


def random(size, dtype="float64"):
    return xp.asarray(numpy.random.default_rng(size).normal(size=size).astype(dtype))


def assert_close(found, wanted, tolerance=1e-10):
    xp.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)


def slope(function, primals, tangents):
    """By a complex step, which is exact."""
    return (
        function(
            *(xp.asarray(x, "complex128") + 1e-30j * xp.asarray(d, "float64") for x, d in zip(primals, tangents))
        ).imag
        * 1e30
    )


class Foreign:
    """An array that has nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def test_jvp_and_vjp_of_any_dlpack_array():
    def twice(f):
        return lambda k, x, bias: f(k, f(k, x, bias), bias)

    k, x, bias, seed = 0.7, random(12)[::2], random(3), random(6)
    tangents = 0.3, xp.cos(x), xp.sin(bias)
    plain = twice(lambda *x: expected_gate(xp, *x))
    assert_close(gate(k, x, Foreign(bias)), expected_gate(xp, k, x, bias))
    value, tangent = kerngrad.jvp(twice(gate), (k, Foreign(x), bias), tangents)
    assert_close(value, plain(k, x, bias))
    assert_close(tangent, slope(plain, (k, x, bias), tangents))
    _, pull_back = kerngrad.vjp(twice(gate), k, Foreign(x), bias)
    for _ in range(2):
        assert_close(sum((g * d).sum() for g, d in zip(pull_back(seed), tangents)), (tangent * seed).sum())


def simulate(step, speed, u, steps, scratch):
    """Every third launch takes a constant that the loop then changes."""
    for i in range(steps):
        scratch[:] = 1 + i / steps
        u = step(i, speed if i % 3 else scratch, u)[0]
    return u


@pytest.mark.parametrize(("checkpoints", "most_launches"), [(None, 1), (2, 8), (3, 6), (8, 4), (200, 2)])
def test_checkpoints_change_the_cost_but_not_the_gradient(checkpoints, most_launches, monkeypatch):
    steps, operations, run = 50, [], dlpack.run
    monkeypatch.setattr(dlpack, "run", lambda *x: operations.append(x[1]) or run(*x))
    speed, u, direction = 1 + random(6, "float32") / 10, xp.linspace(0.1, 1, 6, dtype="float32"), random(6)
    tape = kerngrad.Tape(checkpoints)
    watched = tape.watch(speed)
    found = tape.gradient(simulate(advance, watched, u, steps, xp.empty(6, "float32")), watched)

    def plain(speed):
        return simulate(lambda *x: expected_advance(xp, *x), speed, u, steps, xp.empty(6))

    assert_close(found * direction, slope(plain, [speed], [direction]), 1e-4)
    assert operations.count(0) <= most_launches * steps
    assert checkpoints is None or (len(tape._snapshots) <= checkpoints and len(tape._kept) == 1)


def test_nothing_drops_a_derivative_unseen():
    x, bias = random(6), random(3)
    for function in (
        lambda x: 2 * x,
        lambda x: xp.sin(x),
        lambda x: x[0],
        lambda x: bias * x,
        lambda x: gate(1, x.value, bias),
    ):
        with pytest.raises(TypeError):
            kerngrad.vjp(function, x)
    with pytest.raises(kerngrad.Error, match="different tapes"):
        gate(1, kerngrad.Tape().watch(x), kerngrad.Tape().watch(bias))
    with pytest.raises(ValueError, match=r"a seed must be float64 of shape \(6,\)"):
        kerngrad.vjp(lambda x: gate(1, x, bias), x)[1](bias)
