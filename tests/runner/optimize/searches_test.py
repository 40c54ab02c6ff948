"""These tests search and fit as a user does, on instruments whose answers are known."""

import json
from typing import Any

import h5py
import numpy as np
import pytest
from shell import Shell

# A Gaussian line of 1000 n/s, of which a slit passes a share that is its width over 2 cm.
LINE = """
[parameters]
centre = 4.0
spread = 0.3
width = 0.02
blades = { default = 3, type = "int" }
[variables]
area = "width * blades"
[[component]]
name = "beam"
type = "Arm"
extend = "x = 0.01 * randpm1(); vz = 2 * PI * K2V / (centre + spread * randnorm()); p *= 1000;"
[[component]]
name = "slit"
type = "Slit"
at = [0, 0, 1]
xwidth = "width"
yheight = 1
[[component]]
name = "spectrum"
type = "L_monitor"
at = [0, 0, 1]
xwidth = 1
yheight = 1
Lmin = 3.4
Lmax = 4.6
nL = 12
"""


def search(shell: Shell, arguments: str) -> Any:
    shell.write("a.toml", LINE)
    return json.loads(shell.must(f"psim optimize a.toml {arguments} --force --json"))["optimization"]


def test_a_condition_on_variables_is_never_traced_broken(shell: Shell) -> None:
    merit = "--maximize 'spectrum * sqrt(blades - 1.5)' --subject-to 'area <= 0.024'"
    found = search(shell, f"width=0.001:0.02 blades=2:9 {merit} -n 1000")
    # Along the condition, the merit goes as sqrt(blades - 1.5) / blades.
    assert found["best"] == {"width": pytest.approx(0.008, rel=0.003), "blades": 3}
    assert found["ranges"]["blades"] == [3, 3]
    assert found["ranges"]["width"] == pytest.approx([0.00792, 0.008], abs=4e-5)
    exact = 954.5 * found["best"]["width"] / 0.02 * np.sqrt(1.5)
    assert abs(found["merit"] - exact) < 4.5 * found["merit_error"] < 0.03 * exact
    with h5py.File(shell.folder / "a.nxs") as file:
        stored = file["entry/provenance/optimization"]
        assert np.all(stored["parameters/width"][:] * stored["parameters/blades"][:] <= 0.024)
        assert stored["ncount"][0] == 1000 < stored["ncount"][-1]
        assert stored["merit"][stored["best"][()]] == found["merit"]


def test_a_condition_on_a_monitor(shell: Shell) -> None:
    merit = "--minimize width --subject-to 'spectrum >= 477.25'"
    found = search(shell, f"width=0.001:0.02 {merit} -n 1e4 --max-ncount 4e5")
    assert 0.01 <= found["best"]["width"] < 0.0101
    impossible = "--minimize width --subject-to 'spectrum >= 2000' -n 100 --trials 30 --force"
    assert "miss the condition" in shell.must(f"psim optimize a.toml width=0.001:0.02 {impossible} 2>&1")


@pytest.mark.parametrize("data", ["data.nxs", "counts.nxs", "table/spectrum.csv"])
def test_a_fit_recovers_its_parameters(shell: Shell, data: str) -> None:
    shell.write("a.toml", LINE)
    truth = "psim run a.toml centre=4.05 spread=0.25 -s 7"
    shell.must(f"{truth} -n 2000 -o data.nxs && psim export data.nxs --to csv -o table")
    shell.must(f"{truth} -n 1e5 -o long.nxs && psim export long.nxs --counts 2s -o counts.nxs")
    found = search(shell, f"centre=3.8:4.3 spread=0.1:0.5 --minimize 'chi2(spectrum, \"{data}\")' -n 5000")

    # The mean of N normal numbers has the error spread / sqrt(N). The tails that the monitor misses, and the
    # model's own noise, add a little to that.
    assert 1 < found["errors"]["centre"] / (0.25 / np.sqrt(2000)) < 1.4
    for name, value in (("centre", 4.05), ("spread", 0.25)):
        assert abs(found["best"][name] - value) < 3 * found["errors"][name]


def test_trials_do_not_flood_the_terminal(shell: Shell) -> None:
    shell.write("a.toml", "[instrument]\nsetup = 'printf(\"built\");'" + LINE)
    said = shell.must("psim optimize a.toml width=-0.01:0.01 --maximize spectrum -n 100 --trials 80 2>&1")
    assert said.count("built") == 2
    assert said.count("warning: in the trial of width=") == 10


def test_a_search_ends_within_its_time_and_can_go_on(shell: Shell) -> None:
    endless = "centre=3:5 spread=0.1:0.5 --maximize 'bins_min(spectrum)' -n 1e5 --max-ncount 1e12"
    first = search(shell, f"{endless} --threads 1 --max-time 2s")
    assert not first["settled"]
    assert first["confirmed_merit"] > 0
    assert search(shell, f"{endless} --max-time 2s --resume")["trials"] > first["trials"]
