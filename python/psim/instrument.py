"""An instrument is run, swept, searched, checked and drawn by the psim process."""

from __future__ import annotations

import html
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import process
from .errors import InputError
from .result import Result, gather
from .tables import Table, as_table

Values = Mapping[str, Any]


class View:
    """This is the page of `psim view`. A notebook shows it in place."""

    def __init__(self, page: str) -> None:
        self.page = page

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.page, encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 800px; border: 0"
        page = html.escape(self.page)
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'


def is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


class Call:
    """This turns the arguments of one call into a request."""

    def __init__(self, command: str, files: Values) -> None:
        self.command = command
        self.parameters: dict[str, str] = {}
        self.swept: dict[str, list[str]] = {}
        self.options: list[tuple[str, str]] = []
        self.files = {name: (as_table(rows) or Table(rows)).text for name, rows in files.items()}

    def text_of(self, name: str, value: object) -> str:
        if table := as_table(value):
            self.files[table.name] = table.text
            return table.name
        if is_sequence(value):
            raise InputError(f"{name} has several values. Give one, or call sweep().")
        if isinstance(value, bool | np.bool_):
            return str(int(value))
        return repr(float(value)) if isinstance(value, float | np.floating) else str(value)

    def add_parameter(self, name: str, value: Any) -> None:
        if name in self.parameters or name in self.swept:
            raise InputError(f"the parameter '{name}' is given twice. Keep one value.")
        has_several = is_sequence(value) and not as_table(value)
        if has_several and self.command == "sweep":
            self.swept[name] = [self.text_of(name, one) for one in value]
        elif has_several and self.command == "optimize":
            self.parameters[name] = ":".join(self.text_of(name, bound) for bound in value)
        else:
            self.parameters[name] = self.text_of(name, value)

    def add_option(self, name: str, value: Any) -> None:
        if value is None:
            return
        if isinstance(value, bool | np.bool_):
            self.options.append((name, "true" if value else "false"))
        elif name == "gpus" and is_sequence(value):
            self.options.append((name, ",".join(map(str, value))))
        elif name in ("max-time", "checkpoint") and not isinstance(value, str):
            self.options.append((name, f"{float(value):f}s"))
        else:
            self.options += [
                (name, self.text_of(name, one)) for one in (value if is_sequence(value) else [value])
            ]

    def request(self) -> process.Message:
        settings = [*self.parameters.items(), *((name, "[...]") for name in self.swept), *self.options]
        call = f"Python: {self.command}({', '.join(f'{name}={text}' for name, text in settings)})"
        return {**vars(self), "call": call}


class Runnable(ABC):
    """Each keyword of these methods is one of the instrument's parameters, or else an option of the command.

    An option has `_` for `-`, and a parameter may end in `_`, as in `lambda_`. `ncount` and `seed` are always
    options. Where a name is both, the dictionaries `parameters` and `options` say which. `files` maps
    the names of data files to arrays that stand for them.
    """

    parameters: dict[str, Any]

    @abstractmethod
    def _source(self, call: Call) -> process.Message:
        """Returns the part of a request that holds the instrument."""

    def run(self, parameters: Values | None = None, /, **keywords: Any) -> Result:
        """Traces the instrument. A NeXus file is written only if `output` names one."""
        return self._trace("run", parameters, keywords)

    def sweep(self, parameters: Values | None = None, /, **keywords: Any) -> Result:
        """Runs a grid over the parameters that are given lists, or with `together=True` a line."""
        return self._trace("sweep", parameters, keywords)

    def optimize(self, parameters: Values | None = None, /, **keywords: Any) -> Result:
        """Searches the parameters that are given (low, high), for the merit in `maximize` or `minimize`.

        `subject_to` takes a condition, or a list of them.
        """
        return self._trace("optimize", parameters, keywords)

    def check(self, parameters: Values | None = None, /, **keywords: Any) -> dict[str, Any]:
        """Returns what `psim check --json` prints."""
        return dict(json.loads(process.ask(self._request("check", parameters, keywords))))

    def view(self, parameters: Values | None = None, /, **keywords: Any) -> View:
        """Draws the instrument and some of its rays."""
        return View(process.ask(self._request("view", parameters, keywords)))

    def _trace(self, command: str, parameters: Values | None, keywords: dict[str, Any]) -> Result:
        progress = True if "progress" in self.parameters else bool(keywords.pop("progress", True))
        request = self._request(command, parameters, keywords)
        return gather(request, progress, writes_file="output" in dict(request["options"]))

    def _request(self, command: str, parameters: Values | None, keywords: dict[str, Any]) -> process.Message:
        own = {name: keywords.pop(name, {}) for name in ("files", "options") if name not in self.parameters}
        call = Call(command, own.get("files", {}))
        for name, value in (parameters or {}).items():
            call.add_parameter(name, value)
        for name, value in own.get("options", {}).items():
            call.add_option(name.replace("_", "-"), value)
        known = process.process().options[command]
        for keyword, value in keywords.items():
            name = keyword if keyword in self.parameters else keyword.removesuffix("_")
            option = keyword.replace("_", "-")
            if option in ("ncount", "seed") or (name not in self.parameters and option in known):
                call.add_option(option, value)
            else:
                call.add_parameter(name, value)
        return {**self._source(call), **call.request()}


class InstrumentFile(Runnable):
    """This is a .toml or .instr file, which is read again at each call."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        answer = process.ask({"command": "load", "path": str(Path(path).expanduser())})
        self.name: str = answer["name"]
        self.path = Path(answer["path"])
        self.parameters = answer["parameters"]

    def _source(self, call: Call) -> process.Message:
        return {"path": str(self.path)}

    def __repr__(self) -> str:
        defaults = ", ".join(f"{name}={about['default']!r}" for name, about in self.parameters.items())
        return f"<psim instrument {self.name}({defaults}) in {self.path}>"


def load(path: str | os.PathLike[str]) -> InstrumentFile:
    """Opens a .toml or .instr file, or one of psim's examples by its name."""
    return InstrumentFile(path)
