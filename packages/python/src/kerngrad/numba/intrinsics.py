"""Indexing, and what `numba.cuda` offers a kernel."""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence

from . import operators
from .values import TYPES, Array, Builtin, Number, Tuple, Unsupported, Value, constant, describe, number, unified

_VECTORS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_STATEMENTS = ("syncthreads", "threadfence", "threadfence_block", "threadfence_system")
_ATOMICS = {
    "add": "Add",
    "sub": "Add",
    "max": "Max",
    "min": "Min",
    "exch": "Exch",
    "and_": "And",
    "or_": "Or",
    "xor": "Xor",
}
_VOTES = {"all_sync": "bool", "any_sync": "bool", "ballot_sync": "uint32"}
_SHUFFLES = ("shfl_sync", "shfl_up_sync", "shfl_down_sync", "shfl_xor_sync")

_add = functools.partial(operators.binary, ast.Add())
_multiply = functools.partial(operators.binary, ast.Mult())


def indexed(array: Value, indices: Sequence[Number]) -> Number | Array:
    """An element, whose code reads it and can be assigned to, or else a row. A negative index counts from the end."""
    if not isinstance(array, Array):
        raise Unsupported(f"{describe(array)} cannot be indexed")
    if len(indices) > len(array.shape) or any("int" not in each.type for each in indices):
        raise Unsupported(f"this array takes at most {len(array.shape)} indices, and they must be integers")
    offset = None
    for axis, size in enumerate(array.shape):
        index = indices[axis].to("int64") if axis < len(indices) else constant(0, "int64")
        if not index.is_natural and not indices[axis].type.startswith("u"):
            index = Number(f"python::index({index.code}, {size.code})", "int64")
        offset = index if offset is None else _add(_multiply(offset, size), index)
    assert offset is not None
    if len(indices) < len(array.shape):
        return Array(f"({array.code} + {offset.code})", array.type, array.shape[len(indices) :])
    return Number(f"{array.code}[{offset.code}]", array.type)


def _index(name: str) -> Number:
    return Number(f"((int){name})", "int32", True)


def attribute(path: str) -> Value:
    vector, _, axis = path.partition(".")
    if vector in _VECTORS and axis in ("x", "y", "z"):
        return _index(path)
    if path == "laneid":
        return _index("((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32)")
    return constant(32, "int32") if path == "warpsize" else Builtin(path)


def _grid(path: str, count: Number) -> Value:
    if count.constant not in (1, 2, 3):
        raise Unsupported(f"cuda.{path} takes the constant 1, 2 or 3")
    items = []
    for axis in "xyz"[: int(count.constant)]:
        thread, block, threads, blocks = (_index(f"{each}.{axis}") for each in _VECTORS)
        items.append(_add(_multiply(block, threads), thread) if path == "grid" else _multiply(blocks, threads))
    return items[0] if len(items) == 1 else Tuple(tuple(items))


def _atomic(name: str, array: Value, index: Value, operand: Value) -> Number:
    element = indexed(array, [number(each) for each in (index.items if isinstance(index, Tuple) else [index])])
    is_sum = name in ("add", "sub")
    known = ["int32", "uint32", "int64", "uint64", *(["float32", "float64"] if is_sum else [])]
    if not isinstance(element, Number) or element.type not in known:
        raise Unsupported(f"cuda.atomic.{name} is supported for one element of {', '.join(known)}")
    # CUDA has these only for unsigned 64-bit integers, which wrap round alike.
    held = "uint64" if element.type == "int64" and name not in ("max", "min") else element.type
    address = f"&{element.code}" if held == element.type else f"({TYPES[held]}*)&{element.code}"
    value = f"{'-' if name == 'sub' else ''}{number(operand).to(element.type).to(held).code}"
    return Number(f"atomic{_ATOMICS[name]}({address}, {value})", held).to(element.type)


def call(path: str, arguments: Sequence[Value]) -> Value | str:
    """A number whose code must run once and at once, some other value, or a statement."""
    count = len(arguments)
    group, _, name = path.partition(".")
    if group == "atomic" and name in _ATOMICS and count == 3:
        return _atomic(name, *arguments)
    if path == "const.array_like" and count == 1:
        return arguments[0]
    numbers = list(map(number, arguments)) if group != "atomic" else []
    if path in _STATEMENTS and count == 0:
        return f"__{path}();"
    if path == "syncwarp" and count <= 1:
        return f"__syncwarp({''.join(each.to('uint32').code for each in numbers)});"
    if path in ("grid", "gridsize") and count == 1:
        return _grid(path, numbers[0])
    if path in ("syncthreads_count", "syncthreads_and", "syncthreads_or") and count == 1:
        return Number(f"__{path}({numbers[0].to('int32').code})", "int32")
    if path in _VOTES and count == 2:
        return Number(f"__{path}({numbers[0].to('uint32').code}, {operators.truth(numbers[1]).code})", _VOTES[path])
    if path in _SHUFFLES and count == 3:
        mask, value, lane = numbers
        return Number(f"__{path}({mask.to('uint32').code}, {value.code}, {lane.to('int32').code})", value.type)
    if path == "fma" and count == 3:
        result = unified(["float32", *(each.type for each in numbers)])
        return Number(f"::fma({', '.join(each.to(result).code for each in numbers)})", result)
    raise Unsupported(f"this call of cuda.{path} is not supported")
