"""The data of a chart, which `staff/chart.html` shows and `staff/chart.js` draws with Chart.js."""

import json
import math
from dataclasses import dataclass
from typing import Literal

MISSING = "–"


@dataclass(frozen=True)
class Chart:
    """Each series has a value for each label. None, NaN and infinity are gaps, never zero."""

    kind: Literal["line", "bar", "stacked"]
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    unit: str = ""

    def __post_init__(self) -> None:
        for name, values in self.series.items():
            if len(values) != len(self.labels):
                raise ValueError(f"{name} has {len(values)} values for {len(self.labels)} labels.")

    @property
    def is_empty(self) -> bool:
        return all(_finite(value) is None for values in self.series.values() for value in values)

    @property
    def as_json(self) -> str:
        series = [[name, list(map(_finite, values))] for name, values in self.series.items()]
        return json.dumps({"kind": self.kind, "labels": self.labels, "series": series})

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        """Each label with its values as text, for the table under the chart and the tooltips."""
        return [
            (label, [self._format(values[index]) for values in self.series.values()])
            for index, label in enumerate(self.labels)
        ]

    def _format(self, value: float | None) -> str:
        if (number := _finite(value)) is None:
            return MISSING
        return f"{format_number(number)}{'' if self.unit == '%' else ' '}{self.unit}".strip()


def format_number(value: float) -> str:
    """Rounds to two decimals, or to three significant digits if the value is less than 1."""
    decimals = 2 - math.floor(math.log10(abs(value))) if 0 < abs(value) < 1 else 2
    return f"{value or 0:,.{decimals}f}".rstrip("0").rstrip(".")


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
