"""What a call costs on a GPU: a small one, a first one, and the kernels of a transformer. It needs PyTorch and nvcc."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import torch.utils.cpp_extension

from kerngrad import Kernel, New

HERE = Path(__file__).resolve().parent
OPERATORS = HERE.parents[2] / "e2e/operators"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

Function = Callable[..., torch.Tensor]


def wait() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def seconds(works: dict[str, Callable[[], object]], count: int) -> dict[str, float]:
    """The median of several batches, in which the rivals take turns."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(8):
        for name, work in works.items():
            wait()
            start = time.perf_counter()
            for _ in range(count):
                work()
            wait()
            times[name].append((time.perf_counter() - start) / count)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def build_extension() -> Any:
    sources = [str(HERE / "extension.cpp"), str(HERE / "extension_kernels.cu")]
    return torch.utils.cpp_extension.load("kerngrad_rival", sources, extra_cflags=["-O2"], extra_cuda_cflags=["-O3"])


def rival_operator() -> Function:
    """As PyTorch's tutorial wraps an extension."""
    extension = build_extension()

    def define(name: str, schema: str, function: Function) -> Any:
        return torch.library.custom_op(f"rival::{name}", lambda *x: function(*x), mutates_args=(), schema=schema)

    forward = define("forward", "(float k, Tensor x) -> Tensor", extension.forward)
    backward = define("backward", "(float k, Tensor x, Tensor seed) -> Tensor", extension.backward)

    def keep(ctx: Any, inputs: tuple[float, torch.Tensor], output: torch.Tensor) -> None:
        ctx.k = inputs[0]
        ctx.save_for_backward(inputs[1])

    forward.register_autograd(lambda ctx, seed: (None, backward(ctx.k, *ctx.saved_tensors, seed)), setup_context=keep)
    operator: Function = forward
    return operator


def small_call() -> None:
    kernel = Kernel(HERE / "extension_kernels.cu", "gain")
    x = torch.randn(1024, device=DEVICE, requires_grad=True)
    seed = torch.randn_like(x)
    rivals: dict[str, Function] = {
        "kerngrad": lambda k, x: kernel[(x.numel() + 127) // 128, 128](x.numel(), k, x, New(x.shape)),
        "operator": rival_operator(),
    }
    torch.testing.assert_close(*(torch.autograd.grad(f(2.0, x), x, seed) for f in rivals.values()))
    plain = x.detach()
    asks: dict[str, Callable[[Function], Callable[[], object]]] = {
        "no gradient": lambda f: lambda: f(2.0, plain),
        "forward": lambda f: lambda: f(2.0, x),
        "forward and backward": lambda f: lambda: torch.autograd.grad(f(2.0, x), x, seed),
    }
    for label, ask in asks.items():
        ours, theirs = seconds({name: ask(f) for name, f in rivals.items()}, 500).values()
        print(f"small call, {label}: {ours * 1e6:.1f} us against {theirs * 1e6:.1f} us, ratio {ours / theirs:.2f}")


class Kernels:
    def __init__(self) -> None:
        self._norm, self._gate, self._loss = (
            Kernel(OPERATORS / f"{name}.cu", name) for name in ("rmsnorm", "swiglu", "cross_entropy")
        )

    def norm(self, x: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
        width = x.shape[-1]
        return self._norm[x.numel() // width, 64](width, x, gain, New(x.shape))

    def gate(self, gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
        packs = gate.numel() // 8
        return self._gate[(packs + 255) // 256, 256](packs, gate, up, New(gate.shape))

    def loss(self, logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        rows, classes = logits.shape
        return self._loss[rows, 512](classes, logits, target, New(rows)).mean()


class Eager:
    def norm(self, x: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
        return F.rms_norm(x, gain.shape, gain, 1e-5)

    def gate(self, gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
        return F.silu(gate) * up

    def loss(self, logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(logits, target)


def first_call_here() -> None:
    x = torch.randn(8, 512, device=DEVICE, dtype=torch.bfloat16, requires_grad=True)
    gain, seed = torch.ones_like(x[0]), torch.ones_like(x)
    torch.autograd.grad(x * x, x, seed)
    wait()
    start = time.perf_counter()
    torch.autograd.grad(Kernels().norm(x, gain), x, seed)
    wait()
    print(f"{time.perf_counter() - start:.2f} s")


def first_call() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for label in "cold", "cached":
            print(f"first call of rmsnorm and its backward, {label}: ", end="", flush=True)
            subprocess.run(
                [sys.executable, __file__, "first-call-here"], env={**os.environ, "KERNGRAD_CACHE": cache}, check=True
            )


def trainer(parts: Kernels | Eager) -> Callable[[], torch.Tensor]:
    """A step of a bfloat16 transformer that learns a noisy permutation of its tokens."""
    layers, width, tokens, batch, length = (4, 512, 8192, 32, 512) if DEVICE == "cuda" else (1, 64, 64, 2, 8)
    torch.manual_seed(1)
    data = torch.Generator(DEVICE).manual_seed(2)
    following = torch.randperm(tokens, device=DEVICE)
    weights: list[torch.Tensor] = []

    def weight(*shape: int) -> torch.Tensor:
        values = 0.02 * torch.randn(shape) if len(shape) > 1 else torch.ones(shape)
        weights.append(values.to(DEVICE, torch.bfloat16).requires_grad_())
        return weights[-1]

    shapes = [(width,), (3 * width, width), (width, width), (width,), *[(4 * width, width)] * 2, (width, 4 * width)]
    blocks = [[weight(*shape) for shape in shapes] for _ in range(layers)]
    embedding, last_gain, head = weight(tokens, width), weight(width), weight(tokens, width)
    optimiser = torch.optim.AdamW(weights, 5e-4, fused=True)

    def step() -> torch.Tensor:
        text, noise = torch.randint(tokens, (2, batch, length), device=DEVICE, generator=data)
        target = torch.where(noise % 4 == 0, noise, following[text])
        x = F.embedding(text, embedding)
        for first_gain, qkv, out, second_gain, gate, up, down in blocks:
            q, k, v = F.linear(parts.norm(x, first_gain), qkv).view(batch, length, 3, -1, 64).permute(2, 0, 3, 1, 4)
            x = x + F.linear(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2), out)
            normal = parts.norm(x, second_gain)
            x = x + F.linear(parts.gate(F.linear(normal, gate), F.linear(normal, up)), down)
        loss = parts.loss(F.linear(parts.norm(x, last_gain), head).flatten(0, 1).float(), target.flatten())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def transformer() -> None:
    steps: dict[str, Any] = {"kerngrad": trainer(Kernels()), "eager": trainer(Eager())}
    ours, theirs = (torch.stack([step() for _ in range(200)]) for step in steps.values())
    print(f"transformer: the loss goes from {ours[0]:.4f} to {ours[-1]:.4f}, eager's to {theirs[-1]:.4f}")
    print(f"transformer: the two differ by at most {((ours - theirs) / theirs).abs().max():.1e} of the loss")
    found, eager = seconds(steps, 10 if DEVICE == "cuda" else 1).values()
    print(f"transformer: a step takes {found * 1e3:.2f} ms, eager's {eager * 1e3:.2f} ms, ratio {found / eager:.2f}")


MEASUREMENTS = {"first-call": first_call, "transformer": transformer, "small-call": small_call}
STEPS = {**MEASUREMENTS, "first-call-here": first_call_here, "build-extension": build_extension}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(MEASUREMENTS)}")
    for name in parser.parse_args().names or MEASUREMENTS:
        STEPS[name]()
