from __future__ import annotations


class Error(RuntimeError):
    """A kernel could not be differentiated, built or run."""


class CompileError(Error):
    """The compiler rejected the source or the request. The message is its own."""


class NotDifferentiable(CompileError):
    """The source is valid, but kerngrad cannot differentiate it."""


class BuildError(Error):
    """NVRTC, nvcc or the C++ compiler is missing or failed."""
