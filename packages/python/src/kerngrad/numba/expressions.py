"""Expressions. Each load and each call is a statement of its own, which keeps Python's order of evaluation."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import inspect
import math
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy

from ..compiler import Line
from ..runtime.errors import NotDifferentiable
from . import intrinsics, operators
from .values import (
    TYPES,
    Array,
    Builtin,
    Conflict,
    Number,
    Static,
    Tuple,
    Unsupported,
    Value,
    constant,
    describe,
    number,
)
from .variables import Code, Names, Scope, Variables, assignments, conversions


class Unit(Protocol):
    """What the functions of one kernel share."""

    def table(self, array: Any) -> Array: ...

    def call(
        self, caller: Expressions, function: Any, positional: Sequence[Value], keywords: dict[str, Value]
    ) -> Value: ...


def _dtype(value: Value) -> str | None:
    """Numba's types, NumPy's, and an array's `dtype`."""
    found = value.value if isinstance(value, Static) else None
    if isinstance(found, type) and issubclass(found, numpy.generic):
        found = numpy.dtype(found)
    is_type = isinstance(found, numpy.dtype) or type(found).__module__.startswith("numba")
    return str(found) if is_type and str(found) in TYPES else None


class Expressions:
    def __init__(self, unit: Unit, function: Any, names: Names) -> None:
        self.unit = unit
        self.function = function
        self.variables = Variables(names)
        self.scope: Scope = {}
        self.code: Code = []
        # Shared and local arrays, by the call that makes each.
        self.allocations: dict[ast.AST, tuple[Array, str]] = {}
        self.file = function.__code__.co_filename
        self.lines, self.first_line = inspect.getsourcelines(function)
        self.line = Line(self.file, self.first_line, self.lines[0])

    @contextlib.contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        outer = self.line
        self.line = Line(self.file, self.first_line + node.lineno - 1, self.lines[node.lineno - 1])
        try:
            yield
        except Unsupported as error:
            raise NotDifferentiable(
                f"{self.file}:{self.line.number}: error: {error}\n    {self.line.text.strip()}"
            ) from None
        finally:
            self.line = outer

    def emit(self, *texts: str, into: Code | None = None) -> None:
        (self.code if into is None else into).extend((text, self.line) for text in texts)

    @contextlib.contextmanager
    def aside(self, scope: Scope) -> Iterator[Code]:
        """Translates from a copy of the scope into code of its own. The scope is left as that ends."""
        outer = self.code
        self.code, self.scope = [], dict(scope)
        try:
            yield self.code
        finally:
            self.code = outer

    def temporary(self, value: Value) -> Value:
        held = self.variables.holding(self.variables.names.fresh("t") + ".", value)
        self.emit(*assignments(held, value))
        return held

    def branch(self, test: Number, arms: Sequence[tuple[Code, Scope | None]]) -> bool:
        """Writes an `if`, and tells whether some arm goes on after it. One that does not has no scope."""
        self.scope = self.variables.meet([scope for _, scope in arms if scope is not None])
        for opening, (code, scope) in zip([f"if ({test.code}) {{", "} else {"], arms):
            self.emit(opening)
            self.code.append(code)
            self.emit(*conversions(scope or {}, self.scope))
        self.emit("}")
        return any(scope is not None for _, scope in arms)

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            method = getattr(self, f"_{type(node).__name__}", None)
            if method is None:
                raise Unsupported(f"'{ast.unparse(node)}' is not supported in a kernel")
            found: Value = method(node)
            return found

    def test(self, node: ast.expr) -> Number:
        return operators.truth(number(self.value(node)))

    def adopt(self, value: Any) -> Value:
        """Numba takes a global's value as it compiles."""
        if isinstance(value, numpy.generic) and value.dtype.name in TYPES:
            return constant(value.item(), value.dtype.name)
        if isinstance(value, (bool, float)):
            return constant(value, "bool" if isinstance(value, bool) else "float64")
        if isinstance(value, int) and -(2**63) <= value < 2**64:
            return constant(int(value), "int64" if value < 2**63 else "uint64")
        if isinstance(value, tuple):
            return Tuple(tuple(map(self.adopt, value)))
        if isinstance(value, numpy.ndarray):
            return self.unit.table(value)
        if getattr(value, "__name__", None) == "numba.cuda":
            return Builtin("")
        if str(getattr(value, "__module__", "")).startswith(("numba.cuda.stubs", "numba.cuda.intrinsics")):
            return Builtin(value.__name__)
        return Static(value)

    def _Constant(self, node: ast.Constant) -> Value:
        return self.adopt(node.value)

    def _Name(self, node: ast.Name) -> Value:
        code = self.function.__code__
        if node.id in code.co_varnames:
            if node.id not in self.scope:
                raise Unsupported(f"'{node.id}' is used before it is assigned")
            if isinstance(self.scope[node.id], Conflict):
                raise Unsupported(f"'{node.id}' has types that cannot be unified")
            return self.scope[node.id]
        cells = {name: cell.cell_contents for name, cell in zip(code.co_freevars, self.function.__closure__ or ())}
        for known in cells, self.function.__globals__, vars(builtins):
            if node.id in known:
                return self.adopt(known[node.id])
        raise Unsupported(f"'{node.id}' is not defined")

    def _Tuple(self, node: ast.Tuple) -> Value:
        return Tuple(tuple(map(self.value, node.elts)))

    def _Attribute(self, node: ast.Attribute) -> Value:
        owner, name = self.value(node.value), node.attr
        if isinstance(owner, Builtin) and owner.path in ("", "types") and name in TYPES:
            return Static(numpy.dtype(name))
        if isinstance(owner, Builtin):
            return intrinsics.attribute(f"{owner.path}.{name}".lstrip("."))
        if isinstance(owner, Static) and hasattr(owner.value, name):
            return self.adopt(getattr(owner.value, name))
        if isinstance(owner, Array) and name in ("shape", "size", "ndim", "dtype"):
            size = functools.reduce(functools.partial(operators.binary, ast.Mult()), owner.shape)
            rank, dtype = constant(len(owner.shape), "int64"), Static(numpy.dtype(owner.type))
            known: dict[str, Value] = {"shape": Tuple(owner.shape), "size": size, "ndim": rank, "dtype": dtype}
            return known[name]
        raise Unsupported(f"the attribute '{name}' of {describe(owner)} is not supported")

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        return operators.unary(node.op, number(self.value(node.operand)))

    def _BinOp(self, node: ast.BinOp) -> Value:
        return operators.binary(node.op, number(self.value(node.left)), number(self.value(node.right)))

    def _choose(self, test: Number, *arms: Any) -> Value:
        """Each arm is a function that translates one of the two values."""
        if test.constant is not None:
            chosen: Value = arms[0 if test.constant else 1]()
            return chosen
        name, before = self.variables.names.fresh("choice") + ".", self.scope
        found: list[tuple[Code, Scope | None]] = []
        values: list[Value] = []
        for arm in arms:
            with self.aside(before) as code:
                values.append(arm())
                found.append((code, {**self.scope, name: values[-1]}))
        self.scope = before
        a, b = values
        if (
            isinstance(a, Number)
            and isinstance(b, Number)
            and a.type == b.type == "bool"
            and not any(x for x, _ in found)
        ):
            if b.code == test.code or a.code == test.code:
                return Number(
                    f"({test.code} && {a.code})" if b.code == test.code else f"({test.code} || {b.code})", "bool"
                )
        self.branch(test, found)
        if isinstance(self.scope[name], Conflict):
            raise Unsupported("the two values have types that cannot be unified")
        return self.scope.pop(name)

    def _IfExp(self, node: ast.IfExp) -> Value:
        return self._choose(self.test(node.test), lambda: self.value(node.body), lambda: self.value(node.orelse))

    def _BoolOp(self, node: ast.BoolOp, start: int = 0) -> Value:
        first = number(self.value(node.values[start]))
        if start + 1 == len(node.values):
            return first
        arms = [lambda: self._BoolOp(node, start + 1), lambda: first]
        return self._choose(operators.truth(first), *(arms if isinstance(node.op, ast.And) else reversed(arms)))

    def _Compare(self, node: ast.Compare, start: int = 0, left: Value | None = None) -> Value:
        left = left or self.value(node.left)
        kind, right = node.ops[start], self.value(node.comparators[start])
        if isinstance(kind, (ast.Is, ast.IsNot)) and Static(None) in (left, right):
            found = constant((left == right) == isinstance(kind, ast.Is), "bool")
        else:
            found = operators.binary(kind, number(left), number(right))
        if start + 1 == len(node.ops):
            return found
        return self._choose(found, lambda: self._Compare(node, start + 1, right), lambda: found)

    def indices(self, node: ast.expr) -> list[Number]:
        parts = list(node.elts) if isinstance(node, ast.Tuple) else [node]
        while parts and isinstance(parts[-1], ast.Slice) and ast.unparse(parts[-1]) == ":":
            parts.pop()
        if any(isinstance(each, ast.Slice) for each in parts):
            raise Unsupported("a slice is supported only as ':' in the last places")
        values = list(map(self.value, parts))
        return [number(each) for each in (values[0].items if values and isinstance(values[0], Tuple) else values)]

    def _Subscript(self, node: ast.Subscript) -> Value:
        owner = self.value(node.value)
        indices = self.indices(node.slice)
        if isinstance(owner, Tuple):
            place = indices[0].constant if len(indices) == 1 else None
            if not isinstance(place, int) or not -len(owner.items) <= place < len(owner.items):
                raise Unsupported("a tuple's index must be a constant within it")
            return owner.items[place]
        found = intrinsics.indexed(owner, indices)
        return found if isinstance(found, Array) else self.temporary(found)

    def _allocate(self, node: ast.Call, space: str, shape: Value, dtype: Value) -> Array:
        sizes = [number(each).constant for each in (shape.items if isinstance(shape, Tuple) else [shape])]
        counts = [each for each in sizes if isinstance(each, int) and each > 0]
        element = _dtype(dtype)
        if not counts or len(counts) < len(sizes) or element is None:
            raise Unsupported(f"a {space} array needs a constant shape that is not 0, and a real or integer dtype")
        if node not in self.allocations:
            array = Array(self.variables.names.fresh(space), element, tuple(constant(each, "int64") for each in counts))
            qualifier = "__shared__ " if space == "shared" else ""
            self.allocations[node] = array, f"{qualifier}{TYPES[element]} {array.code}[{math.prod(counts)}];"
        return self.allocations[node][0]

    def _Call(self, node: ast.Call) -> Value:
        callee = self.value(node.func)
        positional = list(map(self.value, node.args))
        keywords = {str(each.arg): self.value(each.value) for each in node.keywords}
        if isinstance(callee, Builtin) and callee.path in ("shared.array", "local.array"):
            given = dict(zip(["shape", "dtype"], positional)) | keywords
            if not {"shape", "dtype"} <= set(given):
                raise Unsupported(f"cuda.{callee.path} takes a shape and a dtype")
            return self._allocate(node, callee.path.partition(".")[0], given["shape"], given["dtype"])
        function = callee.value if isinstance(callee, Static) else None
        if hasattr(function, "py_func") or inspect.isfunction(function):
            return self.unit.call(self, function, positional, keywords)
        if keywords:
            raise Unsupported(f"{describe(callee)} takes no keywords in a kernel")
        if isinstance(callee, Builtin):
            found = intrinsics.call(callee.path, positional)
            if isinstance(found, str):
                self.emit(found)
                return Static(None)
            return self.temporary(found) if isinstance(found, Number) else found
        return self._call_builtin(callee, function, positional)

    def _call_builtin(self, callee: Value, function: Any, arguments: list[Value]) -> Value:
        only = arguments[0] if len(arguments) == 1 else None
        if function is len and isinstance(only, (Array, Tuple)):
            return only.shape[0] if isinstance(only, Array) else constant(len(only.items), "int64")
        numbers = list(map(number, only.items if isinstance(only, Tuple) and function in (min, max) else arguments))
        if getattr(function, "__module__", None) == "math":
            return operators.mathematical(function.__name__, numbers)
        if function in (min, max) and len(numbers) > 1:
            return operators.extreme(function.__name__, numbers)
        if function is pow and len(numbers) == 2:
            return operators.binary(ast.Pow(), *numbers)
        if only and function in (abs, bool, float, int, round):
            return operators.builtin(function, numbers[0])
        if only and (target := _dtype(callee)):
            return numbers[0].to(target)
        raise Unsupported(f"this call of {describe(callee)} is not supported in a kernel")
