#!/usr/bin/env python3
"""Print what ten times the components, bins or reflections cost in time and memory, as a Markdown table."""

import argparse
import itertools
import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from programs import BENCH, FailedError, MissingError, Psim, markdown_table

SOURCE = """[[component]]
name = "source"
type = "Source_div"
xwidth = 0.01
yheight = 0.01
focus_aw = 0.5
focus_ah = 0.5
lambda0 = 2
dlambda = 1
"""
SPHERE = '[[component]]\nname = "sphere"\ntype = "PSD_monitor_4PI"\n'
SAMPLE = '[[component]]\nname = "sample"\nat = [0, 0, 0.1]\nradius = 0.01\nyheight = 0.02\n'
REFLECTIONS = 20000


def components(scale: int, _folder: Path) -> str:
    guide = "at = [0, 0, 0.1]\nw1 = 0.02\nh1 = 0.02\nl = 0.1\nm = 4\nR0 = 1\n"
    return f'{SOURCE}[[component]]\nname = "guide"\ntype = "Guide"\nrepeat = {100 * scale}\n{guide}'


def bins(scale: int, _folder: Path) -> str:
    size = f"xwidth = 0.01\nyheight = 0.01\nnx = {1000 * scale}\nny = 1000\n"
    return f'{SOURCE}[[component]]\nname = "image"\ntype = "PSD_monitor"\nat = [0, 0, 0.001]\n{size}'


def write_reflections(folder: Path, count: int, cell: float) -> None:
    """A cubic lattice's first so many, as rows of h, k, l, multiplicity, d and |F|^2."""
    reach = (3 * count / (4 * math.pi)) ** (1 / 3)
    header = f"# lattice_a {cell}\n# Vc {cell**3}\n# sigma_abs 1\n# sigma_inc 1\n"
    rows = [header + "# column_j 4\n# column_d 5\n# column_F2 6"]
    for indices in itertools.product(range(-int(reach), int(reach) + 1), repeat=3):
        if 0 < (length := math.hypot(*indices)) <= reach:
            rows.append(f"{' '.join(map(str, indices))} 1 {cell / length:.6f} 1")
    (folder / "list").write_text("\n".join(rows))


def powder_lines(scale: int, folder: Path) -> str:
    write_reflections(folder, REFLECTIONS * scale, 10 * scale ** (1 / 3))
    return f'{SOURCE}{SAMPLE}type = "PowderN"\nreflections = "list"\n{SPHERE}'


def crystal(count: int, cell: float, folder: Path) -> str:
    write_reflections(folder, count, cell)
    return f'{SOURCE}{SAMPLE}type = "Single_crystal"\nreflections = "list"\nmosaic = 5\norder = 1\n{SPHERE}'


def crystal_with_a_longer_list(scale: int, folder: Path) -> str:
    return crystal(REFLECTIONS * scale, 10, folder)


def crystal_with_a_larger_cell(scale: int, folder: Path) -> str:
    return crystal(REFLECTIONS * scale, 10 * scale ** (1 / 3), folder)


# With the rays that take one core about half a second at the smaller size.
CASES: dict[Callable[[int, Path], str], int] = {
    components: 400_000,
    bins: 10_000_000,
    powder_lines: 3_000_000,
    crystal_with_a_longer_list: 200_000,
    crystal_with_a_larger_cell: 200_000,
}
BACKENDS = {"core": (1, ("--backend", "cpu", "--threads", 1)), "GPU": (100, ("--backend", "gpu"))}


def measure(psim: Psim, text: str, ncount: int, options: tuple[object, ...]) -> tuple[float, float]:
    """The time of tracing, and the host's peak memory."""
    path = psim.scratch / "scaled.toml"
    path.write_text(text)
    finished = psim.run(path, ncount, *options)
    return json.loads(finished.stdout)["seconds"]["trace"], finished.peak_megabytes


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--psim", type=Path, default=BENCH.parent / "build/psim", help="default: build/psim")
    parser.add_argument("--no-gpu", action="store_true", help="time the CPU alone")
    arguments = parser.parse_args()
    psim = Psim(arguments.psim.resolve(), scratch)
    backends = ["core"] if arguments.no_gpu else list(BACKENDS)
    rows = [["ten times the", *(f"{name}: {what}" for name in backends for what in ("time", "memory"))]]
    for case, ncount in CASES.items():
        row = [case.__name__.replace("_", " ")]
        for more_rays, options in (BACKENDS[name] for name in backends):
            small, large = (measure(psim, case(k, scratch), ncount * more_rays, options) for k in (1, 10))
            row += [f"{after / before:.2g}" for before, after in zip(small, large, strict=True)]
        rows.append(row)
    print(markdown_table(rows))


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
    except (MissingError, FailedError) as failure:
        sys.exit(f"scaling.py: {failure}")
