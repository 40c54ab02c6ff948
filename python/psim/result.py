"""A result is put together from the messages that lib/cli/serve/send_result.cpp describes."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import figures, process
from .errors import Error, Interrupted, RunError
from .events import EventList
from .histogram import Array, Axis, Histogram, Swept
from .process import Message
from .search import number, read_search


class Result(Mapping[str, Any]):
    """A result maps the name of each monitor to its Histogram or EventList.

    In a sweep, whatever differs between the points is an array of the sweep's `shape`.
    """

    def __init__(self, overview: Message, points: list[Message], events: list[Message]) -> None:
        self.name: str = overview["name"]
        self.particle: str = overview["particle"]
        self.seed: int = overview["seed"]
        self.backend: str = overview["backend"]
        self.seconds: dict[str, float] = overview["seconds"]
        self.shape: tuple[int, ...] = tuple(overview["shape"])
        self.status = self._shaped(np.array(overview["status"]))
        self._has_result = np.zeros(math.prod(self.shape), dtype=bool)
        self._has_result[[point["point"] for point in points]] = True
        ncount = np.zeros(len(self._has_result), dtype=np.int64)
        ncount[self._has_result] = [point["ncount"] for point in points]
        self.ncount = self._shaped(ncount)

        self.parameters = {name: about["value"] for name, about in overview["parameters"].items()}
        self.parameters |= {name: np.array(values) for name, values in overview["swept"].items()}
        self.variables = {name: number(value) for name, value in overview["variables"].items()}
        components = {component["name"]: component for component in overview["components"]}
        self.settings = {
            name: {key: number(about["value"]) for key, about in one["settings"].items()}
            for name, one in components.items()
        }
        self.positions = {name: np.array(one["position"], dtype=float) for name, one in components.items()}
        self.orientations = {
            name: np.array(one["orientation"], dtype=float) for name, one in components.items()
        }
        self._apply_changes(points)

        self.search = read_search(overview["search"]) if "search" in overview else None
        self._monitors = self._read_monitors(overview, points, events)

    def __getitem__(self, name: str) -> Any:
        if name not in self._monitors:
            raise KeyError(f"there is no monitor '{name}'. The monitors are: {', '.join(self._monitors)}.")
        return self._monitors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._monitors)

    def __len__(self) -> int:
        return len(self._monitors)

    def __repr__(self) -> str:
        return "\n  ".join([f"<psim result of {self.name}, seed {self.seed}>", *map(repr, self.values())])

    def _repr_html_(self) -> str:
        return figures.as_html(list(self.values()))

    def _shaped(self, by_point: Array, own: tuple[int, ...] = ()) -> Any:
        return by_point.reshape(self.shape + own)[()]

    def _apply_changes(self, points: list[Message]) -> None:
        changes: dict[tuple[int, str], tuple[dict[str, Any], dict[int, Any]]] = {}

        def note(group: dict[str, Any], name: str, point: int, value: object) -> None:
            changes.setdefault((id(group), name), (group, {}))[1][point] = value

        for point in points:
            for component, name, value in point["values"]:
                note(
                    self.settings[component] if component else self.variables,
                    name,
                    point["point"],
                    number(value),
                )
            for component, numbers in point["places"]:
                frame = np.array(numbers, dtype=float).reshape(4, 3)
                note(self.positions, component, point["point"], frame[0])
                note(self.orientations, component, point["point"], frame[1:])
        for (_, name), (group, changed) in changes.items():
            usual = group[name]
            absent = "" if isinstance(usual, str) else np.full(np.shape(usual), np.nan)
            values = [
                changed.get(point, usual) if has else absent for point, has in enumerate(self._has_result)
            ]
            group[name] = self._shaped(np.array(values), np.shape(usual))

    def _read_monitors(
        self, overview: Message, points: list[Message], events: list[Message]
    ) -> dict[str, Any]:
        first = 0

        def take(count: int, kind: type = np.float64) -> Array:
            nonlocal first
            cells: Array = np.full(
                (len(self._has_result), count), np.nan if kind is np.float64 else 0, dtype=kind
            )
            for point in points:
                cells[point["point"]] = np.frombuffer(point["data"], kind, count, 8 * first)
            first += count
            return cells

        monitors: dict[str, Any] = {}
        for name, about in overview["monitors"].items():
            bins = tuple(axis["bins"] for axis in about["axes"])
            sums = [take(math.prod(bins) + 1, kind) for kind in (np.float64, np.float64, np.int64)]
            intensity, error, rays = (self._shaped(values[:, :-1], bins) for values in sums)
            total, total_error, total_rays = (self._shaped(values[:, -1]) for values in sums)
            axes = {axis["name"]: self._axis(axis, take(2)) for axis in about["axes"]}
            if about["kind"] == "events":
                columns, units = _columns(
                    about["columns"], [rows for rows in events if rows["monitor"] == name]
                )
                monitors[name] = EventList(
                    name,
                    about["title"],
                    about["unit"],
                    columns,
                    units,
                    total,
                    total_error,
                    total_rays,
                    self.ncount,
                )
                continue
            swept = _swept(overview, taken=axes)
            dims = (*dict.fromkeys(one.dim for one in swept.values()), *axes)
            monitors[name] = Histogram(
                name,
                about["title"],
                about["unit"],
                dims,
                intensity,
                error,
                rays,
                total,
                total_error,
                total_rays,
                axes,
                swept,
            )
        return monitors

    def _axis(self, about: Message, limits: Array) -> Axis:
        known = limits[self._has_result]
        if (known == known[:1]).all():
            edges = (
                np.linspace(about["low"], about["high"], about["bins"] + 1)
                if len(known) == 0
                else np.linspace(known[0, 0], known[0, 1], about["bins"] + 1)
            )
        else:
            edges = self._shaped(
                np.linspace(limits[:, 0], limits[:, 1], about["bins"] + 1, axis=1), (about["bins"] + 1,)
            )
        return Axis(about["label"] or about["name"], about["unit"], edges)


def _swept(overview: Message, taken: Mapping[str, Axis]) -> dict[str, Swept]:
    """A parameter that has the name of one of the monitor's axes is called sweep_NAME."""
    swept = {}
    for parameter, values in overview["swept"].items():
        name = f"sweep_{parameter}" if parameter in taken else parameter
        swept[name] = Swept(
            "point" if overview["is_table"] else name,
            overview["parameters"][parameter]["unit"],
            np.array(values),
        )
    return swept


def _columns(columns: list[Message], parts: list[Message]) -> tuple[dict[str, Array], dict[str, str]]:
    row = np.dtype([(column["name"], np.int64 if column["is_integer"] else np.float64) for column in columns])
    tables = [np.frombuffer(part["data"], row) for part in parts]
    values = {
        column["name"]: np.concatenate([table[column["name"]] for table in [np.empty(0, row), *tables]])
        for column in columns
    }
    for name, key in (("ray_seed", "seed"), ("point", "point")):
        values[name] = np.repeat(
            np.array([part[key] for part in parts], dtype=np.int64), [len(table) for table in tables]
        )
    return values, {"ray_seed": "1", "point": "1", **{column["name"]: column["unit"] for column in columns}}


def gather(request: Message, progress: bool = False, writes_file: bool = False) -> Result:
    """Makes a request whose answer is a result."""
    messages: dict[str, list[Message]] = {"overview": [], "point": [], "events": [], "complete": []}

    def result() -> Result | None:
        return (
            Result(messages["overview"][0], messages["point"], messages["events"])
            if messages["complete"]
            else None
        )

    try:
        process.ask(request, lambda message: messages[message["kind"]].append(message), progress, writes_file)
    except (Error, Interrupted) as error:
        error.result = result()
        raise
    if (whole := result()) is None:
        raise RunError("the search ran out of time before it had a result. Raise max_time.")
    return whole


def open(path: str | os.PathLike[str], monitors: Sequence[str] = ()) -> Result:
    """Reads a NeXus file of any release of psim. If `monitors` names some, only those are read."""
    names = [monitors] if isinstance(monitors, str) else list(monitors)
    return gather({"command": "open", "path": str(Path(path).expanduser()), "monitors": names})
