"""These tests compare the numbers that `psim plot` puts in a page with those in the output file."""

from typing import Any

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pages import component, data_in, monitor, source
from shell import Shell

AHEAD = "at = [0, 0, 1]"
SCATTERER = component("sample", "Arm", f"{AHEAD} | split = 20 | extend = 'PROP_Z0; vx = randnorm(); vy = 0;'")


def plotted(shell: Shell, arguments: str) -> dict[str, Any]:
    """Returns the histograms of the first file, by the names of their monitors."""
    shell.must(f"psim plot {arguments} -o page.html --force")
    monitors = data_in(shell.folder / "page.html")["files"][0]["monitors"]
    return {each["name"]: each["histograms"] for each in monitors}


@pytest.mark.parametrize("bins", [300, 211])
def test_merged_bins_are_those_of_a_coarser_monitor(shell: Shell, bins: int) -> None:
    merged = 3
    coarse = -(-bins // merged)
    top = -0.012 + 0.024 * coarse * merged / bins

    def image(count: int, high: float, more: str = "") -> str:
        return f"x limits=[-0.012 {high}] bins={count} y limits=[-0.012 {high}] bins={count} {more}"

    for kind in ("", "signal=lambda"):
        fine = monitor("fine", image(bins, 0.012, kind), AHEAD)
        shell.write("a.toml", source() + fine + monitor("coarse", image(coarse, top, kind)))
        shell.must("psim run a.toml -n 5e4 -o a.nxs --force")
        [frame] = plotted(shell, "a.nxs --monitor fine --max-bins 10400")["fine"][0]["frames"]
        assert [axis["merged"] for axis in frame["axes"]] == [merged, merged]
        assert not frame["errorsMayBeLow"]
        with h5py.File(shell.folder / "a.nxs") as file:
            expected = file["entry/coarse"]
            assert_array_equal(frame["rays"], expected["rays"][()].ravel())
            assert_allclose(np.nan_to_num(frame["values"]), expected["intensity"][()].ravel(), rtol=1e-9)
            many = frame["rays"] > 5  # The error of a mean of few rays is a difference of nearly equal sums.
            assert_allclose(frame["errors"][many], expected["intensity_errors"][()].ravel()[many], rtol=1e-6)
        assert np.isnan(frame["values"]).any() == bool(kind)


def test_merging_after_a_split_is_marked(shell: Shell) -> None:
    shell.write("a.toml", source() + SCATTERER + monitor("image", "x bins=100 y bins=100", AHEAD))
    shell.must("psim run a.toml -n 1e3 -o a.nxs")
    assert plotted(shell, "a.nxs --max-bins 2600")["image"][0]["frames"][0]["errorsMayBeLow"]
    assert not plotted(shell, "a.nxs")["image"][0]["frames"][0]["errorsMayBeLow"]


def test_events_of_one_source_ray_are_added_before_squaring(shell: Shell) -> None:
    hits = monitor("hits", "list all x y lambda", AHEAD)
    shell.write("a.toml", "[parameters]\nk = 1\n" + source() + SCATTERER + hits)
    shell.must("psim sweep a.toml k=1,2 -n 2e3 --threads 2 -o a.nxs")
    histograms = plotted(shell, "a.nxs")["hits"]
    assert len(histograms) == 6
    with h5py.File(shell.folder / "a.nxs") as file:
        rows = {name: column[()] for name, column in file["entry/hits"].items()}
    for frame in (frame for histogram in histograms for frame in histogram["frames"]):
        mine = rows["point"] == frame["point"]
        bins = np.zeros(mine.sum(), dtype=int)
        for axis in frame["axes"]:
            place = (rows[axis["name"]][mine] - axis["low"]) / (axis["high"] - axis["low"])
            bins = bins * axis["bins"] + np.minimum(place * axis["bins"], axis["bins"] - 1).astype(int)
        assert mine.sum() > 3e4
        size = len(frame["values"])
        pairs, pair_of_row = np.unique(rows["ray_id"][mine] * size + bins, return_inverse=True)
        by_ray = np.bincount(pair_of_row, rows["intensity"][mine])
        sums, squares = (np.bincount(pairs % size, weights, size) for weights in (by_ray, by_ray**2))
        assert_array_equal(frame["rays"], np.bincount(bins, minlength=size))
        assert_allclose(frame["values"], sums, rtol=1e-9)
        assert_allclose(frame["errors"], np.sqrt(squares - sums**2 / 2e3), rtol=1e-9)
        assert not frame["errorsMayBeLow"]


def test_rays_of_merged_seeds_are_told_apart(shell: Shell) -> None:
    hits = monitor("hits", "list all user1", f"{AHEAD} | user1 = 'fixed'")
    shell.write("a.toml", "[instrument]\nuservars = ['fixed']\n" + source() + SCATTERER + hits)
    shell.must("for s in 1 2 3; do psim run a.toml -n 200 -s $s -o $s.nxs; done; psim merge ?.nxs -o sum.nxs")
    [frame] = plotted(shell, "sum.nxs")["hits"][0]["frames"]
    with h5py.File(shell.folder / "sum.nxs") as file:
        assert_allclose(frame["errors"], [file["entry/hits/total_intensity_errors"][()]], rtol=1e-6)


def test_whole_numbers_constants_and_infinities_in_a_list(shell: Shell) -> None:
    script = "extend = 'fixed = 7; wild = _uid % 4 == 0 ? 1e308 * (10 + _uid) : _uid;'"
    hits = monitor(
        "hits", "list all x bins=1000 pixel user1 user2", f"{AHEAD} | user1 = 'fixed' | user2 = 'wild'"
    )
    shell.write("a.toml", "[instrument]\nuservars = ['fixed', 'wild']\n" + source(script) + hits)
    shell.must("psim run a.toml -n 1000 -o a.nxs")
    frames = {each["name"]: each["frames"][0] for each in plotted(shell, "a.nxs")["hits"]}
    fixed, wild = frames["fixed"], frames["wild"]
    [axis] = next(frame for name, frame in frames.items() if name.startswith("pixel"))["axes"]
    assert axis["low"] % 1 == 0.5
    assert (axis["high"] - axis["low"]) / axis["bins"] == 4  # The beam is 667 pixels wide.
    assert_array_equal(fixed["rays"], [1000])
    assert wild["rays"].sum() == 750
    assert wild["shareOutside"] == pytest.approx(0.25, rel=1e-3)


def test_a_checkpoint_shows_the_events_beside_it(shell: Shell) -> None:
    shell.write("a.toml", source() + monitor("hits", "list all x", f"{AHEAD} | when = '_uid % 1000 == 0'"))
    assert shell.run("psim run a.toml -n 1e15 --max-time 0.2s --backend cpu -o a.nxs").returncode == 75
    [frame] = plotted(shell, "a.nxs")["hits"][0]["frames"]
    with h5py.File(shell.folder / "a.nxs") as file:
        assert frame["rays"].sum() == file["entry/hits/total_rays"][()] > 0


def test_a_long_sweep_keeps_its_totals_and_its_small_monitors(shell: Shell) -> None:
    monitors = monitor("curve", "x bins=10", AHEAD) + monitor("image", "x bins=100 y bins=100")
    shell.write("a.toml", "[parameters]\nk = 1\n" + source() + monitors)
    shell.must("psim sweep a.toml k=1:40:40 -n 10 -o a.nxs")
    histograms = plotted(shell, "a.nxs --max-bins 2e4")
    assert len(histograms["curve"][0]["frames"]) == 40
    frames = histograms["image"][0]["frames"]
    assert [frame["point"] for frame in frames] == [0, 6, 13, 19, 26, 32, 39]
    assert {len(frame["values"]) for frame in frames} == {2500}
    totals = data_in(shell.folder / "page.html")["files"][0]["monitors"][1]["totals"]
    assert_array_equal(totals["rays"], [10] * 40)


def test_what_stands_beside_the_beam_adds_no_distance(shell: Shell) -> None:
    aside = "".join(
        component(f"a_{kind}", kind, f"at = [7, 0, 0] | relative = 'source' | {keys}")
        for kind, keys in (("Arm", ""), ("Shape", "radius = 0.01"))
    )
    window = component("window", "Al_window", f"{AHEAD} | relative = 'source'")
    shell.write("a.toml", source() + aside + window + monitor("end", "x", AHEAD))
    shell.must("psim run a.toml -n 10 -o a.nxs; psim plot a.nxs -o page.html")
    components = data_in(shell.folder / "page.html")["files"][0]["components"]
    assert [each["distance"] for each in components] == [0, 0, 0, 1, 2]


def test_bad_input_leaves_no_page(shell: Shell) -> None:
    shell.write("a.toml", source() + monitor("curve", "x bins=10", AHEAD))
    shell.must("psim run a.toml -n 10 -o a.nxs; head -c 9000 a.nxs > cut.nxs; touch empty.nxs")
    h5py.File(shell.folder / "foreign.nxs", "w").close()
    for name in ("cut.nxs", "empty.nxs", "foreign.nxs", "a.toml", "absent.nxs"):
        assert f"error: {name}: " in shell.refusal(f"psim plot a.nxs {name} -o page.html")
    assert "Did you mean 'curve'?" in shell.refusal("psim plot a.nxs --monitor curv -o page.html")
    assert "no files" in shell.refusal("psim plot -o page.html")
    assert "NAME.html" in shell.refusal("psim plot a.nxs -o a.nxs --force")
    assert list(shell.folder.glob("page*")) == []


@pytest.mark.parametrize("command", ["plot a.nxs", "view a.toml"])
def test_only_the_command_line_can_replace_a_page(shell: Shell, command: str) -> None:
    shell.write("a.toml", "[run]\nforce = true\noutput = 'a.nxs'\n" + source())
    page = shell.write("page.html", "mine")
    assert "--force" in shell.refusal(f"psim run a.toml -n 10; psim {command} -o page.html")
    assert page.read_text() == "mine"
    shell.must(f"psim {command} -o page.html --force")
    assert "Licensed under the MIT license" in page.read_text()
