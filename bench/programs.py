"""Runs the programs that the benchmarks time: psim, McStas and the hand-written CUDA kernels."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

BENCH = Path(__file__).resolve().parent
INSTRUMENTS = ("guide", "direct")
SEED = 987654321  # McStas's small seeds share rays


class MissingError(Exception):
    """This machine lacks something that a measurement needs."""


class FailedError(Exception):
    """A program ended with an error."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Speed:
    rays_per_second: float
    intensity: float  # at the monitor `psd`, in 1/s: shows that the programs did the same job


def require(tool: str, remedy: str = "", folder: str | None = None) -> str:
    found = shutil.which(tool) or (folder and shutil.which(tool, path=folder))
    if not found:
        raise MissingError(f"{tool} was not found{remedy and '; '}{remedy}")
    return found


def require_gpu() -> str:
    return require("nvidia-smi", "this needs a GPU")


def execute(
    *command: object, folder: Path | None = None, variables: dict[str, str] | None = None
) -> Finished:
    words = [str(word) for word in command]
    environment = os.environ | (variables or {})
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=stdout, stderr=stderr, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode != 0:
            message = stderr.read().decode(errors="replace")
            raise FailedError(f"{' '.join(words)} ended with status {process.returncode}:\n{message}")
        return Finished(stdout.read().decode(errors="replace"), seconds, usage.ru_maxrss * 1024 / 1e6)


def markdown_table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (rows[0], ["-" * width for width in widths], *rows[1:])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


class Psim:
    def __init__(self, program: Path, scratch: Path) -> None:
        self.program = program
        self.scratch = scratch

    def output(self) -> Path:
        """Each thread has its own."""
        return self.scratch / f"run{threading.get_ident()}.nxs"

    def run(
        self,
        instrument: str | Path,
        ncount: int,
        *options: object,
        cache: str = "cache",
        verb: str = "run",
        ranks: int = 0,
    ) -> Finished:
        """Runs a file, or bench/INSTRUMENT.toml. `cache` names a folder of kernels, which starts empty."""
        program = require(str(self.program), "build it with ./build.sh, or give --psim")
        file = instrument if isinstance(instrument, Path) else BENCH / f"{instrument}.toml"
        launcher = (
            (require("mpirun"), "--use-hwthread-cpus", "--bind-to", "none", "-np", ranks) if ranks else ()
        )
        command = (*launcher, program, verb, file, "--ncount", ncount, "--seed", SEED, *options)
        output = ("--json", "--force", "--output", self.output())
        # NVRTC has a cache of its own, which would hide the cost of a first run.
        variables = {"PSIM_CACHE_DIR": str(self.scratch / cache), "CUDA_CACHE_DISABLE": "1"}
        return execute(*command, *output, variables=variables)

    def speed(self, instrument: str | Path, ncount: int, *options: object) -> Speed:
        summary = json.loads(self.run(instrument, ncount, *options).stdout)
        return Speed(ncount / summary["seconds"]["trace"], summary["monitors"]["psd"]["intensity"])


def guide_segments() -> str:
    segments = [("entry", 2.0, "0")]
    segments += [(f"curve_{i}", 1.0005, "RAD2DEG / curve_radius") for i in range(40)]
    segments += [(f"straight_{i}", 1.0005, "0") for i in range(19)]
    return "".join(
        f"COMPONENT {name} = Guide(w1=0.03, h1=0.06, l=1, m=m)\n"
        f"  AT (0, 0, {distance}) RELATIVE PREVIOUS ROTATED (0, {kink}, 0) RELATIVE PREVIOUS\n"
        for name, distance, kink in segments
    )


def write_mcstas_c(instrument: Path, output: Path, program: str = "mcstas") -> None:
    """A relative `output` counts from the instrument's folder. The program may be mcxtrace."""
    mcstas = require(program, "give --mcstas-c, after --prepare on a machine that has it")
    untraced = ["--no-trace"] if program == "mcstas" else []  # McXtrace 3.4 traces only when asked
    execute(mcstas, *untraced, "-o", output, instrument.name, folder=instrument.parent)


def compile_mcstas_c(
    source: Path, program: Path, march: str, flags: Sequence[str] = (), libraries: Sequence[str] = ()
) -> Finished:
    usual = ("-O3", "-flto", f"-march={march}", "-DNDEBUG")
    return execute(require("gcc"), *usual, *flags, source, "-o", program, *libraries, "-lm")


def mcstas_rays_per_second(few: int, short: Finished, many: int, long: Finished) -> float:
    """McStas does not time its tracing, so a short run's time is taken from a long one's."""
    return (many - few) / (long.seconds - short.seconds)


def prepare_mcstas(folder: Path) -> None:
    """Writes each instrument's .instr file, and the C that McStas makes of it."""
    folder.mkdir(parents=True, exist_ok=True)
    guide = Template((BENCH / "guide.instr.in").read_text()).substitute(segments=guide_segments())
    (folder / "guide.instr").write_text(guide)
    (folder / "direct.instr").write_text((BENCH / "direct.instr").read_text())
    for name in INSTRUMENTS:
        write_mcstas_c(folder / f"{name}.instr", Path(f"{name}.c"))


class McStas:
    def __init__(self, prepared: Path | None, march: str, scratch: Path) -> None:
        self.sources = prepared or scratch
        self.is_prepared = prepared is not None
        self.march = march
        self.scratch = scratch
        self.compile_seconds: dict[str, float] = {}

    def compiled(self, instrument: str) -> Path:
        if not self.is_prepared:
            prepare_mcstas(self.sources)
            self.is_prepared = True
        program = self.scratch / f"{instrument}.out"
        if instrument not in self.compile_seconds:
            source = self.sources / f"{instrument}.c"
            self.compile_seconds[instrument] = compile_mcstas_c(source, program, self.march).seconds
        return program

    def run(self, instrument: str, ncount: int) -> Finished:
        parameters = ["m=2"] if instrument == "guide" else []  # given none, McStas asks for them
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            options = ("-n", ncount, "-s", SEED, "-d", Path(folder, "output"))
            return execute(self.compiled(instrument), *options, *parameters)

    def speed(self, instrument: str, ncount: int) -> Speed:
        few = 1000
        short, long = self.run(instrument, few), self.run(instrument, ncount)
        intensity = float(re.findall(r"psd_I=(\S+)", long.stdout)[0])
        return Speed(mcstas_rays_per_second(few, short, ncount, long), intensity)


def ceiling_speeds(scratch: Path) -> dict[tuple[str, str], Speed]:
    """Builds and runs ceiling.cu, which gives a median of five for each instrument and precision."""
    nvcc = require("nvcc", folder="/usr/local/cuda/bin")
    program = scratch / "ceiling"
    execute(nvcc, "-std=c++20", "-O3", "-arch=native", BENCH / "ceiling.cu", "-o", program)
    rows = re.findall(r"(\w+) (\w+) +(\S+) rays/s +psd (\S+)", execute(program).stdout)
    return {(name, precision): Speed(float(rate), float(psd)) for name, precision, rate, psd in rows}
