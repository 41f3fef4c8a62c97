"""The kernels of kernels.cu as functions, and the same mathematics for any array module."""

from pathlib import Path

from kerngrad import Kernel, New

SOURCE = Path(__file__).with_name("kernels.cu")
GATE = Kernel(SOURCE, "gate")
ADVANCE = Kernel(SOURCE, "advance")
ENERGY = Kernel(SOURCE, "energy")


def gate(k, x, bias):
    n = x.shape[0]
    return GATE[(n + 31) // 32, 32](n, k, x, bias, New(x.shape))


def advance(step, speed, u):
    n = u.shape[0]
    return ADVANCE[(n + 31) // 32, 32](n, step, speed, u, even=New(n), sign=New(n))


def expected_gate(xp, k, x, bias):
    return 1 / (1 + xp.exp(-k * x - (0 if bias is None else xp.stack([bias, bias], 1).reshape(-1)[: len(x)])))


def expected_advance(xp, step, speed, u):
    """For an even count of elements."""
    even = xp.stack([u[::2] ** 2, 0 * u[::2]], 1).reshape(-1)
    return xp.sin(speed * u) + 0.01 * step, even, 1 * (u < 0)
