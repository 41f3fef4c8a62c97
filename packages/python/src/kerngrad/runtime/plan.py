"""A program with its sizes and integers, and how each operation runs on raw addresses."""

from __future__ import annotations

import ctypes
import functools
import math
import struct
from collections.abc import Sequence
from typing import Any, Protocol

from .arguments import LAUNCH, NO_LAUNCH, NOT_GIVEN
from .manifest import SIZES
from .matching import Source
from .program import ADJOINT, PRIMAL, TANGENT, Operand, Program

# As in binding.h.
FORWARD, SAVED_BYTES, WORKSPACE_BYTES, BACKWARD, BOUNDS, COMPANION, CLEAR, COPY, UPLOAD, DOWNLOAD, CAPTURING = range(11)
_HEADER = "7Q"
_NO_INTEGERS = bytes(8 * LAUNCH)

# Buffers start at such a boundary, and a backward needs each array to lie as far past one as it did in the forward.
BOUNDARY = 256

# For each array an address, and for each real its value or, where it is summed into, an address.
Column = list[Any]


class Place(Protocol):
    """Where a call runs. The framework has made the device current."""

    device: int  # -1 for the CPU
    stream: int

    def allocate(self, size: int) -> int:
        """Memory at a boundary, which lasts until what is then on the stream has run."""


def transfer(program: Program, place: Place, action: int, to: int, size: int, source: int = 0) -> int:
    library = program.library("pullback", place.device)
    words = struct.pack(_HEADER, action, library.place, place.stream, to, size, source, 0)
    return library.run(_NO_INTEGERS, words) if size else 0


def read_number(program: Program, place: Place, operand: Operand, address: int) -> Any:
    """Waits for the stream."""
    buffer = ctypes.create_string_buffer(SIZES[operand.dtype])
    transfer(program, place, DOWNLOAD, ctypes.addressof(buffer), len(buffer), address)
    if operand.dtype == "bfloat16":
        return struct.unpack("f", bytes(2) + buffer.raw)[0]
    if operand.kind == "real":
        return struct.unpack({2: "e", 4: "f", 8: "d"}[len(buffer)], buffer.raw)[0]
    return int.from_bytes(buffer.raw, "little", signed=operand.dtype.startswith("int"))


def _fits(value: int, dtype: str) -> bool:
    bits = 1 if dtype == "bool" else 8 * SIZES[dtype]
    return bool(0 <= value + (2 ** (bits - 1) if dtype.startswith("int") else 0) < 2**bits)


class Plan:
    """`key` is the call's integers, then the inputs' sizes, and then the values of the inputs that are integers."""

    def __init__(self, program: Program, key: tuple[int, ...]) -> None:
        self.program = program
        self.key = key
        layout = program.layout
        rest = iter(key[program.integer_count :])
        self.input_shapes = [tuple(next(rest) for _ in range(each.rank)) for each in program.inputs]
        read = {each.slot: next(rest) for each in program.inputs if each.kind == "integer"}
        self.shapes = program.shapes(self.input_shapes, key)
        self.output_shapes = [self.shapes[each.slot] for each in program.outputs]
        self.sizes = [math.prod(shape) * SIZES[slot["dtype"]] for shape, slot in zip(self.shapes, layout["arrays"])]
        # A backward still looks at the address of an array that it does not read. No memory lies up here.
        self.nowhere = [size and 2**62 + i * 2**48 for i, size in enumerate(self.sizes)]
        self._check_shapes()

        integers = [read[i] if i in read else self._integer(source) for i, source in enumerate(program.integers)]
        for slot, value in zip(layout["integers"], integers):
            if not _fits(value, slot["dtype"]):
                raise ValueError(f"{program.name}: {slot['name']} = {value} does not fit the kernel's parameter")
        lengths = [math.prod(shape) // len(slot["columns"]) for shape, slot in zip(self.shapes, layout["arrays"])]
        words = [*key[:6], max(key[6], 0), *integers, *lengths, *(source.kind == "new" for source in program.arrays)]
        self._integers = struct.pack(f"{len(words)}Q", *(each % 2**64 for each in words))

        self._values_format = f"{len(program.arrays)}Q{len(program.reals)}d"
        self._addresses_format = f"{len(program.arrays) + len(program.reals)}Q"
        self._pack = struct.Struct(_HEADER + self._values_format).pack
        self._pack_backward = struct.Struct(_HEADER + self._values_format + 2 * self._addresses_format).pack
        self._constants = (0, *key[: program.integer_count])
        self._order = self._order_of_values()
        self._updates = [(i, each.slot) for i, each in enumerate(program.inputs) if each.is_updated]
        self._seed_at = [self._column_of(each) for each in program.active_outputs]
        self._gradient_at = [self._column_of(each) for each in program.active_inputs]
        self._is_plain = not self._structs() and not any("-" in each["columns"] for each in layout["arrays"])
        self._is_unchecked = layout["checksBounds"]

    def _check_shapes(self) -> None:
        program = self.program
        grid, block, shared_bytes = self.key[:3], self.key[3:6], self.key[6]
        if program.description["isHost"] != (shared_bytes == NO_LAUNCH):
            how = "a kernel: launch it with" if shared_bytes == NO_LAUNCH else "a host function: call it with no"
            raise TypeError(f"{program.name} is {how} [grid, block]")
        if any(each >> 32 for each in self.key[:6]) or (0 not in grid and not 0 < math.prod(block) <= 1024):
            raise ValueError(f"{program.name}: cannot launch the grid {grid} of blocks {block}")
        if shared_bytes >> 32 and shared_bytes not in (NOT_GIVEN, NO_LAUNCH):
            raise ValueError(f"{program.name}: cannot launch with {shared_bytes} bytes of shared memory")
        if program.description["usesDynamicShared"] and shared_bytes == NOT_GIVEN:
            raise ValueError(f"{program.name} uses dynamic shared memory: launch it as [grid, block, shared_bytes]")
        for each, shape in zip(program.inputs, self.input_shapes):
            if each.kind != "array" and math.prod(shape) != 1:
                raise ValueError(f"{program.name}: {each.name} must hold one number, not {math.prod(shape)}")
        for slot, source, shape in zip(program.layout["arrays"], program.arrays, self.shapes):
            name, width = slot["name"].removesuffix(".data_"), len(slot["columns"])
            if min(shape, default=0) < 0:
                raise ValueError(f"{program.name}: {name} cannot have the shape {shape}")
            if width > 1 and source.kind != "none" and shape[-1:] != (width,):
                raise ValueError(f"{program.name}: the last dimension of {name} must be {width}, not {shape}")
            if "count" in slot and math.prod(shape) != slot["count"] * width:
                raise ValueError(
                    f"{program.name}: {name} must hold {slot['count'] * width} numbers, not {math.prod(shape)}"
                )

    def _integer(self, source: Source) -> int:
        if source.kind == "integer":
            return self.key[source.at]
        if self.program.arrays[source.at].kind == "none":
            return 0
        shape = self.shapes[source.at]
        return int(shape[source.axis] if source.kind == "size" else math.prod(shape[source.axis + 1 :]))

    def _order_of_values(self) -> list[int]:
        """Where each value is among the inputs, the outputs, the constants and the reals."""
        program = self.program
        outputs = {each.slot: len(program.inputs) + i for i, each in enumerate(program.outputs)}
        zero = len(program.inputs) + len(outputs)
        starts = {"array": 0, "none": zero, "integer": zero + 1, "real": zero + len(self._constants)}
        arrays = [outputs[i] if i in outputs else starts[each.kind] + each.at for i, each in enumerate(program.arrays)]
        return [*arrays, *(starts[each.kind] + each.at for each in program.reals)]

    def _column_of(self, operand: Operand) -> int:
        return operand.slot + (len(self.shapes) if operand.kind == "real" else 0)

    def _structs(self) -> set[str]:
        """Those that are passed by value and have active numbers. Each is summed into as a whole."""
        return {each["variable"] for each in self.program.layout["reals"] if each["active"] and "." in each["name"]}

    def values(self, inputs: Sequence[Any], outputs: Sequence[int], reals: Sequence[float]) -> Column:
        """An input is an array's address, or a number's value."""
        pool = [*inputs, *outputs, *self._constants, *reals]
        return [pool[i] for i in self._order]

    def _transfer(self, place: Place, action: int, to: int, size: int, source: int = 0) -> int:
        return transfer(self.program, place, action, to, size, source)

    def _fill(self, place: Place, to: int, size: int, source: int = 0) -> int:
        self._transfer(place, COPY if source else CLEAR, to, size, source)
        return to

    def _scratch(self, place: Place, size: int, source: int = 0) -> int:
        return self._fill(place, place.allocate(size), size, source) if size else 0

    def _start_outputs(self, place: Place, inputs: Sequence[Any], values: Column) -> None:
        for each in self.program.outputs:
            source = inputs[self.program.arrays[each.slot].at] if each.is_updated else 0
            self._fill(place, values[each.slot], self.sizes[each.slot], source)

    def check_bounds(self, place: Place, inputs: Sequence[Any], values: Column) -> None:
        """Runs a copy of the kernel that tests every address, and waits for it. A GPU does so once for each plan."""
        # A capture cannot wait for the answer. The warm-up before it has asked already.
        if not self._is_unchecked or self._transfer(place, CAPTURING, 0, 1):
            return
        entries = [-1, *(each for pair in zip(values, self.sizes) for each in pair)]
        table = (ctypes.c_int64 * len(entries))(*entries)
        on_device = place.allocate(ctypes.sizeof(table))
        self._transfer(place, UPLOAD, on_device, ctypes.sizeof(table), ctypes.addressof(table))
        self._start_outputs(place, inputs, values)
        library = self.program.library("pullback", place.device)
        library.run(self._integers, self._pack(BOUNDS, library.place, place.stream, 0, 0, on_device, 0, *values))
        self._transfer(place, DOWNLOAD, ctypes.addressof(table), 8, on_device)
        if table[0] >= 0:
            name = self.program.layout["arrays"][table[0]]["name"].removesuffix(".data_")
            about = (
                "is None" if self.program.arrays[table[0]].kind == "none" else f"has the shape {self.shapes[table[0]]}"
            )
            raise ValueError(f"{self.program.name}: the kernel reaches outside {name}, which {about}")
        self._is_unchecked = place.device < 0

    def saved_bytes(self, place: Place, values: Column) -> int:
        library = self.program.library("pullback", place.device)
        return library.run(self._integers, self._pack(SAVED_BYTES, library.place, place.stream, 0, 0, 0, 0, *values))

    def forward(self, place: Place, inputs: Sequence[Any], values: Column, saved: int = 0, size: int = 0) -> None:
        """With no buffer to save to, it is the bare kernel. The outputs are fresh, so they overlap nothing."""
        if self._is_unchecked:
            self.check_bounds(place, inputs, values)
        for i, slot in self._updates:
            self._fill(place, values[slot], self.sizes[slot], inputs[i])
        library = self.program.library("pullback", place.device)
        library.run(self._integers, self._pack(FORWARD, library.place, place.stream, saved, size, 0, 0, *values))

    def _sum_structs(self, place: Place, column: Column) -> None:
        """Points the active numbers of each struct into a cleared copy of it."""
        reals = self.program.layout["reals"]
        for name in self._structs():
            fields = [(i, each) for i, each in enumerate(reals) if each["variable"] == name]
            copy = self._scratch(place, fields[0][1]["variableBytes"])
            for i, each in fields:
                column[len(self.shapes) + i] = copy + each["offset"]

    def _deliver(self, place: Place, column: Column, results: Sequence[int]) -> None:
        for each, i, result in zip(self.program.active_inputs, self._gradient_at, results):
            if result and column[i] != result:
                self._fill(place, result, SIZES[each.dtype], column[i])

    def backward(
        self, place: Place, values: Column, saved: int, size: int, seeds: Sequence[int], gradients: Sequence[int]
    ) -> None:
        """A seed at 0 is zeros, and a gradient at 0 is not wanted."""
        seed_column, gradient_column = [0] * len(values), [0] * len(values)
        for i, address in zip(self._seed_at, seeds):
            seed_column[i] = address
        for i, address in zip(self._gradient_at, gradients):
            gradient_column[i] = address
        if not self._is_plain:
            self._sum_structs(place, gradient_column)
            # Assigning every element need not touch the padding in it, which an array shows.
            for slot, address, length in zip(self.program.layout["arrays"], gradient_column, self.sizes):
                if "-" in slot["columns"]:
                    self._fill(place, address, length)
        library = self.program.library("pullback", place.device)
        where = library.place, place.stream, saved, size
        columns = [*values, *seed_column, *gradient_column]
        needed = library.run(self._integers, self._pack_backward(WORKSPACE_BYTES, *where, 0, 0, *columns))
        workspace = place.allocate(needed) if needed else 0
        library.run(self._integers, self._pack_backward(BACKWARD, *where, workspace, needed, *columns))
        if not self._is_plain:
            self._deliver(place, gradient_column, gradients)

    def _fresh_outputs(self, place: Place) -> list[int]:
        return [self.sizes[each.slot] and place.allocate(self.sizes[each.slot]) for each in self.program.outputs]

    def _adjoint(
        self, place: Place, inputs: Sequence[Any], reals: Sequence[float], given: Sequence[int], results: Sequence[int]
    ) -> None:
        """The forward runs again only if it saves anything."""
        program = self.program
        kept = {each.slot: address for each, address in zip(program.kept_outputs, given)}
        outputs = [kept.get(each.slot, self.nowhere[each.slot]) for each in program.outputs]
        values = self.values(inputs, outputs, reals)
        saved = size = 0
        if self.saved_bytes(place, values):
            values = self.values(inputs, self._fresh_outputs(place), reals)
            size = self.saved_bytes(place, values)
            saved = place.allocate(size)
            self.forward(place, inputs, values, saved, size)
        elif self._is_unchecked:
            self.check_bounds(place, inputs, self.values(inputs, self._fresh_outputs(place), reals))
        self.backward(place, values, saved, size, given[len(kept) :], results)

    def _shadows(self, place: Place, tangents: Sequence[Any], outputs: Sequence[int]) -> Column:
        """The tangents' column. Those of the outputs are copies, so that the caller's arrays never change."""
        column: Column = [0] * len(self._order)
        for i, tangent in zip(self._gradient_at, tangents):
            column[i] = tangent
        for i, address in zip(self._seed_at, outputs):
            column[i] = self._fill(place, address, self.sizes[i], column[i])
        return column

    def _companion(self, place: Place, part: str, formats: str, *columns: Column) -> None:
        library = self.program.library(part, place.device)
        words = [COMPANION, library.place, place.stream, 0, 0, 0, 0, *(each for column in columns for each in column)]
        library.run(self._integers, struct.pack(_HEADER + 2 * self._values_format + formats, *words))

    def _second(self, place: Place, values: Column, given: Sequence[Any], results: Sequence[int]) -> None:
        """The adjoints of the inputs are wide, and so are the seeds of the outputs that are inputs too."""
        program = self.program
        count = len(program.active_inputs)
        tangents = self._shadows(place, given[:count], [place.allocate(self.sizes[i] or 1) for i in self._seed_at])
        seeds = dict(zip(self._seed_at, given[count:]))
        wanted = dict(zip(self._gradient_at, results))
        adjoints: Column = [0] * len(values)
        seconds: Column = [0] * len(values)
        for i, slot in enumerate([*program.layout["arrays"], *program.layout["reals"]]):
            if not slot["active"]:
                continue
            size = self.sizes[i] if i < len(self.sizes) else SIZES[slot["dtype"]]
            # It serves whether or not the compiler has widened it.
            room = size * max(1, 4 // SIZES[slot["dtype"]])
            adjoints[i] = self._scratch(place, room)
            if i in seeds:
                self._fill(place, adjoints[i], room if i in wanted else size, seeds[i])
            seconds[i] = self._fill(place, wanted[i], room) if i in wanted else self._scratch(place, room)
        self._sum_structs(place, adjoints)
        self._sum_structs(place, seconds)
        self._companion(place, "second", 2 * self._addresses_format, values, tangents, adjoints, seconds)
        self._deliver(place, seconds, results)

    def run(
        self,
        operation: int,
        place: Place,
        inputs: Sequence[Any],
        reals: Sequence[float],
        given: Sequence[Any],
        results: Sequence[int],
    ) -> None:
        """One of the operations of `Program`. As among the inputs, the tangent of a number is a value."""
        if operation == PRIMAL:
            return self.forward(place, inputs, self.values(inputs, results, reals))
        if operation == ADJOINT:
            return self._adjoint(place, inputs, reals, given, results)
        values = self.values(inputs, self._fresh_outputs(place), reals)
        self.check_bounds(place, inputs, values)
        self._start_outputs(place, inputs, values)
        if operation == TANGENT:
            return self._companion(place, "tangent", "", values, self._shadows(place, given, results))
        return self._second(place, values, given, results)


plan_for = functools.lru_cache(maxsize=4096)(Plan)
