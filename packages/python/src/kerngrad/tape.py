"""Derivatives of a Python function of launches, for arrays that have no autograd of their own."""

from __future__ import annotations

import itertools
import math
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from . import dlpack
from .dlpack import Array
from .runtime.errors import Error
from .runtime.program import ADJOINT, PRIMAL, TANGENT, Program


class Tracked:
    """An array whose derivative is being followed. Only kernels take it, so nothing can drop that unseen."""

    __array_ufunc__ = None

    def __init__(self, owner: Tape | _Forward, array: Array, number: int = 0, tangent: Array = None) -> None:
        self._owner = owner
        self._array = array
        self._number = number
        self._tangent = tangent
        self.shape: tuple[int, ...] = array.shape
        self.dtype: Any = array.dtype
        self.ndim: int = array.ndim
        self.size: int = array.size

    def __len__(self) -> int:
        return len(self._array)

    def __repr__(self) -> str:
        return f"Tracked({self._array!r})"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("only a kernel can take a tracked array; its .value is a plain copy, with no derivative")

    @property
    def value(self) -> Array:
        """A copy that has no derivative."""
        return self._array.copy()


def _plain(array: Any) -> Array:
    return array._array if isinstance(array, Tracked) else dlpack.adopt(array)


def _like(array: Array, given: Any, what: str) -> Array:
    """A tangent or a seed, which may be a number."""
    found = dlpack.adopt(given)
    module = dlpack.module_of(array)
    with dlpack.on_device_of(array):
        if found.ndim == 0:
            return module.full(array.shape, found.item(), array.dtype)
        if found.shape != array.shape or found.dtype != array.dtype:
            raise ValueError(f"{what} must be {array.dtype} of shape {array.shape}, not {found.dtype} of {found.shape}")
        if dlpack.device_of(found) != dlpack.device_of(array):
            raise ValueError(f"{what} must be on the same device as its array")
        return found.copy()


def _watched(given: Any) -> Array:
    array = dlpack.adopt(given)
    if array.dtype.kind != "f":
        raise TypeError(f"only floating-point data has a derivative, not {array.dtype}")
    return array.copy()


class _Forward:
    def record(self, step: _Step, arrays: Sequence[Any]) -> list[Any]:
        program, inputs = step.program, list(map(_plain, arrays))
        outputs = step.run(PRIMAL, inputs)
        given = [getattr(x, "_tangent", None) for each, x in zip(program.inputs, arrays) if each.active]
        tangents = iter(step.run(TANGENT, inputs, given))
        return [
            Tracked(self, y, tangent=next(tangents)) if each.active else y for each, y in zip(program.outputs, outputs)
        ]


class _Step(NamedTuple):
    program: Program
    integers: Sequence[int]
    reals: Sequence[float]
    # The number of each tracked array, or else a constant.
    inputs: Sequence[Any] = ()
    outputs: Sequence[int] = ()

    def run(self, operation: int, inputs: Sequence[Array], given: Sequence[Array | None] = ()) -> list[Array]:
        return dlpack.run(self.program, operation, inputs, self.integers, self.reals, given)


# The tracked arrays that are in use before some step, by their numbers.
_State = dict[int, Array]


class Tape:
    """Records the launches that take its tracked arrays, and runs them backwards.

    By default it keeps every array. With `checkpoints` it keeps the arrays that are in use at no more than that many
    steps, and repeats launches to get the others.
    """

    def __init__(self, checkpoints: int | None = None) -> None:
        if checkpoints is not None and checkpoints < 2:
            raise ValueError(f"a tape needs at least 2 checkpoints, not {checkpoints}")
        self._checkpoints = checkpoints
        self._numbers = itertools.count()
        self._steps: list[_Step] = []
        self._kept: _State = {}
        self._alive: weakref.WeakValueDictionary[int, Tracked] = weakref.WeakValueDictionary()
        self._snapshots: dict[int, _State] = {}
        self._stride = 1
        self._constants: dict[tuple[Any, ...], Array] = {}

    def watch(self, array: Any) -> Tracked:
        """A tracked copy of an array or a number."""
        tracked = Tracked(self, _watched(array), next(self._numbers))
        self._kept[tracked._number] = tracked._array
        return tracked

    def _constant(self, array: Array) -> Array:
        """A copy, since the caller may change the array before the step is repeated. Steps share one until then."""
        key = dlpack.address_of(array), array.shape, array.strides, array.dtype
        copy = self._constants.get(key)
        with dlpack.on_device_of(array):
            bits = f"u{array.itemsize}"
            if copy is None or not (copy.view(bits) == array.view(bits)).all():
                copy = self._constants[key] = array.copy()
        return copy

    def _take_snapshot(self) -> None:
        """Half of the checkpoints are spread evenly over the steps so far, and thinned when they run out."""
        assert self._checkpoints is not None
        if len(self._steps) % self._stride == 0 and len(self._snapshots) >= self._checkpoints // 2:
            self._stride *= 2
            self._snapshots = {i: state for i, state in self._snapshots.items() if i % self._stride == 0}
        if len(self._steps) % self._stride == 0:
            self._snapshots[len(self._steps)] = {number: each._array for number, each in self._alive.items()}

    def record(self, step: _Step, arrays: Sequence[Any]) -> list[Any]:
        outputs = step.run(PRIMAL, list(map(_plain, arrays)))
        if self._checkpoints is not None:
            self._take_snapshot()
        inputs = [each._number if isinstance(each, Tracked) else self._constant(_plain(each)) for each in arrays]
        numbers = [next(self._numbers) for _ in outputs]
        self._steps.append(step._replace(inputs=inputs, outputs=numbers))
        results = []
        for each, number, array in zip(step.program.outputs, numbers, outputs):
            if self._checkpoints is None:
                self._kept[number] = array
            if each.active:
                results.append(self._alive.setdefault(number, Tracked(self, array, number)))
            else:
                results.append(array.copy())
        return results

    def _inputs(self, step: _Step, state: _State) -> list[Array]:
        return [(self._kept[x] if x in self._kept else state[x]) if isinstance(x, int) else x for x in step.inputs]

    def _advance(self, state: _State, start: int, end: int, last_use: dict[int, int]) -> _State:
        for i in range(start, end):
            step = self._steps[i]
            state = {**state, **dict(zip(step.outputs, step.run(PRIMAL, self._inputs(step, state))))}
            state = {number: array for number, array in state.items() if last_use.get(number, -1) > i}
        return state

    def _reverse(
        self, state: _State, start: int, end: int, spare: int, last_use: dict[int, int]
    ) -> Iterator[tuple[int, _State]]:
        """Each step with the state before it, last first, by the binomial schedule of Griewank and Walther."""
        while end - start > 1:
            if spare == 0:
                middle = end - 1
            else:
                repeats = next(t for t in itertools.count(1) if math.comb(spare + 1 + t, t) >= end - start)
                middle = start + min(math.comb(spare + repeats, repeats - 1), end - start - 1)
            yield from self._reverse(
                self._advance(state, start, middle, last_use), middle, end, max(spare - 1, 0), last_use
            )
            end = middle
        yield start, state

    def _backwards(self) -> Iterator[tuple[int, _State]]:
        end = len(self._steps)
        if self._checkpoints is None:
            yield from ((i, self._kept) for i in reversed(range(end)))
            return
        last_use = {x: i for i, step in enumerate(self._steps) for x in step.inputs if isinstance(x, int)}
        for start in sorted(self._snapshots, reverse=True):
            yield from self._reverse(
                self._snapshots[start], start, end, self._checkpoints - len(self._snapshots), last_use
            )
            end = start

    def _pull_back(self, step: _Step, state: _State, adjoints: _State, wanted: set[int]) -> None:
        program = step.program
        numbers = [number for each, number in zip(program.outputs, step.outputs) if each.active]
        seeds = [adjoints.get(each) if each in wanted else adjoints.pop(each, None) for each in numbers]
        if all(each is None for each in seeds):
            return
        inputs = self._inputs(step, state)
        kept: list[Array] = []
        if program.kept_outputs:
            outputs = [state[each] for each in step.outputs] if state is self._kept else step.run(PRIMAL, inputs)
            kept = [y for each, y in zip(program.outputs, outputs) if each in program.kept_outputs]
        active = [x for each, x in zip(program.inputs, step.inputs) if each.active]
        for x, gradient in zip(active, step.run(ADJOINT, inputs, [*kept, *seeds])):
            if isinstance(x, int):
                with dlpack.on_device_of(gradient):
                    adjoints[x] = (
                        dlpack.module_of(gradient).asarray(adjoints[x] + gradient) if x in adjoints else gradient
                    )

    def gradient(self, outputs: Any, inputs: Any, seeds: Any = 1) -> Any:
        """The gradient of the sum of `seeds * outputs`. Each is one or a sequence, and a seed may be a number."""
        many = isinstance(outputs, (tuple, list))
        outputs = list(outputs) if many else [outputs]
        seeds = list(seeds) if many and isinstance(seeds, (tuple, list)) else [seeds] * len(outputs)
        sources = list(inputs) if isinstance(inputs, (tuple, list)) else [inputs]
        if len(seeds) != len(outputs):
            raise ValueError(f"there are {len(outputs)} outputs, but {len(seeds)} seeds")
        if not all(isinstance(each, Tracked) and each._owner is self for each in (*outputs, *sources)):
            raise ValueError("a gradient is of and by arrays that this tape tracks")
        adjoints: _State = {}
        for output, seed in zip(outputs, seeds):
            found = _like(output._array, seed, "a seed")
            if output._number in adjoints:
                found += adjoints[output._number]
            adjoints[output._number] = found
        wanted = {each._number for each in sources}
        for i, state in self._backwards():
            self._pull_back(self._steps[i], state, adjoints, wanted)
        gradients = [
            adjoints[x._number].astype(x.dtype, copy=False) if x._number in adjoints else _like(x._array, 0, "")
            for x in sources
        ]
        return tuple(gradients) if isinstance(inputs, (tuple, list)) else gradients[0]


def call(program: Program, arrays: list[Any], integers: list[int], reals: list[float]) -> list[Any]:
    program.check_dtypes()
    step = _Step(program, integers, reals)
    owners = {each._owner for each in arrays if isinstance(each, Tracked)}
    if not owners:
        return step.run(PRIMAL, list(map(_plain, arrays)))
    if len(owners) > 1:
        raise Error(f"{program.name} is given arrays of different tapes, or of a tape and a jvp")
    program.refuse_passive([isinstance(each, Tracked) for each in arrays])
    return owners.pop().record(step, arrays)


def _each(results: Any, function: Callable[[Any], Any]) -> Any:
    return tuple(map(function, results)) if isinstance(results, (tuple, list)) else function(results)


def _result_of(owner: Tape | _Forward, result: Any) -> Tracked:
    if not isinstance(result, Tracked) or result._owner is not owner:
        raise TypeError("the function must return arrays that kernels made from its arguments")
    return result


def jvp(function: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    """The results of `function(*primals)`, and their derivatives in the direction of `tangents`."""
    if len(primals) != len(tangents):
        raise ValueError(f"there are {len(primals)} primals, but {len(tangents)} tangents")
    owner = _Forward()
    arrays = list(map(_watched, primals))
    results = function(*(Tracked(owner, x, tangent=_like(x, d, "a tangent")) for x, d in zip(arrays, tangents)))
    return _each(results, lambda y: _result_of(owner, y)._array), _each(results, lambda y: y._tangent)


def vjp(
    function: Callable[..., Any], *primals: Any, checkpoints: int | None = None
) -> tuple[Any, Callable[[Any], Any]]:
    """The results of `function(*primals)`, and a function from their seeds to a gradient for each primal."""
    tape = Tape(checkpoints)
    inputs = [tape.watch(each) for each in primals]
    results = function(*inputs)
    return _each(results, lambda y: _result_of(tape, y).value), lambda seeds: tape.gradient(results, inputs, seeds)
