"""Whatever a component's code shares, its result is that of one ray after another."""

import json

import numpy as np
import pytest
from comp_files import (
    BACKEND,
    TYPES,
    command,
    dataset,
    intensity,
    messages,
    monitors,
    write_instrument,
    write_type,
)
from pytest import approx
from shell import Shell

SPLIT = "SPLIT 20 COMPONENT blur = Arm() EXTEND %{ x += 0.002 * randnorm(); %}"
NARROW = "COMPONENT grey = Grey(xwidth=0.06)"


def test_a_compiled_monitor_equals_a_built_in_one(shell: Shell) -> None:
    write_instrument(
        shell,
        NARROW,
        "COMPONENT own = Strips()",
        "COMPONENT usual = PSDlin_monitor(xwidth=0.1, yheight=1, nbins=10)",
    )
    printed = messages(shell, "--threads 3 -n 2e5")
    for field in ["intensity", "intensity_errors", "rays"]:
        assert dataset(shell, f"own/{field}") == approx(dataset(shell, f"usual/{field}"), rel=1e-9)
    assert dataset(shell, "own/x_edges") == approx(np.linspace(-0.05, 0.05, 11))
    assert dataset(shell, "own_all/intensity") == approx(dataset(shell, "usual/intensity").sum())
    assert f"own had {dataset(shell, 'usual/rays').sum()} hits" in printed
    assert "one thread" not in printed
    assert "runs on the CPU" not in printed


@pytest.mark.parametrize("before", [NARROW, SPLIT])
def test_no_division_of_the_rays_changes_a_monitor(shell: Shell, before: str) -> None:
    write_instrument(shell, before, "COMPONENT own = Strips()")
    shell.must(command("--threads 1 -n 20480 -o whole.nxs"))
    shell.must(command("--threads 3 -n 20480 -o threads.nxs"))
    shell.must(command("-n 8192 -o resumed.nxs") + " && " + command("-n 20480 -o resumed.nxs --resume"))
    for shard in range(3):
        shell.must(command(f"-n 20480 --shard {shard}/3 -o shard{shard}.nxs"))
    shell.must("psim merge shard?.nxs -o merged.nxs")
    # After a split on a GPU, the groups of rays that give the error bars follow the batches.
    errors = [] if before == SPLIT and BACKEND == "gpu" else ["own/intensity_errors"]
    for file in ["threads.nxs", "resumed.nxs", "merged.nxs"]:
        for field in ["own/intensity", "own/rays", *errors]:
            assert dataset(shell, field, file) == approx(dataset(shell, field, "whole.nxs"), rel=1e-8), file


def test_error_bars_are_true_after_a_split(shell: Shell) -> None:
    write_instrument(
        shell,
        NARROW,
        SPLIT,
        "COMPONENT own = Strips()",
        "COMPONENT usual = PSDlin_monitor(xwidth=0.1, yheight=1, nbins=10)",
    )
    found = monitors(shell)
    # An error bar from groups of rays is itself good to 5 %, and squaring each hit would give a fifth of it.
    assert found["own"]["error"] == approx(found["usual"]["error"], rel=4.5 * 0.05)
    assert found["own_all"]["error"] == approx(found["own"]["error"])
    lit = slice(2, 8)
    assert dataset(shell, "own/intensity_errors")[lit] == approx(
        dataset(shell, "usual/intensity_errors")[lit], rel=4.5 * 0.05
    )


def test_a_sweep_has_the_monitor_at_each_point_and_is_plotted(shell: Shell) -> None:
    write_instrument(
        shell, "COMPONENT grey = Grey(transmission=share)", "COMPONENT own = Strips()", parameters="share=1"
    )
    shell.must(
        f"psim sweep test.instr share=0.2,0.4 -I {TYPES} --backend {BACKEND} -n 1e4 -o out.nxs"
        " && psim plot out.nxs -o page.html"
    )
    assert dataset(shell, "own/intensity").sum(axis=1) == approx([0.2, 0.4])


def test_an_event_list_has_each_ray_once(shell: Shell) -> None:
    write_instrument(shell, NARROW, "COMPONENT events = Lister()")
    found = monitors(shell, "--threads 3 --checkpoint 0.001s -n 1e5")
    assert len(set(dataset(shell, "events/x"))) >= 0.999 * found["end"]["rays"]
    assert len(dataset(shell, "events/x")) == found["end"]["rays"]
    assert dataset(shell, "events/intensity").sum() == approx(found["end"]["intensity"])


CARRYING = {
    "a toggle": ({"declare": "int open;", "trace": "open = !open; if (!open) ABSORB;"}, 0.5),
    "a static variable": ({"trace": "static int count; if (count++ % 4) ABSORB;"}, 0.25),
    "a global one": (
        {"share": "int count; int next(void) { return count++; }", "trace": "if (next() % 5) ABSORB;"},
        0.2,
    ),
    "a late limit": ({"declare": "long count;", "trace": "if (++count > 15000) ABSORB;"}, 0.75),
    "a rare latch": (
        {"declare": "int shut;", "trace": "if (mcget_run_num() == 18000) shut = 1; if (shut) ABSORB;"},
        0.9,
    ),
}


@pytest.mark.parametrize("case", CARRYING)
def test_carried_state_sees_the_rays_in_order(shell: Shell, case: str) -> None:
    sections, expected = CARRYING[case]
    write_type(shell, "Gate", **sections)
    write_instrument(shell, "COMPONENT gate = Gate()")
    assert intensity(shell, "--threads 3") == approx(expected, rel=1e-9)
    assert "component 'gate'" in shell.refusal(command("--shard 0/2"))
    assert "cannot be resumed" in shell.refusal(command("-n 1e5 -o out.nxs --resume"))


def test_components_may_pass_a_value_through_a_global(shell: Shell) -> None:
    write_type(shell, "Writer", share="double noted;", trace="noted = x;")
    write_type(shell, "Reader", trace="if (noted != x) ABSORB;")
    write_instrument(shell, "COMPONENT a = Writer()", SPLIT.replace("x +=", "y +="), "COMPONENT b = Reader()")
    assert intensity(shell, "--threads 3") == approx(1)
    assert "one thread" not in messages(shell)


def test_scratch_behind_a_pointer_is_no_race(shell: Shell) -> None:
    write_type(
        shell,
        "Scratch",
        declare="double* room;",
        initialize="room = malloc(sizeof(double));",
        trace="room[0] = x; for (int i = 0; i < 20; ++i) rand01(); if (room[0] != x) ABSORB;",
    )
    write_instrument(shell, "COMPONENT a = Scratch()")
    assert intensity(shell, "--threads 3 -n 2e5") == approx(1)


def test_a_mean_and_limits_that_follow_the_rays_come_from_the_whole_run(shell: Shell) -> None:
    write_type(
        shell,
        "Mean",
        declare="double count, sum, squares, most;",
        trace="count++; sum += fabs(x); squares += x * x; if (x > most) most = x;",
        save="sum /= count; squares /= count * count;"
        'DETECTOR_OUT_1D("Mean", "x", "", "x", 0, most, 1, &count, &sum, &squares, "m");',
    )
    write_instrument(shell, "COMPONENT mean = Mean()")
    mean = monitors(shell, "--threads 3 --checkpoint 0.001s -n 1e5")["mean"]
    assert mean["error"] == approx(0.05 / np.sqrt(12e5), rel=0.02)
    assert mean["intensity"] == approx(0.025, abs=4.5 * mean["error"])
    assert dataset(shell, "mean/x_edges")[1] == approx(0.05, rel=2e-4)


def test_an_absolute_difference_comes_from_the_whole_run(shell: Shell) -> None:
    write_type(
        shell,
        "Edge",
        declare="double count; double sums[2]; double step;",
        trace="count++; sums[x > 0] += p;",
        save='step = fabs(sums[1] - sums[0]); DETECTOR_OUT_0D("Step", count, step, 0);',
    )
    write_instrument(
        shell, "COMPONENT edge = Edge()", "COMPONENT usual = PSDlin_monitor(xwidth=0.1, yheight=1, nbins=2)"
    )
    step = monitors(shell, "--threads 3 -n 2e5")["edge"]["intensity"]
    assert step == approx(abs(np.diff(dataset(shell, "usual/intensity"))[0]))


def test_a_script_may_be_the_source_of_a_compiled_monitor(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT slow = Arm() EXTEND %{ vz = 1; %}", "COMPONENT own = Strips()")
    assert monitors(shell)["own"]["intensity"] == approx(1)


def test_ranks_share_a_monitor_and_refuse_carried_state(shell: Shell) -> None:
    mpirun = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe -n 2 "
    write_instrument(shell, SPLIT, "COMPONENT own = Strips()")
    alone = monitors(shell)["own"]
    shared = json.loads(shell.must(mpirun + command("--json")))["monitors"]["own"]
    assert shared == approx(alone)
    write_type(shell, "Gate", **CARRYING["a toggle"][0])
    write_instrument(shell, "COMPONENT gate = Gate()")
    assert "cannot be shared among MPI ranks" in shell.run(mpirun + command()).stderr
