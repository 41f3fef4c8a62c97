import importlib
import math

import numpy
import pytest
from conftest import HAS_GPU

import kerngrad
from kerngrad import Kernel, New

numba = pytest.importorskip("numba")
from numba import cuda, float32, int32  # noqa: E402

xp = importlib.import_module("cupy" if HAS_GPU else "numpy")
BLOCK = 8
TAPS = numpy.array([0.5, -0.25, 2.0])


@cuda.jit
def stencil(c, u, out):
    tile = cuda.shared.array(10, numba.float64)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    tile[t + 1] = u[i]
    if t == 0:
        tile[0] = u[i - 1]
    if t == BLOCK - 1:
        tile[-1] = u[(i + 1) % len(u)]
    cuda.syncthreads()
    out[i] = tile[t + 1] + c * math.tanh(tile[t] - 2 * tile[t + 1] + tile[t + 2])


@cuda.jit(device=True)
def moments(row, power=2):
    total, largest = 0, row[0]
    for value in row:
        if value < -1:
            continue
        total += value**power
        largest = max(largest, value)
    return total, largest


@cuda.jit
def mixture(a, mask, extra, sums, out):
    i, j = cuda.grid(2)
    if not 0 <= i < a.shape[0] or j >= out.shape[1]:
        return
    window = cuda.local.array((2, 3), numba.float64)
    for k in range(2, -1, -1):
        window[0, k] = a[i, j - k] * TAPS[k]
        window[1][k] = a[i - 1, k] if mask[i] and a[i, k] > 0 else math.exp(a[i, k] % 0.75)
    total, largest = moments(window[0])
    low, high = moments(window[1, :], 3)
    low, high = high, low
    steps = 0
    while True:
        low = math.sqrt(1 + low * low) / 2
        steps += 1
        if steps > (j - 4) // 3 + 3:
            break
    out[i, j] = total * largest + low - abs(high) + (j - 2) % 3 + (0 if extra is None else extra[i])
    cuda.atomic.add(sums, j % 2, total)


def by_numba(kernel, launch, *arguments):
    arrays = [xp.zeros(each.shape) if isinstance(each, New) else each for each in arguments]
    # Numba cannot launch with None, which the kernels here take for zeros.
    kernel[launch](*(xp.zeros(16) if each is None else each for each in arrays))
    return [array for array, each in zip(arrays, arguments) if isinstance(each, New)]


def assert_agrees_with_numba(kernel, launch, arguments, x):
    """The primal is Numba's, and the gradient has the slope of Numba's."""
    bound = Kernel(kernel)
    found, pull_back = kerngrad.vjp(lambda x: bound[launch](*arguments(x)), x)
    outputs = found if isinstance(found, tuple) else [found]
    for ours, theirs in zip(outputs, by_numba(kernel, launch, *arguments(x)), strict=True):
        xp.testing.assert_allclose(ours, theirs, rtol=1e-12)
    direction, step = xp.cos(7 * x), 1e-6
    above, below = (by_numba(kernel, launch, *arguments(x + each * direction)) for each in (step, -step))
    slope = sum(((a - b) * seed).sum() for a, b, seed in zip(above, below, outputs)) / (2 * step)
    xp.testing.assert_allclose((pull_back(found)[0] * direction).sum(), slope, rtol=1e-6)


def random(*shape):
    return xp.asarray(numpy.random.default_rng(1).normal(size=shape))


def test_a_stencil_through_shared_memory():
    assert_agrees_with_numba(stencil, (2, BLOCK), lambda u: (0.3, u, New(16)), random(16))


def test_device_functions_local_arrays_atomics_and_pythons_arithmetic():
    mask = xp.asarray([True, False, True])
    assert_agrees_with_numba(mixture, ((1, 2), (4, 3)), lambda a: (a, mask, None, New(2), New((3, 5))), random(3, 5))


def arithmetic(x, n, scale, out):
    """The simulator has NumPy's types. Numba's compiler for the CPU has the same as that for a GPU, for all of this."""
    third = x[0] / float32(3)
    out[0] = third * x[1]
    out[1] = third * 3 * 0.1
    out[2] = n[0] * n[0] + n[1] / 2
    total = 0
    for i in range(n[1], 0):
        total += x[i]
    out[3] = total
    third = third * scale
    out[4] = third**2 + math.sqrt(x[1]) + float(x[0])
    out[5] = int32(n[0] * 65536) + n[1] // 2 + (n[1] >> 1) + int(-x[1]) + round(x[1] + 0.5) + 3 ** abs(n[1])
    last = x[0]
    for i in range(2):
        if x[i] > 1:
            last = i
            break
    out[6] = last / 3 + (n[0] and x[0]) + x[1] // -0.3


def test_types_are_numbas():
    x, n, scale = numpy.array([0.7, 1.3, 1e-9], "float32"), numpy.array([100000, -3], "int32"), numpy.float32(0.1)
    wanted = numpy.zeros(7)
    numba.njit(arithmetic)(x, n, scale, wanted)
    found = Kernel(cuda.jit(arithmetic))[1, 1](x, n, scale, New(7, "float64"))
    numpy.testing.assert_array_equal(found, wanted)


@cuda.jit
def sliced(x, y):
    y[0] = x[1:][0]


@cuda.jit
def racing(x, y):
    old = cuda.atomic.add(y, 0, x[cuda.threadIdx.x])
    y[1 + cuda.threadIdx.x] = old * old


def test_errors_are_at_pythons_lines():
    for kernel, text in (sliced, r"a slice .*\n +y\[0\] = x\[1:\]"), (racing, r".*\n +old = cuda.atomic.add"):
        line = kernel.py_func.__code__.co_firstlineno + 2
        with pytest.raises(kerngrad.NotDifferentiable, match=rf"test_numba.py:{line}: error: {text}"):
            Kernel(kernel)[1, 2](random(2), New(3))
