"""A file's size follows from what it holds."""

import h5py
import numpy as np
from pages import monitor, source
from shell import Shell


def test_a_shard_takes_room_for_its_own_points_alone(shell: Shell) -> None:
    shell.write(
        "a.toml",
        "[parameters]\nk = 0\n" + source() + monitor("image", "x bins=16 y bins=16", "at = [0, 0, 1]"),
    )
    shell.must("psim sweep a.toml k=1:2000:2000 -n 1000 --shard 0/100 -o a.nxs")
    whole_sweep = 2000 * 5 * 8 * 16 * 16
    assert (shell.folder / "a.nxs").stat().st_size < whole_sweep / 15


def test_a_nearly_empty_image_is_compressed(shell: Shell) -> None:
    shell.write("a.toml", source() + monitor("image", "x bins=1000 y bins=700", "at = [0, 0, 1]"))
    shell.must("psim run a.toml -n 1000 -o a.nxs && psim run a.toml -n 2000 -o a.nxs --resume")
    assert (shell.folder / "a.nxs").stat().st_size < 5 * 8 * 700000 / 30
    with h5py.File(shell.folder / "a.nxs") as file:
        assert file["entry/image/rays"][()].sum() == 2000


def test_a_large_image_has_the_same_values_as_a_small_one(shell: Shell) -> None:
    bins = "x bins=1001 limits=[-0.003 0.1] y bins={} limits=[-0.002 0.002]"
    monitors = monitor("a", bins.format(210), "at = [0, 0, 0.01]") + monitor("b", bins.format(3))
    shell.write("a.toml", "[parameters]\nk = 0\n" + source() + monitors)
    shell.must("psim sweep a.toml k=1,2 --point 1 -n 2e5 -o a.nxs")
    with h5py.File(shell.folder / "a.nxs") as file:
        assert np.isnan(file["entry/a/intensity"][0]).all()
        assert file["entry/a/rays"][1].sum() > 1000
        for name in ("rays", "intensity"):
            large, small = (file[f"entry/{image}/{name}"][1].sum(axis=1) for image in "ab")
            np.testing.assert_allclose(large, small, rtol=1e-9)
