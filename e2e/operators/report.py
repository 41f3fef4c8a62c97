"""The operators' measurements as a table and as a plot."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict


class Rival(TypedDict):
    forward_ms: float  # without gradients
    gradient_ms: float  # a forward and a backward, less that
    result_error: float  # relative, in the L2 norm, against PyTorch in double
    gradient_error: float  # the same, for the worst gradient
    peak_bytes: int  # of a step, beyond its inputs and seed
    same_bits: bool  # in the gradients of two steps


class Measurement(TypedDict):
    device: str
    bare_ms: float
    rivals: dict[str, Rival]  # "kerngrad", "eager" and "compiled"


def best_ms(measurement: Measurement) -> float:
    return min(measurement["rivals"][rival]["gradient_ms"] for rival in ("eager", "compiled"))


def table(results: Mapping[str, Measurement]) -> str:
    rows = [
        ["", "gradient ms", "", "", "over", "error", "", "", "result's", "forward", "memory", "same"],
        ["", "kerngrad", "eager", "compiled", "the better", "kerngrad", "eager", "compiled", "error", "/ bare"]
        + ["/ eager", "bits"],
    ]
    for name, measurement in results.items():
        rivals = measurement["rivals"]
        own = rivals["kerngrad"]
        rows.append(
            [
                name,
                *(f"{rival['gradient_ms']:.3f}" for rival in rivals.values()),
                f"{own['gradient_ms'] / best_ms(measurement):.2f}",
                *(f"{rival['gradient_error']:.1e}" for rival in rivals.values()),
                f"{own['result_error']:.1e}",
                f"{own['forward_ms'] / measurement['bare_ms']:.2f}",
                f"{own['peak_bytes'] / rivals['eager']['peak_bytes']:.2f}",
                "yes" if own["same_bits"] else "no",
            ]
        )
    return "\n".join(name.ljust(14) + "".join(cell.rjust(12) for cell in cells) for name, *cells in rows)


BARS = {
    "kerngrad": ("kerngrad", "#1f77b4"),
    "compiled": ("torch.compile", "#ff9f40"),
    "eager": ("eager PyTorch", "#aaaaaa"),
}
LEFT, TOP, UNIT, BAR, GAP = 100, 52, 150, 11, 8
LONGEST = 3  # a bar ends there, and its label tells the rest


def plot(results: Mapping[str, Measurement]) -> str:
    def label(x: float, y: float, text: str, anchor: str = "start") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{text}</text>'

    def bar(x: float, y: float, width: float, colour: str) -> str:
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR - 1}" fill="{colour}"/>'

    device = next(iter(results.values()))["device"]
    shapes = [label(LEFT, 18, f"The cost of a gradient over that of the better PyTorch, on {device}")]
    for i, (title, colour) in enumerate(BARS.values()):
        shapes += [bar(LEFT + 110 * i, 29, BAR, colour), label(LEFT + 110 * i + 16, 38, title)]
    y = TOP
    for name, measurement in results.items():
        shapes.append(label(LEFT - 8, y + len(BARS) * BAR / 2 + 3, name, "end"))
        for rival, (_, colour) in BARS.items():
            cost = measurement["rivals"][rival]["gradient_ms"]
            width = UNIT * min(cost / best_ms(measurement), LONGEST)
            shapes += [bar(LEFT, y, width, colour), label(LEFT + max(width, UNIT) + 4, y + 9, f"{cost:.2f} ms")]
            y += BAR
        y += GAP
    size = f'width="{LEFT + LONGEST * UNIT + 70}" height="{y}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            f'<path d="M{LEFT + UNIT} {TOP - 4}V{y - GAP}" stroke="#444" stroke-dasharray="3"/>',
            "</svg>\n",
        ]
    )
