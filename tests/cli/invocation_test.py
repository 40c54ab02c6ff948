"""An instrument may be someone else's, so it replaces nothing and writes nowhere else by itself."""

import pytest
from shell import Shell

INSTRUMENT = """
[parameters]
size = 0.1
name = "../beam.mcpl"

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
PARTICLES = '[[component]]\nname = "beam"\ntype = "MCPL_output"\nfilename = {}\n'
COMMANDS = [
    "psim run a.toml",
    "psim sweep a.toml size=0.1,0.2",
    "psim optimize a.toml size=0.1:0.2 --maximize detector --trials 3",
    "psim submit a.toml -n 1e4 --array 2 --dry-run",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_only_the_command_line_replaces_a_file(shell: Shell, command: str) -> None:
    shell.write("a.toml", INSTRUMENT.format(output="result.nxs"))
    shell.must("psim run a.toml")
    before = (shell.folder / "result.nxs").read_bytes()
    assert "`force` in [run] has no effect" in shell.refusal(command)
    assert (shell.folder / "result.nxs").read_bytes() == before
    shell.must(command + " --force")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_output_stays_in_the_current_folder(shell: Shell, command: str) -> None:
    shell.must("mkdir -p mine theirs/sub && ln -s ../mine theirs/link && ln -s ../mine/a.nxs theirs/b.nxs")
    for output in ["../mine/a.nxs", shell.folder / "mine/a.nxs", "sub/../../mine/a.nxs", "link/a.nxs"]:
        shell.write("theirs/a.toml", INSTRUMENT.format(output=output))
        assert "leads out of the current folder" in shell.refusal(f"cd theirs && {command} --force")
    shell.must("cd theirs && psim check a.toml")
    shell.write("theirs/a.toml", INSTRUMENT.format(output="b.nxs"))
    assert "leads out of the current folder" in shell.refusal(f"cd theirs && {command}")
    assert not list((shell.folder / "mine").iterdir())
    shell.must(f"cd theirs && {command} -o ../mine/a.nxs")
    shell.write("theirs/a.toml", INSTRUMENT.format(output="sub/a.nxs"))
    shell.must(f"cd theirs && {command}")


@pytest.mark.parametrize("command", COMMANDS)
def test_particles_stay_in_the_outputs_folder(shell: Shell, command: str) -> None:
    shell.must("mkdir mine theirs && ln -s ../mine theirs/link")
    for name in ["../mine/beam", shell.folder / "mine/beam", "link/beam"]:
        shell.write("theirs/a.toml", INSTRUMENT.format(output="a.nxs") + PARTICLES.format(f'"{name}"'))
        message = shell.refusal(f"cd theirs && {command} --force")
        if "without MCPL" in message:
            pytest.skip("needs MCPL")
        assert "outside the output's folder" in message
    assert not list((shell.folder / "mine").iterdir())


def test_the_command_line_may_allow_another_folder(shell: Shell) -> None:
    shell.must("mkdir mine theirs")
    shell.write("theirs/a.toml", INSTRUMENT.format(output="a.nxs") + PARTICLES.format('{ expr = "name" }'))
    if "without MCPL" in shell.refusal("cd theirs && psim run a.toml"):
        pytest.skip("needs MCPL")
    shell.must("cd theirs && psim run a.toml name=../mine/beam.mcpl && test -e ../mine/beam.mcpl")
    shell.must("cd theirs && psim run a.toml -o b.nxs --allow-writing .. && test -e ../beam.mcpl")
    shell.write("b.toml", INSTRUMENT.format(output="a.nxs").replace("force = true", "allow-writing = '/'"))
    assert "command line" in shell.refusal("psim run b.toml")


def test_scripts_write_no_file(shell: Shell) -> None:
    script = 'FILE* f = fopen("thesis.tex", "w"); fprintf(f, "x"); fclose(f);'
    heading = f"[instrument]\ndialect = 'mcstas'\nsetup = '{script}'\n"
    shell.write("a.toml", heading + INSTRUMENT.format(output="a.nxs"))
    thesis = shell.write("thesis.tex", "precious")
    shell.must("psim run a.toml")
    assert thesis.read_text() == "precious"
