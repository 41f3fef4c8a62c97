"""The part of every PyTorch binding that does not depend on the kernel."""

from __future__ import annotations

import ctypes
import functools
import hashlib
import math  # noqa: F401 (for the expressions in _plan)
import operator
import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch.utils._python_dispatch


class _Parameter(NamedTuple):
    name: str
    role: str  # "number", "input", "updated" (an input that is copied and returned) or "returned"
    dtype: torch.dtype
    active: bool = False
    ctype: Any = None  # set where the kernel takes it by value
    width: int = 1  # numbers in one element, for an array of structs
    alignment: int = 1


# BEGIN KERNEL: `kerngrad bind torch` puts the bound function and its description in place of these.
_NAME = ""
_NAMESPACE = ""
_ARGUMENTS: list[str] = []  # of the bound function
_INTEGERS: list[str] = []  # the arguments that are integers
_REALS: list[str] = []  # and those that are passive floating-point numbers
_PARAMETERS: list[_Parameter] = []  # of the kernel
_READS: list[str] = []  # the arrays whose contents the backward may read
_CHECKS_BOUNDS = False  # whether some input array has no stated shape


def _plan(*arguments: Any) -> tuple[dict[str, Any], dict[str, Any], tuple[Any, Any, Any]]:
    """The computed numbers, the shapes, and the grid, block and shared bytes."""
    raise NotImplementedError


# END KERNEL

# What the library's entry point does. The first three are operators too, and so is _ADJOINT: a backward that starts
# from the inputs, for graphs, in which the size of the saved buffer is not known.
_PRIMAL, _TANGENT, _BACKWARD, _SAVED_BYTES, _WORKSPACE_BYTES, _BOUNDS, _ADJOINT = range(7)
_INPUTS = [p for p in _PARAMETERS if p.role in ("input", "updated")]
_OUTPUTS = [p for p in _PARAMETERS if p.role in ("updated", "returned")]
_ARRAYS = [p for p in _PARAMETERS if not p.ctype]
_SCALARS = [p for p in _PARAMETERS if p.ctype]
_ACTIVE_INPUTS = [p for p in _INPUTS if p.active]
_ACTIVE_OUTPUTS = [p for p in _OUTPUTS if p.active]
_KEPT = [p for p in _ARRAYS if p.name in _READS]
_KEPT_OUTPUTS = [p for p in _KEPT if p in _OUTPUTS]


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


def _load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.kerngrad_run.argtypes = [ctypes.c_int, ctypes.c_int, ctypes.c_void_p, *[ctypes.c_char_p] * 3]
    library.kerngrad_run.restype = ctypes.c_longlong
    library.kerngrad_error.restype = ctypes.c_char_p
    return library


@functools.cache
def _library(major: int, minor: int) -> ctypes.CDLL:
    return _load(_library_path(major, minor))


@functools.cache
def _library_for(device: int) -> ctypes.CDLL:
    return _library(*torch.cuda.get_device_capability(device))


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


def _joined(numbers: _Numbers) -> _Numbers:
    rest = iter(numbers.integers)
    integers = [next(rest) * _HALF + next(rest) if name in _UNSIGNED else next(rest) for name in _INTEGERS]
    return _Numbers(integers, numbers.reals)


def _check_device(name: str, device: torch.device, first: torch.device) -> None:
    if device.type != "cuda":
        raise ValueError(f"{_NAME}: {name} must be on a CUDA device, not {device}")
    if device != first:
        raise ValueError(f"{_NAME}: {name} is on {device}, but the first tensor is on {first}")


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


def _empty(shape: Any, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    return torch.empty(shape, dtype=dtype, device=device)


class _Launch(NamedTuple):
    device: torch.device
    values: dict[str, Any]  # every argument of the kernel
    grid: Any
    block: Any
    shared_bytes: Any


_GIVEN_NAMES = [*(p.name for p in _INPUTS), *_INTEGERS, *_REALS]


def _prepare(inputs: Sequence[Any], numbers: _Numbers) -> _Launch:
    """What the kernel writes is allocated or copied here, so it overlaps nothing, whatever the caller's tensors do."""
    device = None
    for p, value in zip(_INPUTS, inputs):
        if isinstance(value, torch.Tensor):
            device = device or value.device
            _check(p, value, device)
    values: dict[str, Any] = dict(zip(_GIVEN_NAMES, [*inputs, *numbers.integers, *numbers.reals]))
    computed, shapes, launch = _plan(*[values[name] for name in _ARGUMENTS])
    values.update(computed)
    for p in _ARRAYS:
        if p.role == "returned":
            # The entry point clears it, if the kernel may leave part of it unwritten.
            values[p.name] = _empty(_sizes(shapes[p.name]), p.dtype, device)
            if p.width > 1:
                _check(p, values[p.name], device)
        elif p.name in shapes and values[p.name].shape != _sizes(shapes[p.name]):
            expected, found = _sizes(shapes[p.name]), tuple(values[p.name].shape)
            raise ValueError(f"{_NAME}: {p.name} must have the shape {expected}, not {found}")
        elif p.role == "updated":
            values[p.name] = values[p.name].clone()
    return _Launch(device, values, *launch)


def _shape_of(launch: _Launch) -> list[int]:
    grid, block = _sizes(launch.grid), _sizes(launch.block)
    given = [*(*grid, 1, 1)[:3], *(*block, 1, 1)[:3], launch.shared_bytes]
    shape = list(map(int, given))
    if len(grid) > 3 or len(block) > 3 or shape != given or any(n >> 32 for n in shape):
        raise ValueError(f"{_NAME}: cannot launch the grid {launch.grid} of blocks {launch.block}")
    return shape


def _numbers_of(launch: _Launch) -> _Numbers:
    """The numbers as the entry point takes them. The integers are the launch's shape, the kernel's, and the lengths."""
    integers, reals = _shape_of(launch), []
    for p in _SCALARS:
        value = launch.values[p.name]
        if p.dtype.is_floating_point:
            reals.append(float(value.detach() if isinstance(value, torch.Tensor) else value))
        elif p.ctype(int(value)).value == value:
            integers.append(ctypes.c_int64(int(value)).value)
        else:
            raise ValueError(f"{_NAME}: {p.name} = {value} does not fit the kernel's parameter")
    integers += [launch.values[p.name].numel() // p.width for p in _ARRAYS]
    return _Numbers(integers, reals)


def _addresses_of(values: dict[str, Any]) -> list[int]:
    addresses = [values[p.name].data_ptr() for p in _ARRAYS]
    for p, address in zip(_ARRAYS, addresses):
        if address % p.alignment:
            raise ValueError(f"{_NAME}: {p.name} must be aligned to {p.alignment} bytes; call .clone() on it")
    return addresses


# Launching


def _enter(action: int, device: torch.device, *lists: bytes) -> int:
    index = device.index
    if index != torch.cuda.current_device():
        with torch.cuda.device(index):
            return _enter(action, device, *lists)
    library = _library_for(index)
    result: int = library.kerngrad_run(action, index, torch._C._cuda_getCurrentRawStream(index), *lists)
    if result < 0:
        raise RuntimeError(f"{_NAME} failed to launch: {library.kerngrad_error(-result).decode()}")
    return result


def _run(action: int, device: torch.device, numbers: _Numbers, addresses: Sequence[int]) -> int:
    integers, reals = numbers.integers, numbers.reals
    return _enter(
        action,
        device,
        struct.pack(f"{len(integers)}q", *integers),
        struct.pack(f"{len(reals)}d", *reals),
        struct.pack(f"{len(addresses)}Q", *addresses),
    )


_MAX_REMEMBERED = 4096
_WITHIN_BOUNDS: dict[tuple[int, ...], bool] = {}


def _check_bounds(launch: _Launch, numbers: _Numbers) -> None:
    """The first time that these sizes and integers meet, runs a copy of the kernel that tests every address."""
    key = tuple(numbers.integers)
    # A capture cannot wait for the answer. The warm-up before it has asked already.
    if key in _WITHIN_BOUNDS or (launch.device.type == "cuda" and torch.cuda.is_current_stream_capturing()):
        return
    values = {**launch.values, **{p.name: launch.values[p.name].clone() for p in _INPUTS if p.role == "updated"}}
    bounds = torch.tensor([-1, *(values[p.name].nbytes for p in _ARRAYS)], dtype=torch.int64, device=launch.device)
    _run(_BOUNDS, launch.device, numbers, [*_addresses_of(values), bounds.data_ptr()])
    culprit = int(bounds[0])
    if culprit >= 0:
        name = _ARRAYS[culprit].name
        raise ValueError(f"{_NAME}: the kernel reaches outside {name}, which has the shape {tuple(values[name].shape)}")
    if len(_WITHIN_BOUNDS) >= _MAX_REMEMBERED:
        _WITHIN_BOUNDS.clear()
    _WITHIN_BOUNDS[key] = True


def _start(launch: _Launch) -> tuple[_Numbers, list[int]]:
    numbers = _numbers_of(launch)
    if _CHECKS_BOUNDS:
        _check_bounds(launch, numbers)
    return numbers, _addresses_of(launch.values)


def _primal(launch: _Launch) -> list[torch.Tensor]:
    """With no buffer to save to, the forward is the bare kernel."""
    numbers, addresses = _start(launch)
    _run(_PRIMAL, launch.device, numbers, [*addresses, 0, 0])
    return [launch.values[p.name] for p in _OUTPUTS]


# A backward needs each array to lie as far past such a boundary as it did in the forward.
_BOUNDARY = 256
# The backward still looks at the address of an array that it does not read. No memory lies up here.
_NOWHERE = [2**62 + i * 2**52 for i in range(len(_ARRAYS))]


def _forward(launch: _Launch, only_to_save: bool = False) -> tuple[_Numbers, torch.Tensor]:
    """Gives the backward's numbers, which end with each array's distance past a boundary, and the saved buffer."""
    numbers, addresses = _start(launch)
    size = _run(_SAVED_BYTES, launch.device, numbers, addresses)
    saved = _empty(size, torch.uint8, launch.device)
    if size or not only_to_save:
        _run(_PRIMAL, launch.device, numbers, [*addresses, saved.data_ptr(), size])
    return _Numbers([*numbers.integers, *[each % _BOUNDARY for each in addresses]], numbers.reals), saved


def _placed(tensor: torch.Tensor, shift: int, boundary: int = _BOUNDARY) -> torch.Tensor:
    """The tensor if it is contiguous and starts `shift` bytes past a boundary, or else a copy that is and does."""
    if tensor.is_contiguous() and tensor.data_ptr() % boundary == shift:
        return tensor
    memory = _empty(shift + tensor.nbytes, torch.uint8, tensor.device)
    return memory[shift:].view(tensor.dtype).view(tensor.shape).copy_(tensor)


def _backward(
    numbers: _Numbers, kept: Sequence[torch.Tensor], seeds: Sequence[torch.Tensor | None], shapes: Sequence[Any]
) -> list[torch.Tensor | None]:
    """`kept` is the saved buffer and the arrays in `_KEPT`. A gradient whose shape is None is not wanted."""
    # Hooks on saved tensors may have moved them. These lists keep any copies alive until the launch.
    saved, rest = _placed(kept[0], 0), iter(kept[1:])
    device, shifts = saved.device, numbers.integers[-len(_ARRAYS) :]
    arrays = [_placed(next(rest), shift) if p.name in _READS else None for p, shift in zip(_ARRAYS, shifts)]
    seeds = [each if each is None else _placed(each, 0, p.alignment) for p, each in zip(_ACTIVE_OUTPUTS, seeds)]
    gradients = [None if shape is None else _empty(shape, p.dtype, device) for p, shape in zip(_ACTIVE_INPUTS, shapes)]

    lengths = numbers.integers[-2 * len(_ARRAYS) :]
    addresses = [
        each.data_ptr() if each is not None else length and nowhere + shift
        for each, length, nowhere, shift in zip(arrays, lengths, _NOWHERE, shifts)
    ]
    addresses += [saved.data_ptr(), saved.numel()]
    shadows = [0 if each is None else each.data_ptr() for each in (*seeds, *gradients)]
    size = _run(_WORKSPACE_BYTES, device, numbers, [*addresses, 0, 0, *shadows])
    workspace = _empty(size, torch.uint8, device)
    _run(_BACKWARD, device, numbers, [*addresses, workspace.data_ptr(), size, *shadows])
    return gradients


def _adjoint(launch: _Launch, given: Sequence[torch.Tensor]) -> list[torch.Tensor | None]:
    """`given` is the outputs that the backward reads, and the seeds. The forward runs again if it saves anything."""
    numbers, saved = _forward(launch, only_to_save=True)
    values = {**launch.values, **dict(zip((p.name for p in _KEPT_OUTPUTS), given))}
    kept = [saved, *(values[p.name] for p in _KEPT)]
    return _backward(numbers, kept, given[len(_KEPT_OUTPUTS) :], [values[p.name].shape for p in _ACTIVE_INPUTS])


def _tangent(launch: _Launch, given: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Each active parameter gets a fresh shadow, so that the caller's tensors never change."""
    shadows = {p.name: torch.zeros_like(launch.values[p.name]) for p in _ACTIVE_OUTPUTS if p.role == "returned"}
    shadows |= {p.name: torch.empty_like(launch.values[p.name]).copy_(d) for p, d in zip(_ACTIVE_INPUTS, given)}
    numbers = _numbers_of(launch)
    numbers.reals = [*numbers.reals, *(float(shadows[p.name]) for p in _SCALARS if p.active)]
    addresses = [*_addresses_of(launch.values), *(shadows[p.name].data_ptr() for p in _ARRAYS if p.active)]
    _run(_TANGENT, launch.device, numbers, addresses)
    return [shadows[p.name] for p in _ACTIVE_OUTPUTS]


# The tensors that each operator takes and returns. `_BACKWARD` starts with `_Direct`'s link and the saved buffer.
_OPERANDS: dict[int, list[_Parameter | None]] = {
    _PRIMAL: [*_INPUTS],
    _TANGENT: [*_INPUTS, *_ACTIVE_INPUTS],
    _ADJOINT: [*_INPUTS, *_KEPT_OUTPUTS, *_ACTIVE_OUTPUTS],
    _BACKWARD: [None, None, *_KEPT, *_ACTIVE_OUTPUTS],
}
_RESULTS = {_PRIMAL: _OUTPUTS, _TANGENT: _ACTIVE_OUTPUTS, _ADJOINT: _ACTIVE_INPUTS, _BACKWARD: _ACTIVE_INPUTS}


def _flat_shapes(numbers: _Numbers) -> list[int]:
    """The operator `_BACKWARD` knows its gradients' lengths, but not their shapes."""
    lengths = dict(zip(_ARRAYS, numbers.integers[-2 * len(_ARRAYS) :]))
    return [lengths.get(p, 1) * p.width for p in _ACTIVE_INPUTS]


def _compute(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    if which == _BACKWARD:
        count = len(_ACTIVE_OUTPUTS)
        return tuple(_backward(numbers, tensors[1:-count], tensors[-count:], _flat_shapes(numbers)))
    launch, given = _prepare(tensors[: len(_INPUTS)], _joined(numbers)), tensors[len(_INPUTS) :]
    if which == _PRIMAL:
        return tuple(_primal(launch))
    return tuple(_tangent(launch, given) if which == _TANGENT else _adjoint(launch, given))


def _blank_results(which: int, numbers: _Numbers, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Tensors of the shapes that `_compute` returns."""
    if which == _BACKWARD:
        shapes = _flat_shapes(numbers)
    else:
        values = _prepare(tensors[: len(_INPUTS)], _joined(numbers)).values
        shapes = [values[p.name].shape for p in _RESULTS[which]]
    return tuple(_empty(shape, p.dtype, tensors[0].device) for p, shape in zip(_RESULTS[which], shapes))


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


def _all_seeds(seeds: Sequence[torch.Tensor | None], shapes: Sequence[Any], device: torch.device) -> list[torch.Tensor]:
    """The seeds of the active outputs, with zeros for those that are not given, since an operator takes no None."""
    active = [seed for p, seed in zip(_OUTPUTS, seeds) if p.active]
    return [
        torch.zeros(shape, dtype=p.dtype, device=device) if seed is None else seed
        for p, seed, shape in zip(_ACTIVE_OUTPUTS, active, shapes)
    ]


class _Function(torch.autograd.Function):
    """One of the operators. The primal's derivatives are the others, which have none themselves."""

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
        ctx.save_for_backward(*tensors, *(each for p, each in zip(_OUTPUTS, output) if p in _KEPT))
        ctx.save_for_forward(*tensors)
        # A tangent that is not given then differs from one that is zero.
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*(each for p, each in zip(_OUTPUTS, output) if not p.active))

    @staticmethod
    def backward(ctx: Any, *seeds: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        _refuse_second_order(ctx.which)
        _refuse_passive(ctx.needs_input_grad[2:])
        kept = ctx.saved_tensors
        given = _all_seeds(seeds, ctx.output_shapes, kept[0].device)
        gradients = iter(_apply(_ADJOINT, ctx.numbers, *kept, *given))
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
        tensors = "".join(f"Tensor tensor{i}, " for i in range(len(_OPERANDS[which])))
        results = ", ".join("Tensor" for _ in _RESULTS[which])
        qualified = f"{_NAMESPACE}::{name}"
        torch.library.define(qualified, f"({tensors}SymInt[] integers, float[] reals) -> ({results})")
        torch.library.impl(qualified, "CompositeExplicitAutograd", kernel(_compute))
        torch.library.impl(qualified, "Autograd", kernel(_apply))
        torch.library.impl(qualified, "FuncTorchDynamicLayerFrontMode", kernel(_apply))
        torch.library.register_fake(qualified, kernel(_blank_results))
    return getattr(getattr(torch.ops, _NAMESPACE), name).default


_SUFFIXES = {_PRIMAL: "", _TANGENT: "_d", _ADJOINT: "_b", _BACKWARD: "_backward"}
_OPERATORS = {which: _define(which, suffix) for which, suffix in _SUFFIXES.items()}


@torch.compiler.allow_in_graph
def _apply_primal(inputs: list[torch.Tensor], integers: list[int], reals: list[float]) -> tuple[torch.Tensor, ...]:
    """The compiler's front end would stop at a Function that has a jvp. Its back end traces through this."""
    return _apply(_PRIMAL, _Numbers(integers, reals), *inputs)


# Calls that nothing traces or transforms, which go round the operators

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def _is_direct(tensors: Sequence[torch.Tensor]) -> bool:
    """Whether these tensors are just their memory, and nothing needs to see the call."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch.autograd.forward_ad._current_level >= 0
        or torch.utils._python_dispatch.is_in_torch_dispatch_mode()
        or torch._C._get_tracing_state()
        or any(type(each) not in _PLAIN_TYPES or not torch._C._has_storage(each) or each.is_neg() for each in tensors)
    )


class _Direct(torch.autograd.Function):
    """The pullback, which keeps only its saved buffer and the arrays that it reads."""

    @staticmethod
    def forward(ctx: Any, numbers: _Numbers, *inputs: Any) -> tuple[torch.Tensor, ...]:
        launch = _prepare(inputs, numbers)
        values = launch.values
        ctx.numbers, saved = _forward(launch)
        ctx.shapes = [getattr(values[p.name], "shape", ()) for p in _ACTIVE_INPUTS]
        ctx.output_shapes = [values[p.name].shape for p in _ACTIVE_OUTPUTS]
        # Through this output a gradient depends on the inputs that are not kept, so no second derivative is missed.
        link = _empty(0, torch.float32, launch.device)
        ctx.save_for_backward(link, saved, *[values[p.name] for p in _KEPT])
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*[values[p.name] for p in _OUTPUTS if not p.active])
        return (*[values[p.name] for p in _OUTPUTS], link)

    @staticmethod
    def backward(ctx: Any, *seeds: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        kept, needed = ctx.saved_tensors, ctx.needs_input_grad[1:]
        if torch.is_grad_enabled() or not _is_direct([each for each in seeds if each is not None]):
            flat = _apply(_BACKWARD, ctx.numbers, *kept, *_all_seeds(seeds, ctx.output_shapes, kept[0].device))
            gradients = [each.reshape(shape) for each, shape in zip(flat, ctx.shapes)]
        else:
            wanted = [is_needed for p, is_needed in zip(_INPUTS, needed) if p.active]
            shapes = [shape if is_wanted else None for shape, is_wanted in zip(ctx.shapes, wanted)]
            gradients = _backward(ctx.numbers, kept[1:], [each for p, each in zip(_OUTPUTS, seeds) if p.active], shapes)
        rest = iter(gradients)
        results = [next(rest) if p.active else None for p in _INPUTS]
        return None, *[each if is_needed else None for each, is_needed in zip(results, needed)]


def _apply_directly(inputs: list[Any], numbers: _Numbers) -> Sequence[torch.Tensor]:
    if torch.is_grad_enabled():
        asked = [getattr(each, "requires_grad", False) for each in inputs]
        if any(asked):
            _refuse_passive(asked)
            results: tuple[torch.Tensor, ...] = _Direct.apply(numbers, *inputs)
            return results[:-1]
    return _primal(_prepare(inputs, numbers))


def _call(inputs: list[Any], integers: list[int], reals: list[Any]) -> Any:
    tensors = []
    for p, value in zip(_INPUTS, inputs):
        if isinstance(value, torch.Tensor):
            tensors.append(value)
        elif not p.ctype:
            raise TypeError(f"{_NAME}: {p.name} must be a tensor, not {type(value).__name__}")
    for name, value in zip(_REALS, reals):
        if isinstance(value, torch.Tensor):
            has_tangent = torch.autograd.forward_ad.unpack_dual(value).tangent is not None
            if has_tangent or (value.requires_grad and torch.is_grad_enabled()):
                _refuse_derivative(name)
    reals = [float(value) for value in reals]
    if tensors and _is_direct(tensors):
        outputs = _apply_directly(inputs, _Numbers(list(map(operator.index, integers)), reals))
    else:
        device = tensors[0].device if tensors else "cuda"
        inputs = [
            value if isinstance(value, torch.Tensor) else torch.tensor(value, dtype=p.dtype, device=device)
            for p, value in zip(_INPUTS, inputs)
        ]
        outputs = _apply_primal(inputs, _split_integers(integers), reals)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


_SOURCE = ""
