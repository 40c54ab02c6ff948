from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import figures
from .histogram import Array, Axis, Histogram, scipp_array

if TYPE_CHECKING:
    import scipp
    import xarray
    from matplotlib.axes import Axes

ORIGIN = ("point", "ray_seed", "ray_id")  # These columns say which source ray a row comes from.


@dataclass(frozen=True, eq=False, repr=False)
class EventList:
    """A list has a row for each hit. `events["x"]` is a column, and `ncount` has the rays of each point."""

    name: str
    title: str
    unit: str
    columns: dict[str, Array]
    units: dict[str, str]
    total: Array
    total_error: Array
    total_rays: Array
    ncount: Array

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.intensity)

    @property
    def intensity(self) -> Array:
        return self.columns["intensity"]

    def hist(self, **bins: int | ArrayLike) -> Histogram:
        """Bins the named columns, as in `hist(x=50, time=edges)`. The errors are right after a split too."""
        edges = {name: np.histogram_bin_edges(self[name], wanted) for name, wanted in bins.items()}
        shape = tuple(len(one) - 1 for one in edges.values())
        inside = np.ones(len(self), dtype=bool)
        index = np.zeros(len(self), dtype=np.int64)
        for name, one in edges.items():
            inside &= (self[name] >= one[0]) & (self[name] <= one[-1])
            index = index * (len(one) - 1) + np.searchsorted(one[1:-1], self[name], side="right")
        rays, intensity, error = (
            sums.reshape(shape) for sums in self._sums(inside, index, int(np.prod(shape)))
        )
        total_rays, total, total_error = (sums[0] for sums in self._sums(inside, 0 * index, 1))
        axes = {name: Axis(name, self.units[name], one) for name, one in edges.items()}
        return Histogram(
            self.name,
            self.title,
            self.unit,
            tuple(bins),
            intensity,
            error,
            rays,
            total,
            total_error,
            total_rays,
            axes,
        )

    def _sums(self, inside: Array, index: Array, size: int) -> tuple[Array, Array, Array]:
        """All that one source ray brings to a bin is added up before it is squared."""
        keys = np.stack([index[inside], *(self[name][inside] for name in ORIGIN)])
        order = np.lexsort(keys)
        keys, weights = keys[:, order], self.intensity[inside][order]
        first = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        intensity = np.bincount(keys[0], weights, size)
        variance = np.bincount(keys[0, first], np.add.reduceat(weights, first) ** 2, size)
        if self.unit != "counts" and np.size(self.ncount) == 1:
            variance = np.maximum(variance - intensity**2 / np.sum(self.ncount), 0)
        return np.bincount(keys[0], minlength=size), intensity, np.sqrt(variance)

    def to_scipp(self) -> scipp.DataArray:
        """Returns a table of weights. Their variances take the rows to be independent."""
        import scipp

        coords = {
            name: scipp_array(("event",), values, self.units[name])
            for name, values in self.columns.items()
            if name != "intensity"
        }
        return scipp.DataArray(
            scipp_array(("event",), self.intensity, self.unit, self.intensity**2),
            coords=coords,
            name=self.name,
        )

    def to_xarray(self) -> xarray.DataArray:
        import xarray

        coords = {
            name: ("event", values, {"units": self.units[name]})
            for name, values in self.columns.items()
            if name != "intensity"
        }
        return xarray.DataArray(self.intensity, coords, "event", self.name, {"units": self.unit})

    def overview(self) -> Histogram:
        """Returns a histogram of the first two columns that the monitor was asked for."""
        own = [name for name in self.columns if name not in (*ORIGIN, "intensity")]
        return self.hist(**dict.fromkeys(own[:2], 50))

    def plot(self, ax: Axes | None = None, log: bool = False, **style: Any) -> Axes:
        return self.overview().plot(ax, log, **style)

    def __repr__(self) -> str:
        rows = f"{len(self)} rows of {', '.join(self.columns)}"
        return f"<psim event list {self.name} ({rows}): {figures.total_text(self)}>"

    def _repr_html_(self) -> str:
        return figures.as_html([self])
