"""Calls with PyTorch's tensors. One that nothing traces or transforms goes round the operators, which is faster."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch
import torch.utils._python_dispatch
from torch import Tensor

from .arguments import Signature
from .launch import KERNELS
from .plan import BOUNDARY
from .program import ADJOINT, PRIMAL, Program
from .torch_memory import Stream, bytes_at, current, device_of, dtype_of, empty_at_boundary, plan_of
from .torch_operators import BACKWARD, Call, Operators, apply, backward, filled

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
_AUTOCAST = (torch.float16, torch.bfloat16, torch.float32)


class _Binding:
    def __init__(self, program: Program, is_autocast: bool) -> None:
        self.program = program
        for each in program.inputs:
            if not isinstance(each.given, torch.dtype):
                raise TypeError(f"{program.name}: {each.name} must be a tensor, as other arguments are")
        cast = [each for each in program.inputs if each.given in _AUTOCAST and dtype_of(each.dtype) in _AUTOCAST]
        program.check_dtypes("torch.", cast if is_autocast else [])
        self.dtypes = [dtype_of(each.dtype) for each in program.inputs]
        self.output_dtypes = [dtype_of(each.dtype) for each in program.outputs]
        self.converts = any(each.kind != "array" or each.given != dtype_of(each.dtype) for each in program.inputs)
        self.has_passive = len(program.active_inputs) < len(program.inputs)
        self.keeps_inputs = program.settings.order > 1
        # Where each kept array is among the inputs and the outputs.
        outputs = {each.slot: len(program.inputs) + i for i, each in enumerate(program.outputs)}
        self.kept_at = [outputs.get(each.slot, program.arrays[each.slot].at) for each in program.kept]
        self.passive_outputs = [i for i, each in enumerate(program.outputs) if not each.active]

    @functools.cached_property
    def operators(self) -> Operators:
        return Operators(self.program)

    def converted(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """A number's gradient is made on the arrays' device."""
        device = device_of(self.program, tensors)
        return [
            tensor.to(device if each.active else tensor.device, dtype) if each.kind != "integer" else tensor
            for each, tensor, dtype in zip(self.program.inputs, tensors, self.dtypes)
        ]


@functools.cache
def _binding(kernel: str, signature: Signature, is_autocast: bool) -> _Binding:
    return _Binding(KERNELS[kernel].program(signature, is_autocast), is_autocast)


def _is_direct(tensors: Sequence[Tensor | None]) -> bool:
    """Whether these tensors are just their memory, and nothing needs to see the call."""
    if (
        torch._C._are_functorch_transforms_active()
        or torch.autograd.forward_ad._current_level >= 0
        or torch._C._len_torch_dispatch_stack()
        or torch.utils._python_dispatch.is_in_torch_dispatch_mode()
        or torch._C._get_tracing_state()
    ):
        return False
    for each in tensors:
        if each is None:
            continue
        if type(each) not in _PLAIN_TYPES or not torch._C._has_storage(each) or each.is_neg() or each._is_zerotensor():
            return False
    return True


class _Direct(torch.autograd.Function):
    """The pullback. For first derivatives alone it keeps only its saved buffer and the arrays that it reads."""

    @staticmethod
    def forward(ctx: Any, call: tuple[_Binding, torch.device, list[int], list[float]], *tensors: Tensor) -> Any:
        binding, device, integers, reals = call
        plan, inputs = plan_of(binding.program, tensors, integers)
        # The saved buffer's layout follows the outputs' addresses, and activation checkpointing makes both again.
        outputs = [empty_at_boundary(shape, d, device) for shape, d in zip(plan.output_shapes, binding.output_dtypes)]
        values = plan.values(inputs, [each.data_ptr() for each in outputs], reals)
        stream = Stream(device)
        size = plan.saved_bytes(stream, values)
        saved = bytes_at(size, device) if size else None
        plan.forward(stream, inputs, values, 0 if saved is None else saved.data_ptr(), size)

        ctx.call, ctx.plan, ctx.values = call, plan, values
        ctx.set_materialize_grads(False)
        if binding.passive_outputs:
            ctx.mark_non_differentiable(*[outputs[i] for i in binding.passive_outputs])
        both = [*tensors, *outputs]
        if binding.keeps_inputs:
            ctx.save_for_backward(saved, *[both[i] for i in binding.kept_at], *tensors)
            return tuple(outputs)
        # Through this output a gradient depends on the inputs that are not kept, so no second derivative is missed.
        link = torch.empty(0, dtype=torch.float32, device=device)
        ctx.save_for_backward(saved, *[both[i] for i in binding.kept_at], link)
        return *outputs, link

    @staticmethod
    def backward(ctx: Any, *all_seeds: Tensor | None) -> tuple[Tensor | None, ...]:
        binding, device, integers, reals = ctx.call
        program, plan = binding.program, ctx.plan
        tensors, needed = ctx.saved_tensors, ctx.needs_input_grad[1:]
        kept, rest = tensors[: 1 + len(program.kept)], tensors[1 + len(program.kept) :]
        seeds = [seed for each, seed in zip(program.outputs, all_seeds) if each.active]
        count = len(program.arrays)
        shifts = [each % BOUNDARY for each in ctx.values[:count]]
        gradients: Sequence[Tensor | None]
        if not torch.is_grad_enabled() and _is_direct(seeds):
            gradients = backward(plan, device, shifts, ctx.values[count:], kept, seeds, needed)
            if not binding.has_passive:
                return None, *gradients
        else:
            operators = binding.operators
            given = filled(
                seeds, program.active_outputs, [plan.shapes[each.slot] for each in program.active_outputs], device
            )
            if binding.keeps_inputs:
                outputs = [y.detach() for each, y in zip(program.kept, kept[1:]) if each in program.kept_outputs]
                gradients = apply(Call(operators, ADJOINT, operators.split(integers), reals), *rest, *outputs, *given)
            else:
                call = Call(
                    operators, BACKWARD, [*operators.split(plan.key), *shifts], [*map(float, ctx.values[count:])]
                )
                saved = bytes_at(0, device) if kept[0] is None else kept[0]
                gradients = apply(call, *rest, saved, *kept[1:], *given)
        found = iter(gradients)
        results = [next(found) if each.active else None for each in program.inputs]
        return None, *[each if is_needed else None for each, is_needed in zip(results, needed)]


# `Function.apply` would first look for transforms, which `_is_direct` has done.
_apply_direct = super(torch.autograd.Function, _Direct).apply


def _call_directly(binding: _Binding, tensors: list[Tensor], integers: list[int], reals: list[float]) -> Any:
    program = binding.program
    if binding.converts:
        tensors = binding.converted(tensors)
    device = device_of(program, tensors)
    if device.type not in ("cuda", "cpu"):
        if device.type == "meta":
            return apply(Call(binding.operators, PRIMAL, binding.operators.split(integers), reals), *tensors)
        raise ValueError(f"{program.name}: {program.inputs[0].name} must be on a CUDA device or the CPU, not {device}")
    needs_gradient = False
    for i, tensor in enumerate(tensors):
        needs_gradient = needs_gradient or tensor.requires_grad
        if not tensor.is_contiguous() or tensor.data_ptr() % program.inputs[i].alignment:
            tensors[i] = tensor.clone(memory_format=torch.contiguous_format)
    with current(device):
        if needs_gradient and torch.is_grad_enabled():
            if binding.has_passive:
                program.refuse_passive([each.requires_grad for each in tensors])
            return _apply_direct((binding, device, integers, reals), *tensors)[: len(program.outputs)]
        plan, inputs = plan_of(program, tensors, integers)
        outputs = [
            torch.empty(shape, dtype=d, device=device) for shape, d in zip(plan.output_shapes, binding.output_dtypes)
        ]
        plan.forward(Stream(device), inputs, plan.values(inputs, [each.data_ptr() for each in outputs], reals))
        return outputs


def _operator_call(
    kernel: str, signature: Signature, tensors: list[Tensor], integers: list[Any], reals: list[Any]
) -> tuple[Call, list[Tensor]]:
    binding = _binding(kernel, signature, torch._C._is_any_autocast_enabled())
    call = Call(binding.operators, PRIMAL, binding.operators.split(integers), [float(each) for each in reals])
    return call, binding.converted(tensors) if binding.converts else tensors


def call_operator(
    kernel: str, signature: Signature, tensors: list[Tensor], integers: list[Any], reals: list[Any]
) -> tuple[Tensor, ...]:
    call, tensors = _operator_call(kernel, signature, tensors, integers, reals)
    return apply(call, *tensors)


def operator(
    kernel: str, signature: Signature, tensors: list[Tensor], integers: list[int], reals: list[float]
) -> tuple[Any, tuple[Any, ...]]:
    call, tensors = _operator_call(kernel, signature, tensors, integers, reals)
    return call.operators.all[PRIMAL], (*tensors, call.integers, call.reals)


def call(
    kernel: str, signature: Signature, tensors: list[Tensor], integers: list[Any], reals: list[Any]
) -> Sequence[Tensor]:
    if torch.compiler.is_compiling():
        from . import torch_graph

        return torch_graph.call_operator(kernel, signature, tensors, integers, reals)
    if not _is_direct(tensors):
        return call_operator(kernel, signature, tensors, integers, reals)
    outputs: Sequence[Tensor] = _call_directly(
        _binding(kernel, signature, torch._C._is_any_autocast_enabled()), tensors, integers, reals
    )
    return outputs
