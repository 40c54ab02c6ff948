"""These tests bring McXtrace's files, and X-ray results, through psim as a user does."""

import json
import math
from typing import Any

import h5py
import pytest
from shell import Shell

BEAMLINE = """{header}DEFINE INSTRUMENT beamline(E=10)
TRACE
COMPONENT source = {source} AT (0, 0, 0) ABSOLUTE
{middle}
COMPONENT spectrum = E_monitor(Emin=0, Emax=20, nE=4{keys}) AT (0, 0, 2) ABSOLUTE
END
"""
BOTH = "Source_div(xwidth=0.01, yheight=0.01, focus_aw=1e-3, focus_ah=1e-3, E0=E, dE=1)"
POINT = "Source_pt(focus_xw=0.01, focus_yh=0.01, E0=E, dE=1, randomphase=0)"

FOIL = """DEFINE COMPONENT Foil
SETTING PARAMETERS (depth=0.1)
TRACE %{
  double first, last, before = phi, k = sqrt(kx * kx + ky * ky + kz * kz);
  if (!box_intersect(&first, &last, x, y, z, kx, ky, kz, 1, 1, depth)) {
    RESTORE_XRAY(INDEX_CURRENT_COMP, x, y, z, kx, ky, kz, phi, t, Ex, Ey, Ez, p);
  } else {
    PROP_DL(last);
    if (fabs(phi - before - 1e10 * k * last) > 1e-3 || fabs(t * M_C - last) > 1e-9) ABSORB;
    p *= exp(-(last - first));
    kx *= 1.5, ky *= 1.5, kz *= 1.5;
    Ex = 1;
  }
%}
END
"""


def write_beamline(
    shell: Shell, source: str = BOTH, header: str = "", middle: str = "", keys: str = ""
) -> None:
    shell.write("beamline.instr", BEAMLINE.format(source=source, header=header, middle=middle, keys=keys))


def particle(shell: Shell, options: str = "") -> str:
    heading = shell.must(f"psim run beamline.instr -n 100 --force {options}").splitlines()[0]
    return heading.rsplit(", ", 1)[1]


def totals(shell: Shell, arguments: str) -> Any:
    return json.loads(shell.must(f"psim run {arguments} -n 1e4 --force --json"))["monitors"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "neutrons"),
        ({"source": POINT}, "X-rays"),
        ({"keys": ", restore_xray=1"}, "X-rays"),
        ({"header": "/* McXtrace instrument definition */\n"}, "X-rays"),
        ({"header": "/* A neutron twin of a McXtrace file */\n"}, "neutrons"),
        ({"header": "/* From McXtrace */\n", "keys": ", restore_neutron=1"}, "neutrons"),
        ({"middle": "COMPONENT foil = Foil() AT (0, 0, 1) ABSOLUTE"}, "X-rays"),
    ],
)
def test_a_file_shows_its_particle(shell: Shell, changes: dict[str, str], expected: str) -> None:
    shell.write("Foil.comp", FOIL)
    write_beamline(shell, **changes)
    assert particle(shell) == expected


def test_an_option_chooses_the_particle_where_the_file_allows_it(shell: Shell) -> None:
    write_beamline(shell)
    assert particle(shell, "--particle xray") == "X-rays"
    write_beamline(shell, source=POINT)
    assert "Source_pt is a type for X-rays" in shell.refusal("psim check beamline.instr --particle neutron")
    assert "is for X-rays" in shell.refusal("psim check lab_diffractometer --particle neutron")


def test_a_mixed_instrument_is_refused(shell: Shell) -> None:
    write_beamline(shell, POINT, middle="COMPONENT guide = Guide(w1=1, h1=1, l=1) AT (0, 0, 1) ABSOLUTE")
    message = shell.refusal("psim check beamline.instr")
    assert "beamline.instr:4" in message
    assert "Guide is a type for neutrons, but Source_pt before it is one for X-rays" in message


def test_a_component_of_mcxtrace_sees_the_photon(shell: Shell, monkeypatch: pytest.MonkeyPatch) -> None:
    shell.write("installed/optics/Foil.comp", FOIL)
    monkeypatch.setenv("MCXTRACE", str(shell.folder / "installed"))
    middle = """COMPONENT before = Monitor() AT (0, 0, 0) ABSOLUTE
COMPONENT foil = Foil(depth=0.5) AT (0, 0, 1) ABSOLUTE
COMPONENT after = Monitor_nD(xwidth=1, yheight=1, options="Ex limits=[0.9 1.1] energy limits=[13.5 16.5]")
  AT (0, 0, 1.5) ABSOLUTE"""
    write_beamline(shell, POINT, middle=middle)
    found = totals(shell, "beamline.instr")
    assert found["after"]["rays"] == 10000
    assert found["after"]["intensity"] / found["before"]["intensity"] == pytest.approx(math.exp(-0.5), 1e-4)


def test_mxrun_writes_kiloelectronvolts(shell: Shell) -> None:
    write_beamline(shell)
    shell.must("psim mxrun beamline.instr E=12 -n 1000 -d folder")
    text = (shell.folder / "folder/spectrum.dat").read_text()
    assert "Energy [keV]" in text
    assert [float(line.split()[3]) for line in text.splitlines() if line[0] != "#"] == [0, 0, 1000, 0]


def test_a_result_names_its_particle(shell: Shell) -> None:
    write_beamline(shell, POINT)
    shell.must("psim run beamline.instr -n 100")
    with h5py.File(shell.folder / "beamline.nxs") as file:
        assert file["entry/instrument"].attrs["particle"] == "xray"
        assert file["entry/instrument/source/probe"][()] == b"x-ray"
        assert file["entry/spectrum/energy"].attrs["units"] == "keV"
    assert "X-rays" in shell.must("psim show beamline.nxs")
    script = "import psim; print(psim.load('beamline.instr').run(ncount=100).particle)"
    assert shell.must(f'"$PSIM_NEXUS_PYTHON" -c "{script}"') == "xray\n"


def test_photons_pass_through_an_mcpl_file(shell: Shell) -> None:
    middle = """COMPONENT polariser = Arm() AT (0, 0, 0) ABSOLUTE EXTEND %{ Ey = 1; %}
COMPONENT file = MCPL_output(filename="beam.mcpl", polarisationuse=1) AT (0, 0, 0) ABSOLUTE"""
    write_beamline(shell, POINT, middle=middle)
    written = totals(shell, "beamline.instr")["spectrum"]
    options = "previous Ey limits=[0.9 1.1] energy limits=[9 11]"
    check = f'COMPONENT check = Monitor_nD(options="{options}") AT (0, 0, 0) ABSOLUTE'
    write_beamline(shell, 'MCPL_input(filename="beam.mcpl")', middle=check)
    replayed = totals(shell, "beamline.instr --particle xray -o replay.nxs")
    assert replayed["check"]["intensity"] == pytest.approx(written["intensity"], 1e-6)
    assert "holds only X-rays" in shell.refusal("psim check beamline.instr --particle neutron")


def test_conversions_keep_the_particle_and_the_result(shell: Shell) -> None:
    write_beamline(shell, header="/* McXtrace */\n")
    shell.must("psim convert beamline.instr -o copy.toml; psim convert copy.toml -o copy.instr")
    assert 'particle = "xray"' in (shell.folder / "copy.toml").read_text()
    assert totals(shell, "copy.toml") == totals(shell, "copy.instr") == totals(shell, "beamline.instr")


def test_the_constants_for_x_rays_are_known_wherever_an_expression_stands(shell: Shell) -> None:
    (shell.folder / "lit.toml").write_text(
        "[instrument]\nparticle = 'xray'\n[parameters]\nwave = 5.0\n[variables]\nE = 'wave * K2E'\n"
        "[[component]]\nname = 'source'\ntype = 'Source_div'\nE0 = 'E'\nextend = 'p *= wave;'\n"
        "[[component]]\nname = 'seen'\ntype = 'E_monitor'\nat = [0, 0, 1]\nEmin = 0\nEmax = 20\nnE = 1\n"
    )
    (shell.folder / "suite.toml").write_text("[[case]]\ninstrument = 'lit.toml'\ntotals.seen = 'E * E2K'\n")
    shell.must("psim validate suite.toml; psim convert lit.toml -o lit.instr")
    assert totals(shell, "lit.instr") == totals(shell, "lit.toml")
    shell.must(
        "psim optimize lit.toml wave=1:9 -n 100 --maximize 'E2K * bins_sum(seen * K2E)'"
        " --subject-to 'wave < 8 * E2K' -o best.nxs"
    )
    with h5py.File(shell.folder / "best.nxs") as file:
        assert file["entry/parameters/wave"][()] == pytest.approx(8 * 0.50677, 0.01)
    shell.must("psim mxrun lit.instr -n 100 --optimize wave=1,9 --optimize-eval='d.intensity*E2K' -d search")


def test_an_event_list_in_mcxtraces_format_names_photons(shell: Shell) -> None:
    events = 'Monitor_nD(xwidth=1, yheight=1, options="list all x y", filename="rays")'
    write_beamline(shell, middle=f"COMPONENT events = {events} AT (0, 0, 1) ABSOLUTE")
    shell.must("psim mxrun beamline.instr -n 10 -d folder")
    assert "List of photon events" in shell.must("cat folder/rays*")
