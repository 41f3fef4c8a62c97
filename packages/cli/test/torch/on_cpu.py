"""Runs a binding's kernels on the CPU runner, whose header is kerngrad.h in the current folder."""

import ctypes
import os
import subprocess

# The runner poisons the thread-local storage of its program, which here is Python.
PRELUDE = """#include <link.h>
#define dl_iterate_phdr(...)
#include "kerngrad.h"
#define KERNGRAD_HAS_launch
#define cudaSetDevice(device) cudaSuccess
"""


def build(module):
    source = module._SOURCE.replace("#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)", "#if 1")
    # PyTorch aligns the CPU's memory less than a GPU's.
    source = source.replace("alignment = 256;", "alignment = 64;")
    path = os.path.abspath(f"lib{module.__name__}.so")
    command = ["g++", "-std=c++17", "-w", "-shared", "-fPIC", "-fvisibility=hidden", "-I.", "-xc++", "-", "-o", path]
    subprocess.run(command, input=PRELUDE + source, text=True, check=True)
    library = ctypes.CDLL(path)
    library.kerngrad_run.restype = ctypes.c_char_p

    def run(which, _device, shape, addresses):
        assert library.kerngrad_run(which, 0, shape, None, addresses) is None

    module._check_device = lambda *_: None
    module._run = run
