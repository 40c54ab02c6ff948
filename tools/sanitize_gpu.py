#!/usr/bin/env python3
"""Runs each test on the GPU under a tool of compute-sanitizer, with every psim that the test starts.

Run it from the top of the checkout. Each test gets a process of its own, so a slow one holds up no others.
Verdicts go to FOLDER/TOOL.tsv as they come, and a later run skips the tests that are clean there.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

REPORTED = 99  # an exit status that psim_tests does not use


def list_tests(program: Path, pattern: str) -> list[str]:
    listing = subprocess.check_output([program, "--gtest_list_tests", f"--gtest_filter={pattern}"], text=True)
    tests, suite = [], ""
    for line in filter(None, listing.splitlines()):
        if line.startswith(" "):
            tests.append(suite + line.split()[0])
        else:
            suite = line.split()[0]
    return tests


def check(test: str, options: argparse.Namespace) -> str:
    """Gives the verdict, and keeps the log unless that is "clean"."""
    command = [
        "compute-sanitizer",
        f"--tool={options.tool}",
        "--target-processes=all",
        "--require-cuda-init=no",
        f"--error-exitcode={REPORTED}",
        options.program,
        f"--gtest_filter={test}",
    ]
    log = options.folder / f"{options.tool}-{test.replace('/', '-')}.log"
    environment = os.environ | {"PSIM_TEST_BACKEND": "gpu"}
    with log.open("w") as out:
        process = subprocess.Popen(command, stdout=out, stderr=out, env=environment, process_group=0)
        try:
            status = process.wait(options.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return "timed out"
    if status != 0:
        return "reported" if status == REPORTED else "failed"
    skipped = b"[  SKIPPED ]" in log.read_bytes()
    log.unlink()
    return "skipped" if skipped else "clean"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["memcheck", "racecheck", "initcheck", "synccheck"])
    parser.add_argument("--program", type=Path, default="build/psim_tests")
    parser.add_argument("--filter", default="-OnSlurm*", help="as for --gtest_filter")
    parser.add_argument("--folder", type=Path, default="build/sanitized", help="for verdicts and logs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=900, help="seconds for one test")
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    table = options.folder / f"{options.tool}.tsv"
    table.touch()
    verdicts = dict(line.split("\t")[:2] for line in table.read_text().splitlines())

    def settle(test: str) -> str:
        if verdicts.get(test) == "clean":
            return "clean"
        start = time.monotonic()
        verdict = check(test, options)
        with table.open("a") as out:
            out.write(f"{test}\t{verdict}\t{time.monotonic() - start:.1f}\n")
        if verdict != "clean":
            print(f"{test}: {verdict}", flush=True)
        return verdict

    with ThreadPoolExecutor(options.jobs) as pool:
        counts = Counter(pool.map(settle, list_tests(options.program, options.filter)))
    print(f"{options.tool}:", ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 0 if counts and set(counts) <= {"clean", "skipped"} else 1


if __name__ == "__main__":
    sys.exit(main())
