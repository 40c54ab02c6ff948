#!/usr/bin/env python3
"""Time psim beside McStas on twelve of McStas's example instruments, and print a Markdown table.

$MCSTAS names McStas's resources, with examples/ and data/. Both programs get the same file, parameters and
splits, in double precision, and only tracing is timed. For a machine without the `mcstas` program, run
--prepare DIR on one that has it, and bring DIR along for --mcstas-c. That C holds McStas's code, so
keep it out of git.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from programs import BENCH, SEED, FailedError, MissingError, Psim, execute, markdown_table, require

SUITE = [
    "ILL_H142",
    "ILL_H16_IN5",
    "ISIS_LET",
    "SNS_ARCS",
    "ESS_Testbeamline_HZB_V20",
    "PSI_DMC",
    "ILL_D2B",
    "BNL_H8",
    "ILL_H142_IN12",
    "ILL_H15_SAM",
    "ISIS_CRISP",
    "ILL_H143_LADI",
]
REFERENCE_SEEDS = 8
LIBRARIES = {"@GSLFLAGS@": ["-lgsl", "-lgslcblas"], "@NCRYSTALFLAGS@": ["-lNCrystal"]}


@dataclass(frozen=True)
class Example:
    path: Path
    arguments: list[str]
    ncount: int  # which takes McStas some seconds
    last_monitor: str
    mcstas_variance: float  # relative, of that monitor for one ray; from the scatter between seeds


@dataclass(frozen=True)
class Pace:
    rays_per_second: float
    variance: float

    def gain_over(self, other: "Pace") -> tuple[float, float]:
        """In rays a second, and in the time to reach the same error."""
        speed = self.rays_per_second / other.rays_per_second
        return speed, speed * other.variance / self.variance


def read_examples(names: list[str]) -> list[Example]:
    if "MCSTAS" not in os.environ:
        raise MissingError("set MCSTAS to the folder that `mcrun --showcfg=resourcedir` prints")
    lines = (BENCH.parent / "validation/mcstas-examples.jsonl").read_text().splitlines()
    rows = {Path(row["instrument"]).stem: row for row in map(json.loads, lines)}
    examples = []
    for row in (rows[name] for name in names):
        monitor, (intensity, error, _) = list(row["monitors"].items())[-1]
        variance = (error / intensity) ** 2 * REFERENCE_SEEDS * row["ncount_per_seed"]
        path = Path(os.environ["MCSTAS"], "examples", row["instrument"])
        examples.append(Example(path, row["arguments"], row["ncount_per_seed"], monitor, variance))
    return examples


def write_c(example: Example, folder: Path) -> None:
    mcstas = require("mcstas", "give --mcstas-c, after --prepare on a machine that has it")
    output = folder / f"{example.path.stem}.c"
    execute(mcstas, "--no-trace", "-o", output, example.path.name, folder=example.path.parent)
    # An instrument that sets its own ncount would overrule -n.
    output.write_bytes(re.sub(rb"\bmcset_ncount\((?=\d)", b"(void)(", output.read_bytes()))


def compile_c(source: Path, march: str, scratch: Path) -> Path:
    text = source.read_text(errors="replace")
    libraries = [flag for mark, flags in LIBRARIES.items() if mark in text for flag in flags]
    flags = ("-O3", "-flto", f"-march={march}", "-DNDEBUG", "-w")
    execute(require("gcc"), *flags, source, "-o", scratch / source.stem, *libraries, "-lm")
    return scratch / source.stem


def mcstas_pace(example: Example, program: Path) -> Pace:
    """McStas does not time its tracing, so a short run's time is taken from a long one's."""

    def seconds(ncount: int) -> float:
        with tempfile.TemporaryDirectory(dir=program.parent) as folder:
            options: tuple[object, ...] = ("-n", ncount, "-s", SEED, "-d", Path(folder, "output"))
            options += () if example.arguments else ("--yes",)  # or it asks for its parameters
            tables = {"MCTABLES": str(Path(os.environ["MCSTAS"], "data/ISIS_tables"))}
            return execute(
                program, *options, *example.arguments, folder=example.path.parent, variables=tables
            ).seconds

    few, many = example.ncount // 200, example.ncount // 2
    return Pace((many - few) / (seconds(many) - seconds(few)), example.mcstas_variance)


def psim_pace(psim: Psim, example: Example, seconds: float, *options: object) -> Pace:
    """Raises the ray count until a run takes about so long."""
    ncount = example.ncount // 2
    while True:
        summary = json.loads(psim.run(example.path, ncount, *example.arguments, *options).stdout)
        taken = summary["seconds"]["trace"]
        if taken > seconds / 2:
            total = summary["monitors"][example.last_monitor]
            return Pace(ncount / taken, (total["error"] / total["intensity"]) ** 2 * ncount)
        ncount = int(ncount * min(1000, seconds / taken))


def measure(example: Example, program: Path, psim: Psim, has_gpu: bool) -> list[float]:
    mcstas = mcstas_pace(example, program)
    core = psim_pace(psim, example, 1.5, "--backend", "cpu", "--threads", 1)
    figures = [mcstas.rays_per_second, *core.gain_over(mcstas)]
    if has_gpu:
        options = (*example.arguments, "--backend", "gpu")
        starts = [psim.run(example.path, 1000, *options).seconds for _ in range(2)]
        figures += [*psim_pace(psim, example, 1, "--backend", "gpu").gain_over(mcstas), *starts]
    print(example.path.stem, *(f"{figure:.3g}" for figure in figures), file=sys.stderr, flush=True)
    return figures


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=SUITE, metavar="INSTRUMENT", help="default: the twelve")
    add("--psim", type=Path, default=BENCH.parent / "build/psim", help="default: build/psim")
    add("--march", default="native", help="gcc's -march for McStas; give psim's PSIM_ARCH (default: native)")
    add("--no-gpu", action="store_true", help="time the CPU alone")
    add("--prepare", type=Path, metavar="DIR", help="only write McStas's C for the instruments there")
    add("--mcstas-c", type=Path, metavar="DIR", help="a folder that --prepare wrote")
    return parser.parse_args()


def main(scratch: Path) -> None:
    arguments = parse_arguments()
    examples = read_examples(arguments.names)
    sources = (arguments.mcstas_c or arguments.prepare or scratch).resolve()
    if not arguments.mcstas_c:
        sources.mkdir(parents=True, exist_ok=True)
        for example in examples:
            write_c(example, sources)
    if arguments.prepare:
        return
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        programs = list(
            pool.map(lambda name: compile_c(sources / f"{name}.c", arguments.march, scratch), arguments.names)
        )
    psim = Psim(arguments.psim.resolve(), scratch)
    rows = [measure(*pair, psim, not arguments.no_gpu) for pair in zip(examples, programs, strict=True)]
    rows.append([statistics.geometric_mean(column) for column in zip(*rows, strict=True)])
    header = ["instrument", "McStas rays/s", "core", "to equal error"]
    header += [] if arguments.no_gpu else ["GPU", "to equal error", "first start/s", "cached start/s"]
    labelled = zip([*arguments.names, "geometric mean"], rows, strict=True)
    print(markdown_table([header, *([name, *(f"{x:.3g}" for x in row)] for name, row in labelled)]))


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
    except (MissingError, FailedError) as failure:
        sys.exit(f"suite.py: {failure}")
