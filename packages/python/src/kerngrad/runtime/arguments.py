"""A call's arguments as a signature and three flat lists. torch.compile traces this, so it is kept plain."""

from __future__ import annotations

import dataclasses
import numbers
import operator
from collections.abc import Sequence
from typing import Any

# The grid, the block and the bytes of shared memory, with which a call's integers start.
LAUNCH = 7
# In place of those bytes: a launch that leaves them out, and a call of a host function.
NOT_GIVEN = -(2**32)
NO_LAUNCH = -(2**33)

# None; "integer" or "real", perhaps paired with a dtype; ("array", dtype, rank); ("new", dtype, rank);
# ("list", *items); or ("struct", *named items).
Signature = Any


def whole(value: Any, what: str) -> Any:
    if isinstance(value, int) or type(value).__name__ == "SymInt":
        return value
    if isinstance(value, float) and value == int(value):
        return int(value)
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise ValueError(f"{what} must be a whole number, not {value!r}")


def sizes(value: Any, what: str) -> list[Any]:
    if isinstance(value, int):
        return [value]
    return [whole(each, what) for each in (value if isinstance(value, (tuple, list)) else [value])]


class New:
    """Stands for an array that starts as zeros, and that the call returns.

    It has the dtype that the kernel declares. Only a template or a Numba kernel may need to be told one.
    """

    def __init__(self, shape: int | Sequence[int], dtype: Any = None) -> None:
        self.shape = sizes(shape, "each size of a new array")
        self.dtype = dtype


def _extents(value: Any, what: str) -> list[Any]:
    if isinstance(value, int):
        return [value, 1, 1]
    given = sizes(value, what)
    if not 1 <= len(given) <= 3:
        raise ValueError(f"{what} must have one to three sizes, not {len(given)}")
    return [*given, 1, 1][:3]


def launch_shape(configuration: Any) -> list[Any]:
    if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 3:
        raise TypeError("launch a kernel as kernel[grid, block] or kernel[grid, block, shared_bytes]")
    shared_bytes = whole(configuration[2], "shared_bytes") if len(configuration) == 3 else NOT_GIVEN
    return [*_extents(configuration[0], "the grid"), *_extents(configuration[1], "the block"), shared_bytes]


def flatten(value: Any, arrays: list[Any], integers: list[Any], reals: list[Any]) -> Signature:
    """Appends what a value holds to the lists. A new array's shape counts among the integers."""
    if isinstance(value, int):
        integers.append(value)
        return "integer"
    if isinstance(value, float):
        reals.append(float(value))
        return "real"
    if isinstance(value, New):
        integers.extend(value.shape)
        return "new", value.dtype, len(value.shape)
    if value is None:
        return None
    # NumPy's scalars have shapes too, but no length.
    if hasattr(value, "__len__") and hasattr(value, "shape"):
        arrays.append(value)
        return "array", value.dtype, len(value.shape)
    return _flatten_rare(value, arrays, integers, reals)


def _flatten_rare(value: Any, arrays: list[Any], integers: list[Any], reals: list[Any]) -> Signature:
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        value = {name: getattr(value, name) for name in value._fields}
    elif dataclasses.is_dataclass(type(value)):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return "struct", *[(name, flatten(each, arrays, integers, reals)) for name, each in value.items()]
    if isinstance(value, (tuple, list)):
        return "list", *[flatten(each, arrays, integers, reals) for each in value]
    if type(value).__name__ in ("bool", "bool_"):
        return flatten(bool(value), arrays, integers, reals)
    if type(value).__name__ == "SymInt":
        integers.append(value)
        return "integer"
    if isinstance(value, numbers.Real) or type(value).__name__ == "SymFloat":
        kind = flatten(int(value) if isinstance(value, numbers.Integral) else float(value), arrays, integers, reals)
        # Numba types a kernel by those of NumPy's scalars.
        return (kind, value.dtype) if hasattr(value, "dtype") else kind
    if hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__"):
        from ..dlpack import adopt

        return flatten(adopt(value), arrays, integers, reals)
    return "unknown", type(value).__name__
