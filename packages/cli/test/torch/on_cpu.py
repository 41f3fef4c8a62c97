"""Runs a binding's kernels on the CPU runner, whose header is kerngrad.h in the current folder."""

import os
import subprocess

import torch

# The runner poisons the thread-local storage of its program, which here is Python.
PRELUDE = """#include <link.h>
#define dl_iterate_phdr(...)
#include "kerngrad.h"
#define KERNGRAD_HAS_launch
#define cudaSetDevice(device) cudaSuccess
"""


def empty(shape, dtype, device):
    """Aligned as a GPU's memory is, and full of NaNs."""
    tensor = torch.empty(shape, dtype=dtype, device=device)
    if type(tensor) is not torch.Tensor or tensor.numel() == 0:
        return tensor
    memory = torch.UntypedStorage(tensor.nbytes + 256).fill_(255)
    start = -memory.data_ptr() % 256
    return tensor.set_(memory[start : start + tensor.nbytes], 0, tensor.shape)


def build(module):
    source = module._SOURCE.replace("#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)", "#if 1")
    path = os.path.abspath(f"lib{module.__name__}.so")
    command = ["g++", "-std=c++17", "-w", "-shared", "-fPIC", "-fvisibility=hidden", "-I.", "-xc++", "-", "-o", path]
    subprocess.run(command, input=PRELUDE + source, text=True, check=True)
    library = module._load(path)

    def enter(action, _device, *lists):
        result = library.kerngrad_run(action, 0, None, *lists)
        assert result >= 0
        return result

    module._check_device = lambda *_: None
    module._empty = empty
    module._enter = enter
