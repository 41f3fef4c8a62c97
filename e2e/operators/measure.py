"""Measures gradients through `kerngrad bind torch`, beside those of eager PyTorch and of torch.compile."""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import importlib
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.synchronize import Barrier, Lock
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from cases import CASES
from report import Measurement, Rival, plot, table

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

Function = Callable[..., torch.Tensor]

BARE_LAUNCHER = """#include "{name}.cu"
extern "C" int launch(const unsigned* shape, void** arguments) {{
  dim3 grid(shape[0], shape[1], shape[2]), block(shape[3], shape[4], shape[5]);
  return cudaLaunchKernel((const void*){name}, grid, block, arguments, shape[6], nullptr);
}}
"""


def bind(name: str, folder: Path) -> None:
    command = ["node", str(ROOT / "packages/cli/bin/kerngrad.js"), "bind", "torch", str(HERE / f"{name}.cu")]
    subprocess.run([*command, "-k", name, *CASES[name].flags.split(), "-o", str(folder / f"{name}_op.py")], check=True)


def build_bare(name: str, folder: Path, capability: tuple[int, int]) -> ctypes.CDLL:
    """The kernel as it is written, with none of the generated code."""
    source, library = folder / f"{name}_bare.cu", folder / f"{name}_bare.so"
    source.write_text(BARE_LAUNCHER.format(name=name))
    flags = ["-std=c++17", "-O3", "-arch=sm_{}{}".format(*capability), "-shared", "-Xcompiler", "-fPIC", f"-I{HERE}"]
    subprocess.run(["nvcc", *flags, source.name, "-o", library.name], cwd=folder, check=True)
    return ctypes.CDLL(str(library))


def bare_launch(library: ctypes.CDLL, binding: ModuleType, inputs: Sequence[torch.Tensor]) -> Callable[[], None]:
    """The binding works out the launch and the arguments, once."""
    with mock.patch.object(binding, "_KERNEL") as recorder:
        getattr(binding, binding.__all__[0])(*inputs)
    shape = (ctypes.c_uint * 7)(*binding._KERNEL[recorder.__getitem__.call_args.args[0]].shape)
    layout = binding._KERNEL.description
    values, arguments = [], []
    for parameter, value in zip(layout["parameters"], recorder.__getitem__.return_value.call_args.args):
        kind = parameter["tree"]["kind"]
        dtype = layout[f"{kind}s"][parameter["tree"]["index"]]["dtype"]
        if not isinstance(value, (torch.Tensor, int, float)):
            value = torch.empty(value.shape, dtype=getattr(torch, dtype), device=inputs[0].device)
        ctype = getattr(ctypes, {"float32": "c_float", "float64": "c_double"}.get(dtype, f"c_{dtype}"), None)
        values.append(value)
        arguments.append(ctype(value) if ctype and kind != "array" else ctypes.c_void_p(value.data_ptr()))

    def run() -> None:
        status = library.launch(shape, (ctypes.c_void_p * len(values))(*map(ctypes.addressof, arguments)))
        if status != 0:
            raise RuntimeError(f"the bare kernel failed to launch, with status {status}")

    return run


def milliseconds(work: Callable[[], object]) -> float:
    def batch(count: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        work()  # fills the queue, so that the first launch's latency is not timed
        start.record()
        for _ in range(count):
            work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / count

    count = 10 if batch(1) < 20 else 1
    return statistics.median(batch(count) for _ in range(5))


def peak_bytes(work: Callable[[], object]) -> int:
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    work()
    return int(torch.cuda.max_memory_allocated() - before)


def relative_error(found: torch.Tensor, exact: torch.Tensor) -> float:
    """Infinite in place of NaN, which a maximum would pass over."""
    return float(((found.double() - exact).norm() / exact.norm()).nan_to_num(torch.inf, torch.inf))


class Operator:
    """Making one compiles every rival, which several processes can do at once. Measuring needs the GPU alone."""

    def __init__(self, name: str, folder: Path) -> None:
        torch.manual_seed(1)
        self.binding = importlib.import_module(f"{name}_op")
        self.inputs, eager = CASES[name].inputs(), CASES[name].function
        self.rivals = {"kerngrad": getattr(self.binding, name), "eager": eager, "compiled": torch.compile(eager)}
        with ThreadPoolExecutor() as pool:
            bare = pool.submit(build_bare, name, folder, torch.cuda.get_device_capability())
            self.seed = torch.randn_like(self.forward(self.rivals["compiled"]))
            for rival in "compiled", "kerngrad":
                self.step(self.rivals[rival], self.inputs)
                torch.cuda.synchronize()
                torch.cuda.empty_cache()
            self.bare = bare.result()

    def forward(self, function: Function) -> torch.Tensor:
        with torch.no_grad():
            return function(*self.inputs)

    def step(self, function: Function, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        """The result, and then the gradients."""
        result = function(*inputs)
        active = [each for each in inputs if each.requires_grad]
        return [result.detach(), *torch.autograd.grad(result, active, self.seed.to(result.dtype))]

    def measure_rival(self, function: Function, exact: Sequence[torch.Tensor]) -> Rival:
        def step() -> list[torch.Tensor]:
            return self.step(function, self.inputs)

        first = step()
        errors = list(map(relative_error, first, exact))
        same_bits = all(map(torch.equal, first[1:], step()[1:]))
        del first
        forward = milliseconds(lambda: self.forward(function))
        return {
            "forward_ms": forward,
            "gradient_ms": milliseconds(step) - forward,
            "result_error": errors[0],
            "gradient_error": max(errors[1:]),
            "peak_bytes": peak_bytes(step),
            "same_bits": same_bits,
        }

    def measure(self) -> Measurement:
        doubles = [each.detach().double().requires_grad_() if each.requires_grad else each for each in self.inputs]
        exact = self.step(self.rivals["eager"], doubles)
        del doubles
        torch.cuda.empty_cache()
        rivals = {name: self.measure_rival(function, exact) for name, function in self.rivals.items()}
        bare = milliseconds(bare_launch(self.bare, self.binding, self.inputs))
        return {"device": torch.cuda.get_device_name(), "bare_ms": bare, "rivals": rivals}


def work(name: str, folder: Path, all_built: Barrier, gpu: Lock) -> None:
    sys.path.insert(0, str(folder))
    try:
        operator = Operator(name, folder)
    finally:
        all_built.wait()
    with gpu:
        try:
            (folder / f"{name}.json").write_text(json.dumps(operator.measure()))
        except Exception:
            traceback.print_exc()
        # The next operator may need the memory.
        del operator
        with contextlib.suppress(RuntimeError):
            torch.cuda.empty_cache()


def run(names: Sequence[str], folder: Path) -> dict[str, Measurement]:
    """The operators that did not fail. Each has a process, so a fault on the GPU loses only its own figures."""
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    files = {name: folder / f"{name}.json" for name in names}
    for file in files.values():
        file.unlink(missing_ok=True)
    spawn = multiprocessing.get_context("spawn")
    shared: tuple[Any, ...] = folder, spawn.Barrier(len(names), timeout=400), spawn.Lock()
    workers = [spawn.Process(target=work, name=name, args=(name, *shared)) for name in names]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(CASES)}")
    parser.add_argument("--only", choices=["bind", "run"], help="binding needs Node, and running a GPU and nvcc")
    parser.add_argument("--folder", type=Path, default=ROOT / "e2e/dist/operators", help="where the bindings go")
    parser.add_argument("-o", "--output", type=Path, help="also write the results as JSON")
    parser.add_argument("--plot", type=Path, help="also draw them as SVG")
    flags = parser.parse_args()
    names, folder = flags.names or list(CASES), flags.folder.resolve()
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"there is no operator {unknown[0]}")

    if flags.only != "run":
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            bind(name, folder)
    if flags.only == "bind":
        return
    results = run(names, folder)
    if flags.output:
        flags.output.write_text(json.dumps({"version": 1, "torch": torch.__version__, "operators": results}, indent=2))
    if results:
        print(table(results))
        if flags.plot:
            flags.plot.write_text(plot(results))
    if failed := [name for name in names if name not in results]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
