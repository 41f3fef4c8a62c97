"""Python's operators and mathematical functions, on numbers."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Sequence
from typing import Any

from .values import TYPES, Number, Unsupported, constant, operator_types, overload_types, unified

_INFIX: dict[type, tuple[Any, str]] = {
    ast.Add: (operator.add, "+"),
    ast.Sub: (operator.sub, "-"),
    ast.Mult: (operator.mul, "*"),
    ast.Div: (operator.truediv, "/"),
    ast.FloorDiv: (operator.floordiv, "/"),
    ast.Mod: (operator.mod, "%"),
    ast.Pow: (operator.pow, "**"),
    ast.LShift: (operator.lshift, "<<"),
    ast.RShift: (operator.rshift, ">>"),
    ast.BitAnd: (operator.and_, "&"),
    ast.BitOr: (operator.or_, "|"),
    ast.BitXor: (operator.xor, "^"),
    ast.Eq: (operator.eq, "=="),
    ast.NotEq: (operator.ne, "!="),
    ast.Lt: (operator.lt, "<"),
    ast.LtE: (operator.le, "<="),
    ast.Gt: (operator.gt, ">"),
    ast.GtE: (operator.ge, ">="),
}
_PREFIX: dict[type, tuple[Any, str]] = {
    ast.USub: (operator.neg, "-"),
    ast.UAdd: (operator.pos, "+"),
    ast.Invert: (operator.invert, "~"),
}
_FOLDED = (operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod)
_KEEPS_NATURAL = (operator.add, operator.mul, operator.floordiv, operator.mod, operator.rshift, operator.and_)

# Up to this exponent, a power is written as a product.
_SMALL_POWER = 8


def truth(value: Number) -> Number:
    if value.constant is not None:
        return constant(bool(value.constant), "bool")
    return value if value.type == "bool" else Number(f"({value.code} != 0)", "bool")


def unary(kind: ast.unaryop, value: Number) -> Number:
    if isinstance(kind, ast.Not) or (isinstance(kind, ast.Invert) and value.type == "bool"):
        test = truth(value)
        return Number(f"(!{test.code})", "bool") if test.constant is None else constant(not test.constant, "bool")
    function, symbol = _PREFIX[type(kind)]
    result, _ = operator_types(function, value.type)
    if value.constant is not None and result == value.type and result in ("int64", "float64"):
        return constant(function(value.constant), result)
    # An operand that is narrower than the result is widened first.
    return Number(f"(({TYPES[result]}){symbol}{value.to(result).code})", result)


def _power(base: Number, exponent: Number, result: str) -> str:
    base = base.to(result)
    if isinstance(exponent.constant, int) and 0 < exponent.constant <= _SMALL_POWER:
        return f"({' * '.join([base.code] * exponent.constant)})"
    return f"{'::pow' if 'float' in result else 'python::integer_power'}({base.code}, {exponent.to(result).code})"


def binary(kind: ast.AST, left: Number, right: Number) -> Number:
    if type(kind) not in _INFIX:
        raise Unsupported(f"the operator {type(kind).__name__} is not supported")
    function, symbol = _INFIX[type(kind)]
    result, (left_type, right_type) = operator_types(function, left.type, right.type)
    is_whole = isinstance(left.constant, int) and isinstance(right.constant, int)
    if is_whole and result == "int64" and function in _FOLDED and right.constant:
        return constant((function(left.constant, right.constant) + 2**63) % 2**64 - 2**63, result)
    if function is operator.pow:
        return Number(_power(left, right, result), result)
    a, b = left.to(left_type), right.to(right_type)
    if not isinstance(kind, ast.cmpop):
        a, b = a.to(result), b.to(result)
    is_natural = result == "int64" and a.is_natural and b.is_natural and function in _KEEPS_NATURAL
    # C++ rounds a quotient towards zero and Python downwards, and on a GPU a division by zero gives 0.
    if function in (operator.floordiv, operator.mod) and not (is_natural and b.constant):
        if result == "uint64":
            return Number(f"({b.code} == 0 ? 0ULL : {a.code} {symbol} {b.code})", result)
        helper = f"python::{'real_' if 'float' in result else ''}{function.__name__}"
        is_natural = is_natural or (function is operator.mod and result == "int64" and b.is_natural)
        return Number(f"{helper}({a.code}, {b.code})", result, is_natural)
    code = f"({a.code} {symbol} {b.code})"
    return Number(f"((bool){code})" if result == "bool" and symbol in "&|^" else code, result, is_natural)


_REALS = ("float32", "float64")
_INTEGERS = ("int64", "uint64")
_UNARY = (*((each, each) for each in _REALS), *(("float64", each) for each in _INTEGERS))
_BINARY = tuple((each, each, each) for each in _REALS)
_SCALED = tuple((each, each, "int32") for each in _REALS)

# The overloads that Numba has for a GPU. There `floor` gives a float, as it does not on a CPU.
_MATH: dict[str, tuple[tuple[str, ...], ...]] = {
    **dict.fromkeys("acos acosh asin asinh atan atanh ceil cos cosh degrees erf erfc exp exp2 expm1".split(), _UNARY),
    **dict.fromkeys(
        "fabs floor gamma lgamma log log10 log1p log2 radians sin sinh sqrt tan tanh trunc".split(), _UNARY
    ),
    **dict.fromkeys(["atan2", "hypot"], (*_BINARY, *(("float64", each, each) for each in _INTEGERS))),
    **dict.fromkeys(["copysign", "fmod", "remainder"], _BINARY),
    **dict.fromkeys(["isfinite", "isinf", "isnan"], tuple(("bool", each[1]) for each in _UNARY)),
    "pow": (*_BINARY, *_SCALED),
    "ldexp": _SCALED,
}


def mathematical(name: str, arguments: Sequence[Number]) -> Number:
    if name not in _MATH:
        raise Unsupported(f"math.{name} is not supported")
    result, parameters = overload_types(f"math.{name}", _MATH[name], *(each.type for each in arguments))
    real = parameters[0] if "float" in parameters[0] else "float64"
    codes = [each.to(parameter).to(real).code for each, parameter in zip(arguments, parameters)]
    if name == "ldexp":
        codes[1] = arguments[1].to("int32").code
    if name in ("degrees", "radians"):
        return Number(f"({codes[0]} * {constant(getattr(math, name)(1), real).code})", result)
    return Number(f"(({TYPES[result]})::{'tgamma' if name == 'gamma' else name}({', '.join(codes)}))", result)


def extreme(name: str, arguments: Sequence[Number]) -> Number:
    """Python's `min` or `max`."""
    best = arguments[0]
    for other in arguments[1:]:
        result = unified([best.type, other.type])
        a, b = best.to(result), other.to(result)
        is_natural = (all if name == "min" else any)([a.is_natural, b.is_natural])
        code = (
            f"::f{name}({a.code}, {b.code})"
            if "float" in result
            else f"(({TYPES[result]})::{name}({a.code}, {b.code}))"
        )
        best = Number(code, result, is_natural)
    return best


def builtin(function: Any, value: Number) -> Number:
    """`abs`, `bool`, `float`, `int` or `round`."""
    is_real = "float" in value.type
    if function is bool:
        return truth(value)
    if function is float:
        return value if is_real else value.to("float64")
    if function is abs:
        code = (
            f"::fabs({value.code})"
            if is_real
            else f"(({TYPES[value.type]})({value.code} < 0 ? -{value.code} : {value.code}))"
        )
        return Number(code, value.type)
    if function is round and is_real:
        return Number(f"((long long)::rint({value.code}))", "int64")
    return value.to("int64") if is_real or value.type == "bool" else value
