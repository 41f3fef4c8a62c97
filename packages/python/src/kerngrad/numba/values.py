"""What an expression can be, and Numba's rules for the types of numbers."""

from __future__ import annotations

import functools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Union

from numba.core import types, typing

TYPES = {"bool": "bool", "float32": "float", "float64": "double"}
TYPES |= {"int8": "signed char", "int16": "short", "int32": "int", "int64": "long long"}
TYPES |= {"uint8": "unsigned char", "uint16": "unsigned short", "uint32": "unsigned", "uint64": "unsigned long long"}


class Unsupported(Exception):
    """It becomes an error at the line that is being translated."""


@dataclass(frozen=True)
class Number:
    code: str  # has no effects, and reads no array
    type: str
    is_natural: bool = False  # not negative, so that as an index it needs no wrapping round
    constant: int | float | None = None

    def to(self, target: str) -> Number:
        if target == self.type:
            return self
        if self.constant is not None and target == "int64" and "int" in self.type and abs(self.constant) < 2**63:
            return constant(self.constant, target)
        is_kept = self.is_natural and (target == "int64" and self.type != "uint64")
        return Number(f"(({TYPES[target]}){self.code})", target, is_kept)


@dataclass(frozen=True)
class Array:
    """It is always contiguous."""

    code: str
    type: str
    shape: tuple[Number, ...]


@dataclass(frozen=True)
class Tuple:
    items: tuple[Value, ...]


@dataclass(frozen=True)
class Builtin:
    """Something of `numba.cuda`, by its path. The simulator's module lacks most of them until a kernel runs."""

    path: str


@dataclass(frozen=True)
class Static:
    """A module, a function, a dtype or None."""

    value: Any


@dataclass(frozen=True)
class Conflict:
    """A variable that is of different kinds on the ways to here. Only using it is an error."""


Value = Union[Number, Array, Tuple, Builtin, Static, Conflict]


def constant(value: int | float, type_: str) -> Number:
    if type_ == "bool":
        return Number(str(bool(value)).lower(), type_, True, bool(value))
    if "int" in type_:
        literal = "-9223372036854775807LL - 1" if value == -(2**63) else f"{value}{'ULL' if type_[0] == 'u' else 'LL'}"
        code = literal if type_ == "int64" and value >= 0 else f"(({TYPES[type_]})({literal}))"
        return Number(code, type_, 0 <= value < 2**63, value)
    bits = struct.unpack("Q", struct.pack("d", value))[0]
    code = f"({float(value)!r})" if math.isfinite(value) else f"__longlong_as_double({bits}ULL)"
    return Number(code if type_ == "float64" else f"((float){code})", type_, constant=value)


def number(value: Value) -> Number:
    if not isinstance(value, Number):
        raise Unsupported(f"this needs a number, not {describe(value)}")
    return value


def describe(value: Value) -> str:
    if isinstance(value, (Builtin, Static)):
        return (
            f"cuda.{value.path}" if isinstance(value, Builtin) else getattr(value.value, "__name__", repr(value.value))
        )
    return {Number: "a number", Array: "an array", Tuple: "a tuple"}[type(value)]


@functools.cache
def _context() -> Any:
    context = typing.Context()
    context.refresh()
    return context


def _of_numba(name: str) -> Any:
    return types.boolean if name == "bool" else getattr(types, name)


def _names(found: Any, what: object, arguments: Sequence[str]) -> tuple[str, list[str]]:
    if found is None or str(found.return_type) not in TYPES:
        raise Unsupported(f"Numba has no {getattr(what, '__name__', what)} of {' and '.join(arguments)}")
    return str(found.return_type), [str(each) for each in found.args]


@functools.cache
def operator_types(operator: Any, *arguments: str) -> tuple[str, list[str]]:
    """The type of an operator's result, and those to which it converts its operands."""
    context = _context()
    try:
        found = context.resolve_function_type(context.resolve_value_type(operator), [*map(_of_numba, arguments)], {})
    except Exception:
        found = None
    return _names(found, operator, arguments)


@functools.cache
def overload_types(name: str, overloads: tuple[tuple[str, ...], ...], *arguments: str) -> tuple[str, list[str]]:
    """The same for a function with these overloads, each a result's type and its parameters'."""
    cases = [typing.signature(*map(_of_numba, each)) for each in overloads]
    return _names(_context().resolve_overload(name, cases, [*map(_of_numba, arguments)], {}), name, arguments)


def unified(names: Sequence[str]) -> str:
    return names[0] if len(set(names)) == 1 else str(_context().unify_types(*map(_of_numba, names)))
