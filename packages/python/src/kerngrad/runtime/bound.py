"""The kernel of a module that `kerngrad bind torch` wrote, and what its function calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from . import torch_calls
from .arguments import New, Signature, sizes, whole
from .launch import Launchable
from .library import Library
from .manifest import Description, Part
from .program import Program, Settings

__all__ = ["Bound", "New", "as_tensor", "require_shape", "require_tensor", "whole"]


class Bound(Launchable):
    def __init__(self, description: Description, parts: dict[str, Part]) -> None:
        super().__init__()
        self.description = description
        self._parts = parts
        self._settings = Settings(2 if "second" in parts else 1, "nvcc")

    def program(self, signature: Signature, promotes: bool = False) -> Program:
        return Program(self.description, self._parts.__getitem__, signature, self._settings)

    def run(self, signature: Signature, arrays: list[Any], integers: list[Any], reals: list[Any]) -> Sequence[Any]:
        return torch_calls.call(self.key, signature, arrays, integers, reals)

    def build(self, device: int) -> None:
        """Builds now what the calls would build as they need it."""
        for part in self._parts.values():
            Library.load(self.description["name"], part, self.description["headers"], device, self._settings.toolchain)


def require_tensor(kernel: str, name: str, value: object) -> None:
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{kernel}: {name} must be a tensor, not {type(value).__name__}")


def require_shape(kernel: str, name: str, tensor: torch.Tensor, shape: Any) -> None:
    expected = tuple(sizes(shape, name))
    if tensor.shape != expected:
        raise ValueError(f"{kernel}: {name} must have the shape {expected}, not {tuple(tensor.shape)}")


def as_tensor(value: Any) -> torch.Tensor:
    """A kernel that takes no array runs where its first differentiable number is."""
    return value if isinstance(value, torch.Tensor) else torch.tensor(value, dtype=torch.float64, device="cuda")
