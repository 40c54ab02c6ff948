"""An instrument that is built in code becomes the TOML of the manual's page instrument-file.md."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import process
from .instrument import Call, Runnable, is_sequence
from .tables import Table, as_table


def _toml(value: Any, tables: dict[str, Table]) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(_lines(value, tables)) + "}"
    if table := as_table(value):
        tables[table.name] = table
        value = table.name
    if is_sequence(value):
        return "[" + ", ".join(_toml(element, tables) for element in value) + "]"
    if isinstance(value, str | os.PathLike):
        # TOML's strings are JSON's, except that they may not hold the character DEL.
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    return repr(np.asarray(value).item()).lower()


def _lines(values: Mapping[str, Any], tables: dict[str, Table]) -> list[str]:
    keys = {name: name if name.isidentifier() and name.isascii() else _toml(name, tables) for name in values}
    return [f"{keys[name]} = {_toml(value, tables)}" for name, value in values.items() if value is not None]


class Instrument(Runnable):
    """The keywords are those of the file's [instrument] table, such as `gravity`, `uservars` and `setup`."""

    def __init__(self, name: str = "instrument", **settings: Any) -> None:
        self.settings = {"name": name, **settings}
        self.parameters = {}
        self.variables: dict[str, float | str] = {}
        self.components: list[dict[str, Any]] = []

    def parameter(self, name: str, default: float | str | None = None, **about: float | str) -> str:
        """Declares a parameter, perhaps with `unit`, `min`, `max`, `type` and `doc`. Returns its name."""
        self.parameters[name] = {"default": default, **about}
        return name

    def variable(self, name: str, expression: float | str) -> str:
        """Defines a variable by an expression in C. Returns its name."""
        self.variables[name] = expression
        return name

    def add(self, name: str, type: str, /, **keys: Any) -> dict[str, Any]:
        """Appends a component, with the keys of a [[component]] table. Returns them for later changes."""
        self.components.append({"name": name, "type": type, **keys})
        return self.components[-1]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return {component["name"]: component for component in self.components}[name]

    def toml(self) -> str:
        return self._text({})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the instrument as a .toml file, with a data file beside it for each array."""
        tables: dict[str, Table] = {}
        Path(path).write_text(self._text(tables), encoding="utf-8")
        for name, table in tables.items():
            Path(path).with_name(name).write_text(table.text, encoding="utf-8")

    def _text(self, tables: dict[str, Table]) -> str:
        parts = [
            ("[instrument]", self.settings),
            ("[parameters]", self.parameters),
            ("[variables]", self.variables),
        ]
        parts += [("[[component]]", component) for component in self.components]
        return "\n".join("\n".join([title, *_lines(values, tables), ""]) for title, values in parts if values)

    def _source(self, call: Call) -> process.Message:
        tables: dict[str, Table] = {}
        text = self._text(tables)
        call.files.update({name: table.text for name, table in tables.items()})
        return {"path": f"{Path(self.settings['name']).name}.toml", "text": text}
