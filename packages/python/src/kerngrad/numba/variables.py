"""A Python variable can change its type, so it becomes one C++ variable for each. Paths that meet agree on one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Union

from ..compiler import Line
from .values import TYPES, Array, Conflict, Number, Tuple, Value, unified

# Lines of C++. An inner list can still be added to once what follows it has been written.
Code = list[Union[tuple[str, Line], "Code"]]
Scope = dict[str, Value]

_RESERVED = frozenset(
    """alignas alignof asm auto bitand bitor blockDim blockIdx bool case catch char compl concept const constexpr
    decltype default delete dim3 do double enum explicit export extern false float friend goto gridDim inline
    int kerngrad linux long main mutable namespace new noexcept nullptr operator private protected public
    python register requires short signed sizeof static struct switch template this threadIdx throw true
    typedef typeid typename union unix unsigned using virtual void volatile warpSize xor""".split()
)


class Names:
    """Gives out identifiers that are like the Python's."""

    def __init__(self, taken: Sequence[str] = ()) -> None:
        self._taken = {*_RESERVED, *taken}

    def fresh(self, hint: str) -> str:
        stem = name = (
            "".join(each if each.isascii() and each.isalnum() else "_" for each in hint).lstrip("_") or "value"
        )
        count = 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name


def leaves(value: Value) -> list[tuple[str, str]]:
    """The code and the C++ type of each thing that a value needs at run time."""
    if isinstance(value, Number):
        return [(value.code, TYPES[value.type])]
    if isinstance(value, Array):
        return [(value.code, f"{TYPES[value.type]}*"), *(leaf for size in value.shape for leaf in leaves(size))]
    return [leaf for each in value.items for leaf in leaves(each)] if isinstance(value, Tuple) else []


def converted(value: Value, like: Value) -> Value:
    if isinstance(value, Number) and isinstance(like, Number):
        return value.to(like.type)
    if isinstance(value, Tuple) and isinstance(like, Tuple):
        return Tuple(tuple(map(converted, value.items, like.items)))
    return value


def joined(values: Sequence[Value]) -> Value:
    """What all of them can be converted to. Its code means nothing."""
    first = values[0]
    if all(each == first for each in values):
        return first
    numbers = [each for each in values if isinstance(each, Number)]
    if len(numbers) == len(values):
        result = unified([each.type for each in numbers])
        return Number("", result, all(each.to(result).is_natural for each in numbers))
    arrays = [each for each in values if isinstance(each, Array)]
    if len(arrays) == len(values) and len({(each.type, len(each.shape)) for each in arrays}) == 1:
        return Array("", arrays[0].type, tuple(Number("", "int64", True) for _ in arrays[0].shape))
    tuples = [each.items for each in values if isinstance(each, Tuple)]
    if len(tuples) == len(values) and len(set(map(len, tuples))) == 1:
        items = tuple(joined(each) for each in zip(*tuples))
        return Conflict() if Conflict() in items else Tuple(items)
    return Conflict()


class Variables:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.declarations: dict[str, str] = {}
        self._known: dict[tuple[str, str], str] = {}

    def _variable(self, name: str, declared: str) -> str:
        if (name, declared) not in self._known:
            self._known[name, declared] = self.names.fresh(name)
            self.declarations[self._known[name, declared]] = declared
        return self._known[name, declared]

    def holding(self, name: str, value: Value) -> Value:
        """The value as it is once the variable holds it."""
        if isinstance(value, Number):
            return replace(value, code=self._variable(name, TYPES[value.type]))
        if isinstance(value, Array):
            shape = [
                replace(size, code=self._variable(f"{name}.size{i}", "long long")) for i, size in enumerate(value.shape)
            ]
            return Array(self._variable(name, f"{TYPES[value.type]}*"), value.type, tuple(shape))
        if isinstance(value, Tuple):
            return Tuple(tuple(self.holding(f"{name}.{i}", each) for i, each in enumerate(value.items)))
        return value

    def meet(self, scopes: Sequence[Scope]) -> Scope:
        """The scope where these paths meet. A variable that some path leaves unset has what the others give it."""
        met: Scope = {}
        for name in dict.fromkeys(name for scope in scopes for name in scope):
            values = [scope[name] for scope in scopes if name in scope]
            met[name] = values[0] if all(each == values[0] for each in values) else self.holding(name, joined(values))
        return met


def assignments(target: Value, value: Value) -> list[str]:
    pairs = zip(leaves(target), leaves(converted(value, target)))
    return [f"{to} = {code};" for (to, _), (code, _) in pairs if to != code]


def conversions(scope: Scope, met: Scope) -> list[str]:
    return [text for name, value in scope.items() for text in assignments(met[name], value)]
