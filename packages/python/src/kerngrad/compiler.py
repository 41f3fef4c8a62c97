"""Asks the compiler for manifests, and keeps them for as long as nothing that it read changes."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .runtime import cache
from .runtime.errors import CompileError, Error, NotDifferentiable

_NOT_DIFFERENTIABLE = 3
_CARRIED = Path(__file__).parent / "_compiler"


class Line(NamedTuple):
    """What a line of translated source came from."""

    file: str
    number: int
    text: str


class Source(NamedTuple):
    """A file, or else text."""

    path: str | None = None
    text: str = ""
    lines: Sequence[Line] = ()


def _root() -> Path:
    """A wheel carries the npm package. In a checkout it is round this one."""
    return _CARRIED if _CARRIED.exists() else Path(__file__).resolve().parents[4]


def command() -> tuple[str, str]:
    node = str(_CARRIED / "node") if _CARRIED.exists() else shutil.which("node")
    if node is None:
        raise Error("kerngrad is running from a checkout, and needs node on the PATH")
    return node, str(_root() / "packages/cli/bin/kerngrad.js")


@functools.cache
def _identity() -> str:
    bundle = _root() / "dist/command/main.cjs"
    if not bundle.exists():
        raise Error(f"the compiler is not built: run `npm ci` in {_root()}")
    return hashlib.sha256(bundle.read_bytes()).hexdigest()


def _hash_of(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    return hashlib.sha256(Path(path).read_bytes().decode("utf-8-sig", "replace").encode()).hexdigest()


def _at_python_lines(line: str, lines: Sequence[Line]) -> str:
    if not line.startswith("{"):
        return line
    diagnostic = json.loads(line)
    text = f"{diagnostic['severity']}: {diagnostic['message']}"
    if diagnostic.get("location", {}).get("file") == "<stdin>":
        file, number, code = lines[min(diagnostic["location"]["line"], len(lines)) - 1]
        text = f"{file}:{number}: {text}\n    {code.strip()}"
    return text + (f"\n  help: {diagnostic['remedy']}" if "remedy" in diagnostic else "")


def _compile(source: Source, flags: Sequence[str], path: Path) -> None:
    words = [*command(), "bind", "manifest", *flags, *(["--json"] if source.lines else []), "--", source.path or "-"]
    # A user's settings for Node are meant for other programs.
    environment = {name: value for name, value in os.environ.items() if name != "NODE_OPTIONS"}
    run = subprocess.run(words, input=source.text, capture_output=True, encoding="utf-8", env=environment, check=False)
    if source.lines:
        run.stderr = "\n".join(_at_python_lines(line, source.lines) for line in run.stderr.splitlines())
    if run.returncode != 0:
        raise (NotDifferentiable if run.returncode == _NOT_DIFFERENTIABLE else CompileError)(run.stderr.strip())
    path.write_text(json.dumps({**json.loads(run.stdout), "warnings": run.stderr.strip()}), encoding="utf-8")


def manifest(source: Source, flags: Sequence[str], expected: dict[str, str | None]) -> Any:
    """`expected` holds the files that the kernel's other manifests were made from, and gains this one's."""
    found: dict[str, Any] = {}

    def is_current(path: Path) -> bool:
        found.update(json.loads(path.read_text(encoding="utf-8")) if path.exists() else {})
        return bool(found) and all(_hash_of(file) == known for file, known in found["files"].items())

    # Text finds its quoted headers in the current folder, as options find their files.
    is_relative = (source.path is None and '"' in source.text) or any(each.startswith("--plugin") for each in flags)
    key = cache.digest(_identity(), source, flags, is_relative and os.getcwd())
    path = cache.cached(f"manifest-{key}.json", functools.partial(_compile, source, flags), is_current)
    result = json.loads(path.read_text(encoding="utf-8"))
    for file, known in result["files"].items():
        if expected.setdefault(file, known) != known:
            raise Error(f"{file} has changed since this kernel was first used: make the Kernel again")
    if result["warnings"]:
        warnings.warn(result["warnings"], stacklevel=2)
    return result
