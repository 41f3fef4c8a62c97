"""Statements, and the types of variables through branches and loops."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import intrinsics, operators
from .expressions import Expressions, Unit
from .values import TYPES, Array, Number, Static, Tuple, Unsupported, Value, constant, number, overload_types
from .variables import Code, Names, Scope, assignments, conversions

_RANGES = {count: tuple((each,) * (count + 1) for each in ("int32", "int64", "uint64")) for count in (1, 2, 3)}


class _Jump(NamedTuple):
    """Where a path leaves for another place, and the code that is to convert its variables."""

    code: Code
    scope: Scope


class _Loop(NamedTuple):
    continues: list[_Jump]
    breaks: list[_Jump]


class Statements(Expressions):
    """Each method tells whether the path goes on after its statement."""

    def __init__(self, unit: Unit, function: Any, names: Names) -> None:
        super().__init__(unit, function, names)
        self.returns: list[tuple[Code, Value]] = []
        self._loops: list[_Loop] = []

    def block(self, nodes: Sequence[ast.stmt]) -> bool:
        for node in nodes:
            with self.at(node):
                method = getattr(self, f"_{type(node).__name__}", None)
                if method is None:
                    raise Unsupported(
                        f"a '{ast.unparse(node).split()[0].rstrip(':')}' statement is not supported in a kernel"
                    )
                if not method(node):
                    return False
        return True

    def _Pass(self, _: ast.stmt) -> bool:
        return True

    # Numba leaves assertions out too, except when it is debugging.
    _Assert = _Pass

    def _Expr(self, node: ast.Expr) -> bool:
        self.value(node.value)
        return True

    def _element(self, target: ast.Subscript) -> Number:
        element = intrinsics.indexed(self.value(target.value), self.indices(target.slice))
        if not isinstance(element, Number):
            raise Unsupported("assign to an array one element at a time")
        return element

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            is_allocation = any(value == array for array, _ in self.allocations.values())
            held = value if is_allocation else self.variables.holding(target.id, value)
            self.emit(*assignments(held, value))
            self.scope[target.id] = held
        elif isinstance(target, ast.Subscript):
            element = self._element(target)
            self.emit(*assignments(element, number(value)))
        elif (
            isinstance(target, (ast.Tuple, ast.List))
            and isinstance(value, Tuple)
            and len(target.elts) == len(value.items)
        ):
            for each, item in zip(target.elts, value.items):
                self.assign(each, item)
        else:
            raise Unsupported(f"'{ast.unparse(target)}' cannot be assigned this value")

    def _Assign(self, node: ast.Assign) -> bool:
        value = self.value(node.value)
        # An earlier target may be a variable that the value is made of, as in `a, b = b, a`.
        if isinstance(value, Tuple) or len(node.targets) > 1:
            value = self.temporary(value)
        for target in node.targets:
            self.assign(target, value)
        return True

    def _AnnAssign(self, node: ast.AnnAssign) -> bool:
        if node.value:
            self.assign(node.target, self.value(node.value))
        return True

    def _AugAssign(self, node: ast.AugAssign) -> bool:
        if not isinstance(node.target, ast.Subscript):
            self.assign(
                node.target, operators.binary(node.op, number(self.value(node.target)), number(self.value(node.value)))
            )
            return True
        element = self._element(node.target)
        old = number(self.temporary(element))
        self.emit(*assignments(element, operators.binary(node.op, old, number(self.value(node.value)))))
        return True

    def _If(self, node: ast.If) -> bool:
        test = self.test(node.test)
        if test.constant is not None:
            return self.block(node.body if test.constant else node.orelse)
        before = self.scope
        arms: list[tuple[Code, Scope | None]] = []
        for nodes in node.body, node.orelse:
            with self.aside(before) as code:
                goes_on = self.block(nodes)
                arms.append((code, self.scope if goes_on else None))
        return self.branch(test, arms)

    def _jump(self) -> _Jump:
        jump = _Jump([], dict(self.scope))
        self.code.append(jump.code)
        return jump

    def _Break(self, _: ast.Break) -> bool:
        self._loops[-1].breaks.append(self._jump())
        self.emit("break;")
        return False

    def _Continue(self, _: ast.Continue) -> bool:
        self._loops[-1].continues.append(self._jump())
        self.emit("continue;")
        return False

    def _Return(self, node: ast.Return) -> bool:
        value = self.value(node.value) if node.value else Static(None)
        self.returns.append((self._jump().code, value))
        self.emit("return;")
        return False

    def _loop(
        self, node: ast.For | ast.While, start: str, step: str, test: Callable[[], Number], enter: Callable[[], None]
    ) -> bool:
        """Translates the body again until the types at the loop's head have settled."""
        if node.orelse:
            raise Unsupported("a loop's 'else' is not supported")
        entry = head = self.scope
        returned = len(self.returns)
        while True:
            del self.returns[returned:]
            loop = _Loop([], [])
            self._loops.append(loop)
            with self.aside(head) as testing:
                condition = test()
            with self.aside(head) as body:
                enter()
                if self.block(node.body):
                    loop.continues.append(self._jump())
            self._loops.pop()
            met = self.variables.meet([head, *(each.scope for each in loop.continues)])
            if met == head:
                break
            head = met
        exits = [*([] if condition.constant else [head]), *(each.scope for each in loop.breaks)]
        self.scope = self.variables.meet(exits)
        for jumps, target in (loop.continues, head), (loop.breaks, self.scope):
            for jump in jumps:
                self.emit(*conversions(jump.scope, target), into=jump.code)
        leaving = [] if condition.constant else conversions(head, self.scope)
        is_simple = not testing and not leaving
        self.emit(*conversions(entry, head), f"for ({start}; {condition.code if is_simple else ''}; {step}) {{")
        if not is_simple:
            self.code.append(testing)
            self.emit(f"if (!{condition.code}) {{", *leaving, "break;", "}")
        self.code.append(body)
        self.emit("}")
        return bool(exits)

    def _While(self, node: ast.While) -> bool:
        return self._loop(node, "", "", lambda: self.test(node.test), lambda: None)

    def _range(self, node: ast.expr) -> tuple[Sequence[Number], Array | None]:
        """The start, the stop and the step, and the array if the loop is over one."""
        if isinstance(node, ast.Call) and self.value(node.func) == Static(range) and len(node.args) in _RANGES:
            given = [number(self.temporary(self.value(each))) for each in node.args]
            if any("float" in each.type for each in given):
                raise Unsupported("a range takes integers")
            kind, _ = overload_types("range", _RANGES[len(given)], *(each.type for each in given))
            given = [constant(0, kind), *given] if len(given) == 1 else given
            return [each.to(kind) for each in [*given, constant(1, kind)][:3]], None
        array = self.temporary(self.value(node))
        if not isinstance(array, Array):
            raise Unsupported("a loop must be over a range or an array")
        return [constant(0, "int64"), array.shape[0], constant(1, "int64")], array

    def _For(self, node: ast.For) -> bool:
        (start, stop, step), array = self._range(node.iter)
        name = self.variables.names.fresh("counter")
        rises = step.is_natural or step.type == "uint64"
        counter = Number(name, start.type, start.is_natural and rises)
        up, down = f"{name} < {stop.code}", f"{name} > {stop.code}"
        test = Number(f"({up if rises else down if step.constant else f'{step.code} > 0 ? {up} : {down}'})", "bool")

        def enter() -> None:
            self.assign(node.target, counter if array is None else intrinsics.indexed(array, [counter]))

        return self._loop(
            node, f"{TYPES[start.type]} {name} = {start.code}", f"{name} += {step.code}", lambda: test, enter
        )
