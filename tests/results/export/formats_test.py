import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pages import component, monitor, source
from shell import ROOT, Shell

STORED = sorted((ROOT / "tests/results/nexus/stored").rglob("*.nxs"))
TURNING = (
    "[instrument]\nsetup = 'struct { double a1; char name[4]; } machine = {2 * angle, \"tas\"};'\n"
    "[parameters]\nangle = { default = 0, unit = 'deg', min = 0 }\nword = 'a'\n"
    "[variables]\nwidth = '0.03 + angle / 100'\n"
    + source()
    + component("arm", "Arm", "rotated = [0, 'angle', 0]")
    + component(
        "image", "PSD_monitor", "at = [0, 0, 1] | xwidth = 'width' | yheight = 0.03 | nx = 3 | ny = 2"
    )
    + monitor("hits", "list all x")
)


def rows_in(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_point_keeps_its_variables_settings_and_places_through_a_merge(shell: Shell) -> None:
    shell.write("a.toml", TURNING)
    sweep = "psim sweep a.toml angle=-1,0.5,0,1 word=a,b,c,d --together -n 100"
    assert shell.run(f"{sweep} --shard 0/2 -o 0.nxs").returncode != 0
    shell.run(f"{sweep} --shard 1/2 -o 1.nxs && psim merge 0.nxs 1.nxs -o a.nxs")
    angles = np.array([np.nan, 0.5, 0, 1])
    with h5py.File(shell.folder / "a.nxs") as file:
        variables, parts = file["entry/instrument/variables"], file["entry/instrument/components"]
        assert_allclose(variables["machine_a1"], 2 * angles)
        assert variables["machine_name"][()] == b"tas"
        assert_allclose(parts["arm/settings/rotated_y"], angles)
        assert_allclose(parts["image/settings/xwidth"], 0.03 + angles / 100)
        assert (parts["image/settings/yheight"][()], parts["image/settings/yheight"].attrs["units"]) == (
            0.03,
            "m",
        )
        assert_allclose(parts["image/position"][:, 0], np.sin(np.radians(angles)))
        assert_allclose(parts["image/orientation"][:, 2], parts["image/position"])
    checked = json.loads(shell.must("psim check a.toml angle=1 --json"))
    assert checked["parameters"]["angle"] == {
        "value": 1,
        "unit": "deg",
        "type": "double",
        "default": 0,
        "min": 0,
        "max": None,
        "doc": "",
    }
    assert checked["variables"]["machine.a1"] == 2
    assert_allclose(checked["components"][2]["position"], [np.sin(np.radians(1)), 0, np.cos(np.radians(1))])


def test_csv_holds_the_numbers_and_keeps_text_as_text(shell: Shell) -> None:
    shell.write("a.toml", TURNING)
    shell.must("""psim sweep a.toml angle=0,0.5 'word==1+1,x"y' -n 100 && psim export a.nxs --to csv""")
    totals, image, hits = (
        rows_in(shell.folder / f"a/{name}.csv") for name in ("all-totals", "image", "hits")
    )
    assert [row["word"] for row in totals] == ["'=1+1", 'x"y'] * 2
    assert [row["machine.a1"] for row in totals] == ["0", "0", "1", "1"]
    with h5py.File(shell.folder / "a.nxs") as file:
        for rows, heading, path in [
            (totals, "image [1/s]", "image/total_intensity"),
            (image, "error [1/s]", "image/intensity_errors"),
            (hits, "intensity [1/s]", "hits/intensity"),
            (hits, "x [m]", "hits/x"),
        ]:
            assert_array_equal([float(row[heading]) for row in rows], np.ravel(file["entry"][path]))
    assert_allclose(
        [float(row["x [m]"]) for row in image[-6:]], np.repeat([-1, 0, 1], 2) * 0.035 / 3, atol=1e-12
    )
    assert "--force" in shell.refusal("psim export a.nxs --to csv")
    shell.must("psim export a.nxs --to csv --force")


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_released_files_are_exported(shell: Shell, path: Path) -> None:
    shown = json.loads(shell.must(f"psim show '{path}' --json"))
    points = [point for point in shown.get("points", [shown]) if point["ncount"] and point["monitors"]]
    if not points or None in [total["intensity"] for total in points[0]["monitors"].values()]:
        assert "no result yet" in shell.refusal(f"psim export '{path}' --to csv")
        return
    for form in ("csv", "mccode", "mccode-h5"):
        shell.must(f"psim export '{path}' --to {form} -o {form}")
    for point, row in zip(points, rows_in(shell.folder / "csv/all-totals.csv"), strict=True):
        totals = {heading.split()[0]: value for heading, value in row.items()}
        assert all(float(totals[name]) == total["intensity"] for name, total in point["monitors"].items())
