"""A kernel's source, and the choices that the compiler needs for each way of calling it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import compiler, templates
from .runtime.arguments import NO_LAUNCH, Signature
from .runtime.launch import Launch, Launchable
from .runtime.library import TOOLCHAINS
from .runtime.manifest import Description, Slot
from .runtime.matching import Match
from .runtime.program import Program, Settings


def _names(given: str | Sequence[str] | None) -> list[str] | None:
    return re.findall(r"[^\s,]+", given) if isinstance(given, str) else None if given is None else list(given)


def _picks(slot: Slot, names: Sequence[str] | None) -> list[str]:
    """What the compiler calls the parts of a slot that the names choose. They may choose fields of its elements."""
    own = re.sub(r"\[\d+\]", "", slot["name"])
    spellings = {own, own.rpartition("::")[2]}
    if names is None or any(f"{each}.".startswith(f"{name}.") for name in names for each in spellings):
        return [own]
    return [name for name in names if any(name.startswith(f"{each}.") for each in spellings)]


class Kernel(Launchable):
    """A differentiable kernel. `kernel[grid, block](*arguments)` returns the arrays that it writes.

    Args:
        source: The path of a CUDA file, CUDA itself, or a `@cuda.jit` kernel.
        name: Which kernel, or a host function. In a template's arguments, `_` is a type that follows from the arrays.
        wrt: The differentiable inputs. By default, all floating-point data that a call gives as arrays.
        of: The differentiable outputs. By default, all floating-point arrays that a call returns.
        order: With 1 there is no second derivative, and PyTorch keeps only what the first needs.
        check_bounds: Whether to test the kernel's addresses against the arrays' lengths.
        include_dirs: As the compiler's `-I`.
        defines: As its `-D`.
        options: More of its flags, such as `--deterministic`.
        toolchain: `"nvrtc"` or `"nvcc"`. By default nvcc builds what NVRTC cannot.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | Callable[..., Any],
        name: str | None = None,
        *,
        wrt: str | Sequence[str] | None = None,
        of: str | Sequence[str] | None = None,
        order: int = 2,
        check_bounds: bool = True,
        include_dirs: Sequence[str | os.PathLike[str]] = (),
        defines: Mapping[str, object] | None = None,
        options: Sequence[str] = (),
        toolchain: str | None = None,
    ) -> None:
        super().__init__()
        if order not in (1, 2):
            raise ValueError(f"order must be 1 or 2, not {order!r}")
        if toolchain not in (None, *TOOLCHAINS):
            raise ValueError(f"toolchain must be one of {', '.join(TOOLCHAINS)}, not {toolchain!r}")
        self._source: compiler.Source | Callable[..., Any]
        if isinstance(source, str) and re.search(r"[{;\n]", source):
            self._source = compiler.Source(text=source)
        elif isinstance(source, (str, os.PathLike)):
            self._source = compiler.Source(os.path.abspath(source))
            os.stat(source)
        else:
            self._source = source
        self._name = name
        self._wrt = _names(wrt)
        self._of = _names(of)
        self._settings = Settings(order, toolchain)
        self._checks_bounds = check_bounds
        self._flags = [
            *([] if any(each.startswith("--config") for each in options) else ["--no-config"]),
            *(f"--include-dir={os.path.abspath(each)}" for each in include_dirs),
            *(f"--define={macro}={int(x) if isinstance(x, bool) else x}" for macro, x in (defines or {}).items()),
            *options,
        ]
        self._files: dict[str, str | None] = {}
        self._programs: dict[tuple[Signature, bool], Program] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_programs": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Launchable.__init__(self)

    def __call__(self, /, *positional: Any, **keywords: Any) -> Any:
        """Calls a host function. It returns the arrays that are not const, and then the function's result."""
        return Launch(self, [1, 1, 1, 1, 1, 1, NO_LAUNCH])(*positional, **keywords)

    def run(self, signature: Signature, arrays: list[Any], integers: list[Any], reals: list[Any]) -> Sequence[Any]:
        for each in arrays:
            if hasattr(each, "grad_fn"):
                from .runtime import torch_calls

                return torch_calls.call(self.key, signature, arrays, integers, reals)
        program = self.program(signature)
        if any(hasattr(each, "aval") for each in arrays):
            from . import jax_calls

            return jax_calls.call(program, arrays, integers, reals)
        from . import tape

        return tape.call(program, arrays, integers, reals)

    def program(self, signature: Signature, promotes: bool = False) -> Program:
        key = signature, promotes
        if key not in self._programs:
            self._programs[key] = self._specialize(signature, promotes)
        return self._programs[key]

    def _reader(self, signature: Signature, promotes: bool) -> Callable[..., Any]:
        """Gives the manifests of the instance that a signature calls for."""

        def reader(source: compiler.Source, name: str | None) -> Callable[..., Any]:
            flags = [*self._flags, *([f"--kernel={name}"] if name else [])]
            # A host function cannot be described without differentiating it.
            roles = [f"--{role}={','.join(names)}" for role, names in (("wrt", self._wrt), ("of", self._of)) if names]
            return functools.cache(lambda *more: compiler.manifest(source, [*flags, *(more or roles)], self._files))

        if not isinstance(self._source, compiler.Source):
            from .numba import translate

            translation = translate(self._source, signature)
            read = reader(translation.source, translation.name)
            return lambda *more: translation.adapt(read(*more))
        read = reader(self._source, self._name and templates.sample(self._name))
        sample: Description = read()
        if "template" not in sample:
            return read
        match = Match(sample["name"], sample, signature)
        return reader(self._source, templates.instance(self._name or "", sample["template"], sample, match, promotes))

    def _specialize(self, signature: Signature, promotes: bool) -> Program:
        read = self._reader(signature, promotes)
        description: Description = read()
        name = description["name"]
        match = Match(name, description, signature)
        if missing := [each for each in description["required"] if each not in match.globals]:
            raise TypeError(f"{name} reads the global {missing[0]}: give its value by that keyword")
        if not match.counts["array"]:
            raise TypeError(f"{name} needs an array among its arguments, to tell the framework and the device")
        wrt, of = self._roles(description, match)
        flags = [f"--wrt={','.join(wrt)}", f"--of={','.join(of)}", *(f"--set={each}" for each in match.globals)]
        flags += [] if self._checks_bounds else ["--no-bounds"]
        if description["isHost"]:
            settings = self._settings._replace(order=1)
            return Program(description, lambda _: read("--part=pullback", *flags), signature, settings)
        return Program(description, lambda part: read(f"--part={part}", *flags), signature, self._settings)

    def _roles(self, description: Description, match: Match) -> tuple[list[str], list[str]]:
        """An array that is both taken and returned has both roles if it has either."""
        name = description["name"]
        wrt: list[str] = []
        of: list[str] = []
        for i, source in sorted(match.sources["real"].items()):
            if source.kind == "array" or self._wrt is not None:
                wrt += _picks(description["reals"][i], self._wrt)
        for i, source in sorted(match.sources["array"].items()):
            slot = description["arrays"][i]
            if "float" not in slot["dtype"]:
                continue
            if source.kind == "array" and slot["written"]:
                picks = [*_picks(slot, self._wrt), *_picks(slot, self._of)]
                wrt += picks
                of += picks
            elif source.kind == "new" or slot["written"]:
                of += _picks(slot, self._of)
            else:
                wrt += _picks(slot, self._wrt)
        slots = [each for each in (*description["reals"], *description["arrays"]) if "float" in each["dtype"]]
        for role, names in ("wrt", self._wrt), ("of", self._of):
            for each in names or []:
                if not any(_picks(slot, [each]) for slot in slots):
                    choices = ", ".join(slot["name"] for slot in slots)
                    raise ValueError(f"{role}: {name} has no floating-point data '{each}'; it has {choices}")
        if not of:
            raise ValueError(f"{name} has no differentiable output in this call")
        # The compiler needs some input, and an output's first contents will do.
        return list(dict.fromkeys(wrt or of)), list(dict.fromkeys(of))
