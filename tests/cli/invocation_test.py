"""An instrument may be someone else's, so `force` in its [run] replaces only what psim wrote."""

import json

import h5py
import pytest
from shell import Shell

INSTRUMENT = """
[parameters]
size = 0.1

[run]
ncount = 1e3
output = "{output}"
force = true

[[component]]
name = "source"
type = "Source_simple"
radius = 0.01
lambda0 = 4
dlambda = 1

[[component]]
name = "detector"
type = "Monitor"
at = [0, 0, 1]
xwidth = "size"
"""
PARTICLES = '[[component]]\nname = "beam"\ntype = "MCPL_output"\nfilename = "beam.mcpl"\n'
COMMANDS = [
    "psim run a.toml",
    "psim sweep a.toml size=0.1,0.2",
    "psim optimize a.toml size=0.1:0.2 --maximize detector --trials 3",
    "psim submit a.toml -n 1e4 --array 2 --dry-run",
]


def test_it_replaces_a_result(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT.format(output="result.nxs"))
    shell.must("psim run a.toml && psim run a.toml -s 2")
    assert json.loads(shell.must("psim show result.nxs --json"))["seed"] == 2
    assert "--force" in shell.refusal("psim run a.toml --no-force")


@pytest.mark.parametrize("command", COMMANDS)
def test_any_other_file_takes_the_option(shell: Shell, command: str) -> None:
    shell.write("a.toml", INSTRUMENT.format(output="thesis.tex"))
    thesis = shell.write("thesis.tex", "precious")
    assert "replaces only psim's results" in shell.refusal(command)
    assert thesis.read_text() == "precious"
    shell.must(command + " --force")


def test_measured_data_are_no_result(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT.format(output="measured.nxs"))
    with h5py.File(shell.folder / "measured.nxs", "w") as file:
        file["entry/counts"] = [1, 2]
    assert "--force" in shell.refusal("psim run a.toml")


@pytest.mark.parametrize("command", [*COMMANDS[::2], "psim run a.toml --resume -o new.nxs"])
def test_it_replaces_only_its_own_particles(shell: Shell, command: str) -> None:
    shell.write("a.toml", INSTRUMENT.format(output="result.nxs") + PARTICLES)
    if "without MCPL" in shell.run(command).stderr:
        pytest.skip("needs MCPL")
    shell.must("rm *.nxs && " + command)
    particles = shell.write("beam.mcpl", "precious")
    assert "psim did not write it" in shell.refusal("rm *.nxs && " + command)
    assert particles.read_text() == "precious"
    shell.must(command + " --force")
