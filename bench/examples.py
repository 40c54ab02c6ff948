#!/usr/bin/env python3
"""Time all of McStas's reference examples on one core and on the GPU, to find those that gain little.

$MCSTAS names McStas's resources. The table starts with the least gain. Its last column is the largest
difference between the two backends' totals, in standard deviations.
It is large too where a script sets `p` outright, since such totals depend on the ncount.
"""

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from programs import BENCH, FailedError, MissingError, Psim, markdown_table
from suite import CORE, GPU, Example, read_examples

Summary = dict[str, Any]

USUAL_GAIN = 600  # This sizes the GPU's run.
FEWEST_HITS = 1000  # The error of a total with fewer is itself too uncertain.


def summary_of(psim: Psim, example: Example, ncount: float, *options: object) -> Summary:
    return dict(json.loads(psim.run(example.path, max(int(ncount), 1), *example.arguments, *options).stdout))


def rate_of(summary: Summary) -> float:
    return float(summary["ncount"] / summary["seconds"]["trace"])


def largest_difference(first: Summary, second: Summary) -> float:
    pairs = [(total, second["monitors"][name]) for name, total in first["monitors"].items()]
    differences = (
        abs(a["intensity"] - b["intensity"]) / math.hypot(a["error"], b["error"])
        for a, b in pairs
        if a["rays"] >= FEWEST_HITS and a["error"]
    )
    return max(differences, default=0)


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="INSTRUMENT", help="default: all")
    parser.add_argument("--psim", type=Path, default=BENCH.parent / "build/psim", help="default: build/psim")
    parser.add_argument("--seconds", type=float, default=0.2, help="of each run (default: 0.2)")
    arguments = parser.parse_args()
    psim = Psim(arguments.psim.resolve(), scratch)
    examples = read_examples(arguments.names)

    def on_core(example: Example) -> Summary:
        summary_of(psim, example, 1, *GPU, "--threads", 1)  # This compiles the kernel.
        trial = summary_of(psim, example, 2000, *CORE)
        return summary_of(psim, example, rate_of(trial) * arguments.seconds, *CORE)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        cores = list(pool.map(on_core, examples))
    rows = []
    for example, core in zip(examples, cores, strict=True):
        gpu = summary_of(psim, example, rate_of(core) * USUAL_GAIN * arguments.seconds, *GPU)
        figures = [rate_of(gpu) / rate_of(core), rate_of(core), rate_of(gpu), gpu["seconds"]["total"]]
        rows.append(([*figures, largest_difference(core, gpu)], example.path.stem))
    header = ["instrument", "GPU / core", "core, rays/s", "GPU, rays/s", "GPU's run/s", "difference"]
    print(markdown_table([header, *([name, *(f"{x:.3g}" for x in row)] for row, name in sorted(rows))]))
    print(f"The median gain is {statistics.median(row[0] for row, _ in rows):.0f}.")


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
    except (MissingError, FailedError) as failure:
        sys.exit(f"examples.py: {failure}")
