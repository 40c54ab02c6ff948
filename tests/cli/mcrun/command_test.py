"""These tests use `psim mcrun` as scripts use McStas's mcrun."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from mccode import headers_in
from numpy.testing import assert_allclose
from shell import BUILD, Shell

INSTRUMENT = """DEFINE INSTRUMENT small(width=0.01, shift=0, int bins=4, string name="spectrum")
TRACE
COMPONENT source = Source_div(xwidth=0.02, yheight=0.02, focus_aw=1e-3, focus_ah=1e-3, lambda0=4, dlambda=1)
  AT (0, 0, 0) ABSOLUTE
COMPONENT slit = Slit(xwidth=width, yheight=0.1) AT (shift, 0, 1) ABSOLUTE
COMPONENT spectrum = L_monitor(Lmin=3, Lmax=5, nL=bins, filename=name) AT (0, 0, 1.1) ABSOLUTE
END
"""


@pytest.fixture(autouse=True)
def instrument(shell: Shell) -> None:
    shell.write("small.instr", INSTRUMENT)


def field(folder: Path, key: str) -> list[str]:
    return re.findall(rf"^ *{key}: (.*)", (folder / "mccode.sim").read_text(), re.MULTILINE)


def with_component(shell: Shell, text: str) -> None:
    shell.write(
        "small.instr", INSTRUMENT.replace("END\n", f"COMPONENT {text} AT (0, 0, 1.2) ABSOLUTE\nEND\n")
    )


def test_each_run_gets_a_seed_and_a_folder_of_its_own(shell: Shell) -> None:
    first, _ = (shell.must(f"{BUILD}/libexec/psim/mcrun -c small -n 1000") for _ in range(2))
    assert re.fullmatch(r'Detector: spectrum_I=\S+ spectrum_ERR=\S+ spectrum_N=\d+ "spectrum.dat"\n', first)
    folders = sorted(path for path in shell.folder.iterdir() if path.is_dir())
    assert [bool(re.fullmatch(r"small_\d{8}_\d{6}(_2)?", folder.name)) for folder in folders] == [True, True]
    assert field(folders[0], "Seed") != field(folders[1], "Seed")
    assert (
        shell.must(f"psim mcrun small.instr -n1000 --seed={field(folders[0], 'Seed')[0]} -d again") == first
    )


def test_nothing_is_replaced_or_left_behind(shell: Shell) -> None:
    shell.write("taken/data.txt", "mine")
    assert "this exists" in shell.refusal("psim mcrun small.instr -d taken")
    assert "no parameter 'widht'" in shell.refusal("psim mcrun small.instr -d new widht=1")
    assert "which is -1" in shell.refusal("psim mcrun small.instr -d new -N 2 width=-1,1")
    assert "Detector:" in shell.must("psim mcrun small.instr -n 100 --no-output-files -d new")
    assert shell.must("psim mcrun small.instr -n 0 -d new") == ""
    assert sorted(path.name for path in shell.folder.iterdir()) == ["small.instr", "taken"]
    shell.must("psim mcrun small.instr -n 100 -d . name=../taken/small.instr")
    assert (shell.folder / "small.instr").read_text() == INSTRUMENT
    assert field(shell.folder, "filename") == ["small_2.instr"]
    assert "this exists" in shell.refusal("psim mcrun small.instr -d .")


@pytest.mark.parametrize("option", ["--autoplot", "--trace=1", "-a", "--meta-list", "--scan_split=2"])
def test_other_options_are_refused_by_name(shell: Shell, option: str) -> None:
    assert f"'{option}'" in shell.refusal(f"psim mcrun small.instr {option}")


def test_options_that_change_no_ray(shell: Shell) -> None:
    plain = shell.must("psim mcrun small.instr -n 1e3 -s -7 -d a")
    more = (
        "-cy --no-cflags --no-trace --mpi 2 --mpi=auto --openacc --funnel --vecsize=128 --gpu_innerloop=2e9"
    )
    assert shell.must(f"psim mcrun -n 5 {more} --format=McCode small.instr -n 1000.5 -s -7 -d b") == plain


def test_a_macro_reaches_the_instrument(shell: Shell) -> None:
    setup = "INITIALIZE\n%{\n#ifdef BINS\nbins = BINS;\n#endif\n%}\nTRACE"
    shell.write("small.instr", INSTRUMENT.replace("TRACE", setup))
    shell.must("psim mcrun small.instr -n 100 --D1=-DBINS=7 -d a")
    assert field(shell.folder / "a", "type") == ["array_1d(7)"]


def test_parameters_from_a_file(shell: Shell) -> None:
    (shell.folder / "values").write_bytes(
        b'\xef\xbb\xbfwidth = 0.02\r\n# bins=9\r\nname="a b"  shift=1e-3\r\n'
    )
    shell.must("psim mcrun small.instr -n 100 -p values -d a shift=0.002")
    assert field(shell.folder / "a", "Param") == ["width=0.02", "shift=0.002", "bins=4", "name=a b"]
    shell.must("psim mcrun small.instr -n 100 -p a/mccode.sim -d b")
    assert field(shell.folder / "b", "Param") == field(shell.folder / "a", "Param")


def test_questions(shell: Shell) -> None:
    assert "  int bins = 4\n  string name = spectrum\n" in shell.must(
        "psim mcrun small.instr --list-parameters"
    )
    assert "Parameters:  width(double) shift(double) bins(int) name(string)" in shell.must(
        "psim mcrun small -i"
    )
    assert shell.must("psim mcrun --showcfg=bindir") == f"{BUILD}/libexec/psim\n"
    shell.write("mcstas/bin/mcstas", "#!/bin/sh\necho real $1").chmod(0o755)
    shell.write("mcstas/share/mcstas/resources/data/a", "")
    alone = f"env -u MCSTAS PATH={BUILD}/libexec/psim:$PWD/mcstas/bin"
    assert (
        shell.must(f"{alone} mcrun --showcfg resourcedir")
        == f"{shell.folder}/mcstas/share/mcstas/resources\n"
    )
    assert shell.must(f"{alone} mcstas -v").startswith("mcstas version 3.")
    assert shell.must(f"{alone} mcstas small.instr") == "real small.instr\n"


@pytest.mark.parametrize(
    ("words", "steps"),
    [
        ("-N 3 width=0.002,0.006 bins=2,6", [[0.002, 2], [0.004, 4], [0.006, 6]]),
        ("-L width=0.004,0.002,0.008 name=a,b,c", [[0.004, 0], [0.002, 1], [0.008, 2]]),
        ("-M -N 2 width=0.002,0.004 shift=0,0.001", [[0.002, 0], [0.004, 0], [0.002, 0.001], [0.004, 0.001]]),
        ("-N 3 width=0.002,0.006 --seeds 10,15", [[0.002, 10], [0.004, 12], [0.006, 15]]),
    ],
)
def test_scans(shell: Shell, words: str, steps: list[list[float]]) -> None:
    shell.must(f"psim mcrun small.instr -n 1e4 -s 1 -d scan {words}")
    table = np.loadtxt(shell.folder / "scan/mccode.dat")
    assert_allclose(table[:, :2], steps)
    per_width = table[:, 2:] / table[:, :1]
    assert (abs(per_width[:, 0] - per_width[:, 0].mean()) < 5 * per_width[:, 1]).all()
    for number, row in enumerate(table):
        (header,) = headers_in(shell.folder / f"scan/{number}")
        assert [float(value) for value in header["values"].split()[:2]] == list(row[2:])


def test_a_scan_in_nexus_has_an_entry_for_each_step_even_if_one_fails(shell: Shell) -> None:
    shell.refusal("psim mcrun small.instr -n 100 -d scan --format NeXus -L width=0.01,0.02,-1")
    with h5py.File(shell.folder / "scan/mccode.h5") as file:
        assert [file[entry]["simulation/Param"].attrs["width"] for entry in file] == [b"0.01", b"0.02"]


def test_faulty_scans(shell: Shell) -> None:
    assert "a scan needs -N" in shell.refusal("psim mcrun small.instr width=1,2")
    assert "nothing is scanned" in shell.refusal("psim mcrun small.instr -N 3 width=1")
    assert "equally many" in shell.refusal("psim mcrun small.instr -L width=1,2 shift=1,2,3")
    assert "whole number" in shell.refusal("psim mcrun small.instr -N 3 bins=1,2")


def test_a_search_ends_with_its_best_point(shell: Shell) -> None:
    search = "psim mcrun small.instr -n 1e4 -s 1 --optimize width=0.02 shift=-0.015,0.01,0.018"
    shell.must(
        f"{search} --optimize-monitor=spectrum --optimize-eval='d.values[0]**2/d.dX' "
        "--optimize-maxiter=30 -d a"
    )
    table = np.loadtxt(shell.folder / "a/mccode.dat")
    assert table[0, 0] == 0.01
    assert len(table) <= 31
    assert abs(table[-1, 0]) < 5e-4
    shell.must(f"{search} --optimize-minimize --optimize-tol=0.01 --optimize-method=nelder-mead -d b")
    assert np.loadtxt(shell.folder / "b/mccode.dat")[-1, 0] > 0.017
    assert "Did you mean 'spectrum'" in shell.refusal(f"{search} --optimize-monitor=spectrun -d c")


def test_mcpl_files_lie_with_their_run(shell: Shell) -> None:
    with_component(shell, 'out = MCPL_output(filename="beam")')
    ending = shell.run("psim mcrun small.instr -n 100 -d scan -N 2 width=0.01,0.02")
    if "without MCPL" in ending.stderr:
        pytest.skip("psim is built without MCPL")
    shell.must("psim sweep small.instr -n 100 width=0.01,0.02 && psim export small.nxs --to mccode")
    for folder in ("scan/1", "small/1"):
        assert {path.name for path in (shell.folder / folder).iterdir()} == {
            "beam.mcpl.gz",
            "mccode.sim",
            "spectrum.dat",
        }


def test_ranks_share_a_scan(shell: Shell) -> None:
    if shutil.which("mpirun") is None:
        pytest.skip("there is no mpirun")
    shell.write("hosts", "localhost slots=2\n")
    scan = "psim mcrun small.instr -n 1e5 -s 5 -N 2 width=0.01,0.02 --backend cpu"
    as_root = (
        "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_hwloc_base_binding_policy=none"
    )
    assert shell.must(f"{as_root} {scan} --mpi=2 --machines=hosts -d two") == shell.must(f"{scan} -d one")
