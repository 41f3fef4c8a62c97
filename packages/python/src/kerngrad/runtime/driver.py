"""CUDA's driver, which comes with the GPU and needs no toolkit."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p

from .errors import Error

_COMPUTE_CAPABILITY = 75, 76
_MULTIPROCESSOR_COUNT = 16

_CALLED = """cuGetErrorString cuCtxGetCurrent cuCtxSetCurrent cuFuncGetAttribute cuFuncSetAttribute cuLaunchKernel
cuLaunchCooperativeKernel cuMemsetD8Async cuMemcpyAsync cuStreamSynchronize cuStreamIsCapturing""".split()


class Place(ctypes.Structure):
    """As in driver.h."""

    _fields_ = [
        *((name, c_void_p) for name in _CALLED),
        ("context", c_void_p),
        ("functions", POINTER(c_void_p)),
        ("addresses", POINTER(c_void_p)),
        ("multiprocessors", c_int),
    ]


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    status = getattr(_driver(), name)(*arguments)
    if status != 0:
        text = c_char_p()
        _driver().cuGetErrorString(status, byref(text))
        raise Error(f"{name} failed: {(text.value or b'unknown error').decode()}")


def _device(number: int) -> c_int:
    device = c_int()
    _call("cuInit", 0)
    _call("cuDeviceGet", byref(device), number)
    return device


def _attribute(number: int, attribute: int) -> int:
    value = c_int()
    _call("cuDeviceGetAttribute", byref(value), attribute, _device(number))
    return value.value


@functools.cache
def architecture(number: int) -> str:
    return "sm_{}{}".format(*(_attribute(number, each) for each in _COMPUTE_CAPABILITY))


def load(number: int, cubin: bytes, kernels: Sequence[str], variables: Sequence[str]) -> Place:
    """Into the device's primary context, which is the one that the frameworks use."""
    context, module = c_void_p(), c_void_p()
    functions = [c_void_p() for _ in kernels]
    addresses = [c_void_p() for _ in variables]
    _call("cuDevicePrimaryCtxRetain", byref(context), _device(number))
    _call("cuCtxPushCurrent_v2", context)
    try:
        _call("cuModuleLoadData", byref(module), cubin)
        for function, name in zip(functions, kernels):
            _call("cuModuleGetFunction", byref(function), module, name.encode())
        for address, name in zip(addresses, variables):
            _call("cuModuleGetGlobal_v2", byref(address), byref(c_size_t()), module, name.encode())
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))
    called = [ctypes.cast(getattr(_driver(), name), c_void_p) for name in _CALLED]
    handles = [(c_void_p * len(each))(*each) for each in (functions, addresses)]
    return Place(*called, context, *handles, _attribute(number, _MULTIPROCESSOR_COUNT))
