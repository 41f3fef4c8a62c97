"""The part of every PyTorch binding that does not depend on the kernel."""

from __future__ import annotations

import ctypes
import functools
import hashlib
import math  # noqa: F401 (for the expressions in _plan)
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch


class _Parameter(NamedTuple):
    name: str
    role: str  # "number", "input", "updated" (an input that is copied and returned) or "returned"
    dtype: torch.dtype
    active: bool = False
    ctype: Any = None  # set where the kernel takes it by value
    width: int = 1  # numbers in one element, for an array of structs
    alignment: int = 1
    widened: bool = False  # its adjoint is float32, though it has 16 bits


# BEGIN KERNEL: `kerngrad bind torch` puts the bound function and its description in place of these.
_NAME = ""
_NAMESPACE = ""
_ARGUMENTS: list[str] = []  # of the bound function
_INTEGERS: list[str] = []  # the arguments that are integers
_REALS: list[str] = []  # and those that are passive floating-point numbers
_PARAMETERS: list[_Parameter] = []  # of the kernel
_WORKSPACE_LENGTHS: list[str] | None = None  # with a workspace, the arrays whose lengths its launcher takes
_CHECKS_BOUNDS = False  # whether some input array has no stated shape


def _plan(*arguments: Any) -> tuple[dict[str, Any], dict[str, Any], tuple[Any, Any, Any]]:
    """The computed numbers, the shapes, and the grid, block and shared bytes."""
    raise NotImplementedError


# END KERNEL

_PRIMAL, _TANGENT, _ADJOINT, _WORKSPACE_BYTES, _BOUNDS = range(5)
_INPUTS = [p for p in _PARAMETERS if p.role in ("input", "updated")]
_OUTPUTS = [p for p in _PARAMETERS if p.role in ("updated", "returned")]
_ARRAYS = [p for p in _PARAMETERS if not p.ctype]
_ACTIVE_INPUTS = [p for p in _INPUTS if p.active]
_ACTIVE_OUTPUTS = [p for p in _OUTPUTS if p.active]


# Building


def _nvcc() -> str | None:
    home = os.environ.get("CUDA_HOME")
    found = shutil.which("nvcc", path=os.path.join(home, "bin")) if home else None
    found = found or shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    return found and os.path.abspath(found)


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def _build(nvcc: str, flags: list[str], path: str) -> None:
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as scratch:
        with open(os.path.join(scratch, "kernels.cu"), "w", encoding="utf-8") as file:
            file.write(_SOURCE)
        # nvcc hands its arguments to a shell, so the folder's name stays out of them.
        command = [nvcc, *flags, "kernels.cu", "-o", "built.so"]
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise RuntimeError(f"nvcc could not build {_NAME}:\n{run.stdout}{run.stderr}")
        os.replace(os.path.join(scratch, "built.so"), path)


def _library_path(major: int, minor: int) -> str:
    """Builds the kernels once for each architecture and each nvcc. Without an nvcc, an earlier build serves."""
    flags = ["-std=c++17", "-O3", f"-arch=sm_{major}{minor}", "--expt-relaxed-constexpr", "-shared"]
    flags += ["-Xcompiler", "-fPIC,-fvisibility=hidden"]
    more_flags = [os.environ.get(f"NVCC_{where}_FLAGS", "") for where in ("PREPEND", "APPEND")]
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("KERNGRAD_CACHE") or os.path.join(caches, "kerngrad")
    prefix = f"{_NAME}-{_digest(*flags, *more_flags, _SOURCE)}-"
    os.makedirs(folder, exist_ok=True)
    nvcc = _nvcc()
    if not nvcc:
        for name in os.listdir(folder):
            if name.startswith(prefix):
                return os.path.join(folder, name)
        raise RuntimeError(f"{_NAME} needs nvcc for its first call: put it on the PATH, or set CUDA_HOME")
    version = subprocess.run([nvcc, "--version"], capture_output=True, text=True, check=True).stdout
    path = os.path.join(folder, f"{prefix}{_digest(version)}.so")
    if not os.path.exists(path):
        _build(nvcc, flags, path)
    return path


@functools.cache
def _library(major: int, minor: int) -> ctypes.CDLL:
    library = ctypes.CDLL(_library_path(major, minor))
    library.kerngrad_run.restype = ctypes.c_char_p
    return library


# Arguments


class _Numbers:
    """The arguments that are no tensors, as one object that PyTorch does not look into."""

    def __init__(self, integers: Sequence[int], reals: Sequence[float]) -> None:
        self.integers = integers
        self.reals = reals


# An operator's integers are signed and have 64 bits, so a uint64 travels as its two halves.
_HALF = 2**32
_UNSIGNED = [p.name for p in _PARAMETERS if p.ctype is ctypes.c_uint64]


def _split_integers(integers: Sequence[int]) -> list[int]:
    parts: list[int] = []
    for name, value in zip(_INTEGERS, integers):
        parts += [value // _HALF, value % _HALF] if name in _UNSIGNED else [value]
    return parts


def _join_integers(parts: Sequence[int]) -> list[int]:
    rest = iter(parts)
    return [next(rest) * _HALF + next(rest) if name in _UNSIGNED else next(rest) for name in _INTEGERS]


def _check_device(name: str, device: torch.device, first: torch.device) -> None:
    if device.type != "cuda":
        raise ValueError(f"{_NAME}: {name} must be on a CUDA device, not {device}")
    if device != first:
        raise ValueError(f"{_NAME}: {name} is on {device}, but {_INPUTS[0].name} is on {first}")


def _check(p: _Parameter, tensor: torch.Tensor, device: torch.device) -> None:
    if tensor.dtype != p.dtype:
        raise TypeError(f"{_NAME}: {p.name} must be {p.dtype}, not {tensor.dtype}")
    _check_device(p.name, tensor.device, device)
    if not tensor.is_contiguous():
        raise ValueError(f"{_NAME}: {p.name} must be contiguous; call .contiguous() on it")
    if p.ctype and tensor.numel() != 1:
        raise ValueError(f"{_NAME}: {p.name} must hold one number, not {tensor.numel()}")
    if p.width > 1 and (tensor.dim() == 0 or tensor.shape[-1] != p.width):
        raise ValueError(f"{_NAME}: the last dimension of {p.name} must be {p.width}, not {tuple(tensor.shape)}")


def _sizes(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


class _Launch(NamedTuple):
    device: torch.device
    values: dict[str, Any]  # every argument of the kernel, as it is before the launch
    grid: Any
    block: Any
    shared_bytes: Any


def _prepare(inputs: Sequence[torch.Tensor], numbers: _Numbers) -> _Launch:
    """What the kernel writes is allocated or copied here, so it overlaps nothing, whatever the caller's tensors do."""
    device = inputs[0].device
    for p, tensor in zip(_INPUTS, inputs):
        _check(p, tensor, device)
    names = [*(p.name for p in _INPUTS), *_INTEGERS, *_REALS]
    values: dict[str, Any] = dict(zip(names, [*inputs, *_join_integers(numbers.integers), *numbers.reals]))
    computed, shapes, launch = _plan(*(values[name] for name in _ARGUMENTS))
    values.update(computed)
    for p in _PARAMETERS:
        if p.role == "returned":
            values[p.name] = torch.zeros(_sizes(shapes[p.name]), dtype=p.dtype, device=device)
            _check(p, values[p.name], device)
        elif p.name in shapes and tuple(values[p.name].shape) != _sizes(shapes[p.name]):
            expected, found = _sizes(shapes[p.name]), tuple(values[p.name].shape)
            raise ValueError(f"{_NAME}: {p.name} must have the shape {expected}, not {found}")
        elif p.role == "updated":
            values[p.name] = values[p.name].clone()
    return _Launch(device, values, *launch)


def _pack(p: _Parameter, value: Any, by_value: bool) -> Any:
    if not by_value:
        if value.data_ptr() % p.alignment:
            raise ValueError(f"{_NAME}: {p.name} must be aligned to {p.alignment} bytes; call .clone() on it")
        return ctypes.c_void_p(value.data_ptr())
    if p.dtype.is_floating_point:
        return p.ctype(float(value))
    packed = p.ctype(int(value))
    if packed.value != value:
        raise ValueError(f"{_NAME}: {p.name} = {value} does not fit the kernel's parameter")
    return packed


# Launching


def _run(which: int, device: torch.device, shape: Any, addresses: Any) -> None:
    with torch.cuda.device(device):
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        library = _library(*torch.cuda.get_device_capability())
        error = library.kerngrad_run(which, device.index, shape, stream, addresses)
    if error:
        raise RuntimeError(f"{_NAME} failed to launch: {error.decode()}")


def _shape_of(launch: _Launch) -> tuple[int, ...]:
    grid, block = _sizes(launch.grid), _sizes(launch.block)
    shape = [*(*grid, 1, 1)[:3], *(*block, 1, 1)[:3], launch.shared_bytes]
    if len(grid) > 3 or len(block) > 3 or any(n != int(n) or not 0 <= n < 2**32 for n in shape):
        raise ValueError(f"{_NAME}: cannot launch the grid {launch.grid} of blocks {launch.block}")
    return tuple(map(int, shape))


def _launch(which: int, launch: _Launch, shadows: dict[str, torch.Tensor], *more: Any) -> None:
    arguments = []
    for p in _PARAMETERS:
        arguments.append(_pack(p, launch.values[p.name], p.ctype is not None))
        if p.name in shadows:
            arguments.append(_pack(p, shadows[p.name], p.ctype is not None and which == _TANGENT))
    arguments += more
    shape = _shape_of(launch)
    if 0 not in shape[:3]:
        addresses = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        _run(which, launch.device, (ctypes.c_uint * 7)(*shape), addresses)


def _launch_adjoint(launch: _Launch, shadows: dict[str, torch.Tensor]) -> None:
    if _WORKSPACE_LENGTHS is None:
        _launch(_ADJOINT, launch, shadows)
        return
    counts = {p.name: launch.values[p.name].numel() // p.width for p in _ARRAYS}
    lengths = [ctypes.c_uint64(counts[name]) for name in _WORKSPACE_LENGTHS]
    size = ctypes.c_uint64()
    _launch(_WORKSPACE_BYTES, launch, shadows, *lengths, size)
    workspace = torch.empty(size.value, dtype=torch.uint8, device=launch.device)
    _launch(_ADJOINT, launch, shadows, *lengths, size, ctypes.c_void_p(workspace.data_ptr()))


_MAX_REMEMBERED = 4096
_WITHIN_BOUNDS: dict[tuple[Any, ...], bool] = {}


def _check_bounds(launch: _Launch) -> None:
    """The first time that these sizes and integers meet, runs a copy of the kernel that tests every address."""
    values = launch.values
    sizes = [values[p.name].numel() * p.dtype.itemsize for p in _ARRAYS]
    integers = [values[p.name] for p in _PARAMETERS if p.ctype and not p.dtype.is_floating_point]
    key = (*sizes, *integers, *_shape_of(launch))
    # A capture cannot wait for the answer. The warm-up before it has asked already.
    if key in _WITHIN_BOUNDS or (launch.device.type == "cuda" and torch.cuda.is_current_stream_capturing()):
        return
    bounds = torch.tensor([-1, *sizes], dtype=torch.int64, device=launch.device)
    copies = {p.name: values[p.name].clone() for p in _OUTPUTS}
    _launch(_BOUNDS, launch._replace(values={**values, **copies}), {}, ctypes.c_void_p(bounds.data_ptr()))
    culprit = int(bounds[0])
    if culprit >= 0:
        name = _ARRAYS[culprit].name
        raise ValueError(f"{_NAME}: the kernel reaches outside {name}, which has the shape {tuple(values[name].shape)}")
    if len(_WITHIN_BOUNDS) >= _MAX_REMEMBERED:
        _WITHIN_BOUNDS.clear()
    _WITHIN_BOUNDS[key] = True


def _shadows(which: int, launch: _Launch, given: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
    """A fresh shadow for each active parameter, so that the caller's tensors never change."""
    incoming = dict(zip((p.name for p in _GIVEN[which]), given))
    shadows = {}
    for p in _PARAMETERS:
        dtype = torch.float32 if p.widened and which == _ADJOINT else p.dtype
        if p.name in incoming:
            shadows[p.name] = torch.empty_like(launch.values[p.name], dtype=dtype).copy_(incoming[p.name])
        elif p.active:
            shadows[p.name] = torch.zeros_like(launch.values[p.name], dtype=dtype)
    return shadows


# What each operator takes the shadows of, after the inputs, and what it returns.
_GIVEN = {_PRIMAL: [], _TANGENT: _ACTIVE_INPUTS, _ADJOINT: _ACTIVE_OUTPUTS}
_RESULTS = {_PRIMAL: _OUTPUTS, _TANGENT: _ACTIVE_OUTPUTS, _ADJOINT: _ACTIVE_INPUTS}


def _compute(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    launch = _prepare(tensors[: len(_INPUTS)], numbers)
    if which == _PRIMAL:
        if _CHECKS_BOUNDS:
            _check_bounds(launch)
        _launch(_PRIMAL, launch, {})
        return tuple(launch.values[p.name] for p in _OUTPUTS)
    shadows = _shadows(which, launch, tensors[len(_INPUTS) :])
    if which == _TANGENT:
        _launch(_TANGENT, launch, shadows)
    else:
        _launch_adjoint(launch, shadows)
    return tuple(shadows[p.name].to(p.dtype) for p in _RESULTS[which])


def _blank_results(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Tensors of the shapes that `_compute` returns."""
    launch = _prepare(tensors[: len(_INPUTS)], numbers)
    return tuple(torch.empty(launch.values[p.name].shape, dtype=p.dtype, device=launch.device) for p in _RESULTS[which])


# Derivatives


def _refuse_derivative(name: str) -> None:
    raise ValueError(f"{_NAME} has no derivative for {name}: detach it, or add it to --wrt")


def _refuse_passive(asked: Sequence[bool]) -> None:
    for p, is_asked in zip(_INPUTS, asked):
        if is_asked and not p.active:
            _refuse_derivative(p.name)


def _empty_batch(which: int, numbers: _Numbers, *pairs: tuple[torch.Tensor, int | None]) -> tuple[torch.Tensor, ...]:
    """The results for a batch of no members. They depend on the inputs, whose gradients are then zeros."""
    members = [each if d is None else each.new_zeros(each.movedim(d, 0).shape[1:]) for each, d in pairs]
    results = [each.unsqueeze(0)[:0] for each in _blank_results(which, numbers, *members)]
    for each, _ in pairs:
        nothing = each.flatten()[:0].sum() if each.is_floating_point() else None
        results = [r + nothing.to(r.dtype) if nothing is not None and r.is_floating_point() else r for r in results]
    return tuple(results)


class _Function(torch.autograd.Function):
    """One of the three operators. The primal's derivatives are the other two, which have none themselves."""

    @staticmethod
    def forward(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        with torch._C._AutoDispatchBelowAutograd():
            results = _OPERATORS[which](*tensors, numbers.integers, numbers.reals)
        return results if isinstance(results, tuple) else (results,)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[torch.Tensor, ...]) -> None:
        ctx.which, ctx.numbers, *tensors = inputs
        if ctx.which != _PRIMAL:
            return
        ctx.output_shapes = [each.shape for p, each in zip(_OUTPUTS, output) if p.active]
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        # A tangent that is not given then differs from one that is zero.
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*(each for p, each in zip(_OUTPUTS, output) if not p.active))

    @staticmethod
    def backward(ctx: Any, *seeds: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        _refuse_second_order(ctx.which)
        _refuse_passive(ctx.needs_input_grad[2:])
        inputs = ctx.saved_tensors
        active = [(p, seed) for p, seed in zip(_OUTPUTS, seeds) if p.active]
        given = [
            torch.zeros(shape, dtype=p.dtype, device=inputs[0].device) if seed is None else seed
            for (p, seed), shape in zip(active, ctx.output_shapes)
        ]
        gradients = iter(_apply(_ADJOINT, ctx.numbers, *inputs, *given))
        return None, None, *(next(gradients) if p.active else None for p in _INPUTS)

    @staticmethod
    def jvp(ctx: Any, *arguments: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        _refuse_second_order(ctx.which)
        inputs, tangents = ctx.saved_tensors, arguments[2:]
        _refuse_passive([each is not None for each in tangents])
        given = [torch.zeros_like(x) if d is None else d for p, x, d in zip(_INPUTS, inputs, tangents) if p.active]
        results = iter(_apply(_TANGENT, ctx.numbers, *inputs, *given))
        return tuple(next(results) if p.active else None for p in _OUTPUTS)

    @staticmethod
    def vmap(info: Any, dimensions: Sequence[Any], *arguments: Any) -> tuple[tuple[torch.Tensor, ...], int]:
        """One launch for each member of the batch."""
        which, numbers, *tensors = arguments
        pairs = list(zip(tensors, dimensions[2:]))
        if info.batch_size == 0:
            return _empty_batch(which, numbers, *pairs), 0
        results = [
            _apply(which, numbers, *(each if d is None else each.select(d, i).contiguous() for each, d in pairs))
            for i in range(info.batch_size)
        ]
        return tuple(torch.stack(each) for each in zip(*results)), 0


def _refuse_second_order(which: int) -> None:
    if which != _PRIMAL:
        raise RuntimeError(f"{_NAME} has no second derivative")


def _apply(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    if which == _PRIMAL and torch.is_grad_enabled():
        _refuse_passive([each.requires_grad for each in tensors])
    results: tuple[torch.Tensor, ...] = _Function.apply(which, numbers, *tensors)
    return results


# Operators


def _define(which: int, suffix: str) -> Any:
    """Registers an operator with its derivatives, so that it keeps them in a graph that calls it directly."""

    def kernel(function: Callable[..., tuple[torch.Tensor, ...]]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            *tensors, integers, reals = arguments
            results = function(which, _Numbers(integers, reals), *tensors)
            return results[0] if len(results) == 1 else results

        return call

    name = _NAME + suffix
    # A module that is loaded twice registers the same operators.
    if not hasattr(getattr(torch.ops, _NAMESPACE), name):
        # Lists of tensors would keep out the batching that `jacobian(vectorize=True)` uses.
        tensors = "".join(f"Tensor tensor{i}, " for i in range(len(_INPUTS) + len(_GIVEN[which])))
        results = ", ".join("Tensor" for _ in _RESULTS[which])
        qualified = f"{_NAMESPACE}::{name}"
        torch.library.define(qualified, f"({tensors}SymInt[] integers, float[] reals) -> ({results})")
        torch.library.impl(qualified, "CompositeExplicitAutograd", kernel(_compute))
        torch.library.impl(qualified, "Autograd", kernel(_apply))
        torch.library.impl(qualified, "FuncTorchDynamicLayerFrontMode", kernel(_apply))
        torch.library.register_fake(qualified, kernel(_blank_results))
    return getattr(getattr(torch.ops, _NAMESPACE), name).default


_OPERATORS = {_PRIMAL: _define(_PRIMAL, ""), _TANGENT: _define(_TANGENT, "_d"), _ADJOINT: _define(_ADJOINT, "_b")}


@torch.compiler.allow_in_graph
def _apply_primal(inputs: list[torch.Tensor], integers: list[int], reals: list[float]) -> tuple[torch.Tensor, ...]:
    """The compiler's front end would stop at a Function that has a jvp. Its back end traces through this."""
    return _apply(_PRIMAL, _Numbers(integers, reals), *inputs)


def _call(inputs: list[Any], integers: list[int], reals: list[Any]) -> Any:
    tensors = [value for value in inputs if isinstance(value, torch.Tensor)]
    device = tensors[0].device if tensors else "cuda"
    for i, p in enumerate(_INPUTS):
        if not isinstance(inputs[i], torch.Tensor):
            if not p.ctype:
                raise TypeError(f"{_NAME}: {p.name} must be a tensor, not {type(inputs[i]).__name__}")
            inputs[i] = torch.tensor(inputs[i], dtype=p.dtype, device=device)
    for name, value in zip(_REALS, reals):
        if isinstance(value, torch.Tensor):
            has_tangent = torch.autograd.forward_ad.unpack_dual(value).tangent is not None
            if has_tangent or (value.requires_grad and torch.is_grad_enabled()):
                _refuse_derivative(name)
    outputs = _apply_primal(inputs, _split_integers(integers), [float(value) for value in reals])
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


_SOURCE = ""
