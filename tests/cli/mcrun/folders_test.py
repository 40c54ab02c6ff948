"""These tests compare the folders of `psim mcrun` with those of McStas's own mcrun."""

import re
from pathlib import Path

import numpy as np
import pytest
from mccode import MONITORS, example, example_parameters, headers_in, numbers_in, run_mcstas, without_time
from numpy.testing import assert_allclose
from shell import Shell

EXAMPLES = [
    "BNL_H8",
    "ILL_H142",
    "ISIS_TS1_Brilliance",
    "Test_Fermi",
    "Test_Monitor_nD",
    "Test_Pol_Mirror",
    "Tomography",
    "templateLaue",
    "Test_TasReso",
    "templateTAS",
]
# These fields hold results, or the time.
VARYING = {"Date", "values", "statistics", "signal"}


def settled_by_chance(header: dict[str, str], instrument: Path) -> bool:
    """Returns whether the limits come from the rays, or are those that McStas shifts by half a ring."""
    text = instrument.read_text(errors="replace")
    component = re.search(rf"COMPONENT\s+{header['component']}\s*=(.*?)\bAT\b", text, re.DOTALL)
    return component is None or bool(re.search("auto|COPY|PSD_monitor_rad", component[1]))


@pytest.mark.parametrize("name", [*EXAMPLES, "monitors"])
def test_names_headers_units_and_bins_are_mcstass(shell: Shell, name: str) -> None:
    instrument = example(name) if name in EXAMPLES else MONITORS
    words = ["-n", "1e4", *example_parameters(instrument)]
    theirs, ours = shell.folder / "theirs", shell.folder / "ours"
    printed = run_mcstas(instrument, theirs, *words)
    own = shell.must(f"psim mcrun '{instrument}' -s 1 -d ours {' '.join(words)}")

    def files_in(folder: Path) -> set[str]:
        return {without_time(path.name) for path in folder.iterdir() if path.suffix != ".c"}

    def lines_in(text: str) -> list[str]:
        lines = re.findall(r"^(?:Detector|Events):.*", without_time(text), re.MULTILINE)
        return [re.sub(r"=\S+", "=", line) for line in lines]

    assert files_in(ours) == files_in(theirs)
    assert lines_in(own) == lines_in(printed)
    for a, b in zip(headers_in(theirs), headers_in(ours), strict=True):
        assert list(a) == list(b)
        tables = [
            np.loadtxt(folder / header["filename"], ndmin=2) for folder, header in ((theirs, a), (ours, b))
        ]
        is_list = a["type"].startswith("list")
        if a["component"] != "lone_bin":  # McStas names three columns for it, and writes one.
            assert tables[0].shape[is_list:] == tables[1].shape[is_list:], a["filename"]
        has_own_limits = is_list or a["type"] == "array_0d" or settled_by_chance(a, instrument)
        if a["type"].startswith("array_1d") and not has_own_limits:
            assert_allclose(tables[1][:, 0], tables[0][:, 0], rtol=1e-8, atol=1e-12)
        for key in a.keys() - VARYING - ({"type"} if is_list else set()):
            if key == "position" or (key.endswith("limits") and not has_own_limits):
                assert_allclose(numbers_in(b[key]), numbers_in(a[key]), rtol=2e-5, atol=1e-9, err_msg=key)
            elif not key.endswith("limits"):
                assert without_time(b[key]) == without_time(a[key]).replace("Ierr", "I_err"), key


def test_each_bin_lies_where_mcstas_has_it(shell: Shell) -> None:
    """The monitors stand off the beam's axis, so an image that is turned or mirrored differs."""
    run_mcstas(MONITORS, shell.folder / "theirs", "-n", "1e5")
    shell.must(f"psim mcrun '{MONITORS}' -s 1 -n 1e5 -d ours")
    for a, b in zip(*(headers_in(shell.folder / name) for name in ("theirs", "ours")), strict=True):
        if not a["type"].startswith(("array_1d", "array_2d")) or a["component"] in ("mean_spin", "spins"):
            continue
        tables = [
            np.loadtxt(shell.folder / name / header["filename"])
            for name, header in (("theirs", a), ("ours", b))
        ]
        parts = [table.T[1:] if "1d" in a["type"] else np.split(table, 3) for table in tables]
        (value, error, rays), (own_value, own_error, own_rays) = parts
        is_sound = np.minimum(rays, own_rays) >= 100
        assert is_sound.any(), a["filename"]
        assert (abs(value - own_value) <= 5 * np.hypot(error, own_error))[is_sound].all(), a["filename"]
        assert (abs(rays - own_rays) < 100)[~is_sound].all(), a["filename"]
