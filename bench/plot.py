"""Line plots as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterable

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 560, 20, 290
_COLORS = ["#1f77b4", "#d95f02", "#1b9e77"]


class _Axis:
    """Logarithmic, over whole powers of ten."""

    def __init__(self, values: Iterable[float], start: int, end: int) -> None:
        exponents = [math.log10(value) for value in values]
        self.low, self.high = math.floor(min(exponents)), math.ceil(max(exponents))
        self.start, self.end = start, end

    def ticks(self) -> list[float]:
        return [10**exponent for exponent in range(self.low, self.high + 1)]

    def place(self, value: float) -> int:
        return round(
            self.start + (self.end - self.start) * (math.log10(value) - self.low) / (self.high - self.low)
        )


def log_log(curves: dict[str, dict[int, float]], *, x_label: str, y_label: str) -> str:
    x = _Axis((key for curve in curves.values() for key in curve), _LEFT, _RIGHT)
    y = _Axis((value for curve in curves.values() for value in curve.values()), _BOTTOM, _TOP)

    def text(left: int, top: int, anchor: str, words: str, color: str = "#333") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{color}">{words}</text>'

    parts = ['<rect width="600" height="340" fill="white"/>']
    for tick in x.ticks():
        parts.append(f'<path d="M{x.place(tick)} {_TOP}V{_BOTTOM}" stroke="#ddd"/>')
        parts.append(text(x.place(tick), _BOTTOM + 18, "middle", f"{tick:,}"))
    for tick in y.ticks():
        parts.append(f'<path d="M{_LEFT} {y.place(tick)}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(text(_LEFT - 8, y.place(tick) + 4, "end", f"{tick:g}"))
    parts.append(text((_LEFT + _RIGHT) // 2, _BOTTOM + 40, "middle", x_label))
    parts.append(f'<g transform="rotate(-90)">{text(-(_TOP + _BOTTOM) // 2, 20, "middle", y_label)}</g>')
    for index, (name, curve) in enumerate(curves.items()):
        points = " ".join(f"{x.place(key)},{y.place(value)}" for key, value in curve.items())
        parts.append(f'<polyline points="{points}" fill="none" stroke="{_COLORS[index]}" stroke-width="2"/>')
        parts.append(text(_LEFT + 12, _TOP + 20 * (index + 1), "start", name, _COLORS[index]))
    style = 'width="600" height="340" font-family="sans-serif" font-size="13"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])
