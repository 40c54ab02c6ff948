"""These functions draw monitors with matplotlib, which is imported only when it is needed."""

from __future__ import annotations

import base64
import html
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .events import EventList
    from .histogram import Array, Histogram

MOST_FIGURES = 12  # A notebook shows the last so many monitors.


def _label(name: str, unit: str) -> str:
    """matplotlib would take the text between two dollar signs for a formula."""
    return (name if unit in ("", "1") else f"{name} ({unit})").replace("$", r"\$")


def total_text(monitor: Histogram | EventList) -> str:
    unit = "" if monitor.unit == "1" else f" {monitor.unit}"
    if np.ndim(monitor.total) == 0:
        return f"{monitor.total:.5g} ± {monitor.total_error:.2g}{unit}"
    known = monitor.total[np.isfinite(monitor.total)]
    return f"{known.min():.5g} to {known.max():.5g}{unit}" if known.size else "no result"


def _coordinate(monitor: Histogram, dim: str, size: int) -> tuple[str, Array]:
    """Returns the label and the values along a dimension. A line of several parameters shows its first."""
    if dim in monitor.axes:
        return _label(monitor.axes[dim].label, monitor.axes[dim].unit), monitor.axes[dim].centres
    name, swept = next((name, swept) for name, swept in monitor.swept.items() if swept.dim == dim)
    return (
        (_label(name, swept.unit), swept.values)
        if swept.values.dtype.kind != "U"
        else (f"{_label(name, '')} (number)", np.arange(size))
    )


def _draw_image(
    ax: Axes, x: Array, y: Array, values: Array, label: str, log: bool, style: dict[str, Any]
) -> None:
    x, y = np.broadcast_arrays(x[:, None], y)
    order = np.argsort(x[:, 0])[:, None], np.argsort(np.nanmean(y, axis=0))
    kept = np.isfinite(y[order]).all(axis=1)
    norm = "log" if log and (values > 0).any() else "linear"
    mesh = ax.pcolormesh(
        x[order][kept], y[order][kept], values[order][kept], **{"shading": "nearest", "norm": norm, **style}
    )
    ax.figure.colorbar(mesh, ax=ax, label=label)


def draw(monitor: Histogram, ax: Axes | None, log: bool, style: dict[str, Any]) -> Axes:
    dims, values, errors = monitor.dims, monitor.intensity, monitor.error
    if len(dims) > 2:
        dims, values, errors = dims[: np.ndim(monitor.total)], monitor.total, monitor.total_error
    if len(dims) > 2:
        raise ValueError(f"'{monitor.name}' has {len(dims)} swept dimensions. Select a part with to_scipp().")
    if ax is None:
        import matplotlib.pyplot

        ax = matplotlib.pyplot.subplots(layout="constrained")[1]
    coordinates = [_coordinate(monitor, dim, size) for dim, size in zip(dims, np.shape(values), strict=True)]
    label = _label("Intensity" if monitor.unit.startswith("1/s") else monitor.title, monitor.unit)
    x_label, x = coordinates[0] if coordinates else ("", np.zeros(1))
    ax.set(title=_label(monitor.name, ""), xlabel=x_label)
    if len(dims) == 2:
        ax.set_ylabel(coordinates[1][0])
        _draw_image(ax, x, coordinates[1][1], values, label, log, style)
    else:
        ax.errorbar(
            x,
            np.atleast_1d(values),
            np.atleast_1d(errors),
            **{"marker": ".", "label": _label(monitor.name, ""), **style},
        )
        ax.set(ylabel=label, yscale="log" if log else "linear")
    return ax


def as_html(monitors: Sequence[Histogram | EventList]) -> str:
    """Returns a table of the totals, and a figure of the monitors that have one or two dimensions to show."""
    from matplotlib.figure import Figure

    rows = "".join(
        f"<tr><th>{html.escape(monitor.name)}</th><td>{html.escape(monitor.title)}</td><td>{html.escape(total_text(monitor))}</td></tr>"
        for monitor in monitors
    )
    histograms = [
        monitor.overview() if hasattr(monitor, "overview") else monitor
        for monitor in monitors[-MOST_FIGURES:]
    ]
    drawn = [histogram for histogram in histograms if histogram.dims and np.ndim(histogram.total) <= 2]
    if not drawn:
        return f"<table>{rows}</table>"
    columns = min(len(drawn), 3)
    lines = -(-len(drawn) // columns)
    figure = Figure(figsize=(4.2 * columns, 3.2 * lines), layout="constrained")
    for place, histogram in enumerate(drawn, 1):
        draw(histogram, figure.add_subplot(lines, columns, place), False, {})
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=80)
    encoded = base64.b64encode(picture.getvalue()).decode()
    return f'<table>{rows}</table><img alt="Monitors" src="data:image/png;base64,{encoded}">'
