"""Chooses a template's instance by the dtypes of a call's arrays."""

from __future__ import annotations

import re

from .runtime.manifest import SIZES, Description, Template
from .runtime.matching import Match, dtype_name

# In a kernel's name, it stands for a type that follows from the arrays.
OPEN = "_"

_TYPES = {"float32": "float", "float64": "double", "float16": "__half", "bfloat16": "__nv_bfloat16", "bool": "bool"}
_TYPES |= {"int8": "signed char", "int16": "short", "int32": "int", "int64": "long"}
_TYPES |= {"uint8": "unsigned char", "uint16": "unsigned short", "uint32": "unsigned", "uint64": "unsigned long"}
_TORCH_TYPES = {**_TYPES, "float16": "at::Half", "bfloat16": "at::BFloat16"}


def _split(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "<([") - (character in ">)]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [each.strip() for each in items]


def _arguments(name: str) -> list[str] | None:
    found = re.fullmatch(r"[^<]*<(.*)>\s*", name)
    return _split(found[1]) if found else None


def sample(name: str) -> str:
    """An instance that shows the parameters."""
    written = _arguments(name)
    if written is None:
        return name
    return f"{name.partition('<')[0]}<{', '.join('float' if each == OPEN else each for each in written)}>"


def _dtypes_for(parameter: str, description: Description, match: Match) -> list[str]:
    """Those of the arrays that are declared with the parameter itself, if there are any, or else with what it makes."""
    generics = {each["name"]: each.get("generic", "") for each in description["parameters"]}
    given = [
        (generics.get(description["arrays"][i]["variable"], ""), dtype_name(source.dtype))
        for i, source in sorted(match.sources["array"].items())
        if source.dtype is not None
    ]
    for pattern in rf"^(const )?{parameter}\b|Accessor\w*<\s*(const )?{parameter}\b", rf"\b{parameter}\b":
        if found := [dtype for generic, dtype in given if re.search(pattern, generic)]:
            return found
    return []


def instance(name: str, template: Template, description: Description, match: Match, promotes: bool) -> str:
    declarations = _split(template["parameters"])
    written = _arguments(name)
    chosen: list[str | None] = []
    for declaration, given in zip(declarations, written or [OPEN] * len(declarations)):
        parameter = re.match(r"(?:typename|class)\s+(\w+)", declaration)
        dtypes = _dtypes_for(parameter[1], description, match) if parameter and given == OPEN else []
        if promotes and len(set(dtypes)) > 1:
            dtypes = [max(["float32", *dtypes], key=lambda dtype: SIZES.get(dtype, 0))]
        if dtypes and dtypes[0] not in _TYPES:
            raise TypeError(f"{template['name']} has no instance for {dtypes[0]}")
        types = _TORCH_TYPES if template["usesTorch"] else _TYPES
        chosen.append(types[dtypes[0]] if dtypes else None if given == OPEN else given)
    # The last ones may have defaults.
    while chosen and chosen[-1] is None and written is None:
        chosen.pop()
    if not chosen or None in chosen:
        raise TypeError(
            f"the arrays do not tell which instance of {template['name']}<{template['parameters']}> is meant: "
            f"give its arguments in the kernel's name, with {OPEN} for each type that an array has"
        )
    return f"{template['name']}<{', '.join(map(str, chosen))}>"
