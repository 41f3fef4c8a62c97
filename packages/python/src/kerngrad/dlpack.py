"""Runs a program on NumPy's and CuPy's arrays. Any other array is seen as one of those, through DLPack."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Sequence
from typing import Any

from .runtime.plan import BOUNDARY, plan_for
from .runtime.program import Program

Array = Any

_DLPACK_CPU = 1


def module_of(array: Array) -> Any:
    return importlib.import_module("numpy" if device_of(array) < 0 else "cupy")


def device_of(array: Array) -> int:
    return int(getattr(getattr(array, "device", None), "id", -1))


def adopt(value: Any) -> Array:
    """The same memory, as an array of NumPy or of CuPy."""
    if type(value).__name__ == "ndarray" and type(value).__module__ in ("numpy", "cupy"):
        return value
    if hasattr(value, "__dlpack__"):
        is_on_cpu = value.__dlpack_device__()[0] == _DLPACK_CPU
        return importlib.import_module("numpy" if is_on_cpu else "cupy").from_dlpack(value)
    return importlib.import_module("cupy" if hasattr(value, "__cuda_array_interface__") else "numpy").asarray(value)


def address_of(array: Array) -> int:
    return int(array.ctypes.data if device_of(array) < 0 else array.data.ptr)


def on_device_of(array: Array) -> contextlib.AbstractContextManager[Any]:
    context: contextlib.AbstractContextManager[Any] = contextlib.nullcontext() if device_of(array) < 0 else array.device
    return context


class _Stream:
    """The current stream of the current device. CuPy's allocator reuses memory only in that stream's order."""

    def __init__(self, module: Any, device: int) -> None:
        self._module = module
        self._kept: list[Array] = []
        self.device = device
        self.stream: int = module.cuda.get_current_stream().ptr if device >= 0 else 0

    def allocate(self, size: int) -> int:
        self._kept.append(self._module.empty(size + BOUNDARY, "uint8"))
        return -(-address_of(self._kept[-1]) // BOUNDARY) * BOUNDARY


def leader(program: Program, inputs: Sequence[Array]) -> Array:
    """An input that is where the kernel runs. A number may be elsewhere."""
    arrays = [(each, array) for each, array in zip(program.inputs, inputs) if each.kind == "array"]
    for each, array in arrays:
        first, other = arrays[0]
        if device_of(array) != device_of(other):
            here, there = ("the CPU" if device_of(x) < 0 else f"GPU {device_of(x)}" for x in (array, other))
            raise ValueError(f"{program.name}: {each.name} is on {here}, but {first.name} is on {there}")
    return arrays[0][1] if arrays else inputs[0]


def run(
    program: Program,
    operation: int,
    inputs: Sequence[Array],
    integers: Sequence[int],
    reals: Sequence[float],
    given: Sequence[Array | None] = (),
) -> list[Array]:
    """A tangent or a seed that is None is zeros. The others are where the arrays are, with their shapes and dtypes."""
    first = leader(program, inputs)
    module = module_of(first)
    numbers = [x.item() if x.size == 1 else 0 for each, x in zip(program.inputs, inputs) if each.kind == "integer"]
    plan = plan_for(program, (*integers, *(size for each in inputs for size in each.shape), *map(int, numbers)))
    kept: list[Array] = []
    values: list[Any] = []
    with on_device_of(first):
        for each, array in zip([*program.inputs, *program.given_to(operation)], [*inputs, *given]):
            if each.kind != "array":
                values.append(0 if array is None else array.item())
                continue
            if array is None:
                array = module.zeros(plan.shapes[each.slot], each.dtype)
            elif not array.flags.c_contiguous or address_of(array) % each.alignment:
                array = array.copy(order="C")
            kept.append(array)
            values.append(address_of(array))
        shapes = program.result_shapes(operation, plan.input_shapes, integers)
        results = [module.empty(shape, each.dtype) for each, shape in zip(program.results_of(operation), shapes)]
        count = len(inputs)
        place = _Stream(module, device_of(first))
        plan.run(operation, place, values[:count], reals, values[count:], [address_of(each) for each in results])
    return results
