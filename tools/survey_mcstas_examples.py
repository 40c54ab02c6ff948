#!/usr/bin/env python3
"""Counts the McStas example instruments that `psim check` reads, and says what stops the rest.

Each is checked with the arguments of its first %Example line. With --convert, each that psim accepts is also
run as .instr and as the TOML that `psim convert` makes of it, and the two must count the same rays.
"""

import argparse
import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Verdict:
    instrument: Path
    missing_types: list[str]
    error: str = ""  # any other


@dataclass
class Psim:
    program: Path
    examples: Path

    def call(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "MCSTAS": str(self.examples.parent)}
        return subprocess.run(
            [self.program, *words],
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
            check=False,
        )


def example_arguments(instrument: Path) -> list[str]:
    line = re.search(r"%Example:(.*)", instrument.read_text(errors="replace"))
    words = line[1].split("Detector:")[0] if line else ""
    return [
        f"{name}={quoted or plain}"
        for name, quoted, plain in re.findall(r'(?<!\S)(\w+)=(?:"(.*?)"|(\S+))', words)
    ]


def error_of(result: subprocess.CompletedProcess[str]) -> str:
    return result.stderr.partition("psim: error: ")[2].strip() or f"exit status {result.returncode}"


def check(psim: Psim, instrument: Path) -> Verdict:
    result = psim.call(
        "check", instrument, *example_arguments(instrument), "--backend", "cpu", "--threads", "1"
    )
    if result.returncode == 0:
        return Verdict(instrument, [])
    error = error_of(result)
    if re.search(r"psim lacks \d+ component types", error):
        return Verdict(instrument, re.findall(r"': '(\w+)'\.", error))
    missing = re.findall(r"there is no component type '(\w+)'", error)
    return Verdict(instrument, missing, "" if missing else error)


def conversion_fault(psim: Psim, instrument: Path, ncount: str) -> str:
    """Empty if the instrument and its conversion give the same rays and intensities."""
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, "converted.toml")
        result = psim.call("convert", instrument, "-o", converted)
        if result.returncode != 0:
            return error_of(result)
        options = [
            "-n",
            ncount,
            "--backend",
            "cpu",
            "--threads",
            "1",
            "--json",
            "--force",
            "-o",
            f"{folder}/run.nxs",
        ]
        monitors = []
        for path in (instrument, converted):
            result = psim.call("run", path, *example_arguments(instrument), *options)
            if result.returncode != 0:
                return error_of(result)
            monitors.append(json.loads(result.stdout)["monitors"])
    return "" if monitors[0] == monitors[1] else "the monitors differ"


def report(verdicts: list[Verdict], examples: Path) -> None:
    stopped = [verdict for verdict in verdicts if verdict.error]
    for verdict in stopped:
        print(f"{verdict.instrument.stem}: {verdict.error.replace(f'{examples}/', '')}")
    wanted = collections.Counter(name for verdict in verdicts for name in verdict.missing_types)
    print("\nMissing types:", ", ".join(f"{name} ({count})" for name, count in wanted.most_common()))
    lacking = sum(bool(verdict.missing_types) for verdict in verdicts)
    read = len(verdicts) - len(stopped)
    print(f"\n{read} of {len(verdicts)} are read: {read - lacking} accepted, {lacking} lack only types.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="McStas's share/mcstas/resources/examples")
    parser.add_argument(
        "--psim", type=Path, default=Path("build/psim"), help="the program (default: build/psim)"
    )
    parser.add_argument("--convert", action="store_true", help="compare each run with that of its conversion")
    parser.add_argument("-n", "--ncount", default="1e5", help="rays in each of those runs (default: 1e5)")
    arguments = parser.parse_args()
    psim = Psim(arguments.psim.resolve(), arguments.examples.resolve())
    # Files that lie deeper are parts for an example to include.
    instruments = sorted([*psim.examples.glob("*/*.instr"), *psim.examples.glob("*/*/*.instr")])
    if not instruments:
        parser.error(f"{arguments.examples} holds no examples")

    verdicts = [check(psim, instrument) for instrument in instruments]
    report(verdicts, psim.examples)
    if arguments.convert:
        accepted = [
            verdict.instrument for verdict in verdicts if not verdict.error and not verdict.missing_types
        ]
        faults = {
            path: fault for path in accepted if (fault := conversion_fault(psim, path, arguments.ncount))
        }
        for path, fault in faults.items():
            print(f"{path.stem}: {fault}")
        print(f"{len(accepted) - len(faults)} of {len(accepted)} give identical results as TOML.")
        return 1 if faults else 0
    return 0


if __name__ == "__main__":
    sys.exit(main())
