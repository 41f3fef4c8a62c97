"""PyTorch's tensors and streams, as a plan needs them."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .plan import BOUNDARY, Plan, plan_for
from .program import Program


def dtype_of(name: str) -> torch.dtype:
    return getattr(torch, name)


def bytes_at(size: int, device: torch.device, shift: int = 0) -> Tensor:
    """Memory that starts `shift` bytes past a boundary. A GPU's allocator keeps to those by itself."""
    if not size or (not shift and device.type == "cuda"):
        return torch.empty(size, dtype=torch.uint8, device=device)
    memory = torch.empty(size + BOUNDARY, dtype=torch.uint8, device=device)
    start = (shift - memory.data_ptr()) % BOUNDARY
    return memory[start : start + size]


def empty_at_boundary(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> Tensor:
    """A tensor that is no view, so that it may be a function's result."""
    tensor = torch.empty(shape, dtype=dtype, device=device)
    if tensor.data_ptr() % BOUNDARY:
        memory = bytes_at(tensor.nbytes, device)
        tensor.set_(memory.untyped_storage(), int(memory.storage_offset()) // dtype.itemsize, shape)
    return tensor


def placed(tensor: Tensor, boundary: int, shift: int = 0) -> Tensor:
    """The tensor if it is contiguous and starts `shift` bytes past a boundary, or else a copy that is and does."""
    if (tensor.is_contiguous() and tensor.data_ptr() % boundary == shift) or not tensor.numel():
        return tensor
    tensor = tensor.to_dense()
    return bytes_at(tensor.nbytes, tensor.device, shift).view(tensor.dtype).view(tensor.shape).copy_(tensor)


class Stream:
    """The current stream of a device. PyTorch's allocator reuses memory only in that stream's order."""

    __slots__ = ("_kept", "_where", "device", "stream")

    def __init__(self, where: torch.device) -> None:
        self._where = where
        self._kept: list[Tensor] = []
        index = where.index if where.type == "cuda" else -1
        self.device: int = index
        self.stream: int = torch._C._cuda_getCurrentRawStream(index) if index >= 0 else 0

    def allocate(self, size: int) -> int:
        self._kept.append(bytes_at(size, self._where))
        address: int = self._kept[-1].data_ptr()
        return address


_ALREADY = contextlib.nullcontext()


def current(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    is_other = device.type == "cuda" and device.index != torch._C._cuda_getDevice()
    return torch.cuda.device(device) if is_other else _ALREADY


def device_of(program: Program, inputs: Sequence[Tensor]) -> torch.device:
    """That of the arrays. A number may be elsewhere."""
    device = None
    for each, tensor in zip(program.inputs, inputs):
        if each.kind != "array":
            continue
        if device is None:
            first, device = each, tensor.device
        elif tensor.device != device:
            raise ValueError(f"{program.name}: {each.name} is on {tensor.device}, but {first.name} is on {device}")
    return inputs[0].device if device is None else device


def plan_of(program: Program, inputs: Sequence[Tensor], integers: Sequence[int]) -> tuple[Plan, list[Any]]:
    """With each input's address or value. The tensors are contiguous and aligned."""
    key, values, read = [*integers], [], []
    for each, tensor in zip(program.inputs, inputs):
        key += tensor.shape
        if each.kind == "array":
            values.append(tensor.data_ptr())
        else:
            # The plan reports a wrong size.
            values.append(tensor.item() if tensor.numel() == 1 else 0)
            if each.kind == "integer":
                read.append(int(values[-1]))
    return plan_for(program, (*key, *read)), values
