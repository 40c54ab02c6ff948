#!/usr/bin/env python3
"""Time psim beside McStas and beside hand-written CUDA kernels (the ceiling), and print Markdown tables.

Run it on an idle machine. McStas comes from PATH. For a machine without it, run --prepare DIR on one
that has it, and bring DIR along for --mcstas-c; that C holds McStas's code, so keep it out of git.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypeVar

from programs import (
    BENCH,
    INSTRUMENTS,
    FailedError,
    Finished,
    McStas,
    MissingError,
    Psim,
    Speed,
    ceiling_speeds,
    markdown_table,
    prepare_mcstas,
    require_gpu,
)

T = TypeVar("T")
Table = Iterator[list[str]]  # the header, then the rows

PRECISIONS = ("double", "single")
CPU_RAYS = {"guide": 2_000_000, "direct": 30_000_000}  # a second or two of psim on one core
MCSTAS_RAYS = {"guide": 400_000, "direct": 10_000_000}
GPU_RAYS = 2**28  # as in ceiling.cu
CPU, GPU = ("--backend", "cpu"), ("--backend", "gpu")


@dataclass
class Bench:
    psim: Psim
    mcstas: McStas
    scratch: Path
    repeats: int
    notes: set[str] = field(default_factory=set)  # printed below the current table

    def if_available(self, measure: Callable[[], T]) -> T | None:
        try:
            return measure()
        except MissingError as missing:
            self.notes.add(f"Left blank: {missing}.")
            return None

    def median_speed(self, measure: Callable[..., Speed], *arguments: object) -> Speed:
        speeds = [measure(*arguments) for _ in range(self.repeats)]
        return Speed(statistics.median(speed.rays_per_second for speed in speeds), speeds[0].intensity)

    def median_seconds(self, run: Callable[..., Finished], *arguments: object) -> float:
        return statistics.median(run(*arguments).seconds for _ in range(self.repeats))


def comparison_header(other: str) -> list[str]:
    return ["instrument", "precision", "psim rays/s", f"{other} rays/s", "ratio", "psim psd", f"{other} psd"]


def side_by_side(ours: Speed, theirs: Speed | None) -> list[str]:
    rate, intensity = f"{ours.rays_per_second:.3g}", f"{ours.intensity:.4e}"
    if theirs is None:
        return [rate, "", "", intensity, ""]
    ratio = ours.rays_per_second / theirs.rays_per_second
    return [rate, f"{theirs.rays_per_second:.3g}", f"{ratio:.2f}", intensity, f"{theirs.intensity:.4e}"]


def gpu(bench: Bench) -> Table:
    """One GPU against the ceiling: tracing time for 2^28 rays"""
    require_gpu()
    ceiling = bench.if_available(partial(ceiling_speeds, bench.scratch)) or {}
    yield comparison_header("ceiling")
    for name, precision in product(INSTRUMENTS, PRECISIONS):
        ours = bench.median_speed(bench.psim.speed, name, GPU_RAYS, *GPU, "--precision", precision)
        yield [name, precision, *side_by_side(ours, ceiling.get((name, precision)))]


def modes(bench: Bench) -> Table:
    """Fused and funnel on one GPU, in double precision: source rays a second; in rare also copies"""
    require_gpu()
    lit = bench.scratch / "lit.toml"
    lit.write_text((BENCH / "rare.toml").read_text().replace("split = 1000\n", ""))
    yield ["instrument", "fused", "funnel", "auto"]
    for label, *run in (
        ("guide", "guide"),
        ("rare", "rare"),
        ("rare's sample, lit directly", lit, "field=0.01"),
    ):
        speeds = [
            bench.median_speed(bench.psim.speed, run[0], GPU_RAYS, *run[1:], *GPU, "--mode", mode)
            for mode in ("fused", "funnel", "auto")
        ]
        yield [str(label), *(f"{speed.rays_per_second:.3g}" for speed in speeds)]


def losses(bench: Bench) -> Table:
    """What --losses costs: rays a second"""
    yield ["backend", "instrument", "precision", "without", "with", "cost"]
    runs: list[tuple[str, dict[str, int], tuple[object, ...]]] = [("CPU", CPU_RAYS, (*CPU, "--threads", 1))]
    if bench.if_available(require_gpu):
        runs.append(("GPU", dict.fromkeys(INSTRUMENTS, GPU_RAYS), GPU))
    for (backend, ncounts, options), name, precision in product(runs, INSTRUMENTS, PRECISIONS):
        off, on = (
            bench.median_speed(
                bench.psim.speed, name, ncounts[name], *options, "--precision", precision, flag
            )
            for flag in ("--no-losses", "--losses")
        )
        cost = off.rays_per_second / on.rays_per_second - 1
        yield [
            backend,
            name,
            precision,
            f"{off.rays_per_second:.3g}",
            f"{on.rays_per_second:.3g}",
            f"{cost:.1%}",
        ]


def cpu(bench: Bench) -> Table:
    """One CPU core against one McStas core: tracing time"""
    yield comparison_header("McStas")
    for name in INSTRUMENTS:
        theirs = bench.if_available(partial(bench.median_speed, bench.mcstas.speed, name, MCSTAS_RAYS[name]))
        for precision in PRECISIONS:
            options = (*CPU, "--threads", 1, "--precision", precision)
            ours = bench.median_speed(bench.psim.speed, name, CPU_RAYS[name], *options)
            yield [name, precision, *side_by_side(ours, theirs)]


def threads(bench: Bench) -> Table:
    """CPU threads, in double precision: tracing time"""
    yield ["instrument", "threads", "rays/s", "times one thread"]
    for name in INSTRUMENTS:
        rates = {}
        for count in sorted({1, 2, len(os.sched_getaffinity(0))}):
            speed = bench.median_speed(
                bench.psim.speed, name, CPU_RAYS[name] * count, *CPU, "--threads", count
            )
            rates[count] = speed.rays_per_second
            yield [name, str(count), f"{rates[count]:.3g}", f"{rates[count] / rates[1]:.2f}"]


def ranks(bench: Bench) -> Table:
    """MPI ranks of one thread on guide.toml, beside as many separate processes"""
    cores, rays = len(os.sched_getaffinity(0)), 2 * CPU_RAYS["guide"]

    def rate(count: int, launched: bool = True) -> float:
        options = (*CPU, "--threads", 1)
        finished = bench.psim.run("guide", rays * count, *options, ranks=count if launched else 0)
        return float(rays * count / json.loads(finished.stdout)["seconds"]["trace"])

    def separate(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return sum(pool.map(lambda _: rate(1, launched=False), range(count)))

    yield ["ranks", "rays/s", "efficiency", "of separate processes"]
    for count in sorted({2, cores}):
        trials = [(rate(1), rate(count), separate(count)) for _ in range(bench.repeats)]
        one, many, apart = map(statistics.median, zip(*trials, strict=True))
        yield [str(count), f"{many:.3g}", f"{many / one / count:.0%}", f"{many / apart:.0%}"]


def sweep(bench: Bench) -> Table:
    """Sweeps of guide.toml on one GPU, with 1e6 rays at each point: start to finish, file included"""
    require_gpu()
    bench.psim.run("guide", 1000, *GPU)
    yield ["points", "points/s", "memory", "file"]
    for points in (200, 2000, 6000):
        finished = bench.psim.run("guide", 1_000_000, f"m=1:4:{points}", *GPU, verb="sweep")
        size = bench.psim.output().stat().st_size
        yield [
            str(points),
            f"{points / finished.seconds:.0f}",
            f"{finished.peak_megabytes:.0f} MB",
            f"{size / 1e6:.0f} MB",
        ]


def start(bench: Bench) -> Table:
    """Start to finish for 1000 rays, output included"""

    def on_cpu(name: str) -> float:
        return bench.median_seconds(bench.psim.run, name, 1000, *CPU)

    def on_gpu(name: str) -> list[float]:
        require_gpu()
        run = partial(bench.psim.run, name, 1000, *GPU, cache=f"first_{name}")
        return [run().seconds, bench.median_seconds(run)]

    def in_mcstas(name: str) -> list[float]:
        compiled = bench.median_seconds(bench.mcstas.run, name, 1000)
        return [bench.mcstas.compile_seconds[name] + compiled, compiled]

    yield ["instrument", "CPU", "GPU, empty cache", "GPU, cached", "McStas, with gcc", "McStas, compiled"]
    for name in INSTRUMENTS:
        row = [name, f"{on_cpu(name):.3f} s"]
        for measure in (on_gpu, in_mcstas):
            times = bench.if_available(partial(measure, name))
            row += [f"{seconds:.3f} s" for seconds in times] if times else ["", ""]
        yield row


def memory(bench: Bench) -> Table:
    """Peak memory on the CPU, with all threads"""
    yield ["instrument", "rays", "memory"]
    for name, ncount in product(INSTRUMENTS, (100_000, 30_000_000)):
        yield [name, f"{ncount:.0e}", f"{bench.psim.run(name, ncount, *CPU).peak_megabytes:.0f} MB"]


# A section is a function that yields a table, with its heading as the docstring.
SECTIONS: dict[str, Callable[[Bench], Table]] = {
    section.__name__: section for section in (gpu, modes, losses, cpu, threads, ranks, sweep, start, memory)
}


def print_section(section: Callable[[Bench], Table], bench: Bench) -> None:
    print(f"## {section.__doc__}\n", flush=True)
    bench.notes.clear()
    try:
        rows = list(section(bench))
    except MissingError as missing:
        print(f"Not measured: {missing}.\n")
        return
    print(markdown_table(rows))
    print("", *(f"{note}\n" for note in sorted(bench.notes)), sep="\n", flush=True)


def parse_arguments() -> argparse.Namespace:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="default: all")
    add("--psim", type=absolute, default=BENCH.parent / "build/psim", help="default: build/psim")
    add("--march", default="native", help="gcc's -march for McStas; give psim's PSIM_ARCH (default: native)")
    add("--repeats", type=int, default=5, help="runs behind each of psim's and McStas's medians (default: 5)")
    add("--prepare", type=absolute, metavar="DIR", help="only write McStas's C for the instruments there")
    add("--mcstas-c", type=absolute, metavar="DIR", help="a folder that --prepare wrote")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.prepare:
        prepare_mcstas(arguments.prepare)
        return
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        mcstas = McStas(arguments.mcstas_c, arguments.march, scratch)
        bench = Bench(Psim(arguments.psim, scratch), mcstas, scratch, arguments.repeats)
        for name in arguments.sections:
            print_section(SECTIONS[name], bench)


if __name__ == "__main__":
    try:
        main()
    except (MissingError, FailedError) as error:
        sys.exit(f"compare.py: {error}")
