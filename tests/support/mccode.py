"""These functions run McStas itself, and read the folders that it and psim write."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

Header = dict[str, str]
MONITORS = Path(__file__).parents[1] / "cli/mcrun/monitors.instr"


def resources() -> Path:
    if "MCSTAS" not in os.environ:
        assert os.environ.get("CI") != "true", "CI must compare with McStas"
        pytest.skip("MCSTAS is not set")
    return Path(os.environ["MCSTAS"])


def example(name: str) -> Path:
    return next((resources() / "examples").glob(f"*/{name}/{name}.instr"))


def example_parameters(instrument: Path) -> list[str]:
    """Returns the parameters of the first example in the instrument's header."""
    line = re.search(r"%Example:(.*)Detector:", instrument.read_text(errors="replace"))
    return re.findall(r"\w+=\S+", line[1].replace('"', "")) if line else []


def run_mcstas(instrument: Path, folder: Path, *words: str) -> str:
    """Runs McStas's own mcrun into the folder, and returns what it prints."""
    prefix = resources().parents[2]
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "CONDA_PREFIX": str(prefix)}
    environment["MCSTAS_CFLAGS_OVERRIDE"] = (
        f"-O0 -w -I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lm"
    )
    command = [f"{prefix}/bin/mcrun", "-s", "918273645", "-d", folder.name, str(instrument), *words]
    if not any("=" in word for word in words):
        command.append("-y")  # McStas would let this override the parameters.
    ending = subprocess.run(
        command, cwd=folder.parent, env=environment, capture_output=True, timeout=120, check=True
    )
    return ending.stdout.decode(errors="replace")


def without_time(text: str) -> str:
    """A Monitor_nD without a filename has the time in the name of its file."""
    return re.sub(r"_\d{10}\b|_\d{10}(?=_list)", "_TIME", text)


def headers_in(folder: Path) -> list[Header]:
    blocks = re.findall(
        r"begin data\n(.*?)end data", (folder / "mccode.sim").read_text(errors="replace"), re.DOTALL
    )
    return [{key: value.strip() for key, value in re.findall(r"(\w+):(.*)", block)} for block in blocks]


def numbers_in(text: str) -> NDArray[np.float64]:
    return np.array(re.findall(r"(?<![\w.])-?\d[\d.e+-]*", text), dtype=float)
