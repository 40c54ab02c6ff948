"""These tests use --aim with sweeps, shards, resuming and compiled components."""

import json
import math
from typing import Any

import h5py
import numpy as np
from mccode import resources
from numpy.testing import assert_allclose, assert_array_equal
from pages import component, monitor, source
from shell import Shell

INSTRUMENT = (
    "[parameters]\nplace = 0.0\nrepeat = 0\n"
    + source()
    + component("hole", "Slit", "at = ['place', 0, 1] | xwidth = 0.002 | yheight = 0.002")
    + component("sample", "Incoherent", "at = [0, 0, 0.1] | radius = 0.005 | yheight = 0.01")
    + component("arm", "Arm", "rotated = [0, 60, 0]")
    + monitor("spectrum", "lambda limits=[2 8] bins=6", "at = [0, 0, 0.1]")
)


def stored(shell: Shell, name: str) -> Any:
    with h5py.File(shell.folder / name) as file:
        return [file["entry/spectrum"][field][()] for field in ("intensity", "intensity_errors", "rays")]


def recorded(shell: Shell, name: str, field: str) -> Any:
    with h5py.File(shell.folder / name) as file:
        return file["entry/provenance/run"][field][()]


def assert_same(shell: Shell, first: str, second: str) -> None:
    (a, _, a_rays), (b, _, b_rays) = stored(shell, first), stored(shell, second)
    assert_array_equal(a_rays, b_rays)
    assert_allclose(a, b, rtol=1e-10)


def test_shards_and_resumed_runs_have_the_rays_of_one_run(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT)
    run = "psim run a.toml --aim spectrum -n 1e5"
    shell.must(f"{run} -o whole.nxs; for i in 0 1; do {run} --shard $i/2 -o $i.nxs; done")
    shell.must("psim merge 0.nxs 1.nxs -o sum.nxs")
    assert_same(shell, "whole.nxs", "sum.nxs")
    assert_array_equal(recorded(shell, "sum.nxs", "learned_aim"), recorded(shell, "whole.nxs", "learned_aim"))
    shell.must(f"{run} --until spectrum:50% -o parts.nxs")
    assert stored(shell, "parts.nxs")[2].sum() < stored(shell, "whole.nxs")[2].sum() / 2
    assert "another choice of --aim" in shell.refusal("psim run a.toml -n 1e5 -o parts.nxs --resume")
    shell.must(f"{run} -o parts.nxs --resume")
    assert_same(shell, "whole.nxs", "parts.nxs")
    shell.must("psim run a.toml -n 1e5 -s 2 -o plain.nxs && psim merge whole.nxs plain.nxs -o mixed.nxs")
    assert "aimed in" in shell.must("psim check a.toml --aim spectrum")


def test_a_search_with_long_trials_aims_at_its_merit(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT)
    search = "psim optimize a.toml place=-0.001:0.001 --trials 1 --force"
    aimed = f"{search} -n 1.5e7 --maximize 'spectrum / spectrum_width' -o aimed.nxs"
    shell.must(f"{aimed} && {aimed} --resume")
    assert recorded(shell, "aimed.nxs", "aim") == b"spectrum"
    assert recorded(shell, "aimed.nxs", "learned_aim").size > 20
    for rest in (
        "-n 1e4 --maximize spectrum",
        "-n 1.5e7 --maximize spectrum_rays",
        "-n 1.5e7 --maximize spectrum --aim off",
    ):
        shell.must(f"{search} {rest} -o plain.nxs")
        assert recorded(shell, "plain.nxs", "aim") == b"", rest
    assert stored(shell, "aimed.nxs")[1].sum() < stored(shell, "plain.nxs")[1].sum() / 10


def test_a_sweep_learns_anew_where_the_beam_has_moved(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT)
    sweep = "psim sweep a.toml place=-0.006,0,0.0001"
    shell.must(f"{sweep} -n 8e6 -o plain.nxs; {sweep} -n 8e6 --aim spectrum -o whole.nxs")
    shell.must(f"for i in 0 1; do {sweep} -n 8e6 --aim spectrum --shard $i/2 -o $i.nxs; done")
    shell.must("psim merge 0.nxs 1.nxs -o sum.nxs")
    assert_same(shell, "whole.nxs", "sum.nxs")
    (plain, plain_error, rays), (aimed, error, _) = stored(shell, "plain.nxs"), stored(shell, "whole.nxs")
    assert rays.sum(axis=1).min() > 15
    assert (abs(plain - aimed).sum(axis=1) < 4.5 * plain_error.sum(axis=1)).all()
    assert (error.sum(axis=1) < plain_error.sum(axis=1) / 10).all()


def test_error_bars_are_the_scatter_between_points(shell: Shell) -> None:
    shell.write("a.toml", INSTRUMENT)
    points = 200
    shell.must(f"psim sweep a.toml repeat=1:{points}:{points} -n 1e4 --aim spectrum -o a.nxs")
    values, errors, _ = stored(shell, "a.nxs")
    ratios = values.std(axis=0, ddof=1) / np.sqrt((errors**2).mean(axis=0))
    assert_allclose(ratios, 1, atol=4.5 / math.sqrt(2 * points))


def test_compiled_sources_and_monitors_are_aimed_too(shell: Shell) -> None:
    resources()
    hole = component("hole", "Slit", "at = [0, 0, 1] | xwidth = 0.002 | yheight = 0.002")
    shell.write("a.toml", source() + hole + component("count", "Monitor", "at = [0, 0, 0.001]"))
    plain, aimed = (
        json.loads(shell.must(f"psim run a.toml --use-comp all --json --force {more}"))["monitors"]["count"]
        for more in ("-n 1e6", "-n 1e5 --aim count")
    )
    assert abs(plain["intensity"] - aimed["intensity"]) < 4.5 * math.hypot(plain["error"], aimed["error"])
    assert aimed["error"] < plain["error"] / 2
