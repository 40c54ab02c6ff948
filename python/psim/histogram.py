from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import figures

if TYPE_CHECKING:
    import scipp
    import xarray
    from matplotlib.axes import Axes

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Axis:
    """If a sweep moves the limits, `edges` has the sweep's dimensions in front of its own."""

    label: str
    unit: str
    edges: Array

    @property
    def centres(self) -> Array:
        return np.asarray((self.edges[..., 1:] + self.edges[..., :-1]) / 2)


@dataclass(frozen=True, eq=False)
class Swept:
    """These are the values of a swept parameter, which lie along the dimension `dim`."""

    dim: str
    unit: str
    values: Array


def scipp_array(
    dims: tuple[str, ...], values: Array, unit: str, variances: Array | None = None
) -> scipp.Variable:
    import scipp

    try:
        known = None if values.dtype.kind == "U" else scipp.Unit(unit or "1")
    except scipp.UnitError:
        known = None
    return scipp.array(dims=list(dims), values=values, variances=variances, unit=known)


@dataclass(frozen=True, eq=False, repr=False)
class Histogram:
    """The arrays have the dimensions `dims`: first a sweep's, and then the monitor's own axes."""

    name: str
    title: str
    unit: str
    dims: tuple[str, ...]
    intensity: Array
    error: Array
    rays: Array
    total: Array
    total_error: Array
    total_rays: Array
    axes: dict[str, Axis]
    swept: dict[str, Swept] = field(default_factory=dict)

    @property
    def variance(self) -> Array:
        return self.error**2

    def __truediv__(self, other: Histogram | float) -> Histogram:
        """Divides bin by bin. The errors take the two to be independent, and an empty divisor gives NaN."""
        if not isinstance(other, Histogram):
            return replace(
                self,
                intensity=self.intensity / other,
                error=self.error / abs(other),
                total=self.total / other,
                total_error=self.total_error / abs(other),
            )
        pairs = [
            (axis.edges, other.axes[name].edges) for name, axis in self.axes.items() if name in other.axes
        ]
        pairs += [
            (one.values, other.swept[name].values) for name, one in self.swept.items() if name in other.swept
        ]
        if self.dims != other.dims or not all(
            np.array_equal(a, b, equal_nan=a.dtype.kind == "f") for a, b in pairs
        ):
            raise ValueError(
                f"'{self.name}' and '{other.name}' have different bins, so they cannot be divided."
            )
        intensity, error = _ratio(self.intensity, self.error, other.intensity, other.error)
        total, total_error = _ratio(self.total, self.total_error, other.total, other.total_error)
        name = f"{self.name} / {other.name}"
        unit = "1" if self.unit == other.unit else f"({self.unit})/({other.unit})"
        return replace(
            self,
            name=name,
            title=name,
            unit=unit,
            intensity=intensity,
            error=error,
            total=total,
            total_error=total_error,
        )

    def _dims_of(self, name: str) -> tuple[str, ...]:
        return (*self.dims[: self.axes[name].edges.ndim - 1], name)

    def to_scipp(self) -> scipp.DataArray:
        """Returns the intensities with their variances. The coordinates are the edges of the bins."""
        import scipp

        coords = {name: scipp_array((one.dim,), one.values, one.unit) for name, one in self.swept.items()}
        coords |= {
            name: scipp_array(self._dims_of(name), axis.edges, axis.unit) for name, axis in self.axes.items()
        }
        data = scipp_array(self.dims, np.asarray(self.intensity), self.unit, np.asarray(self.variance))
        return scipp.DataArray(data, coords=coords, name=self.name)

    def to_xarray(self) -> xarray.DataArray:
        """Returns the intensities. The coordinates are the centres, AXIS_low, AXIS_high and `variance`."""
        import xarray

        coords: dict[str, Any] = {
            name: (one.dim, one.values, {"units": one.unit}) for name, one in self.swept.items()
        }
        for name, axis in self.axes.items():
            dims = self._dims_of(name)
            coords[name if len(dims) == 1 else f"{name}_centre"] = (
                dims,
                axis.centres,
                {"units": axis.unit, "long_name": axis.label},
            )
            coords[f"{name}_low"] = (dims, axis.edges[..., :-1], {"units": axis.unit})
            coords[f"{name}_high"] = (dims, axis.edges[..., 1:], {"units": axis.unit})
        coords["variance"] = (self.dims, self.variance)
        return xarray.DataArray(
            self.intensity, coords, self.dims, self.name, {"units": self.unit, "long_name": self.title}
        )

    def plot(self, ax: Axes | None = None, log: bool = False, **style: Any) -> Axes:
        """Draws with matplotlib. Where a sweep makes more than two dimensions, this draws the totals."""
        return figures.draw(self, ax, log, style)

    def __repr__(self) -> str:
        sizes = ", ".join(
            f"{dim}: {size}" for dim, size in zip(self.dims, np.shape(self.intensity), strict=True)
        )
        return f"<psim histogram {self.name} ({sizes}): {figures.total_text(self)}>"

    def _repr_html_(self) -> str:
        return figures.as_html([self])


def _ratio(a: Array, a_error: Array, b: Array, b_error: Array) -> tuple[Array, Array]:
    divisor = np.where(b == 0, np.nan, b)
    return a / divisor, np.hypot(a_error, b_error * a / divisor) / abs(divisor)
