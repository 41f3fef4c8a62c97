"""A program's operations as one JAX primitive, with its rules."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.extend.core
import jax.numpy as jnp
from jax.interpreters import ad, batching, mlir

from . import jax_ffi
from .runtime.errors import Error
from .runtime.plan import plan_for
from .runtime.program import ADJOINT, PRIMAL, SECOND, TANGENT, Operand, Program

Array = Any

# The tangent of TANGENT by the inputs, which takes two sets of tangents. It cannot run, but its transpose can.
_CURVATURE = 4

_PARTS = {TANGENT: "tangent", SECOND: "second"}


class _Call(NamedTuple):
    """Every operation but PRIMAL takes the inputs and the kept outputs, and then what it is linear in."""

    program: Program
    operation: int
    integers: tuple[int, ...]
    # As text, since a NaN differs from itself and -0.0 does not from 0.0.
    reals: tuple[str, ...]

    def __repr__(self) -> str:
        return self.program.name + ["", "_d", "_b", "_b_d", "_d_d"][self.operation]

    @property
    def fixed(self) -> int:
        return len(self.program.inputs) + (len(self.program.kept_outputs) if self.operation != PRIMAL else 0)

    @property
    def result_dtypes(self) -> list[str]:
        results = self.program.results_of(TANGENT if self.operation == _CURVATURE else self.operation)
        return [each.wide_dtype if self.operation == SECOND else each.dtype for each in results]


_primitive = jax.extend.core.Primitive("kerngrad")
_primitive.multiple_results = True


def _varying(array: Array) -> frozenset[Any]:
    kind = jax.typeof(array)
    return frozenset(kind.mat.varying if hasattr(kind, "mat") else kind.vma)


def _bind(call: _Call, operation: int, *arrays: Array) -> list[Array]:
    """Under shard_map, the results vary over each axis that some operand does."""
    axes = frozenset().union(*map(_varying, arrays))
    arrays = tuple(
        jax.lax.pcast(x, tuple(axes - _varying(x)), to="varying") if axes - _varying(x) else x for x in arrays
    )
    results: list[Array] = _primitive.bind(*arrays, call=call._replace(operation=operation))
    return results


@_primitive.def_abstract_eval
def _abstract(*kinds: Any, call: _Call) -> list[Any]:
    like = TANGENT if call.operation == _CURVATURE else call.operation
    shapes = call.program.result_shapes(like, [each.shape for each in kinds[: len(call.program.inputs)]], call.integers)
    first = kinds[0]
    return [
        first.update(
            shape=shape,
            dtype=jnp.dtype(dtype),
            weak_type=False,
            sharding=first.sharding.update(spec=jax.sharding.PartitionSpec(*[None] * len(shape))),
        )
        for shape, dtype in zip(shapes, call.result_dtypes)
    ]


@functools.lru_cache(maxsize=4096)
def _compiled(call: _Call) -> Callable[..., Any]:
    compiled: Callable[..., Any] = jax.jit(functools.partial(_primitive.bind, call=call))
    return compiled


@_primitive.def_impl
def _run(*arrays: Array, call: _Call) -> Any:
    with jax.disable_jit(False):
        return _compiled(call)(*arrays)


def _lower(context: Any, *operands: Any, call: _Call, is_gpu: bool) -> Any:
    program = call.program
    if call.operation == _CURVATURE:
        raise Error(f"{program.name} has no second derivative in forward mode alone: make one of the two reverse")
    # Here a failure to build is still an exception of ours.
    for part in {"pullback", _PARTS.get(call.operation, "pullback")}:
        program.library(part, jax.local_devices(backend="cuda")[0].local_hardware_id if is_gpu else -1)
    count = len(program.inputs)
    sizes = [*call.integers, *(size for each in context.avals_in[:count] for size in each.shape)]
    used = [i for i in range(len(operands)) if call.operation == ADJOINT or not count <= i < call.fixed]
    context = context.replace(avals_in=[context.avals_in[i] for i in used])
    attribute = jax_ffi.attribute(program, call.operation, sizes, [float.fromhex(each) for each in call.reals])
    return jax.ffi.ffi_lowering(jax_ffi.TARGET)(context, *(operands[i] for i in used), call=attribute)


mlir.register_lowering(_primitive, functools.partial(_lower, is_gpu=False), platform="cpu")
mlir.register_lowering(_primitive, functools.partial(_lower, is_gpu=True), platform="cuda")


def _batch(_: Any, arrays: Sequence[Array], axes: Sequence[int | None], *, call: _Call) -> tuple[Any, Any]:
    """One launch for each member of the batch."""
    batched = {i: jnp.moveaxis(x, axis, 0) for i, (x, axis) in enumerate(zip(arrays, axes)) if axis is not None}

    def launch(members: dict[int, Array]) -> list[Array]:
        return _bind(call, call.operation, *(members.get(i, x) for i, x in enumerate(arrays)))

    results = jax.lax.map(launch, batched) if batched else launch({})
    return results, [0 if batched else None] * len(results)


batching.fancy_primitive_batchers[_primitive] = _batch


def _picked(operands: Sequence[Operand], values: Sequence[Any]) -> list[Any]:
    return [value for each, value in zip(operands, values) if each.active]


def _any(shadows: Sequence[Any]) -> bool:
    return any(type(each) is not ad.Zero for each in shadows)


def _filled(shadows: Sequence[Any]) -> list[Array]:
    return [ad.instantiate_zeros(each) for each in shadows]


def _second(call: _Call, fixed: Sequence[Array], tangents: Sequence[Array], seeds: Sequence[Array]) -> list[Array]:
    program = call.program
    program.require_second_order()
    seeds = [x.astype(each.wide_dtype) if each.is_updated else x for each, x in zip(program.active_outputs, seeds)]
    results = _bind(call, SECOND, *fixed, *tangents, *seeds)
    return [x.astype(each.dtype) for each, x in zip(program.active_inputs, results)]


def _jvp(primals: Sequence[Array], tangents: Sequence[Any], *, call: _Call) -> tuple[Any, Any]:
    program = call.program
    if call.operation in (SECOND, _CURVATURE):
        raise Error(f"{program.name} has no third derivative")
    program.refuse_passive([type(each) is not ad.Zero for each in tangents])
    results = _bind(call, call.operation, *primals)
    of_inputs = _picked(program.inputs, tangents)
    if call.operation == PRIMAL:
        # The derivative by the inputs covers the outputs, which follow from them.
        kept = [jax.lax.stop_gradient(y) for each, y in zip(program.outputs, results) if each in program.kept_outputs]
        found = iter(_bind(call, TANGENT, *primals, *kept, *_filled(of_inputs)))
        zeros = [ad.Zero(jax.typeof(y).to_tangent_aval()) for y in results]
        return results, [next(found) if each.active else zero for each, zero in zip(program.outputs, zeros)]
    fixed, linear = primals[: call.fixed], primals[call.fixed :]
    terms = []
    if _any(of_inputs) and call.operation == ADJOINT:
        terms.append(_second(call, fixed, _filled(of_inputs), linear))
    elif _any(of_inputs):
        terms.append(_bind(call, _CURVATURE, *fixed, *linear, *_filled(of_inputs)))
    if _any(tangents[call.fixed :]) or not terms:
        terms.append(_bind(call, call.operation, *fixed, *_filled(tangents[call.fixed :])))
    return results, [each[0] + each[1] if len(each) > 1 else each[0] for each in zip(*terms)]


def _transpose(seeds: Sequence[Any], *operands: Any, call: _Call) -> list[Any]:
    program = call.program
    fixed, linear = operands[: call.fixed], operands[call.fixed :]
    count = len(program.active_inputs)
    # SECOND is linear in its tangents, and _CURVATURE in its second set.
    start, end = {SECOND: (0, count), _CURVATURE: (count, 2 * count)}.get(call.operation, (0, len(linear)))
    if call.operation == PRIMAL or any(map(ad.is_undefined_primal, [*fixed, *linear[:start], *linear[end:]])):
        raise Error(f"{program.name} is not linear, so it has no transpose")
    seeds = _filled(seeds)
    if call.operation == SECOND:
        tangents = [x.astype(each.dtype) for each, x in zip(program.active_inputs, seeds)]
        results = _second(call, fixed, tangents, linear[count:])
    elif call.operation == _CURVATURE:
        results = _second(call, fixed, linear[:count], seeds)
    else:
        results = _bind(call, ADJOINT if call.operation == TANGENT else TANGENT, *fixed, *seeds)
    found = [None] * (len(fixed) + start) + results + [None] * (len(linear) - end)
    return [x if ad.is_undefined_primal(operand) else None for operand, x in zip(operands, found)]


ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose


def call(program: Program, arrays: list[Array], integers: list[int], reals: list[float]) -> list[Array]:
    program.check_dtypes()
    for each in [*program.outputs, *program.inputs]:
        if jax.dtypes.canonicalize_dtype(each.dtype) != jnp.dtype(each.dtype):
            raise TypeError(f"{program.name}: {each.name} is {each.dtype}, which JAX has only with jax_enable_x64")
    # This finds wrong shapes and numbers while they can still be exceptions of their own kind.
    unknown = [0 for each in program.inputs if each.kind == "integer"]
    plan_for(program, (*integers, *(size for each in arrays for size in each.shape), *unknown))
    inputs = [jnp.asarray(x, each.dtype) for each, x in zip(program.inputs, arrays)]
    return _bind(_Call(program, PRIMAL, tuple(integers), tuple(each.hex() for each in reals)), PRIMAL, *inputs)
