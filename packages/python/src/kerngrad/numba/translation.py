"""A kernel and the device functions that it calls, for one signature."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..compiler import Line, Source
from ..runtime.arguments import Signature
from ..runtime.errors import NotDifferentiable
from ..runtime.manifest import Tree
from ..runtime.matching import dtype_name
from .expressions import Expressions
from .statements import Statements
from .values import TYPES, Array, Conflict, Number, Static, Tuple, Unsupported, Value, constant
from .variables import Code, Names, Variables, assignments, converted, joined, leaves


def _flat(code: Code) -> Iterator[tuple[str, Line]]:
    for each in code:
        yield from _flat(each) if isinstance(each, list) else [each]


def _python_of(function: Any) -> Any:
    return getattr(function, "py_func", function)


def _definition(function: Any) -> ast.FunctionDef:
    try:
        text = inspect.getsource(function)
    except OSError:
        raise NotDifferentiable(f"the source of {function.__name__} is not at hand: define it in a file") from None
    # Unlike taking the indentation away, this is right for any string or comment in it.
    is_indented = text[0].isspace()
    found = ast.parse(f"if True:\n{text}" if is_indented else text).body[0]
    if isinstance(found, ast.If):
        found = ast.increment_lineno(found.body[0], -1)
    if not isinstance(found, ast.FunctionDef):
        raise NotDifferentiable(f"{function.__name__} must be defined with def")
    return found


def _declared(function: Any, given: Sequence[Value]) -> tuple[list[Value], Any]:
    """The arguments as an explicit signature has them, and its result's type."""
    if getattr(function, "_can_compile", True):
        return list(given), None

    def fits(signature: Any) -> bool:
        arrays = [(each, kind) for each, kind in zip(given, signature.args) if isinstance(each, Array)]
        return all(each.type == str(getattr(kind, "dtype", "")) for each, kind in arrays)

    found = [each for each in function.nopython_signatures if fits(each)]
    exact = [each for each in found if all(x.type == str(t) for x, t in zip(given, each.args) if isinstance(x, Number))]
    if len(exact or found) != 1:
        raise Unsupported(f"the arguments do not pick out one of the signatures of {_python_of(function).__name__}")
    signature = (exact or found)[0]
    pairs = zip(given, signature.args)
    return [x.to(str(kind)) if isinstance(x, Number) else x for x, kind in pairs], signature.return_type


def _anonymous(value: Value) -> Value:
    """What tells one specialisation from another."""
    if isinstance(value, Number):
        return Number("", value.type, value.is_natural)
    if isinstance(value, Array):
        return Array("", value.type, tuple(Number("", "int64", True) for _ in value.shape))
    return Tuple(tuple(map(_anonymous, value.items))) if isinstance(value, Tuple) else value


class _Function(NamedTuple):
    name: str
    parameters: list[Value]
    result: Value


class _Unit:
    def __init__(self) -> None:
        self.code: Code = []
        self._names = Names()
        self._tables: dict[int, tuple[Array, str]] = {}
        self._functions: dict[tuple[Any, ...], _Function | None] = {}

    def table(self, array: Any) -> Array:
        dtype = array.dtype.name
        if dtype not in TYPES or not array.size or not array.ndim:
            raise Unsupported(f"a global array of {dtype} with the shape {array.shape} is not supported")
        if id(array) not in self._tables:
            name = self._names.fresh("global_table")
            numbers = ", ".join(constant(each, dtype).code for each in array.ravel().tolist())
            value = Array(f"(({TYPES[dtype]}*)::{name})", dtype, tuple(constant(each, "int64") for each in array.shape))
            self._tables[id(array)] = value, f"__device__ const {TYPES[dtype]} {name}[] = {{{numbers}}};"
        return self._tables[id(array)][0]

    def tables(self) -> list[str]:
        return [text for _, text in self._tables.values()]

    def define(self, function: Any, arguments: Sequence[Value], qualifier: str, declared: Any = None) -> _Function:
        """A function gives its results through references, which come last."""
        node = _definition(function)
        name = self._names.fresh(function.__name__)
        body = Statements(self, function, Names([name]))
        signature = Variables(body.variables.names)
        python_names = list(inspect.signature(function).parameters)
        parameters = [signature.holding(each, _anonymous(value)) for each, value in zip(python_names, arguments)]
        assigned = {
            each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        }
        with body.at(node):
            body.scope = dict(zip(python_names, parameters))
            # Another variable may come to hold the argument, so the parameter itself is never assigned.
            for each in sorted(assigned.intersection(python_names)):
                body.assign(ast.Name(each), body.scope[each])
            if body.block(node.body):
                body.returns.append(([], Static(None)))
            result = joined([value for _, value in body.returns] or [Static(None)])
            if isinstance(result, Number) and str(declared) in TYPES:
                result = result.to(str(declared))
            if isinstance(result, Conflict) or (qualifier == "__global__" and leaves(result)):
                raise Unsupported("a kernel returns nothing, and a device function one type on every path")
            result = signature.holding("result.", _anonymous(result))
            for code, value in body.returns:
                body.emit(*assignments(result, value), into=code)
            head = [f"{kind} {each}" for value in parameters for each, kind in leaves(value)]
            head += [f"{kind}& {each}" for each, kind in leaves(result)]
            opening = [
                f"{qualifier} void {name}({', '.join(head)}) {{",
                *(text for _, text in body.allocations.values()),
            ]
            variables = [f"{kind} {each} = 0;" for each, kind in body.variables.declarations.items()]
            body.emit(*opening, *variables, into=self.code)
            body.emit("}")
        self.code.append(body.code)
        return _Function(name, parameters, result)

    def call(
        self, caller: Expressions, function: Any, positional: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        python = _python_of(function)
        try:
            bound = inspect.signature(python).bind(*positional, **keywords)
        except TypeError as error:
            raise Unsupported(f"{python.__name__}: {error}") from None
        parameters = bound.signature.parameters
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values()):
            raise Unsupported(f"{python.__name__} takes any number of arguments, which is not supported")
        given = [bound.arguments.get(name) or caller.adopt(each.default) for name, each in parameters.items()]
        arguments, declared = _declared(function, given)
        key = python, *map(_anonymous, arguments)
        if key not in self._functions:
            if any(each[0] is python and found is None for each, found in self._functions.items()):
                raise Unsupported(f"recursion is not supported: '{python.__name__}' calls itself")
            self._functions[key] = None
            self._functions[key] = self.define(python, arguments, "__device__", declared)
        found = self._functions[key]
        if found is None:
            raise Unsupported(f"recursion is not supported: '{python.__name__}' calls itself")
        result = caller.variables.holding(caller.variables.names.fresh(python.__name__) + ".", found.result)
        values = [*map(converted, arguments, found.parameters), result]
        caller.emit(f"::{found.name}({', '.join(code for each in values for code, _ in leaves(each))});")
        return result


def _argument(signature: Signature, name: str, default_dtype: str) -> Value:
    """Python's numbers have 64 bits. An array of no dimensions is a number, which can then have a derivative."""
    kind, *rest = signature if isinstance(signature, tuple) else [signature]
    if kind is None:
        return Static(None)
    if kind == "list":
        return Tuple(tuple(_argument(each, name, default_dtype) for each in rest))
    if kind not in ("integer", "real", "array", "new"):
        raise TypeError(f"{name} must be an array, a number, a tuple or None")
    dtype = dtype_name(rest[0] or default_dtype) if rest else {"integer": "int64", "real": "float64"}[kind]
    if dtype not in TYPES:
        raise TypeError(f"{name} is {dtype}, and a Numba kernel can take only {', '.join(TYPES)}")
    rank = rest[1] if kind in ("array", "new") else 0
    return Array("", dtype, (Number("", "int64", True),) * rank) if rank else Number("", dtype)


class Translation(NamedTuple):
    source: Source
    name: str
    parameters: dict[str, Value]

    def adapt(self, manifest: Any) -> Any:
        """Gives a manifest the Python's parameters, so that an array brings its own sizes."""
        trees: dict[str, Tree] = {each["name"]: each["tree"] for each in manifest["parameters"]}

        def tree(value: Value) -> Tree:
            if isinstance(value, Array):
                sizes = [trees[each.code]["index"] for each in value.shape]
                return {"kind": "accessor", "index": trees[value.code]["index"], "sizes": sizes, "strides": []}
            if isinstance(value, Tuple):
                return {"kind": "list", "items": list(map(tree, value.items))}
            return trees[value.code] if isinstance(value, Number) else {"kind": "absent"}

        return {
            **manifest,
            "parameters": [{"name": name, "tree": tree(each)} for name, each in self.parameters.items()],
        }


def translate(kernel: Any, signature: Signature) -> Translation:
    python = _python_of(kernel)
    if not inspect.isfunction(python):
        raise TypeError(f"a kernel's source is a path, CUDA or a @cuda.jit function, not {type(kernel).__name__}")
    positional, keywords = signature
    try:
        given = inspect.signature(python).bind(*positional, **dict(keywords)).arguments
    except TypeError as error:
        raise TypeError(f"{python.__name__}: {error}") from None
    if missing := [name for name in inspect.signature(python).parameters if name not in given]:
        raise TypeError(f"{python.__name__}: no value is given for {', '.join(missing)}")
    dtypes = [
        dtype_name(each[1]) for each in given.values() if isinstance(each, tuple) and each[0] == "array" and each[2]
    ]
    default_dtype = next((each for each in dtypes if "float" in each), "float32")
    unit = _Unit()
    try:
        arguments, _ = _declared(kernel, [_argument(each, name, default_dtype) for name, each in given.items()])
    except Unsupported as error:
        raise TypeError(str(error)) from None
    found = unit.define(python, arguments, "__global__")
    code = list(_flat(unit.code))
    fixed = [*Path(__file__).with_name("prelude.cuh").read_text().splitlines(), *unit.tables()]
    text = "\n".join([*fixed, *(text for text, _ in code), ""])
    lines = [*[code[-1][1]] * len(fixed), *(line for _, line in code)]
    return Translation(Source(None, text, lines), found.name, dict(zip(given, found.parameters)))
