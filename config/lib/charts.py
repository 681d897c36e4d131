"""A chart's geometry, for `charts/chart.html`. Positions are percentages of the plot."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

COLOURS = 8  # as in charts/chart.css
TICKS = 4
ALL_LABELS_UP_TO = 12
LABELS_OF_MANY = 6
DOTS_UP_TO = 31
BAR_SHARE = 0.72
LARGEST = 1e100
MISSING = "–"


@dataclass(frozen=True)
class Caption:
    text: str
    position: str


@dataclass(frozen=True)
class Shape:
    """One series, as SVG paths."""

    name: str
    css_class: str
    path: str
    dots: str = ""


@dataclass(frozen=True)
class Column:
    label: str
    values: list[tuple[Shape, str]]


@dataclass(frozen=True)
class Chart:
    """Each series has a value for each label. None, NaN and infinity are gaps, never zero."""

    kind: Literal["line", "bar", "stacked"]
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    unit: str = ""

    def __post_init__(self) -> None:
        if self.kind not in ("line", "bar", "stacked"):
            raise ValueError(f"A chart is line, bar or stacked, not {self.kind!r}.")
        for name, values in self.series.items():
            if len(values) != len(self.labels):
                raise ValueError(f"{name} has {len(values)} values for {len(self.labels)} labels.")

    @property
    def is_empty(self) -> bool:
        return all(value is None for row in self._rows for value in row)

    @property
    def ticks(self) -> list[Caption]:
        return [Caption(_short(tick), f"{self._y(tick):.2f}") for tick in self._scale]

    @property
    def shown_labels(self) -> list[Caption]:
        places = range((self._label_step - 1) // 2, len(self.labels), self._label_step)
        return [Caption(self.labels[place], f"{self._x(place):.2f}") for place in places]

    @property
    def label_width(self) -> str:
        return f"{self._width * self._label_step:.2f}"

    @cached_property
    def shapes(self) -> list[Shape]:
        draw = self._line if self.kind == "line" else self._bars
        names = enumerate(self.series)
        return [Shape(name, f"series-{n % COLOURS}", *draw(n)) for n, name in names]

    @cached_property
    def columns(self) -> list[Column]:
        rows = list(zip(self.shapes, self._rows, strict=True))
        return [
            Column(label, [(shape, self._written(row[place])) for shape, row in rows])
            for place, label in enumerate(self.labels)
        ]

    @cached_property
    def _rows(self) -> list[list[float | None]]:
        return [[_drawable(value) for value in values] for values in self.series.values()]

    @cached_property
    def _spans(self) -> list[dict[int, tuple[float, float]]]:
        """Where each value starts and ends. A stack grows up and down from zero separately."""
        reached: dict[tuple[int, bool], float] = {}
        spans: list[dict[int, tuple[float, float]]] = [{} for _ in self._rows]
        for row, found in zip(self._rows, spans, strict=True):
            for place, value in enumerate(row):
                if value is not None:
                    start = reached.get((place, value < 0), 0) if self.kind == "stacked" else 0
                    reached[place, value < 0] = start + value
                    found[place] = (start, start + value)
        return spans

    @cached_property
    def _scale(self) -> list[float]:
        return _round_ticks([end for spans in self._spans for _, end in spans.values()])

    @property
    def _label_step(self) -> int:
        count = len(self.labels)
        return 1 if count <= ALL_LABELS_UP_TO else math.ceil(count / LABELS_OF_MANY)

    @property
    def _width(self) -> float:
        return 100 / len(self.labels)

    def _x(self, place: int) -> float:
        return (place + 0.5) * self._width

    def _y(self, value: float) -> float:
        low, high = self._scale[0], self._scale[-1]
        return 100 * (high - value) / (high - low)

    def _line(self, number: int) -> tuple[str, str]:
        stretches = list(self._stretches(number))
        dotted = [s for s in stretches if len(s) == 1 or len(self.labels) <= DOTS_UP_TO]
        return (
            "".join("M" + "L".join(stretch) for stretch in stretches),
            "".join(f"M{point}h0" for stretch in dotted for point in stretch),
        )

    def _stretches(self, number: int) -> Iterator[list[str]]:
        spans = self._spans[number]
        for has_values, places in groupby(range(len(self.labels)), spans.__contains__):
            if has_values:
                yield [f"{self._x(place):.2f} {self._y(spans[place][1]):.2f}" for place in places]

    def _bars(self, number: int) -> tuple[str, str]:
        group = min(self._width * BAR_SHARE, 12 * len(self.series))
        width = group if self.kind == "stacked" else group / len(self.series)
        offset = (0 if self.kind == "stacked" else number * width) - group / 2
        bars = (
            f"M{self._x(place) + offset:.2f} {self._y(start):.2f}"
            f"V{self._y(end):.2f}h{width:.3f}V{self._y(start):.2f}z"
            for place, (start, end) in self._spans[number].items()
        )
        return "".join(bars), ""

    def _written(self, value: float | None) -> str:
        if value is None:
            return MISSING
        return f"{figure(value)}{'' if self.unit == '%' else ' '}{self.unit}".strip()


def figure(value: float) -> str:
    """To two decimals, or to three digits where that would show less."""
    decimals = 2 - math.floor(math.log10(abs(value))) if 0 < abs(value) < 1 else 2
    return f"{value or 0:,.{decimals}f}".rstrip("0").rstrip(".")


def _drawable(value: float | None) -> float | None:
    return round(float(value), 12) if value is not None and abs(float(value)) < LARGEST else None


def _round_ticks(values: list[float]) -> list[float]:
    """Steps of 1, 2 or 5 that take in zero and every value. Counts get whole steps."""
    low, high = min([0, *values]), max([0, *values])
    if low == high:
        return [0, 1]
    rough = (high - low) / TICKS
    if all(value % 1 == 0 for value in values):
        rough = max(rough, 1)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10, 20) if size * power >= rough)
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    return [count * step for count in range(first, last + 1)]


def _short(tick: float) -> str:
    if abs(tick) >= 1e12:
        return f"{tick:.2g}"
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(tick) >= size:
            return figure(tick / size) + suffix
    return figure(tick)
