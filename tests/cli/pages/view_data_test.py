"""These tests check the outlines, rays and choppers' times that `psim view` puts in a page."""

import json
import os
import re
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pages import component, data_in, monitor, source
from shell import Shell

SHAPELESS = {"Arm", "Progress_bar", "Al_window", "Set_pol", "PolAnalyser_ideal"}
SHAPELESS |= {"MCPL_input", "MCPL_input_once", "MCPL_output"}
WITH_MCSTAS_DATA = {"ISIS_moderator", "ViewModISIS", "Commodus_I3", "SNS_source", "PSD_Detector"}
# The examples of these types give no size.
SIZES = {"Sqw_monitor": "radius = 1\nyheight = 1", "Source_4PI": "radius = 0.01", "Shape": "radius = 0.01"}
AHEAD = "at = [0, 0, 1]"


def viewed(shell: Shell, instrument: str, options: str = "") -> dict[str, Any]:
    shell.write("a.toml", instrument)
    shell.must(f"psim view a.toml {options} -o page.html --force")
    return data_in(shell.folder / "page.html")


def points_of(line: Any) -> Any:
    """Returns rows of x, y, z and then the offset from the beam."""
    return line.reshape(-1, 6)


def test_every_type_has_an_outline_or_is_a_marker(shell: Shell) -> None:
    types = json.loads(shell.must("psim components --json"))
    shell.write("b.toml", source() + component("out", "MCPL_output", "filename = 'guide_exit.mcpl.gz'"))
    lacking = set() if "MCSTAS" in os.environ else set(WITH_MCSTAS_DATA)
    if shell.run("psim run b.toml -n 10").returncode != 0:
        lacking |= {"MCPL_input", "MCPL_input_once", "MCPL_output"}
    if "without NCrystal" in shell.run("psim check laue").stderr:
        lacking |= {"NCrystal_sample"}
    assert not lacking or os.environ.get("CI") != "true"
    # Union's types work only together, as in the next test.
    shown = [
        name for name in types if name not in lacking and not re.search("^Union_|_process$|_surface$", name)
    ]
    for group in (["MCPL_input_once"], [name for name in shown if name != "MCPL_input_once"]):
        names = sorted(set(group) - lacking, key=lambda name: (name != "MCPL_input", shown.index(name)))
        parts = [component(f"a_{n}", n, f"{AHEAD}\n{types[n]['example']}\n{SIZES.get(n, '')}") for n in names]
        text = "[instrument]\nuservars = ['vix', 'viy', 'viz']\n" + "".join(parts) + component("end", "Arm")
        for drawn in viewed(shell, text, "--rays 0")["components"]:
            assert (drawn["lines"] == []) == (drawn["type"] in SHAPELESS), drawn["type"]
            if drawn["lines"]:
                corners = np.concatenate([points_of(line) for line in drawn["lines"]])
                assert np.isfinite(corners).all(), drawn["type"]
                assert np.count_nonzero(np.ptp(corners[:, :3], axis=0)) >= 2, drawn["type"]


def test_each_volume_is_drawn_at_its_size(shell: Shell) -> None:
    faces = "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"
    shell.write("corner.off", f"OFF\n4 4 0\n0 0 0\n20 0 0\n0 20 0\n0 0 20\n{faces}")
    sizes = {
        "box": "xwidth = 0.01\nyheight = 0.02\nzdepth = 0.03",
        "cylinder": "radius = 0.005\nyheight = 0.02",
        "sphere": "radius = 0.01",
        "cone": "radius_bottom = 0.005\nyheight = 0.02",
        "mesh": "filename = 'corner.off'",
    }
    volumes = "".join(
        component(shape, f"Union_{shape}", f"{AHEAD}\nmaterial_string = 'Vacuum'\n{size}")
        for shape, size in sizes.items()
    )
    page = viewed(shell, source() + volumes + component("master", "Union_master"), "--rays 0")
    lines = {drawn["name"]: drawn["lines"] for drawn in page["components"]}
    assert lines["master"] == []
    for shape in sizes:
        heights = np.concatenate([points_of(line)[:, 1] for line in lines[shape]])
        assert np.ptp(heights) == pytest.approx(0.02, rel=1e-3), shape


@pytest.mark.parametrize("gravity", ["--gravity", "--no-gravity"])
def test_reflections_lead_to_where_each_guide_leaves_the_ray(shell: Shell, gravity: str) -> None:
    ellipse = "xwidth = 0.02 | yheight = 0.02 | linxw = 1 | loutxw = 1 | linyh = 2 | loutyh = 1"
    guides = [
        ("Guide", "w1 = 0.02 | h1 = 0.02 | w2 = 0.015 | h2 = 0.03"),
        ("Guide_gravity", "w1 = 0.02 | h1 = 0.02 | nslit = 3 | nhslit = 2"),
        ("Bender", "w = 0.02 | h = 0.02 | r = 500 | k = 2"),
        ("Elliptic_guide_gravity", ellipse),
        (
            "Guide_tapering",
            "option = 'elliptical' | w1 = 0.02 | h1 = 0.02 | linw = 1 | loutw = 1 | segno = 9",
        ),
        ("Guide_curved", "w1 = 0.02 | h1 = 0.02 | curvature = -300"),
    ]
    for kind, keys in guides:
        end = component("end", "Monitor", "at = [0, 0, 8.1] | xwidth = 1")
        data = viewed(shell, source() + component("guide", kind, f"{AHEAD} | l = 8 | {keys}") + end, gravity)
        assert len(data["arriving"]) == 40
        assert [ray["straightGuides"] for ray in data["arriving"]] == [[]] * 40, kind
        within = np.concatenate([points_of(ray["points"])[ray["links"] == 1] for ray in data["arriving"]])
        walls = np.concatenate([points_of(line) for line in data["components"][1]["lines"]])
        assert len(within) > 3 * 40, kind
        # A bend's axis is drawn in chords of 0.5 m, which are up to 0.104 mm off.
        assert np.all(np.abs(within[:, 3:5]) <= np.abs(walls[:, 3:5]).max(axis=0) + 2e-4), kind
        if kind == "Guide_curved":
            assert walls[:, 0].min() == pytest.approx(-(8**2) / 600 - 0.01, abs=1e-4)
            assert_allclose(np.abs(walls[:, 3]), 0.01, atol=2e-4)


def test_wavy_walls_are_owned_up_to(shell: Shell) -> None:
    guide = component("guide", "Guide_gravity", f"{AHEAD} | w1 = 0.02 | h1 = 0.02 | l = 8 | wavy = 0.1")
    assert any(ray["straightGuides"] == [1] for ray in viewed(shell, source() + guide)["arriving"])


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("DiskChopper", "theta_0 = 20 | nu = 130 | delay = 1e-3"),
        ("DiskChopper", "xwidth = 0.1 | nu = -130 | phase = 50 | nslit = 2"),
        ("DiskChopper", "theta_0 = 20 | nu = 130 | at = [0.2, 0.2, 1]"),
        ("DiskChopper", "theta_0 = 20 | nu = 130 | delay = 1e-3 | isfirst = true"),
        ("MultiDiskChopper", "slit_center = '10;100' | nu = -170 | phase = 30 | delay = 2e-4"),
        ("MultiDiskChopper", "nu = 170 | delta_y = 0.3 | at = [0.1, -0.1, 1]"),
        ("FermiChopper", "nu = 90 | w = 0.002 | nslit = 20 | phase = 40 | at = [0.001, 0, 1]"),
        ("FermiChopper", "nu = -90 | w = 0.002 | nslit = 20 | zero_time = 2 | at = [0.001, 0, 1]"),
        ("Vertical_T0a", "len = 0.2 | w1 = 0.05 | w2 = 0.06 | ymin = -1 | ymax = 1 | nu = 60 | tc = 1e-3"),
    ],
)
def test_a_thin_beam_passes_when_the_chopper_is_drawn_open(shell: Shell, kind: str, keys: str) -> None:
    beam = source("extend = 'x = y = vx = vy = 0; t = 0.1 * rand01();'")
    chopper = component("chopper", kind, keys if "at =" in keys else f"{keys} | {AHEAD}")
    data = viewed(
        shell, beam + chopper + monitor("end", "x", "at = [0, 0, 2] | relative = 'source'"), "--rays 200"
    )
    gate = data["components"][1]["gate"]
    assert gate["margin"] < 1e-9
    times = np.array(
        [np.interp(gate["distance"], ray["distances"], ray["times"]) for ray in data["arriving"]]
    )
    for opening in gate["openings"]:
        off = (times - opening["centre"] + gate["period"] / 2) % gate["period"] - gate["period"] / 2
        assert np.ptp(off[np.abs(off) <= opening["width"] / 2]) > 0.6 * opening["width"]
    for ray in data["arriving"]:
        assert_allclose(
            np.diff(ray["distances"]) / np.diff(ray["times"]), 3956.034 / ray["wavelength"], rtol=1e-5
        )


def test_rare_rays_are_found_and_followed_to_a_monitor_that_restores_them(shell: Shell) -> None:
    sieve = component("sieve", "Arm", "extend = 'if (_uid % 100000 != 99999) ABSORB;'")
    data = viewed(shell, source() + sieve + monitor("end", "x", AHEAD), "--rays 4 -n 4e5 --max-time 1h")
    assert sorted(ray["source"] for ray in data["arriving"]) == [99999, 199999, 299999, 399999]
    assert [ray["source"] for ray in data["lost"]] == [0, 1]
    assert_allclose([points_of(ray["points"])[-1, 2] for ray in data["arriving"]], 1)
    assert data["warning"] == ""


def test_a_blocked_beam_is_reported(shell: Shell) -> None:
    shell.write("a.toml", source() + component("stop", "Beamstop", AHEAD) + monitor("end", "x", AHEAD))
    ending = shell.run("psim view a.toml -n 1000 -o page.html")
    assert ending.returncode == 0
    assert "None of 1000 source rays reaches 'end'. The furthest get to 'source'." in ending.stderr


def test_rays_are_drawn_by_weight_and_copies_follow_their_ancestors(shell: Shell) -> None:
    beam = source("extend = 'if (_uid % 2 == 1) p *= 1e-9;'")
    turn = "split = 7 | extend = 'PROP_Z0; vx = vz * 0.01 * randpm1();'"
    parts = [component(name, "Arm", f"{AHEAD} | {turn}") for name in ("first", "second")]
    data = viewed(shell, beam + "".join(parts) + monitor("end", "x", AHEAD))
    assert {ray["source"] % 2 for ray in data["arriving"]} == {0}
    for ray in data["arriving"]:
        assert_allclose(points_of(ray["points"])[:, 2], [0, 1, 2, 3], atol=1e-9)


def test_the_beams_axis_turns_with_a_triple_axis(shell: Shell) -> None:
    shell.must("psim view triple_axis -o page.html")
    data = data_in(shell.folder / "page.html")
    shaped = [each for each in data["components"] if each["lines"] and not each["isOff"]]
    assert all(each["isStretched"] for each in shaped)
    assert_allclose([points_of(each["middle"])[0, 3:] for each in shaped], 0, atol=1e-9)
    steps = np.linalg.norm(np.diff([each["at"] for each in shaped], axis=0), axis=1)
    assert_allclose(np.diff([each["distance"] for each in shaped]), steps, atol=1e-9)


def test_rays_are_typical_of_the_intensity(shell: Shell) -> None:
    """Half the rays are short, and carry a fifth of the intensity. A split gives them most of the copies."""
    beam = source("extend = 'if (vz > 3956.034 / 5) p /= 4;'")
    copies = component(
        "copies",
        "Arm",
        "split = 9 | extend = 'if (vz < 3956.034 / 5) { if (rand01() > 0.1) ABSORB; p *= 10; }'",
    )
    rays = viewed(shell, beam + copies + monitor("end", "x", AHEAD), "--rays 400")["arriving"]
    assert np.mean([ray["wavelength"] < 5 for ray in rays]) == pytest.approx(0.2, abs=4 * np.sqrt(0.16 / 400))


def test_rays_end_on_the_goal_and_branches_have_their_own_distances(shell: Shell) -> None:
    sides = "extend = 'x = y = z = vy = 0; vz = 500; vx = _uid % 10 ? vz : -vz;'"
    parts = source() + component("fork", "Incoherent", f"{AHEAD} | radius = 0.001 | {sides}")
    for name, sign, length in (("left", 1, 30), ("right", -1, 4)):
        parts += component(f"{name}_arm", "Arm", f"relative = 'fork' | rotated = [0, {45 * sign}, 0]")
        parts += monitor(name, "x", f"at = [0, 0, {length}] | when = 'vx * vx < 1'")
    for options, end in (("", -4), ("--goal left", 30)):
        data = viewed(shell, parts, options)
        assert_allclose([points_of(ray["points"])[-1, 0] for ray in data["arriving"]], end / np.sqrt(2))
    shell.must("psim run a.toml -n 100 --losses && psim plot a.nxs -o plot.html")
    for page in (data, data_in(shell.folder / "plot.html")["files"][0]):
        distances = {each["name"]: each["distance"] for each in page["components"]}
        assert (distances["left"], distances["right"]) == pytest.approx((31, 5))
    assert "Did you mean 'left'" in shell.refusal("psim view a.toml --goal lefd -o other.html")
