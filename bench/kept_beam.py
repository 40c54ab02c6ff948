#!/usr/bin/env python3
"""Compare a sweep with --common-random, which reuses its beam, with a separate run for each of its points.

By default it sweeps a slit that is added after guide_design, and a constant-Q scan of triple_axis.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SLIT = """
[[component]]
name = "swept_slit"
type = "Slit"
at = [0, 0, 0.01]
xwidth = "opening"
yheight = 0.02

[[component]]
name = "behind_slit"
type = "Monitor"
at = [0, 0, 0.01]
xwidth = 0.05
yheight = 0.05
"""


def timed(command: list[str], folder: str) -> tuple[Any, float]:
    start = time.perf_counter()
    ending = subprocess.run([*command, "--json", "--force"], cwd=folder, check=True, capture_output=True)
    return json.loads(ending.stdout), time.perf_counter() - start


def compare(program: str, instrument: list[str], swept: str, options: list[str], folder: str) -> str:
    name, values = swept.split("=")
    sweep = [program, "sweep", *instrument, "--common-random", *options]
    # These two compile the kernels.
    timed([*sweep, swept], folder)
    timed([program, "run", *instrument, f"{name}={values.split(':')[0]}", *options], folder)
    together, sweep_seconds = timed([*sweep, swept], folder)
    seconds = tracing = difference = 0.0
    for point in together["points"]:
        value = point["parameters"][name]
        alone, took = timed([program, "run", *instrument, f"{name}={value!r}", *options], folder)
        seconds += took
        tracing += alone["seconds"]["trace"]
        for monitor, total in alone["monitors"].items():
            for key in ("intensity", "error", "rays"):
                gap = abs(point["monitors"][monitor][key] - total[key])
                difference = max(difference, gap / (total[key] or 1))
    ratios = f"{seconds / sweep_seconds:.1f} | {tracing / together['seconds']['trace']:.1f}"
    return f"| {swept} | {sweep_seconds:.2f} | {seconds:.2f} | {ratios} | {difference:.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to psim, such as -n 1e7.")
    parser.add_argument("--program", default=str(ROOT / "build/psim"))
    parser.add_argument("--guide", type=Path, default=ROOT / "configs/guide_design.toml")
    own, options = parser.parse_known_args()
    print("| Sweep | Sweep, s | Runs, s | Times faster | In tracing alone | Largest relative difference |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        text = own.guide.read_text().replace("[parameters]", "[parameters]\nopening = 0.01")
        Path(folder, "slit.toml").write_text(text + SLIT)
        print(compare(own.program, ["slit.toml"], "opening=0.001:0.03:30", options, folder), flush=True)
        print(compare(own.program, ["triple_axis", "sample=lead"], "transfer=1:5:41", options, folder))


if __name__ == "__main__":
    main()
