"""These helpers write small instruments and components, and run them."""

import json
import os
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from shell import Shell

TYPES = Path(__file__).parent / "types"
BACKEND = os.environ.get("PSIM_TEST_BACKEND", "cpu")

# The beam has an intensity of 1, is 0.1 m wide, and goes along z at 1000 m/s.
BEAM = """COMPONENT beam = Arm() AT (0, 0, 0) ABSOLUTE
EXTEND %{ x = 0.05 * randpm1(); vz = 1000; p = 1.0 / mcget_ncount(); %}
"""


def write_instrument(shell: Shell, *components: str, head: str = "", parameters: str = "") -> None:
    """Writes test.instr. A component without an AT stands 1 m after the last, and `end` follows."""
    placed = [
        text if " AT " in text else text.replace(" EXTEND", " AT (0, 0, 1) RELATIVE PREVIOUS EXTEND")
        for text in [*components, "COMPONENT end = Monitor(xwidth=1, yheight=1)"]
    ]
    lines = [text if " AT " in text else text + " AT (0, 0, 1) RELATIVE PREVIOUS" for text in placed]
    shell.write(
        "test.instr",
        f"DEFINE INSTRUMENT test({parameters})\n{head}\nTRACE\n{BEAM}" + "\n".join(lines) + "\nEND\n",
    )


def write_type(shell: Shell, name: str, parameters: str = "", head: str = "", **sections: str) -> None:
    """Writes NAME.comp. Each keyword names a section, whose first line of C is line 5 if it is the first."""
    blocks = "".join(f"{section.upper()}\n%{{\n{code}\n%}}\n" for section, code in sections.items())
    shell.write(
        f"{name}.comp", f"DEFINE COMPONENT {name}\nSETTING PARAMETERS ({parameters}) {head}\n{blocks}END\n"
    )


def command(options: str = "", file: str = "test.instr") -> str:
    rays = "" if "-n " in options else "-n 2e4"
    output = "" if "-o " in options else "-o out.nxs --force"
    return f"psim run {file} -I {TYPES} --backend {BACKEND} {rays} {output} {options}"


def monitors(shell: Shell, options: str = "", file: str = "test.instr") -> dict[str, Any]:
    found: dict[str, Any] = json.loads(shell.must(command(options + " --json", file)))["monitors"]
    return found


def intensity(shell: Shell, options: str = "", file: str = "test.instr") -> float:
    return float(monitors(shell, options, file)["end"]["intensity"])


def messages(shell: Shell, options: str = "") -> str:
    ending = shell.run(command(options))
    assert ending.returncode == 0, ending.stderr
    return ending.stderr


def dataset(shell: Shell, path: str, file: str = "out.nxs") -> NDArray[np.float64]:
    with h5py.File(shell.folder / file) as result:
        return np.asarray(result["entry"][path])
