#!/usr/bin/env python3
"""Measure what a call from Python adds to the tracing, for each shipped instrument."""

import argparse
import statistics
import time
from pathlib import Path

import psim

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--mode", default="auto")
    options = vars(parser.parse_args())
    print("| Instrument | Added, ms | Of which building the instrument, ms |\n|---|--:|--:|")
    for path in sorted((ROOT / "configs").glob("*.toml")):
        instrument = psim.load(path)
        added, building = [], []
        for seed in range(1, 22):
            start = time.perf_counter()
            seconds = instrument.run(ncount=1000, seed=seed, **options).seconds
            added.append(time.perf_counter() - start - seconds["trace"])
            building.append(seconds["setup"])
        cells = (f"{1e3 * statistics.median(times):.1f} |" for times in (added, building))
        print(f"| {path.stem} |", *cells)


if __name__ == "__main__":
    main()
