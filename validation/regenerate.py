#!/usr/bin/env python3
"""Runs McStas on the instruments of mcstas.toml, and stores its histograms in mcstas/.

Needs a built psim, and McStas's mcrun on PATH.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The other header lines hold dates, paths, or what follows from the data.
KEPT_KEYS = re.compile(
    r"(# )? *(Creator|Ncount|Gravitation|Seed|Param|type|component|filename|values"
    r"|[xy]label|xy?limits|Data|Errors)\b"
)
TIMESTAMP = re.compile(r"_\d{10}(?=\.)")  # in the names of Monitor_nD's files


@dataclass(frozen=True)
class Reference:
    instrument: Path
    ncount: int  # of each seed
    seeds: int = 1  # several after a split, where McStas's own errors are too small
    gravity: bool = False


REFERENCES = (
    Reference(HERE.parent / "configs/chopper_spectrometer.toml", 1_000_000, seeds=4),
    Reference(HERE.parent / "configs/triple_axis.toml", 3_000_000, seeds=4),
    Reference(HERE.parent / "configs/curved_guide.toml", 4_000_000, gravity=True),
    Reference(HERE / "instruments/focusing_crystals.toml", 10_000_000),
    Reference(HERE / "instruments/looped_guide.toml", 4_000_000, gravity=True),
    Reference(HERE / "instruments/awkward_names.toml", 10_000_000),
)


def seed_for(name: str, index: int) -> int:
    """Large, odd and unrelated: in McStas, small or neighbouring seeds share rays."""
    return int.from_bytes(hashlib.sha256(f"{name} {index}".encode()).digest()[:4], "big") >> 2 | 1 << 30 | 1


def abridged(text: str) -> str:
    """A file of McStas output, less the header lines and ray counts that no comparison reads."""
    lines = text.partition("# Events")[0].splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines if KEPT_KEYS.match(line) or re.match(r"-?\d", line))


def store(output: Path, target: Path) -> None:
    target.mkdir(parents=True)
    index = (output / "mccode.sim").read_text()
    histograms = re.findall(r"type: array_[12]d.*?filename: (\S+)", index, re.DOTALL)
    for name in ["mccode.sim", *histograms]:
        (target / TIMESTAMP.sub("", name)).write_text(
            TIMESTAMP.sub("", abridged((output / name).read_text()))
        )


def regenerate(reference: Reference, psim: Path, scratch: Path) -> None:
    name = reference.instrument.stem
    subprocess.run([psim, "convert", reference.instrument, "-o", scratch / f"{name}.instr"], check=True)
    outputs = [scratch / f"seed_{index + 1}" for index in range(reference.seeds)]
    for index, output in enumerate(outputs):
        command = ["mcrun", "--no-trace", "--yes", f"{name}.instr", f"--dir={output.name}"]
        command += [f"--ncount={reference.ncount}", f"--seed={seed_for(name, index)}"]
        subprocess.run(command + ["--gravitation"] * reference.gravity, cwd=scratch, check=True)
    target = HERE / "mcstas" / name
    if target.exists():
        shutil.rmtree(target)
    for output in outputs:
        store(output, target / output.name if reference.seeds > 1 else target)


def main() -> None:
    by_name = {reference.instrument.stem: reference for reference in REFERENCES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(by_name)} (default: all)")
    parser.add_argument("--psim", type=Path, default=HERE.parent / "build/psim")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(by_name):
        parser.error(f"there is no reference called {', '.join(sorted(unknown))}")
    for program in (arguments.psim, "mcrun"):
        if not shutil.which(program):
            parser.error(f"{program} was not found")
    for name in arguments.names or by_name:
        with tempfile.TemporaryDirectory() as scratch:
            regenerate(by_name[name], arguments.psim.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
