"""Builds a part of a binding for the CPU runner or for a GPU, and calls it."""

from __future__ import annotations

import ctypes
import functools
import os
import platform
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import cache, driver, nvrtc
from .errors import BuildError, Error
from .manifest import Part

TOOLCHAINS = ("nvrtc", "nvcc")

# The stacks of the CPU runner's threads, as in before_cpu.h. The interpreter's lock keeps two launches off them.
_STACKS = (ctypes.c_void_p * 1025)()


def _run(command: Sequence[str], folder: Path | None = None) -> str:
    try:
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise BuildError(f"cannot run {command[0]}: {error.strerror}") from None
    if run.returncode != 0:
        raise BuildError(f"{command[0]} failed:\n{run.stdout}{run.stderr}")
    return run.stdout


@functools.cache
def _version(*compiler: str) -> str:
    return _run([*compiler, "--version"])


def include_folder(headers: dict[str, str]) -> Path:
    def write(folder: Path) -> None:
        for name, text in headers.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    return cache.cached(f"include-{cache.digest(headers)}", write)


def _searched(part: Part, copies: str) -> dict[str, str]:
    """A name for each of a host function's include folders, and where that is among the headers."""
    folders = part["program"]["includeDirs"] if "program" in part else []
    return {f"folder{i}": copies + each for i, each in enumerate(folders)}


def _build(name: str, command: Sequence[str], file: str, text: str, include: Path, links: dict[str, str]) -> Path:
    def make(path: Path) -> None:
        # nvcc hands its arguments to a shell, so the folders' names stay out of them.
        for link, target in {"include": "", **links}.items():
            (path.parent / link).symlink_to(include / target)
        (path.parent / file).write_text(text, encoding="utf-8")
        _run([*command, *(f"-I{each}" for each in links), file, "-o", path.name], path.parent)

    return cache.cached(name, make)


def build_cxx(
    name: str, text: str, include: Path, flags: Sequence[str] = (), links: dict[str, str] | None = None
) -> Path:
    """A shared library, from the C++ compiler."""
    compiler = shlex.split(os.environ.get("CXX") or "g++")
    if not shutil.which(compiler[0]):
        raise BuildError(f"{name} needs a C++17 compiler for its first call: install g++, or name one in CXX")
    command = [*compiler, "-std=c++17", "-O1", "-w", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing"]
    # Fortified jumps refuse to leave a thread's stack.
    command += ["-U_FORTIFY_SOURCE", "-Iinclude", *flags]
    # Host code that is never called may then name functions that are defined nowhere.
    command += ["-ffunction-sections", "-Wl,--gc-sections"]
    key = cache.digest(command, _version(*compiler), platform.machine(), include.name, text, links)
    return _build(f"{name}-{key}.so", command, "binding.cpp", text, include, links or {})


def _build_for_host(name: str, part: Part, include: Path, header: str) -> Path:
    text = f'#include "{header}"\n{part.get("hostSource", part["source"])}'
    return build_cxx(name, text, include, ["-Iinclude/host", "-Iinclude/torch"], _searched(part, "cpu"))


def _nvcc() -> str | None:
    home = os.environ.get("CUDA_HOME")
    found = shutil.which("nvcc", path=os.path.join(home, "bin")) if home else None
    found = found or shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    return found and os.path.abspath(found)


def build_with_nvcc(name: str, part: Part, include: Path, architecture: str) -> Path:
    """Without an nvcc, an earlier build serves."""
    flags = ["-std=c++17", "-O3", f"-arch={architecture}", "--expt-relaxed-constexpr", "-shared"]
    flags += ["-Xcompiler", "-fPIC,-fvisibility=hidden", "-Iinclude", "-Iinclude/torch"]
    links = _searched(part, "gpu")
    if "program" in part:
        flags += ["-Xcompiler", "-ffunction-sections", "-Xlinker", "--gc-sections"]
        flags += [f"-l{each}" for each in part["program"]["libraries"]]
    more_flags = [os.environ.get(f"NVCC_{where}_FLAGS", "") for where in ("PREPEND", "APPEND")]
    prefix = f"{name}-{cache.digest(flags, more_flags, links, platform.machine(), include.name, part['source'])}-"
    nvcc = _nvcc()
    if nvcc:
        text = f'#include "nvcc.h"\n{part["source"]}'
        return _build(f"{prefix}{cache.digest(_version(nvcc))}.so", [nvcc, *flags], "binding.cu", text, include, links)
    for earlier in cache.folder().glob(f"{prefix}*.so"):
        return earlier
    raise BuildError(f"{name} needs nvcc for its first call: put it on the PATH, or set CUDA_HOME")


def build_with_nvrtc(name: str, part: Part, include: Path, architecture: str) -> tuple[Path, nvrtc.Image]:
    """The host functions, and the kernels that they launch."""
    with ThreadPoolExecutor(1) as pool:
        host = pool.submit(_build_for_host, name, part, include, "driver.h")
        image = nvrtc.build(name, part, include, architecture)
        return host.result(), image


class Library:
    _loaded: dict[tuple[str, int, str | None], Library] = {}

    def __init__(self, name: str, handle: ctypes.CDLL, place: int, keeps: object = None) -> None:
        self.name = name
        self.place = place
        self._keeps = keeps
        self._error = handle.kerngrad_error
        self._error.restype = ctypes.c_char_p
        self._run = handle.kerngrad_run
        self._run.restype = ctypes.c_longlong

    def run(self, integers: bytes, words: bytes) -> int:
        result: int = self._run(integers, words)
        if result < 0:
            raise Error(f"{self.name} failed: {self._error().decode().removeprefix('kerngrad: ').strip()}")
        return result

    @classmethod
    def load(cls, name: str, part: Part, headers: dict[str, str], device: int, toolchain: str | None) -> Library:
        if "program" in part:
            # It needs CUDA's runtime.
            headers, toolchain = {**headers, **part["program"]["files"]}, "nvcc"
        key = cache.digest(part["source"], part.get("program")), device, toolchain
        if key not in cls._loaded:
            cls._loaded.setdefault(key, cls._make(name, part, include_folder(headers), device, toolchain))
        return cls._loaded[key]

    @classmethod
    def _make(cls, name: str, part: Part, include: Path, device: int, toolchain: str | None) -> Library:
        if device < 0:
            return cls(
                name, ctypes.PyDLL(str(_build_for_host(name, part, include, "cpu.h"))), ctypes.addressof(_STACKS)
            )
        architecture = driver.architecture(device)
        earlier = ""
        if toolchain != "nvcc":
            try:
                host, image = build_with_nvrtc(name, part, include, architecture)
            except BuildError as error:
                if toolchain == "nvrtc":
                    raise
                earlier = f"\n\nBefore that: {error}"
            else:
                place = driver.load(device, *image)
                return cls(name, ctypes.CDLL(str(host)), ctypes.addressof(place), place)
        try:
            return cls(name, ctypes.CDLL(str(build_with_nvcc(name, part, include, architecture))), device)
        except BuildError as error:
            raise BuildError(f"{error}{earlier}") from None
