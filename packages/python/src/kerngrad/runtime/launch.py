"""`kernel[grid, block](arguments)`, for any framework."""

from __future__ import annotations

import abc
import itertools
import weakref
from collections.abc import Sequence
from typing import Any

from .arguments import Signature, flatten, launch_shape
from .program import Program

# A graph that is being traced refers to a kernel by its key.
KERNELS: weakref.WeakValueDictionary[str, Launchable] = weakref.WeakValueDictionary()
_NUMBERS = itertools.count()


class Launchable(abc.ABC):
    def __init__(self) -> None:
        self.key = f"kernel{next(_NUMBERS)}"
        KERNELS[self.key] = self

    @abc.abstractmethod
    def program(self, signature: Signature, promotes: bool = False) -> Program:
        """If it `promotes`, a template's type is the widest of its arrays', and the caller converts them."""

    @abc.abstractmethod
    def run(self, signature: Signature, arrays: list[Any], integers: list[Any], reals: list[Any]) -> Sequence[Any]:
        """Hands a call to the framework that its arrays belong to."""

    def __getitem__(self, configuration: Any) -> Launch:
        """Takes the grid and the block, each one to three sizes, and optionally the bytes of dynamic shared memory."""
        return Launch(self, launch_shape(configuration))


class Launch:
    def __init__(self, kernel: Launchable, shape: list[Any]) -> None:
        self.kernel = kernel
        self.shape = shape

    def _flatten(
        self, positional: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Signature, list[Any], list[Any], list[Any]]:
        arrays: list[Any] = []
        integers = [*self.shape]
        reals: list[Any] = []
        first = tuple([flatten(each, arrays, integers, reals) for each in positional])
        rest = [(name, flatten(each, arrays, integers, reals)) for name, each in keywords.items()] if keywords else ()
        return (first, tuple(rest)), arrays, integers, reals

    def __call__(self, /, *positional: Any, **keywords: Any) -> Any:
        """Returns the array that the kernel writes, or a tuple of several in the order of its parameters."""
        outputs = self.kernel.run(*self._flatten(positional, keywords))
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def torch_operator(self, /, *positional: Any, **keywords: Any) -> tuple[Any, tuple[Any, ...]]:
        """The operator that stands for this call in a graph, and its arguments, as `opcheck` takes them."""
        from . import torch_calls

        return torch_calls.operator(self.kernel.key, *self._flatten(positional, keywords))
