#!/usr/bin/env python3
"""Time psim beside McStas on twelve of McStas's example instruments, and print a Markdown table.

$MCSTAS names McStas's resources, with examples/ and data/. Both programs get the same file, parameters and
splits, in double precision, and only tracing is timed. For a machine without the `mcstas` program, run
--prepare DIR on one that has it, and bring DIR along for --mcstas-c. That C holds McStas's code, so
keep it out of git.

With --xrays, the same is done for six of McXtrace's beamlines, with $MCXTRACE and the `mcxtrace` program.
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
from functools import partial
from pathlib import Path

from programs import (
    BENCH,
    SEED,
    FailedError,
    Finished,
    MissingError,
    Psim,
    compile_mcstas_c,
    execute,
    markdown_table,
    mcstas_rays_per_second,
    write_mcstas_c,
)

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
XRAY_SUITE = ["ESRF_ID11", "MAXII_811", "MAXIV_DanMAX_pxrd1d", "NSLS2_CHX", "SOLEIL_MARS", "XFEL_SPB"]
REFERENCE_SEEDS = 8
CORE, GPU = ("--backend", "cpu", "--threads", 1), ("--backend", "gpu")
OPTIONS = ["--aim LAST", "--roulette 1%", "--roulette 10%", "--split auto"]
LIBRARIES = {
    "@GSLFLAGS@": ["-lgsl", "-lgslcblas"],
    "@NCRYSTALFLAGS@": ["-lNCrystal"],
    "@XRLFLAGS@": ["-DUSE_OFF", "-lxrl"],
}


@dataclass(frozen=True)
class Example:
    oracle: str  # mcstas or mcxtrace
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


def read_examples(names: list[str], oracle: str = "mcstas") -> list[Example]:
    """Without names, this returns all."""
    if oracle.upper() not in os.environ:
        raise MissingError(f"set {oracle.upper()} to the folder of {oracle}'s resources")
    tables = BENCH.parent.glob(f"validation/{oracle}-*.jsonl")
    lines = [line for table in tables for line in table.read_text().splitlines()]
    rows = {Path(row["instrument"]).stem: row for row in map(json.loads, lines)}
    if unknown := [name for name in names if name not in rows]:
        raise MissingError(f"the tables in validation/ have no {', '.join(unknown)}; name one that they list")
    examples = []
    for row in (rows[name] for name in names or rows):
        monitor, (intensity, error, _) = list(row["monitors"].items())[-1]
        variance = (error / intensity) ** 2 * REFERENCE_SEEDS * row["ncount_per_seed"] if intensity else 0
        path = Path(os.environ[oracle.upper()], "examples", row["instrument"])
        examples.append(Example(oracle, path, row["arguments"], row["ncount_per_seed"], monitor, variance))
    return examples


def write_c(example: Example, folder: Path) -> None:
    output = folder / f"{example.path.stem}.c"
    write_mcstas_c(example.path, output, example.oracle)
    # An instrument that sets its own ncount would overrule -n.
    output.write_bytes(re.sub(rb"\bmcset_ncount\((?=\d)", b"(void)(", output.read_bytes()))


def compile_c(source: Path, march: str, scratch: Path) -> Path:
    text = source.read_text(errors="replace")
    libraries = [flag for mark, flags in LIBRARIES.items() if mark in text for flag in flags]
    compile_mcstas_c(source, scratch / source.stem, march, ["-w"], libraries)
    return scratch / source.stem


def mcstas_rate(example: Example, program: Path) -> float:
    def run(ncount: int) -> Finished:
        options: tuple[object, ...] = ("-n", ncount, "-s", SEED, "--no-output-files")
        if example.oracle == "mcstas" and not example.arguments:
            options += ("--yes",)  # or it asks for its parameters
        tables = {"MCTABLES": str(Path(os.environ[example.oracle.upper()], "data/ISIS_tables"))}
        folder = example.path.parent
        return execute(program, *options, *example.arguments, folder=folder, variables=tables)

    few, many = example.ncount // 200, example.ncount // 4
    long = run(many)
    return mcstas_rays_per_second(few, run(few), many, long)


def psim_pace(psim: Psim, example: Example, ncount: int, *options: object) -> Pace:
    summary = json.loads(psim.run(example.path, ncount, *example.arguments, *options).stdout)
    total = summary["monitors"][example.last_monitor]
    return Pace(ncount / summary["seconds"]["trace"], (total["error"] / total["intensity"]) ** 2 * ncount)


def settled_pace(psim: Psim, example: Example, *options: object) -> Pace:
    """Raises the ray count until a run takes about a second."""
    ncount = example.ncount * (20 if "gpu" in options else 1)
    while (pace := psim_pace(psim, example, ncount, *options)).rays_per_second > 1.5 * ncount:
        ncount = int(1.2 * pace.rays_per_second)
    return pace


def time_core(example: Example, program: Path, psim: Psim, repeats: int) -> tuple[Pace, Pace]:
    """McStas and psim take turns, and the turn with the median ratio counts."""
    turns = [
        (Pace(mcstas_rate(example, program), example.mcstas_variance), settled_pace(psim, example, *CORE))
        for _ in range(repeats)
    ]
    return sorted(turns, key=lambda turn: turn[1].gain_over(turn[0]))[repeats // 2]


def time_start(example: Example, psim: Psim) -> float:
    """From the command to the first launch."""
    summary = json.loads(psim.run(example.path, 1000, *example.arguments, *GPU).stdout)
    return float(summary["seconds"]["setup"])


def print_table(header: list[str], names: list[str], rows: list[list[float]]) -> None:
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    labelled = zip([*names, "geometric mean"], [*rows, means], strict=True)
    cells = ([name, *(f"{x:.3g}" for x in row)] for name, row in labelled)
    print(markdown_table([["instrument", *header], *cells]), flush=True)


def compare(examples: list[Example], programs: list[Path], psim: Psim, arguments: argparse.Namespace) -> None:
    with ThreadPoolExecutor(arguments.jobs) as pool:
        cores = list(pool.map(partial(time_core, psim=psim, repeats=arguments.repeats), examples, programs))
        firsts = [] if arguments.no_gpu else list(pool.map(partial(time_start, psim=psim), examples))
    header = [f"{examples[0].oracle} rays/s", "core", "to equal error"]
    rows = [[mcstas.rays_per_second, *core.gain_over(mcstas)] for mcstas, core in cores]
    if firsts:
        header += ["GPU", "to equal error", "first start/s", "cached start/s"]
        for row, example, (mcstas, core), first in zip(rows, examples, cores, firsts, strict=True):
            gpu = settled_pace(psim, example, *GPU)
            # The variance does not depend on the backend, and the GPU's many rays give it best.
            row[2] = Pace(core.rays_per_second, gpu.variance).gain_over(mcstas)[1]
            row += [*gpu.gain_over(mcstas), first, time_start(example, psim)]
    print_table(header, arguments.names, rows)


def run_for(seconds: float, psim: Psim, example: Example, *options: object) -> tuple[float, dict[str, float]]:
    """Returns the seconds up to the last ray, pilot runs included, and the last monitor's total."""
    ncount = example.ncount // 20
    while True:
        summary = json.loads(psim.run(example.path, ncount, *example.arguments, *options).stdout)
        times = summary["seconds"]
        if times["trace"] > 0.6 * seconds:
            return times["setup"] + times["trace"], summary["monitors"][example.last_monitor]
        ncount = int(ncount * seconds / times["trace"] / (1 if times["trace"] > seconds / 30 else 10))


def compare_options(examples: list[Example], psim: Psim, arguments: argparse.Namespace) -> None:
    """How many times sooner each option reaches a given error on the last monitor."""
    backend = CORE if arguments.no_gpu else GPU

    def gains(example: Example) -> list[float]:
        def cost(*options: object) -> float:
            seconds, total = run_for(arguments.seconds, psim, example, *backend, *options)
            return seconds * total["error"] ** 2

        plain = cost()
        return [plain / cost(*option.replace("LAST", example.last_monitor).split()) for option in options]

    options = arguments.option or OPTIONS
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = list(pool.map(gains, examples))
    print_table(options, arguments.names, rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="INSTRUMENT", help="default: the twelve, or with --xrays the six")
    add("--xrays", action="store_true", help="time McXtrace's beamlines")
    add("--psim", type=Path, default=BENCH.parent / "build/psim", help="default: build/psim")
    add("--march", default="native", help="gcc's -march for McStas; give psim's PSIM_ARCH (default: native)")
    add("--no-gpu", action="store_true", help="time the CPU alone")
    add("--repeats", type=int, default=3, help="turns of both programs on one core (default: 3)")
    add("--jobs", type=int, default=1, help="instruments timed at once, each on its core (default: 1)")
    add("--options", action="store_true", help="time psim's --aim, --roulette and --split auto instead")
    add(
        "--option",
        action="append",
        metavar="TEXT",
        help="with --options, time only this, such as '--aim LAST'",
    )
    add("--seconds", type=float, default=20, help="with --options, the length of each run (default: 20)")
    add("--prepare", type=Path, metavar="DIR", help="only write McStas's C for the instruments there")
    add("--mcstas-c", type=Path, metavar="DIR", help="a folder that --prepare wrote")
    return parser.parse_args()


def main(scratch: Path) -> None:
    arguments = parse_arguments()
    arguments.names = arguments.names or (XRAY_SUITE if arguments.xrays else SUITE)
    examples = read_examples(arguments.names, "mcxtrace" if arguments.xrays else "mcstas")
    psim = Psim(arguments.psim.resolve(), scratch)
    if arguments.options:
        compare_options(examples, psim, arguments)
        return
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
    compare(examples, programs, psim, arguments)


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
    except (MissingError, FailedError) as failure:
        sys.exit(f"suite.py: {failure}")
