"""Translates a `@cuda.jit` kernel to CUDA, with the types that Numba would give it."""

from .translation import translate

__all__ = ["translate"]
