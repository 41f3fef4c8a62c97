/** The part of every PyTorch binding that does not depend on the kernel. It goes before the kernel's description. */
export const PRELUDE = String.raw`import ctypes
import functools
import hashlib
import math
import os
import shutil
import subprocess
import tempfile
from typing import NamedTuple, Optional

import torch


class _Parameter(NamedTuple):
    name: str
    role: str  # "number", "input", "updated" (an input that is copied and returned) or "returned"
    dtype: torch.dtype
    active: bool = False
    ctype: Optional[type] = None  # set where the kernel takes it by value
    width: int = 1  # numbers in one element, for an array of structs
    alignment: int = 1
`;

export const RUNTIME = String.raw`_PRIMAL, _TANGENT, _ADJOINT = range(3)
_INPUTS = [p for p in _PARAMETERS if p.role in ("input", "updated")]
_OUTPUTS = [p for p in _PARAMETERS if p.role in ("updated", "returned")]


def _nvcc():
    home = os.environ.get("CUDA_HOME")
    found = shutil.which("nvcc", path=os.path.join(home, "bin")) if home else None
    found = found or shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not found:
        raise RuntimeError(f"{_NAME} needs nvcc for its first call: put it on the PATH, or set CUDA_HOME")
    return found


@functools.lru_cache(maxsize=None)
def _library(major, minor):
    """Builds the kernels for one architecture, once: the result is kept on disk."""
    flags = ["-std=c++17", "-O3", f"-arch=sm_{major}{minor}", "--expt-relaxed-constexpr", "-shared"]
    flags += ["-Xcompiler", "-fPIC,-fvisibility=hidden"]
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("KERNGRAD_CACHE") or os.path.join(caches, "kerngrad")
    key = hashlib.sha256(" ".join([*flags, _SOURCE]).encode()).hexdigest()[:16]
    path = os.path.join(folder, f"{_NAME}-{key}.so")
    if not os.path.exists(path):
        os.makedirs(folder, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            with open(os.path.join(scratch, "kernels.cu"), "w", encoding="utf-8") as file:
                file.write(_SOURCE)
            # nvcc hands its arguments to a shell, so the folder's name stays out of them.
            command = [os.path.abspath(_nvcc()), *flags, "kernels.cu", "-o", "built.so"]
            run = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if run.returncode != 0:
                raise RuntimeError(f"nvcc could not build {_NAME}:\n{run.stdout}{run.stderr}")
            os.replace(os.path.join(scratch, "built.so"), path)
    library = ctypes.CDLL(path)
    library.kerngrad_run.restype = ctypes.c_char_p
    return library


def _run(which, device, shape, addresses):
    with torch.cuda.device(device):
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        library = _library(*torch.cuda.get_device_capability())
        error = library.kerngrad_run(which, device.index, shape, stream, addresses)
    if error:
        raise RuntimeError(f"{_NAME} failed to launch: {error.decode()}")


def _check_device(name, device, first):
    if device.type != "cuda":
        raise ValueError(f"{_NAME}: {name} must be on a CUDA device, not {device}")
    if device != first:
        raise ValueError(f"{_NAME}: {name} is on {device}, but {_INPUTS[0].name} is on {first}")


def _check(p, tensor, device):
    if tensor.dtype != p.dtype:
        raise TypeError(f"{_NAME}: {p.name} must be {p.dtype}, not {tensor.dtype}")
    _check_device(p.name, tensor.device, device)
    if not tensor.is_contiguous():
        raise ValueError(f"{_NAME}: {p.name} must be contiguous; call .contiguous() on it")
    if p.ctype and tensor.numel() != 1:
        raise ValueError(f"{_NAME}: {p.name} must hold one number, not {tensor.numel()}")
    if p.width > 1 and (tensor.dim() == 0 or tensor.shape[-1] != p.width):
        raise ValueError(f"{_NAME}: the last dimension of {p.name} must be {p.width}, not {tuple(tensor.shape)}")


def _sizes(value):
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def _prepare(inputs, integers, reals):
    """Every argument of the kernel as it is before the launch, and the launch's shape."""
    device = inputs[0].device
    for p, tensor in zip(_INPUTS, inputs):
        _check(p, tensor, device)
    values = dict(zip([*(p.name for p in _INPUTS), *_INTEGERS, *_REALS], [*inputs, *integers, *reals]))
    numbers, shapes, launch = _plan(*(values[name] for name in _ARGUMENTS))
    values.update(numbers)
    for p in _PARAMETERS:
        if p.role == "returned":
            values[p.name] = torch.zeros(_sizes(shapes[p.name]), dtype=p.dtype, device=device)
            _check(p, values[p.name], device)
        elif p.name in shapes and tuple(values[p.name].shape) != _sizes(shapes[p.name]):
            expected, found = _sizes(shapes[p.name]), tuple(values[p.name].shape)
            raise ValueError(f"{_NAME}: {p.name} must have the shape {expected}, not {found}")
        elif p.role == "updated":
            values[p.name] = values[p.name].clone()
    return values, launch


def _pack(p, value, by_value):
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


def _launch(which, device, values, shadows, launch):
    arguments = []
    for p in _PARAMETERS:
        arguments.append(_pack(p, values[p.name], p.ctype))
        if p.active and which != _PRIMAL:
            arguments.append(_pack(p, shadows[p.name], p.ctype and which == _TANGENT))
    grid, block, shared_bytes = launch
    shape = [*(*_sizes(grid), 1, 1)[:3], *(*_sizes(block), 1, 1)[:3], shared_bytes]
    if len(_sizes(grid)) > 3 or len(_sizes(block)) > 3 or any(n != int(n) or not 0 <= n < 2**32 for n in shape):
        raise ValueError(f"{_NAME}: cannot launch the grid {grid} of blocks {block}")
    if 0 not in shape[:3]:
        addresses = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        _run(which, device, (ctypes.c_uint * 7)(*map(int, shape)), addresses)


def _shadows(values, owners, given):
    """A fresh shadow for each active parameter, so that the caller's tensors never change."""
    shadows = {p.name: torch.zeros_like(values[p.name]) for p in _PARAMETERS if p.active}
    for p, tensor in zip(_active(owners), given):
        shadows[p.name].copy_(tensor)
    return shadows


def _active(parameters):
    return [p for p in parameters if p.active]


def _one_by_one(operator, info, dimensions, inputs, integers, reals, *given):
    """The rule for vmap: one launch for each member of the batch."""

    def member(tensors, dimensions, i):
        return [each if d is None else each.select(d, i).contiguous() for each, d in zip(tensors, dimensions)]

    results = [
        operator(member(inputs, dimensions[0], i), integers, reals, *(member(each, dimensions[3], i) for each in given))
        for i in range(info.batch_size)
    ]
    return [torch.stack(each) for each in zip(*results)], [0] * len(results[0])


def _define(suffix, given):
    """Registers an operator. Its function runs on fake tensors too, and launches only on real ones."""

    def register(function):
        schema = f"(Tensor[] inputs, SymInt[] integers, float[] reals{given}) -> Tensor[]"
        name = f"{_NAMESPACE}::{_NAME}{suffix}"
        operator = torch.library.custom_op(name, functools.partial(function, _launch), mutates_args=(), schema=schema)
        operator.register_fake(functools.partial(function, lambda *arguments: None))
        operator.register_vmap(functools.partial(_one_by_one, operator))
        return operator

    return register


@_define("", "")
def _primal(run, inputs, integers, reals):
    values, launch = _prepare(inputs, integers, reals)
    run(_PRIMAL, inputs[0].device, values, {}, launch)
    return [values[p.name] for p in _OUTPUTS]


@_define("_d", ", Tensor[] tangents")
def _tangent(run, inputs, integers, reals, tangents):
    values, launch = _prepare(inputs, integers, reals)
    shadows = _shadows(values, _INPUTS, tangents)
    run(_TANGENT, inputs[0].device, values, shadows, launch)
    return [shadows[p.name] for p in _active(_OUTPUTS)]


@_define("_b", ", Tensor[] seeds")
def _adjoint(run, inputs, integers, reals, seeds):
    values, launch = _prepare(inputs, integers, reals)
    shadows = _shadows(values, _OUTPUTS, seeds)
    run(_ADJOINT, inputs[0].device, values, shadows, launch)
    return [shadows[p.name] for p in _active(_INPUTS)]


class _Derivative(torch.autograd.Function):
    """Runs the tangent or the adjoint. As a bare operator, it would have a forward derivative of zero."""

    generate_vmap_rule = True

    @staticmethod
    def forward(call, *tensors):
        return tuple(call(list(tensors[: len(_INPUTS)]), list(tensors[len(_INPUTS) :])))

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def backward(ctx, *_):
        raise RuntimeError(f"{_NAME} has no second derivative")

    jvp = backward


def _derive(operator, ctx, owners, given, receivers):
    integers, reals = ctx.numbers.integers, ctx.numbers.reals
    active = [tensor for p, tensor in zip(owners, given) if p.active]
    results = iter(_Derivative.apply(lambda x, d: operator(x, integers, reals, d), *ctx.saved_tensors, *active))
    return [next(results) if p.active else None for p in receivers]


class _Numbers:
    """The arguments that are no tensors, as one object that PyTorch does not look into."""

    def __init__(self, integers, reals):
        self.integers, self.reals = integers, reals


class _Function(torch.autograd.Function):
    """Gives the operator both derivatives. By itself it could register only the backward one."""

    generate_vmap_rule = True

    @staticmethod
    def forward(numbers, *inputs):
        return tuple(_primal(list(inputs), numbers.integers, numbers.reals))

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.numbers, *tensors = inputs
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.mark_non_differentiable(*(tensor for p, tensor in zip(_OUTPUTS, output) if not p.active))

    @staticmethod
    def backward(ctx, *seeds):
        return None, *_derive(_adjoint, ctx, _OUTPUTS, seeds, _INPUTS)

    @staticmethod
    def jvp(ctx, _numbers, *tangents):
        return tuple(_derive(_tangent, ctx, _INPUTS, tangents, _OUTPUTS))


@torch.compiler.allow_in_graph
def _apply(inputs, integers, reals):
    """The compiler's front end would stop at a Function that has a jvp. Its back end traces through this."""
    for p, tensor in zip(_INPUTS, inputs):
        _check_passive(p.name, tensor)
    return _Function.apply(_Numbers(integers, reals), *inputs)


def _call(inputs, integers, reals):
    tensors = [value for value in inputs if isinstance(value, torch.Tensor)]
    device = tensors[0].device if tensors else "cuda"
    for i, p in enumerate(_INPUTS):
        if not isinstance(inputs[i], torch.Tensor):
            if not p.ctype:
                raise TypeError(f"{_NAME}: {p.name} must be a tensor, not {type(inputs[i]).__name__}")
            inputs[i] = torch.tensor(inputs[i], dtype=p.dtype, device=device)
    for name, value in zip(_REALS, reals):
        if isinstance(value, torch.Tensor):
            _check_passive(name, value)
    outputs = _apply(inputs, integers, [float(value) for value in reals])
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _check_passive(name, tensor):
    if name in _ACTIVE:
        return
    has_tangent = torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    if has_tangent or (tensor.requires_grad and torch.is_grad_enabled()):
        raise ValueError(f"{_NAME} has no derivative for {name}: detach it, or add it to --wrt")


_ACTIVE = {p.name for p in _active(_PARAMETERS)}
`;
