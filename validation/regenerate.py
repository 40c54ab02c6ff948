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
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The other header lines hold dates, paths, or what follows from the data.
KEPT_KEYS = re.compile(
    r"(# )? *(Creator|Ncount|Gravitation|Seed|Param|type|component|filename|values"
    r"|[xy]label|xy?limits|Data|Errors)\b"
)
TIMESTAMP = re.compile(r"_\d{10}(?=\.)")  # in the names of Monitor_nD's files
# McStas's rays in each seed, and its seeds: several after a split, where its own errors are too small.
# A case that is not here gets one seed of its own ncount.
EFFORTS = {
    "chopper_spectrometer": (1_000_000, 4),
    "triple_axis": (3_000_000, 4),
    "curved_guide": (4_000_000, 1),
    "focusing_crystals": (10_000_000, 1),
    "looped_guide": (4_000_000, 1),
    "awkward_names": (10_000_000, 1),
}


@dataclass(frozen=True)
class Reference:
    instrument: Path
    folder: Path
    arguments: list[str]  # for mcrun
    seeds: int


def read_references() -> dict[str, Reference]:
    references = {}
    for case in tomllib.loads((HERE / "mcstas.toml").read_text())["case"]:
        instrument = HERE / case["instrument"]
        name = case.get("name", instrument.stem)
        ncount, seeds = EFFORTS.get(name) or (int(case["ncount"]), 1)
        arguments = [f"--ncount={ncount}"]
        if case.get("gravity", tomllib.loads(instrument.read_text()).get("instrument", {}).get("gravity")):
            arguments.append("--gravitation")
        # --yes takes the default of every parameter, even of one that is given.
        arguments += [f"{key}={value}" for key, value in case.get("parameters", {}).items()] or ["--yes"]
        references[name] = Reference(instrument, HERE / "mcstas" / name, arguments, seeds)
    return references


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
        command = ["mcrun", "--no-trace", f"{name}.instr", f"--dir={output.name}"]
        command += [f"--seed={seed_for(name, index)}", *reference.arguments]
        subprocess.run(command, cwd=scratch, check=True)
    target = reference.folder
    if target.exists():
        shutil.rmtree(target)
    for output in outputs:
        store(output, target / output.name if reference.seeds > 1 else target)


def main() -> None:
    by_name = read_references()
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
