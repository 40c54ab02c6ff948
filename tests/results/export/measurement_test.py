"""A virtual measurement has Poisson's statistics, or is refused."""

import re

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pages import component, monitor, source
from shell import Shell


def instrument(split: int = 1) -> str:
    """The intensity is 1000 a second, from rays whose weights differ tenfold. A fifth of them get through."""
    beam = source(
        "extend = 'p = (_uid % 2 ? 10 : 1) * 5000 / 5.5 / mcget_ncount(); if (rand01() > 0.2) ABSORB;'"
    )
    beam += component(
        "copies", "Arm", f"split = {split} | extend = 'PROP_DT(1e-6 * rand01()); vz *= 1 + rand01();'"
    )
    wavelengths = "lambda limits=[0 10] bins=50"
    parts = monitor("spectrum", wavelengths, "at = [0, 0, 1]") + monitor("hits", f"list all {wavelengths}")
    return "[parameters]\nrepeat = 0\n" + beam + parts + monitor("mean", "x signal=lambda")


@pytest.mark.parametrize("split", [1, 3])
def test_counts_scatter_as_poissons_even_near_the_limit(shell: Shell, split: int) -> None:
    shell.write("a.toml", instrument(split))
    ncount = 11000 if split == 1 else 50000
    shell.must(f"psim sweep a.toml repeat=1:400:400 -n {ncount} && psim export a.nxs --counts 1s")
    with h5py.File(shell.folder / "a_counts.nxs") as file, h5py.File(shell.folder / "a.nxs") as simulated:
        spectrum, hits = file["entry/spectrum"], file["entry/hits"]
        expected = simulated["entry/spectrum/intensity"][()].mean(axis=0)
        assert "mean" not in file["entry"]
        assert spectrum["intensity"].attrs["units"] == "counts"
        assert_array_equal(spectrum["intensity"], spectrum["rays"])
        assert spectrum["intensity_errors"][()] ** 2 == pytest.approx(spectrum["rays"][()])
        assert set(hits["intensity"][()]) == {1}
        assert len(set(zip(hits["point"][()], hits["ray_id"][()], strict=True))) == len(hits["point"])
        binned = np.histogram2d(hits["point"], hits["wavelength"], [400, 50], [[0, 400], [0, 10]])[0]
        for counts in (spectrum["intensity"][()], binned):
            totals = counts.sum(axis=1)
            assert totals.mean() == pytest.approx(1000, abs=4 * np.sqrt(1000 / 400))
            assert totals.var() == pytest.approx(1000, rel=4 * np.sqrt(2 / 400))
            filled = expected > 5
            pulls = (counts[:, filled] - expected[filled]) ** 2 / expected[filled]
            assert pulls.mean() == pytest.approx(1, abs=4 * np.sqrt(2 / pulls.size))


def test_a_refusal_names_enough_rays(shell: Shell) -> None:
    shell.write("a.toml", instrument())
    shell.must("psim run a.toml -n 1e4")
    message = shell.refusal("psim export a.nxs --counts 1min")
    needed = max(float(rays) for rays in re.findall(r"needs -n (\S+)", message))
    assert 60 * 10 * 5000 / 5.5 < needed < 2e6
    assert not (shell.folder / "a_counts.nxs").exists()
    shell.must(
        f"psim export a.nxs --counts {re.findall(r'enough for ([0-9.]+) s', message)[0]}s -o short.nxs"
    )
    shell.must(f"psim run a.toml -n {needed} --force && psim export a.nxs --counts 1min --monitor hits")
    assert "virtual measurement" in shell.refusal("psim merge a_counts.nxs -o sum.nxs")
    assert "virtual measurement" in shell.refusal("psim run a.toml -o short.nxs --resume")
    assert "does not count particles" in shell.refusal(
        "psim export a.nxs --counts 1s --monitor mean -o b.nxs"
    )
    shell.must("psim export a.nxs --counts 1s --to mccode -o text && psim plot short.nxs -o short.html")
