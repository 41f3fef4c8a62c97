"""A program's operations as PyTorch operators, which have derivatives and which graphs can hold."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .errors import Error
from .plan import BOUNDARY, Plan, plan_for
from .program import ADJOINT, PRIMAL, SECOND, TANGENT, Operand, Program
from .torch_memory import Stream, current, device_of, dtype_of, placed, plan_of

# One more operation, for a call that kept less than its inputs. It takes a tensor that depends on them, the saved
# buffer, the kept arrays and the seeds. Its integers are a plan's key and each array's distance past a boundary.
BACKWARD = 4

_SUFFIXES = {PRIMAL: "", TANGENT: "_d", ADJOINT: "_b", SECOND: "_b_d", BACKWARD: "_backward"}

# An operator's integers are signed and have 64 bits, so one that may be a uint64 travels as its two halves.
_HALF = 2**32


def backward(
    plan: Plan,
    device: torch.device,
    shifts: Sequence[int],
    reals: Sequence[float],
    kept: Sequence[Tensor | None],
    seeds: Sequence[Tensor | None],
    wanted: Sequence[bool],
) -> list[Tensor | None]:
    """`kept` is any saved buffer and `Program.kept`, and `reals` has a value for each of the kernel's."""
    program = plan.program
    values: list[Any] = [*map(operator.add, plan.nowhere, shifts), *reals]
    # Hooks on saved tensors may have moved them. This list keeps any copies alive until the launch.
    alive = []
    saved = size = 0
    if kept[0] is not None:
        alive.append(placed(kept[0], BOUNDARY))
        saved, size = alive[-1].data_ptr(), alive[-1].numel()
    for each, tensor in zip(program.kept, kept[1:]):
        alive.append(placed(tensor, BOUNDARY, shifts[each.slot]))
        values[each.slot] = alive[-1].data_ptr()
    seed_addresses = []
    for each, seed in zip(program.active_outputs, seeds):
        if seed is not None:
            alive.append(placed(seed, each.alignment))
        seed_addresses.append(0 if seed is None else alive[-1].data_ptr())
    gradients = [
        torch.empty(shape, dtype=getattr(torch, each.dtype), device=device) if is_wanted else None
        for each, shape, is_wanted in zip(program.inputs, plan.input_shapes, wanted)
        if each.active
    ]
    addresses = [0 if each is None else each.data_ptr() for each in gradients]
    with current(device):
        plan.backward(Stream(device), values, saved, size, seed_addresses, addresses)
    return gradients


class Call(NamedTuple):
    """What an operator takes besides tensors, and which operator it is."""

    operators: Operators
    operation: int
    integers: Sequence[Any]
    reals: Sequence[float]


class _Opaque:
    """Keeps PyTorch from looking into a tuple."""

    def __init__(self, call: Call) -> None:
        self.call = call


def apply(call: Call, *tensors: Tensor) -> tuple[Tensor, ...]:
    if call.operation == PRIMAL and torch.is_grad_enabled():
        call.operators.program.refuse_passive([each.requires_grad for each in tensors])
    results: tuple[Tensor, ...] = _Function.apply(_Opaque(call), *tensors)
    return results


def _compute(call: Call, *tensors: Tensor) -> tuple[Tensor, ...]:
    program = call.operators.program
    if call.operation == BACKWARD:
        count = len(program.arrays)
        plan = plan_for(program, tuple(call.operators.joined(call.integers[:-count])))
        kept, seeds = tensors[1 : 2 + len(program.kept)], tensors[2 + len(program.kept) :]
        wanted = [True] * len(program.inputs)
        return tuple(backward(plan, tensors[0].device, call.integers[-count:], call.reals, kept, seeds, wanted))
    results = _blank_results(call, *tensors)
    device = results[0].device
    operands = [*program.inputs, *program.given_to(call.operation)]
    count = len(program.inputs)
    # Forward mode lets a tangent have another dtype than its primal.
    dtypes = [each.dtype for each in operands[count:]]
    if call.operation == SECOND:
        dtypes[len(program.active_inputs) :] = [
            each.wide_dtype if each.is_updated else each.dtype for each in program.active_outputs
        ]
        results = tuple(x.to(dtype_of(each.wide_dtype)) for each, x in zip(program.active_inputs, results))
    tensors = (*tensors[:count], *(x.to(device, dtype_of(dtype)) for x, dtype in zip(tensors[count:], dtypes)))
    tensors = tuple(placed(tensor.resolve_neg(), each.alignment) for each, tensor in zip(operands, tensors))
    plan, inputs = plan_of(program, tensors[:count], call.operators.joined(call.integers))
    given = [x.data_ptr() if each.kind == "array" else x.item() for each, x in zip(operands[count:], tensors[count:])]
    with current(device):
        plan.run(call.operation, Stream(device), inputs, call.reals, given, [each.data_ptr() for each in results])
    return tuple(x.to(dtype_of(each.dtype)) for each, x in zip(program.results_of(call.operation), results))


def _blank_results(call: Call, *tensors: Tensor) -> tuple[Tensor, ...]:
    """Tensors of the shapes that `_compute` returns. An operator can be called directly, so this checks its tensors."""
    program = call.operators.program
    if call.operation == BACKWARD:
        plan = plan_for(program, tuple(call.operators.joined(call.integers[: -len(program.arrays)])))
        shapes = program.result_shapes(ADJOINT, plan.input_shapes, plan.key)
        results, device = program.active_inputs, tensors[0].device
    else:
        inputs = tensors[: len(program.inputs)]
        for each, tensor in zip(program.inputs, inputs):
            if each.kind == "array" and (tensor.dtype != dtype_of(each.dtype) or tensor.dim() != each.rank):
                raise TypeError(f"{program.name}: {each.name} must be torch.{each.dtype}, with {each.rank} dimensions")
        integers = call.operators.joined(call.integers)
        shapes = program.result_shapes(call.operation, [each.shape for each in inputs], integers)
        results, device = program.results_of(call.operation), device_of(program, inputs)
    return tuple(torch.empty(shape, dtype=dtype_of(each.dtype), device=device) for each, shape in zip(results, shapes))


def _empty_batch(call: Call, pairs: Sequence[tuple[Tensor, int | None]]) -> tuple[Tensor, ...]:
    """The results for a batch of no members. They depend on the inputs, whose gradients are then zeros."""
    members = [each if d is None else each.new_zeros(each.movedim(d, 0).shape[1:]) for each, d in pairs]
    results = [each.unsqueeze(0)[:0] for each in _blank_results(call, *members)]
    for each, _ in pairs:
        nothing = each.flatten()[:0].sum() if each.is_floating_point() else None
        results = [r + nothing.to(r.dtype) if nothing is not None and r.is_floating_point() else r for r in results]
    return tuple(results)


Shadows = Sequence["Tensor | None"]


def _picked(operands: Sequence[Operand], values: Sequence[Any]) -> list[Any]:
    return [value for each, value in zip(operands, values) if each.active]


def _spread(operands: Sequence[Operand], values: Sequence[Tensor]) -> list[Tensor | None]:
    rest = iter(values)
    return [next(rest) if each.active else None for each in operands]


def _any(values: Shadows) -> bool:
    return any(each is not None for each in values)


def filled(values: Shadows, operands: Sequence[Operand], shapes: Sequence[Any], device: torch.device) -> list[Tensor]:
    """With zeros for those that are not given, since an operator takes no None."""
    return [
        torch.zeros(shape, dtype=dtype_of(each.dtype), device=device) if value is None else value
        for value, each, shape in zip(values, operands, shapes)
    ]


class _Point:
    """The operations at one call's inputs. Each takes and gives the shadows of active operands only."""

    def __init__(self, call: Call, tensors: Sequence[Tensor]) -> None:
        self.call = call
        self.program = program = call.operators.program
        if call.operation in (SECOND, BACKWARD):
            program.require_second_order()
            raise Error(f"{program.name} has no third derivative")
        if call.operation != PRIMAL:
            program.require_second_order()
        self.inputs, self.rest = tensors[: len(program.inputs)], tensors[len(program.inputs) :]

    def _apply(self, operation: int, *more: Tensor) -> tuple[Tensor, ...]:
        return apply(self.call._replace(operation=operation), *self.inputs, *more)

    def _filled(self, values: Shadows, like: int) -> list[Tensor]:
        program, integers = self.program, self.call.operators.joined(self.call.integers)
        shapes = program.result_shapes(like, [each.shape for each in self.inputs], integers)
        return filled(values, program.results_of(like), shapes, device_of(program, self.inputs))

    def tangent(self, tangents: Shadows) -> tuple[Tensor, ...]:
        return self._apply(TANGENT, *self._filled(tangents, ADJOINT))

    def adjoint(self, seeds: Shadows) -> tuple[Tensor, ...]:
        program = self.program
        kept = self.rest[: len(program.kept_outputs)]
        if self.call.operation == TANGENT and program.kept_outputs:
            kept = [y for each, y in zip(program.outputs, self._apply(PRIMAL)) if each in program.kept_outputs]
        # The derivative by the inputs covers the outputs, which follow from them.
        return self._apply(ADJOINT, *(each.detach() for each in kept), *self._filled(seeds, TANGENT))

    def second(self, tangents: Shadows, seeds: Shadows) -> tuple[Tensor, ...]:
        return self._apply(SECOND, *self._filled(tangents, ADJOINT), *self._filled(seeds, TANGENT))


class _Function(torch.autograd.Function):
    """One of the operators. The derivatives of each are made of the others, because a Hessian is symmetric."""

    @staticmethod
    def forward(opaque: _Opaque, *tensors: Tensor) -> tuple[Tensor, ...]:
        operators, operation, integers, reals = opaque.call
        with torch._C._AutoDispatchBelowAutograd():
            results = operators.all[operation](*tensors, integers, reals)
        return results if isinstance(results, tuple) else (results,)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        opaque, *tensors = inputs
        ctx.call = opaque.call
        program = ctx.call.operators.program
        # A shadow that is not given then differs from one that is zero.
        ctx.set_materialize_grads(False)
        if ctx.call.operation == PRIMAL:
            ctx.save_for_backward(*tensors, *(y for each, y in zip(program.outputs, output) if each in program.kept))
            ctx.save_for_forward(*tensors)
            ctx.mark_non_differentiable(*(y for each, y in zip(program.outputs, output) if not each.active))
        elif ctx.call.operation in (TANGENT, ADJOINT) and program.settings.order > 1:
            ctx.save_for_backward(*tensors)
            ctx.save_for_forward(*tensors)

    @staticmethod
    def backward(ctx: Any, *seeds: Tensor | None) -> tuple[Tensor | None, ...]:
        point = _Point(ctx.call, ctx.saved_tensors)
        program = point.program
        count = len(program.inputs)
        needed = ctx.needs_input_grad[1:]
        program.refuse_passive(needed)
        if ctx.call.operation == PRIMAL:
            return None, *_spread(program.inputs, point.adjoint(_picked(program.outputs, seeds)))
        is_tangent = ctx.call.operation == TANGENT
        linear = point.rest[0 if is_tangent else len(program.kept_outputs) :]
        of_inputs: Shadows = [None] * count
        of_linear: Shadows = [None] * len(linear)
        if any(needed[:count]):
            of_inputs = _spread(
                program.inputs, point.second(linear, seeds) if is_tangent else point.second(seeds, linear)
            )
        if any(needed[count:]):
            of_linear = point.adjoint(seeds) if is_tangent else point.tangent(seeds)
        return None, *of_inputs, *[None] * (len(point.rest) - len(linear)), *of_linear

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        point = _Point(ctx.call, ctx.saved_tensors)
        program = point.program
        program.refuse_passive([each is not None for each in tangents])
        of_inputs = _picked(program.inputs, tangents)
        if ctx.call.operation == PRIMAL:
            return tuple(_spread(program.outputs, point.tangent(of_inputs)))
        if ctx.call.operation == TANGENT:
            if _any(of_inputs):
                raise Error(
                    f"{program.name} has no second derivative in forward mode alone: make one of the two reverse"
                )
            return point.tangent(tangents[len(program.inputs) :])
        count = len(program.active_outputs)
        terms = [point.second(of_inputs, point.rest[-count:])] if _any(of_inputs) else []
        if _any(tangents[-count:]) or not terms:
            terms.append(point.adjoint(tangents[-count:]))
        return tuple(each[0] + each[1] if len(each) > 1 else each[0] for each in zip(*terms))

    @staticmethod
    def vmap(info: Any, dimensions: Sequence[Any], opaque: _Opaque, *tensors: Tensor) -> tuple[tuple[Tensor, ...], int]:
        """One launch for each member of the batch."""
        pairs = list(zip(tensors, dimensions[1:]))
        if info.batch_size == 0:
            return _empty_batch(opaque.call, pairs), 0
        results = [
            apply(opaque.call, *(each if d is None else each.select(d, i) for each, d in pairs))
            for i in range(info.batch_size)
        ]
        return tuple(torch.stack(each) for each in zip(*results)), 0


class Operators:
    def __init__(self, program: Program) -> None:
        self.program = program
        slots = zip(program.layout["integers"], program.integers)
        self._unsigned = [each.at for slot, each in slots if each.kind == "integer" and slot["dtype"] == "uint64"]
        is_differentiable = program.active_inputs and program.active_outputs
        self.all = {each: self._define(each) for each in (_SUFFIXES if is_differentiable else [PRIMAL])}

    def split(self, integers: Sequence[Any]) -> list[Any]:
        high = [integers[i] // _HALF for i in self._unsigned]
        return [*high, *(each % _HALF if i in self._unsigned else each for i, each in enumerate(integers))]

    def joined(self, halves: Sequence[Any]) -> list[Any]:
        integers = list(halves[len(self._unsigned) :])
        for i, high in zip(self._unsigned, halves):
            integers[i] += high * _HALF
        return integers

    def _define(self, operation: int) -> Any:
        """Registers an operator with its derivatives, so that it keeps them in a graph that calls it directly."""
        program = self.program

        def kernel(function: Callable[..., tuple[Tensor, ...]]) -> Callable[..., Any]:
            def run(*arguments: Any) -> Any:
                *tensors, integers, reals = arguments
                results = function(Call(self, operation, integers, reals), *tensors)
                return results[0] if len(results) == 1 else results

            return run

        name = f"{program.name}_{program.key[:12]}{_SUFFIXES[operation]}"
        # Two kernels that are made alike register the same operators.
        if not hasattr(torch.ops.kerngrad, name):
            if operation == BACKWARD:
                count, results = 2 + len(program.kept) + len(program.active_outputs), program.active_inputs
            else:
                count, results = len(program.inputs) + len(program.given_to(operation)), program.results_of(operation)
            # Lists of tensors would keep out the batching that `jacobian(vectorize=True)` uses.
            tensors = "".join(f"Tensor tensor{i}, " for i in range(count))
            schema = f"({tensors}SymInt[] integers, float[] reals) -> ({', '.join('Tensor' for _ in results)})"
            qualified = f"kerngrad::{name}"
            torch.library.define(qualified, schema)
            torch.library.impl(qualified, "CompositeExplicitAutograd", kernel(_compute))
            torch.library.impl(qualified, "Autograd", kernel(apply))
            torch.library.impl(qualified, "FuncTorchDynamicLayerFrontMode", kernel(apply))
            torch.library.register_fake(qualified, kernel(_blank_results))
        return getattr(torch.ops.kerngrad, name).default
