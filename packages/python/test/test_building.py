import ctypes
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy
import pytest
from kernels import SOURCE

import kerngrad
from kerngrad import Kernel, New, dlpack
from kerngrad.runtime import driver, library, nvrtc

SCALE = '#include "factor.h"\n__global__ void scale(const float* x, float* y) { *y = FACTOR * *x; }'
CALL = """
import numpy
from kerngrad import Kernel, New
print(Kernel("scale.cu", include_dirs=["include"])[1, 1](numpy.ones(1, "float32"), New(1)))
"""


def test_processes_share_one_build_until_a_header_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERNGRAD_CACHE", str(tmp_path / "a cache"))
    monkeypatch.setenv("PYTHONPATH", str(Path(kerngrad.__file__).parents[1]))
    Path("include").mkdir()
    Path("scale.cu").write_text(SCALE)
    Path("include/factor.h").write_text("#define FACTOR 2")
    Path("counting").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] || echo built >> "{tmp_path}/builds"\nexec g++ "$@"\n'
    )
    Path("counting").chmod(0o755)
    monkeypatch.setenv("CXX", str(tmp_path / "counting"))
    both = [subprocess.Popen([sys.executable, "-c", CALL], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [each.communicate()[0] for each in both] == ["[2.]\n"] * 2

    x, earlier = numpy.ones(1, "float32"), Kernel("scale.cu", include_dirs=["include"])
    with monkeypatch.context() as patch:
        patch.setattr(kerngrad.compiler, "command", None)
        assert earlier[1, 1](x, New(1)) == 2
    assert Path("builds").read_text() == "built\n"

    # This one is found first.
    Path("factor.h").write_text("#define FACTOR 3")
    assert Kernel("scale.cu", include_dirs=["include"])[1, 1](x, New(1)) == 3
    with pytest.raises(kerngrad.Error, match="factor.h has changed"):
        kerngrad.jvp(lambda x: earlier[1, 1](x, New(1)), [x], [x])


def test_the_compilers_errors_are_exceptions():
    x = numpy.ones(1, "float32")
    with pytest.raises(kerngrad.CompileError, match=r"<stdin>:1:\d+: error: .*'z'"):
        Kernel("__global__ void f(const float* x, float* y) { *y = z; }")[1, 1](x, New(1))
    with pytest.raises(kerngrad.NotDifferentiable, match=r"error: .*\n.*atomicAdd[\s\S]*help: "):
        Kernel("__global__ void f(const float* x, float* y) { y[1] = atomicAdd(y, *x); }")[1, 2](x, New(2))
    with pytest.raises(ValueError, match="wrt: advance has no floating-point data 'v'; it has speed, u, even"):
        Kernel(SOURCE, "advance", wrt="v")[1, 1](1, 0, x, x, New(1), New(1))
    with pytest.raises(FileNotFoundError):
        Kernel("absent.cu")


def energy_part():
    signature = ("list", "integer", "real", ("list", "real", "real"), ("array", "float64", 1))
    keywords = ("weights", ("array", "float64", 1)), ("units", ("list", "integer", "real"))
    program = Kernel(SOURCE, "energy").program(((signature, ("array", "float64", 2), ("new", None, 2)), keywords))
    return program.layout, library.include_folder(program.description["headers"])


@pytest.mark.skipif(not library._nvcc(), reason="needs nvcc")
def test_nvcc_builds_a_library():
    assert ctypes.CDLL(str(library.build_with_nvcc("energy", *energy_part(), "sm_80"))).kerngrad_run


def test_builds_again_for_another_nvcc_and_does_without_one(monkeypatch, tmp_path):
    part = energy_part()
    monkeypatch.setenv("KERNGRAD_CACHE", str(tmp_path))
    monkeypatch.setattr(library, "_run", lambda command, folder: (folder / command[-1]).touch())

    def build(version):
        monkeypatch.setattr(library, "_nvcc", lambda: version and "nvcc")
        monkeypatch.setattr(library, "_version", lambda _: version)
        return library.build_with_nvcc("energy", *part, "sm_80")

    with pytest.raises(kerngrad.BuildError, match="needs nvcc"):
        build(None)
    assert len({build(each) for each in ("12.8", "13.0", "12.8", None)}) == 2


def test_nvrtc_builds_what_the_driver_launches(tmp_path, monkeypatch):
    try:
        includes = nvrtc._compiler().includes
    except kerngrad.BuildError as error:
        pytest.skip(str(error))
    if not includes:
        pytest.skip("needs CUDA's headers")
    fake = tmp_path / "fake.so"
    subprocess.run(
        ["g++", "-shared", "-fPIC", "-I", includes[0], SOURCE.with_name("fake_driver.cpp"), "-o", fake], check=True
    )
    calls = ctypes.CDLL(str(fake)).calls_so_far
    calls.restype = ctypes.c_char_p
    monkeypatch.setattr(driver, "_driver", lambda: ctypes.CDLL(str(fake)))
    monkeypatch.setattr(driver, "architecture", driver.architecture.__wrapped__)
    monkeypatch.setattr(library.Library, "_loaded", {})
    allocate = dlpack._Stream(numpy, -1).allocate
    monkeypatch.setattr(dlpack, "_Stream", lambda *_: SimpleNamespace(device=0, stream=77, allocate=allocate))
    assert driver.architecture(0) == "sm_86"

    def energy(at, shared_bytes=40):
        spring = 1234, 0.5, (1, 2), numpy.ones(5)
        kernel = Kernel(SOURCE, "energy", toolchain="nvrtc")
        return kernel[1, 5, shared_bytes](spring, at, New((5, 2)), weights=numpy.ones(2), units=(7, 1.0))

    kerngrad.vjp(energy, numpy.ones((5, 3)))[1](1)
    launches = [line.split(" ", 1) for line in calls().decode().splitlines()]
    stages = {about for name, about in launches if "kerngrad_stage" in name}
    others = [(name, about) for name, about in launches if "kerngrad_stage" not in name]
    assert stages == {"1 0 77 7"}
    assert [about for _, about in others[:2]] == ["5 48 77 1234", "5 40 77 1234"]
    assert "within_bounds" in others[0][0] and others[1][0].startswith("_Z6energy") and "energy_" in others[2][0]
    with pytest.raises(kerngrad.Error, match=r"energy failed: the fake says no \(driver error 1\)"):
        energy(numpy.ones((5, 3)), 2000)
