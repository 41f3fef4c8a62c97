"""A kernel with the roles that one signature gives its arguments."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import cache
from .arguments import Signature
from .errors import Error
from .library import Library
from .manifest import SIZES, Description, Parts
from .matching import Match, Source, dtype_name

# What a program can compute from its inputs. What else each takes and gives is in `Program`.
PRIMAL, TANGENT, ADJOINT, SECOND = range(4)


class Operand(NamedTuple):
    """An array that a call takes or returns."""

    name: str
    kind: str  # of its slot: "array", "real" or "integer"
    slot: int
    dtype: str
    active: bool
    rank: int
    given: Any = None  # the dtype that the caller's array has
    alignment: int = 1
    is_updated: bool = False

    @property
    def wide_dtype(self) -> str:
        """That of an input's adjoints in a second derivative."""
        return "float32" if SIZES[self.dtype] < 4 else self.dtype


class Settings(NamedTuple):
    order: int = 2
    toolchain: str | None = None


class Program:
    """After its inputs, each operation takes some more arrays:

    | operation | takes                                                    | gives                          |
    | PRIMAL    |                                                          | the outputs                    |
    | TANGENT   | tangents of the active inputs                            | those of the active outputs    |
    | ADJOINT   | the outputs that are kept, and seeds of the active ones  | gradients of the active inputs |
    | SECOND    | tangents of the active inputs, and seeds                 | tangents of those gradients    |
    """

    def __init__(self, description: Description, parts: Parts, signature: Signature, settings: Settings) -> None:
        self.name = description["name"]
        self.description = description
        self.settings = settings
        self.parts = functools.cache(parts)
        self.layout = layout = self.parts("pullback")
        match = Match(self.name, layout, signature)
        self.integer_count = match.counts["integer"]
        self.integers, self.reals, self.arrays = (
            [sources[i] for i in range(len(sources))] for sources in match.sources.values()
        )
        inputs = {source.at: self._number("integer", i, source) for i, source in self._operands(self.integers)}
        inputs |= {source.at: self._number("real", i, source) for i, source in self._operands(self.reals)}
        inputs |= {source.at: self._array(i, source) for i, source in self._operands(self.arrays)}
        self.inputs = [inputs[i] for i in range(len(inputs))]
        arrays = [self._array(i, source) for i, source in enumerate(self.arrays)]
        self.outputs = [each for each, source in zip(arrays, self.arrays) if source.kind == "new" or each.is_updated]
        if not self.outputs:
            raise ValueError(f"{self.name} would return nothing: give kerngrad.New(shape) for an array that it writes")
        self.active_inputs = [each for each in self.inputs if each.active]
        self.active_outputs = [each for each in self.outputs if each.active]
        # The backward needs the contents of these arrays as the forward left them, and sets the globals again.
        read = [i for i, each in enumerate(layout["arrays"]) if each["name"] in layout["reads"] or "count" in each]
        self.kept = [arrays[i] for i in read if self.arrays[i].kind != "none"]
        self.kept_outputs = [each for each in self.kept if each in self.outputs]
        stable = [
            [each._replace(dtype=None) for each in sources] for sources in (self.integers, self.reals, self.arrays)
        ]
        operands = [(each.dtype, each.is_updated) for each in self.inputs]
        self.key = cache.digest(layout["source"], layout.get("program"), stable, operands, settings)
        self._libraries: dict[tuple[str, int], Library] = {}

    @staticmethod
    def _operands(sources: Sequence[Source]) -> list[tuple[int, Source]]:
        return [(i, source) for i, source in enumerate(sources) if source.kind == "array"]

    def _number(self, kind: str, index: int, source: Source) -> Operand:
        slot = self.layout["integers"][index] if kind == "integer" else self.layout["reals"][index]
        given = dtype_name(source.dtype)
        if given not in SIZES or (kind == "integer" and "float" in given):
            wanted = "an integer" if kind == "integer" else "a real number"
            raise TypeError(f"{self.name}: {slot['name']} must be {wanted}, not {given}")
        dtype = given if kind == "integer" else slot["dtype"]
        return Operand(slot["name"], kind, index, dtype, slot["active"], source.rank, source.dtype)

    def _array(self, index: int, source: Source) -> Operand:
        slot = self.layout["arrays"][index]
        name = slot["name"].removesuffix(".data_")
        if "count" in slot and source.kind != "array":
            raise TypeError(f"{self.name}: the global {name} must be given as an array")
        if source.kind == "new" and source.dtype is not None and dtype_name(source.dtype) != slot["dtype"]:
            raise TypeError(f"{self.name}: {name} must be {slot['dtype']}, not {dtype_name(source.dtype)}")
        is_updated = source.kind == "array" and slot["written"]
        about = slot["dtype"], slot["active"], source.rank, source.dtype, slot["alignment"], is_updated
        return Operand(name, "array", index, *about)

    def check_dtypes(self, prefix: str = "", excused: Sequence[Operand] = ()) -> None:
        """A number in an array may have another dtype, and the framework converts it."""
        for each in self.inputs:
            if each.kind == "array" and dtype_name(each.given) != each.dtype and each not in excused:
                raise TypeError(f"{self.name}: {each.name} must be {prefix}{each.dtype}, not {each.given}")

    def refuse_passive(self, asked: Sequence[bool]) -> None:
        for each, is_asked in zip(self.inputs, asked):
            if is_asked and not each.active:
                raise ValueError(f"{self.name} has no derivative for {each.name}: detach it, or add it to wrt")

    def require_second_order(self) -> None:
        if self.description["isHost"]:
            raise Error(f"{self.name} has no second derivative, as it is a host function")
        if self.settings.order < 2:
            raise Error(f"{self.name} has no second derivative, as it was made with order 1: ask for order 2")

    def results_of(self, operation: int) -> list[Operand]:
        return [self.outputs, self.active_outputs, self.active_inputs, self.active_inputs][operation]

    def given_to(self, operation: int) -> list[Operand]:
        seeds = self.active_outputs
        return [[], self.active_inputs, [*self.kept_outputs, *seeds], [*self.active_inputs, *seeds]][operation]

    def shapes(self, input_shapes: Sequence[Sequence[Any]], integers: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Of each array slot. The sizes may be symbolic."""
        return [
            tuple(input_shapes[at] if kind == "array" else integers[at : at + rank] if kind == "new" else [0])
            for kind, at, _, rank, _ in self.arrays
        ]

    def result_shapes(
        self, operation: int, input_shapes: Sequence[Sequence[Any]], integers: Sequence[Any]
    ) -> list[tuple[Any, ...]]:
        if operation in (ADJOINT, SECOND):
            return [tuple(shape) for each, shape in zip(self.inputs, input_shapes) if each.active]
        shapes = self.shapes(input_shapes, integers)
        return [shapes[each.slot] for each in self.results_of(operation)]

    def library(self, part: str, device: int) -> Library:
        """A device is a GPU's number, or -1 for the CPU runner."""
        found = self._libraries.get((part, device))
        if found is None:
            found = Library.load(
                self.name, self.parts(part), self.description["headers"], device, self.settings.toolchain
            )
            self._libraries[part, device] = found
        return found
