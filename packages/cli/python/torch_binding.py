"""The frame of every module that `kerngrad bind torch` writes."""

from __future__ import annotations

import importlib as _importlib
import importlib.abc as _abc
import importlib.machinery as _machinery
import importlib.util as _util
import math  # noqa: F401 (for the flags' expressions)
import sys as _sys
from typing import Any as _Any

import torch  # noqa: F401

# BEGIN KERNEL: the bound function, the compiler's manifests, and the modules of kerngrad.runtime go in place of these.
_MANIFESTS: dict[str, _Any] = {}
_PACKAGE = ""
_MODULES: dict[str, str] = {}
# END KERNEL


class _Runtime(_abc.MetaPathFinder, _abc.SourceLoader):  # type: ignore[misc]
    """Imports `_MODULES` as the package `_PACKAGE`. Bindings from one version of kerngrad share that."""

    def find_spec(self, name: str, path: object, target: object = None) -> _machinery.ModuleSpec | None:
        return _util.spec_from_loader(name, self) if name.partition(".")[0] == _PACKAGE else None

    def get_filename(self, name: str) -> str:
        return f"{_PACKAGE}/{name.partition('.')[2] or '__init__'}.py"

    def get_data(self, path: str) -> bytes:
        return _MODULES[path.partition("/")[2]].encode()


if _PACKAGE not in _sys.modules:
    _sys.meta_path.append(_Runtime())
_bound = _importlib.import_module(f"{_PACKAGE}.bound")
_KERNEL = _bound.Bound(**_MANIFESTS)
