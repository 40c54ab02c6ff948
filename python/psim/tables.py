"""These stand for data files, in the formats of the manual's page data-files.md."""

from __future__ import annotations

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError


def _block(values: ArrayLike) -> str:
    rows = np.asarray(values, dtype=float)
    if rows.ndim != 2 or rows.size == 0 or not np.isfinite(rows).all():
        raise InputError(
            f"a table needs rows and columns of finite numbers. This one has the shape {rows.shape}."
        )
    return "".join(" ".join(map(repr, row)) + "\n" for row in rows.tolist())


def _header(fields: dict[str, float | str]) -> str:
    return "".join(f"# {name} {' '.join(str(value).split())}\n" for name, value in fields.items())


class Table:
    """A table has a row for each line of a file. The keywords are its header, as in `sigma_abs=0.2`."""

    def __init__(self, rows: ArrayLike, **header: float | str) -> None:
        self._keep(_header(header) + _block(rows))

    def _keep(self, text: str) -> None:
        self.text = text
        self.name = f"array_{hashlib.sha256(text.encode()).hexdigest()[:16]}.dat"


class Sqw(Table):
    """This is S(q, ω) for Isotropic_Sqw: q in 1/Å, the neutron's energy loss in meV, and S[q, ω] in 1/meV."""

    def __init__(self, q: ArrayLike, energy: ArrayLike, s: ArrayLike, **header: float | str) -> None:
        if np.shape(s) != (*np.shape(q), *np.shape(energy)):
            raise InputError(
                f"S has the shape {np.shape(s)}. It needs a row for each q, and a column for each energy."
            )
        blocks = [_block(np.atleast_2d(q)), "# energy\n", _block(np.atleast_2d(energy)), "# S\n", _block(s)]
        self._keep(_header(header) + "".join(blocks))


def as_table(value: object) -> Table | None:
    """Returns None unless the value is a table, or an array of rows and columns."""
    if isinstance(value, Table):
        return value
    if isinstance(value, list | tuple):
        return Table(value) if value and np.ndim(value[0]) == 1 else None
    return Table(np.asarray(value)) if np.ndim(np.asarray(value)) == 2 else None
