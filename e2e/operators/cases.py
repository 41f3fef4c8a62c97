"""Each operator: the flags that bind NAME.cu, its inputs, and the same function in PyTorch."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F


class Case(NamedTuple):
    flags: str
    inputs: Callable[[], list[torch.Tensor]]  # those in --wrt require gradients
    function: Callable[..., torch.Tensor]


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=dtype, requires_grad=True)


def half(*shape: int) -> torch.Tensor:
    return normal(*shape, dtype=torch.float16)


def bfloat(*shape: int) -> torch.Tensor:
    return normal(*shape, dtype=torch.bfloat16)


def warped_grid(images: int, size: int) -> torch.Tensor:
    line = torch.linspace(-1, 1, size, device="cuda")
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1) + 0.02 * normal(images, size, size, 2)
    return grid.detach().requires_grad_()


def rotary_tables(positions: int, dim: int) -> list[torch.Tensor]:
    frequencies = 10000 ** (-torch.arange(0, dim, 2, device="cuda") / dim)
    angles = torch.arange(positions, device="cuda")[:, None] * frequencies
    return [angles.cos(), angles.sin()]


def rotary(x: torch.Tensor, cosine: torch.Tensor, sine: torch.Tensor) -> torch.Tensor:
    a, b = x.chunk(2, -1)
    c, s = cosine[:, None], sine[:, None]
    return torch.cat([a * c - b * s, b * c + a * s], -1).to(x.dtype)


def causal_conv(x: torch.Tensor, taps: torch.Tensor) -> torch.Tensor:
    return F.silu(sum(taps[:, k, None] * F.pad(x, (3 - k, k - 3)) for k in range(4)))


CASES = {
    "softmax": Case(
        "--wrt x --of y --let width=x.shape[1] --returns y=x.shape --grid x.shape[0] --block 256",
        lambda: [normal(32768, 4096)],
        lambda x: x.softmax(1),
    ),
    "cross_entropy": Case(
        """--wrt logits --of loss --let classes=logits.shape[1] --shape target=logits.shape[0]
        --returns loss=logits.shape[0] --grid logits.shape[0] --block 512""",
        lambda: [normal(8192, 32000), torch.randint(32000, (8192,), device="cuda")],
        lambda logits, target: F.cross_entropy(logits, target, reduction="none"),
    ),
    "swiglu": Case(
        """--wrt gate,up --of y --let packs=gate.numel()//8 --shape up=gate.shape
        --returns y=gate.shape --grid (packs+255)//256 --block 256""",
        lambda: [bfloat(16384, 14336), bfloat(16384, 14336)],
        lambda gate, up: F.silu(gate) * up,
    ),
    "rmsnorm": Case(
        """--wrt x,gain --of y --let width=x.shape[1] --shape gain=width
        --returns y=x.shape --grid x.shape[0] --block 256""",
        lambda: [bfloat(65536, 4096), bfloat(4096)],
        lambda x, gain: F.rms_norm(x, gain.shape, gain, 1e-5),
    ),
    "grid_sample": Case(
        """--wrt image,at --of y --let channels=image.shape[1] --let size=image.shape[2]
        --shape at=image.shape[0],size,size,2
        --returns y=image.shape --grid (size*size+255)//256,image.shape[0] --block 256""",
        lambda: [normal(16, 32, 256, 256), warped_grid(16, 256)],
        lambda image, at: F.grid_sample(image, at, align_corners=True),
    ),
    "layernorm": Case(
        """--wrt x,weight,bias --of y --let rows=x.shape[0] --let width=x.shape[1] --shape weight=width
        --shape bias=width --returns y=x.shape --grid (rows+7)//8 --block 256""",
        lambda: [half(262144, 1024), half(1024), half(1024)],
        lambda x, weight, bias: F.layer_norm(x, weight.shape, weight, bias),
    ),
    "group_norm": Case(
        """--wrt x,gamma,beta --of y --let channels=x.shape[1] --let pixels=x.shape[2]*x.shape[3]
        --shape gamma=channels --shape beta=channels --returns y=x.shape --grid 32,x.shape[0] --block 512""",
        lambda: [normal(512, 256, 32, 32), normal(256), normal(256)],
        lambda x, gamma, beta: F.group_norm(x, 32, gamma, beta),
    ),
    "bias_gelu": Case(
        """--wrt x,bias --of y --let count=x.numel() --let width=x.shape[1] --shape bias=width
        --returns y=x.shape --grid min((count+255)//256,8192) --block 256""",
        lambda: [normal(40960, 3072), normal(3072)],
        lambda x, bias: F.gelu(x + bias, approximate="tanh"),
    ),
    "rotary": Case(
        """--wrt x --of y --let positions=x.shape[1] --let heads=x.shape[2] --let dim=x.shape[3]
        --shape cosine=positions,dim//2 --shape sine=positions,dim//2
        --returns y=x.shape --grid x.shape[0]*positions --block 512""",
        lambda: [bfloat(24, 4096, 32, 128), *rotary_tables(4096, 128)],
        rotary,
    ),
    "modulate": Case(
        """--wrt x,scale,shift --of y --let width=x.shape[2] --shape scale=x.shape[0],width
        --shape shift=x.shape[0],width --returns y=x.shape --grid x.shape[1],x.shape[0] --block 128""",
        lambda: [normal(128, 1024, 1152), normal(128, 1152), normal(128, 1152)],
        lambda x, scale, shift: x * (1 + scale[:, None]) + shift[:, None],
    ),
    "causal_conv": Case(
        """--wrt x,taps --of y --let length=x.shape[2] --shape taps=x.shape[1],4
        --returns y=x.shape --grid x.shape[1],x.shape[0] --block 256""",
        lambda: [normal(16, 2048, 4096), normal(2048, 4)],
        causal_conv,
    ),
    "attention": Case(
        """--wrt q,k,v --of y --let length=q.shape[1] --shape k=q.shape --shape v=q.shape
        --returns y=q.shape --grid length//64,q.shape[0] --block 64""",
        lambda: [normal(128, 1024, 32) for _ in range(3)],
        lambda q, k, v: F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0],
    ),
}
