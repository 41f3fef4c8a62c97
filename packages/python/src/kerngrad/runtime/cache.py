"""Files that are made once for each key. Any number of processes and threads may share them."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]


def folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = Path(os.environ.get("KERNGRAD_CACHE") or Path(caches, "kerngrad")).absolute()
    path.mkdir(parents=True, exist_ok=True)
    return path


def cached(name: str, make: Callable[[Path], object], is_current: Callable[[Path], bool] = Path.exists) -> Path:
    """`make` writes the file or folder that it is given, and may use the rest of that one's folder."""
    path = folder() / name
    if is_current(path):
        return path
    # The lock only saves work. It is the renaming that keeps half a file from being seen.
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_current(path):
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".making-") as scratch:
                make(Path(scratch, "made"))
                os.replace(Path(scratch, "made"), path)
    return path
