"""Derivatives of CUDA and Numba kernels, for PyTorch, JAX, CuPy and any DLPack array."""

from .kernel import Kernel
from .runtime.arguments import New
from .runtime.errors import BuildError, CompileError, Error, NotDifferentiable
from .tape import Tape, Tracked, jvp, vjp

__all__ = ["BuildError", "CompileError", "Error", "Kernel", "New", "NotDifferentiable", "Tape", "Tracked", "jvp", "vjp"]
