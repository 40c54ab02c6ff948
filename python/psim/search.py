"""This holds what `optimize` has tried and found."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .histogram import Array
from .process import Message


@dataclass(frozen=True, eq=False)
class Profile:
    """This is the merit along one parameter, while the others have their best values."""

    values: Array
    merits: Array
    merit_errors: Array


@dataclass(frozen=True, eq=False)
class Search:
    """`merit` and its error come from fresh rays at the `best` parameters.

    Within its range, one parameter alone costs less than `tolerance`. Only a fit has `errors`. `trials` has
    a column for each parameter, and `merits`, `merit_errors` and `ncounts` are further columns.
    """

    expression: str
    best: dict[str, float] | None
    merit: float
    merit_error: float
    trials: dict[str, Array]
    merits: Array
    merit_errors: Array
    ncounts: Array
    conditions: list[str]
    settled: bool
    tolerance: float
    ranges: dict[str, tuple[float, float]]
    errors: dict[str, float]
    profiles: dict[str, Profile]

    def __repr__(self) -> str:
        lines = [f"<psim search: {self.expression} = {self.merit:.6g} ± {self.merit_error:.2g}>"]
        for name, value in (self.best or {}).items():
            low, high = self.ranges[name]
            within = "" if math.isnan(low) else f" ({low:g} to {high:g})"
            spread = f" ± {self.errors[name]:g}" if name in self.errors else within
            lines.append(f"{name} = {value:.10g}{spread}")
        return "\n  ".join(lines)


def number(value: Any) -> Any:
    """JSON has null for a number that is not finite."""
    return math.nan if value is None else value


def _columns(rows: list[list[float | None]]) -> Array:
    return np.array(rows, dtype=float).reshape(-1, 3).T


def read_search(about: Message) -> Search:
    merits, merit_errors, ncounts = _columns(about["outcomes"])
    return Search(
        expression=about["expression"],
        best=about["best"],
        merit=number(about["merit"]),
        merit_error=number(about["merit_error"]),
        trials={name: np.array(values) for name, values in about["values"].items()},
        merits=merits,
        merit_errors=merit_errors,
        ncounts=ncounts.astype(np.int64),
        conditions=about["conditions"],
        settled=about["settled"],
        tolerance=number(about["tolerance"]),
        ranges={name: (number(low), number(high)) for name, (low, high) in about["ranges"].items()},
        errors=about["errors"],
        profiles={name: Profile(*_columns(rows)) for name, rows in about["profiles"].items()},
    )
