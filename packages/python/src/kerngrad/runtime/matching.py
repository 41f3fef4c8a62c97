"""Which of a call's values goes into each of the kernel's slots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .arguments import LAUNCH, Signature
from .manifest import Layout, Tree, Variable


class Source(NamedTuple):
    # "integer", "real" or "array", with the place in that list of the call; "new", with that of its shape among the
    # integers; "none"; or an accessor's "size" or "stride" along `axis`, with its array's slot.
    kind: str
    at: int = 0
    dtype: Any = None
    rank: int = 0
    axis: int = 0


def dtype_name(dtype: Any) -> str:
    """The same for every framework's dtypes and scalar types."""
    return str(getattr(dtype, "__name__", dtype)).replace("torch.", "")


def _found(signature: Signature) -> str:
    if signature is None:
        return "None"
    if isinstance(signature, str):
        return {"integer": "int", "real": "float"}[signature]
    kinds = {"array": "an array", "new": "a new array", "list": "a sequence", "struct": "a mapping"}
    return str(kinds.get(signature[0]) or signature[1])


class Match:
    """`signature` is those of the positional arguments, and then a pair of a name and one for each keyword."""

    def __init__(self, name: str, layout: Layout, signature: Signature) -> None:
        self.name = name
        self.sources: dict[str, dict[int, Source]] = {"integer": {}, "real": {}, "array": {}}
        self.counts = {"integer": LAUNCH, "real": 0, "array": 0}
        self.globals: list[str] = []
        positional, keywords = signature
        parameters = layout["parameters"]
        # A host function's result is an array of no dimensions that every call asks for.
        if parameters and parameters[-1]["name"] == "return":
            parameters, keywords = parameters[:-1], [*keywords, ("return", ("new", None, 0))]
        if len(positional) > len(parameters):
            raise TypeError(f"{name} takes {len(parameters)} arguments, not {len(positional)}")
        given = [*zip(parameters, positional), *((self._variable(layout, key), each) for key, each in keywords)]
        names = [variable["name"] for variable, _ in given]
        for each in names:
            if names.count(each) > 1:
                raise TypeError(f"{name}: {each} is given twice")
        if missing := [each["name"] for each in parameters if each["name"] not in names]:
            raise TypeError(f"{name}: no value is given for {', '.join(missing)}")
        self.globals = [each["name"] for each in layout["globals"] if each["name"] in names]
        for variable, each in given:
            self._match(variable["name"], variable["tree"], each)

    def _variable(self, layout: Layout, key: str) -> Variable:
        known = [*layout["parameters"], *layout["globals"]]
        exact = [each for each in known if each["name"] == key]
        found = exact or [each for each in known if key in (each["name"].rpartition("::")[2], each["name"] + "_")]
        if not found or (len(found) > 1 and not exact):
            choices = ", ".join(each["name"] for each in known)
            raise TypeError(f"{self.name} has no parameter or global '{key}'; it has {choices}")
        return found[0]

    def _take(self, kind: str, count: int = 1) -> int:
        self.counts[kind] += count
        return self.counts[kind] - count

    def _leaf(self, path: str, kind: str, signature: Signature) -> Source:
        given = signature[0] if isinstance(signature, tuple) else signature
        if given == "array":
            return Source(given, self._take(given), *signature[1:])
        if kind == "array" and given == "new":
            return Source(given, self._take("integer", signature[2]), *signature[1:])
        if kind == "array" and given is None:
            return Source("none")
        if kind != "array" and given in ("integer", kind):
            return Source(given, self._take(given))
        wanted = {"integer": "an integer", "real": "a number", "array": "an array"}[kind]
        raise TypeError(f"{self.name}: {path} must be {wanted}, not {_found(signature)}")

    def _match(self, path: str, tree: Tree, signature: Signature) -> None:
        kind = tree["kind"]
        if kind == "accessor":
            source = self.sources["array"][tree["index"]] = self._leaf(path, "array", signature)
            if source.kind != "none" and source.rank != len(tree["sizes"]):
                raise ValueError(f"{self.name}: {path} must have {len(tree['sizes'])} dimensions, not {source.rank}")
            for role, slots in ("size", tree["sizes"]), ("stride", tree["strides"]):
                for axis, slot in enumerate(slots):
                    self.sources["integer"][slot] = Source(role, tree["index"], axis=axis)
        elif kind in self.sources:
            self.sources[kind][tree["index"]] = self._leaf(path, kind, signature)
        elif kind != "absent":
            for step, inner, each in self._members(path, tree, signature):
                self._match(path + step, inner, each)

    def _members(self, path: str, tree: Tree, signature: Signature) -> Sequence[tuple[str, Tree, Signature]]:
        """In the order of the call, which is that of its lists."""
        given, *items = signature if isinstance(signature, tuple) else [signature]
        if tree["kind"] == "list":
            members = {f"[{i}]": each for i, each in enumerate(tree["items"])}
            wanted = f"a sequence of {len(members)}"
        else:
            members = {f".{name}": each for name, each in tree["fields"].items()}
            wanted = f"a dict, a dataclass or a tuple of {', '.join(tree['fields'])}"
        if given == "list" and len(items) == len(members):
            return [(step, inner, each) for (step, inner), each in zip(members.items(), items)]
        if given == "struct" and {f".{name}" for name, _ in items} == set(members):
            return [(f".{name}", members[f".{name}"], each) for name, each in items]
        found = _found(signature)
        if given in ("list", "struct"):
            found += f" of {len(items) if given == 'list' else ', '.join(str(name) for name, _ in items)}"
        raise TypeError(f"{self.name}: {path} must be {wanted}, not {found}")
