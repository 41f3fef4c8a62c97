"""Puts the compiler, the npm packages that it needs and the Node that builds it into the wheel."""

from __future__ import annotations

import json
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[2]


def _output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def _dependencies() -> list[str]:
    """The folders of the packages that the command needs at run time."""
    packages = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    wanted = [f"node_modules/{name}" for name in packages[""]["dependencies"]]
    for folder in wanted:
        for name in packages[folder].get("dependencies", {}):
            found = next(each for each in (f"{folder}/node_modules/{name}", f"node_modules/{name}") if each in packages)
            wanted += [] if found in wanted else [found]
    return wanted


def _copy_node(folder: Path) -> None:
    node = Path(_output("node", "--print", "process.execPath"))
    shutil.copy(node, folder / "node")
    if subprocess.run([folder / "node", "--version"], capture_output=True, check=False).returncode != 0:
        raise RuntimeError(f"{node} does not run from another folder: build with the Node project's own binaries")
    places = [node.parents[1] / each for each in ("LICENSE", "share/doc/nodejs/LICENSE", "share/doc/nodejs/copyright")]
    for licence in [each for each in places if each.exists()][:1]:
        shutil.copy(licence, folder / "LICENSE.node")


class CarryCompiler(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("node"):
            raise RuntimeError("building kerngrad from source needs Node 20.19 or later on the PATH")
        _output("node", "tools/setup.js")
        # An editable install runs the checkout's own compiler.
        if version == "editable":
            return
        self.staged = Path(tempfile.mkdtemp(prefix="kerngrad-wheel-"))
        published = json.loads((ROOT / "package.json").read_text())["files"]
        patterns = ["package.json", "LICENSE", *published, *_dependencies()]
        for name in (path.relative_to(ROOT) for each in patterns for path in ROOT.glob(each)):
            (self.staged / name).parent.mkdir(parents=True, exist_ok=True)
            if (ROOT / name).is_dir():
                ignored = shutil.ignore_patterns("__pycache__", "*.map", "node_modules")
                shutil.copytree(ROOT / name, self.staged / name, ignore=ignored)
            else:
                shutil.copy(ROOT / name, self.staged / name)
        _copy_node(self.staged)
        # File by file, since hatchling would leave out a folder that is called node_modules.
        for path in self.staged.rglob("*"):
            if path.is_file():
                build_data["force_include"][str(path)] = f"kerngrad/_compiler/{path.relative_to(self.staged)}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            shutil.rmtree(self.staged)
