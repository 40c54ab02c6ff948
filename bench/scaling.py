#!/usr/bin/env python3
"""Print what ten times the components, bins, reflections or volumes cost in time and memory."""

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


def volumes(keys: str) -> str:
    material = '[[component]]\nname = "spins"\ntype = "Incoherent_process"\n'
    material += '[[component]]\nname = "metal"\ntype = "Union_make_material"\nmy_absorption = 10\n'
    body = f'[[component]]\nname = "body"\nrelative = "source"\nmaterial_string = "metal"\n{keys}\n'
    master = '[[component]]\nname = "master"\ntype = "Union_master"\n'
    return SOURCE + material + body + master + SPHERE


def volumes_side_by_side(scale: int, _folder: Path) -> str:
    """Beads fill a sixth of a cube of 2 cm."""
    count = 100 * scale
    row = math.ceil(count ** (1 / 3) - 1e-9)
    radius = 0.02 * (1 / (8 * math.pi * count)) ** (1 / 3)
    x, y, z = (f"{0.02 / row} * ((int)(i / {row**axis}.0) % {row} + 0.5) - 0.01" for axis in range(3))
    return volumes(
        f'type = "Union_sphere"\nrepeat = {count}\nradius = {radius}\nat = ["{x}", "{y}", "{z} + 0.1"]'
    )


def volumes_within_each_other(scale: int, _folder: Path) -> str:
    count = 3 * scale
    shells = f'repeat = {count}\nradius = "0.01 * ({count} - i) / {count}.0"\npriority = "i"'
    return volumes(f'type = "Union_cylinder"\nat = [0, 0, 0.1]\nyheight = 0.02\n{shells}')


def faces_of_a_mesh(scale: int, folder: Path) -> str:
    """The mesh is a torus of 2 cm."""
    steps = round(math.sqrt(1000 * scale))
    grid = list(itertools.product(range(steps), repeat=2))
    lines = [f"OFF\n{len(grid)} {len(grid)} 0"]
    for i, j in grid:
        along, around = 2 * math.pi * i / steps, 2 * math.pi * j / steps
        radius = 6 + 4 * math.cos(around)
        lines.append(f"{radius * math.cos(along)} {4 * math.sin(around)} {radius * math.sin(along)}")
    for i, j in grid:
        corners = ((i + a) % steps * steps + (j + b) % steps for a, b in ((0, 0), (1, 0), (1, 1), (0, 1)))
        lines.append(f"4 {' '.join(map(str, corners))}")
    (folder / "torus.off").write_text("\n".join(lines))
    return volumes('type = "Union_mesh"\nat = [0, 0, 0.1]\nfilename = "torus.off"')


# With the rays that take one core about half a second at the smaller size.
CASES: dict[Callable[[int, Path], str], int] = {
    components: 400_000,
    bins: 10_000_000,
    powder_lines: 3_000_000,
    crystal_with_a_longer_list: 200_000,
    crystal_with_a_larger_cell: 200_000,
    volumes_side_by_side: 1_000_000,
    volumes_within_each_other: 2_000_000,
    faces_of_a_mesh: 500_000,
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
    parser.add_argument("words", nargs="*", help="time only the cases whose names have one of these")
    arguments = parser.parse_args()
    psim = Psim(arguments.psim.resolve(), scratch)
    backends = ["core"] if arguments.no_gpu else list(BACKENDS)
    rows = [["ten times the", *(f"{name}: {what}" for name in backends for what in ("time", "memory"))]]
    for case, ncount in CASES.items():
        if arguments.words and not any(word in case.__name__ for word in arguments.words):
            continue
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
