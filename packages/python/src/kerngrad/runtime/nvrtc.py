"""Compiles kernels with NVRTC, which the frameworks' own wheels bring."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import re
import shutil
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import NamedTuple

from . import cache
from .errors import BuildError
from .manifest import Part


class Image(NamedTuple):
    cubin: bytes
    # Their symbols in it.
    kernels: list[str]
    variables: list[str]


def _roots() -> list[Path]:
    """Where CUDA's `lib` and `include` may be: in NVIDIA's wheels, in a conda environment, or in a toolkit."""
    wheels = [each for entry in sys.path for each in sorted(Path(entry, "nvidia").glob("cu*"), reverse=True)]
    nvcc = shutil.which("nvcc")
    homes = [sys.prefix, os.environ.get("CUDA_HOME"), nvcc and Path(nvcc).resolve().parents[1], "/usr/local/cuda"]
    return [*wheels, *(each for home in homes if home for each in [*Path(home).glob("targets/*"), Path(home)])]


class _Compiler(NamedTuple):
    library: ctypes.CDLL
    identity: list[object]
    includes: list[str]


@functools.cache
def _compiler() -> _Compiler:
    roots = _roots()
    named = [Path(each) for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if each]
    folders = [*(root / name for root in roots for name in ("lib", "lib64")), *named]
    path = next((each for folder in folders for each in sorted(folder.glob("libnvrtc.so.*"), reverse=True)), None)
    if path is None:
        raise BuildError("NVRTC is in none of NVIDIA's wheels, this environment, CUDA_HOME and LD_LIBRARY_PATH")
    # NVRTC opens this one by its bare name.
    for builtins in sorted(path.parent.glob("libnvrtc-builtins.so.*"))[-1:]:
        ctypes.CDLL(str(builtins))
    library = ctypes.CDLL(str(path))
    major, minor = c_int(), c_int()
    library.nvrtcVersion(byref(major), byref(minor))
    headers = next((root / "include" for root in roots if (root / "include/cuda_fp16.h").exists()), None)
    includes = [str(headers), str(headers / "cccl")] if headers else []
    files = [path, *([headers / "cuda_fp16.h"] if headers else [])]
    return _Compiler(library, [major.value, minor.value, *(each.stat().st_size for each in files)], includes)


def _compile(part: Part, flags: list[str], folder: Path) -> None:
    """Writes the image, or else the log. A failure is kept too, so that the next process goes straight to nvcc."""
    library = _compiler().library

    def call(name: str, *arguments: object) -> None:
        if status := getattr(library, name)(*arguments):
            raise BuildError(f"{name} failed with status {status}")

    def fetch(name: str) -> bytes:
        size = c_size_t()
        call(f"nvrtcGet{name}Size", program, byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        call(f"nvrtcGet{name}", program, buffer)
        return buffer.raw

    def symbol(name: str) -> str:
        lowered = c_char_p()
        call("nvrtcGetLoweredName", program, f"&{name}".encode(), byref(lowered))
        return (lowered.value or b"").decode()

    text = '#include "nvrtc.h"\n' + part["source"]
    program = c_void_p()
    call("nvrtcCreateProgram", byref(program), text.encode(), b"binding.cu", 0, None, None)
    try:
        for name in [*part["kernels"], *part["variables"]]:
            call("nvrtcAddNameExpression", program, f"&{name}".encode())
        folder.mkdir()
        if library.nvrtcCompileProgram(program, len(flags), (c_char_p * len(flags))(*map(os.fsencode, flags))):
            (folder / "log").write_bytes(fetch("ProgramLog").rstrip(b"\0"))
            return
        (folder / "cubin").write_bytes(fetch("CUBIN"))
        symbols = [list(map(symbol, names)) for names in (part["kernels"], part["variables"])]
        (folder / "symbols").write_text(json.dumps(symbols))
    finally:
        library.nvrtcDestroyProgram(byref(program))


def build(name: str, part: Part, include: Path, architecture: str) -> Image:
    compiler = _compiler()
    folders = [include, include / "torch", *compiler.includes, include / "standard"]
    flags = ["-std=c++17", f"-arch={architecture}", "-default-device", "-w", *(f"-I{each}" for each in folders)]
    if re.search(r"^#include <(cooperative_groups|cuda/)", part["source"], re.MULTILINE):
        flags.append("-DKERNGRAD_USES_CUDA_STD")
    key = cache.digest(compiler.identity, flags, part["source"])
    folder = cache.cached(f"{name}-{key}", functools.partial(_compile, part, flags))
    if (folder / "log").exists():
        raise BuildError(f"NVRTC could not build {name}:\n{(folder / 'log').read_text(errors='replace')}")
    return Image((folder / "cubin").read_bytes(), *json.loads((folder / "symbols").read_text()))
