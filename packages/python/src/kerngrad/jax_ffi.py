"""Runs a program's operations from XLA's custom calls."""

from __future__ import annotations

import ctypes
import functools
import json
from collections.abc import Sequence
from ctypes import POINTER, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import jax

from .runtime import cache
from .runtime.errors import Error
from .runtime.library import build_cxx
from .runtime.plan import BOUNDARY, plan_for, read_number
from .runtime.program import Program

TARGET = "kerngrad"

# A compiled function may outlive its kernel.
_PROGRAMS: dict[str, Program] = {}


class _Stream:
    def __init__(self, device: int, stream: int, loans: int) -> None:
        self.device = device
        self.stream = stream
        self._loans = loans
        self._kept: list[ctypes.Array[ctypes.c_char]] = []

    def allocate(self, size: int) -> int:
        # XLA refuses to align to more than 16 bytes.
        return -(-self._borrow(size + BOUNDARY) // BOUNDARY) * BOUNDARY

    def _borrow(self, size: int) -> int:
        if self.device < 0:
            self._kept.append(ctypes.create_string_buffer(size))
            return ctypes.addressof(self._kept[-1])
        address: int | None = _handler().kerngrad_borrow(self._loans, size)
        if not address:
            raise Error(f"XLA has no room for {size} bytes of workspace")
        return address


_parse = functools.lru_cache(maxsize=4096)(json.loads)


def _run(call: bytes, buffers: Any, place: _Stream) -> None:
    key, operation, sizes, reals = _parse(call)
    program = _PROGRAMS[key]
    operands = [*program.inputs, *program.given_to(operation)]
    addresses = [each or 0 for each in buffers[: len(operands) + len(program.results_of(operation))]]
    values = [
        x if each.kind == "array" else read_number(program, place, each, x) for each, x in zip(operands, addresses)
    ]
    for each, address in zip(operands, addresses):
        if address % each.alignment:
            raise Error(f"{program.name}: {each.name} is not aligned to {each.alignment} bytes")
    count = len(program.inputs)
    plan = plan_for(program, (*sizes, *(x for each, x in zip(program.inputs, values) if each.kind == "integer")))
    plan.run(operation, place, values[:count], reals, values[count:], addresses[len(operands) :])


@ctypes.CFUNCTYPE(None, c_void_p, c_size_t, POINTER(c_void_p), c_int, c_void_p, c_void_p, c_void_p, c_size_t)
def _callback(
    call: int, size: int, buffers: Any, device: int, stream: int | None, loans: int, message: int, room: int
) -> None:
    try:
        _run(ctypes.string_at(call, size), buffers, _Stream(device, stream or 0, loans))
    except BaseException as error:
        text = f"{type(error).__name__}: {error}"[: room // 4 - 1].encode() + b"\0"
        ctypes.memmove(message, text, len(text))


@functools.cache
def _handler() -> ctypes.CDLL:
    include = Path(jax.ffi.include_dir())
    version = cache.digest([each.read_text() for each in sorted(include.glob("xla/ffi/api/*.h"))])
    source = Path(__file__).with_name("xla_handler.cpp").read_text()
    library = ctypes.CDLL(str(build_cxx(f"xla-{version}", source, include)))
    library.kerngrad_borrow.argtypes = [c_void_p, c_size_t]
    library.kerngrad_borrow.restype = c_void_p
    library.kerngrad_set_callback(_callback)
    jax.ffi.register_ffi_target(TARGET, jax.ffi.pycapsule(library.kerngrad_on_cpu), platform="cpu")
    jax.ffi.register_ffi_target(TARGET, jax.ffi.pycapsule(library.kerngrad_on_gpu), platform="CUDA")
    return library


def attribute(program: Program, operation: int, sizes: Sequence[int], reals: Sequence[float]) -> str:
    """What tells the handler which call it is. `sizes` is the call's integers and its inputs' sizes."""
    _handler()
    _PROGRAMS.setdefault(program.key, program)
    return json.dumps([program.key, operation, sizes, reals])
