"""What the compiler says of a kernel. packages/cli/src/binding/manifest.ts explains each field."""

from __future__ import annotations

from typing import Protocol, TypedDict

# In bytes.
SIZES = {"bool": 1, "bfloat16": 2, **{f"float{8 * n}": n for n in (2, 4, 8)}}
SIZES.update({f"{sign}int{8 * n}": n for sign in ("", "u") for n in (1, 2, 4, 8)})


class Slot(TypedDict):
    name: str
    variable: str
    variableBytes: int
    offset: int
    dtype: str
    active: bool


class _Counted(TypedDict, total=False):
    count: int


class ArraySlot(Slot, _Counted):
    columns: list[str]
    alignment: int
    written: bool


class Tree(TypedDict, total=False):
    kind: str
    index: int
    fields: dict[str, Tree]
    items: list[Tree]
    sizes: list[int]
    strides: list[int]


class Variable(TypedDict, total=False):
    name: str
    tree: Tree
    generic: str


class Layout(TypedDict):
    version: int
    parameters: list[Variable]
    globals: list[Variable]
    integers: list[Slot]
    reals: list[Slot]
    arrays: list[ArraySlot]


class Template(TypedDict):
    name: str
    parameters: str
    usesTorch: bool


class _Templated(TypedDict, total=False):
    template: Template


class Description(Layout, _Templated):
    name: str
    required: list[str]
    usesDynamicShared: bool
    isHost: bool
    headers: dict[str, str]


class HostProgram(TypedDict):
    files: dict[str, str]
    includeDirs: list[str]
    libraries: list[str]


class _Optional(TypedDict, total=False):
    hostSource: str
    program: HostProgram


class Part(Layout, _Optional):
    source: str
    kernels: list[str]
    variables: list[str]
    reads: list[str]
    checksBounds: bool


class Parts(Protocol):
    def __call__(self, name: str, /) -> Part:
        """The pullback, the tangent or the second derivative."""
