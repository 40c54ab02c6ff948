"""A kept beam feeds compiled components as a fresh one does, but is never kept from behind them."""

import json
from typing import Any

import pytest
from comp_files import BACKEND, TYPES, write_instrument
from shell import Shell

GUIDE = "COMPONENT guide = Guide(w1=0.05, h1=0.05, l=0.9)"
SLIT = "SPLIT 3 COMPONENT slit = Slit(xwidth=opening, yheight=1) EXTEND %{ x += 0.01 * randnorm(); %}"


def sweep(shell: Shell, before: str = "") -> tuple[Any, str]:
    rays = "3e7" if BACKEND == "gpu" else "1e5"
    options = f"--common-random -I {TYPES} --backend {BACKEND} -n {rays} --force --json"
    ending = shell.run(f"{before} psim sweep test.instr opening=0.002,0.004,0.003 {options}")
    assert ending.returncode == 0, ending.stderr
    return json.loads(ending.stdout)["points"], ending.stderr


def test_a_compiled_monitor_after_the_cut(shell: Shell) -> None:
    write_instrument(shell, GUIDE, SLIT, "COMPONENT strips = Strips()", parameters="opening=0.01")
    kept, said = sweep(shell)
    assert "nothing before 'slit'" in said
    for point, whole in zip(kept, sweep(shell, "PSIM_BEAM_MEGABYTES=0")[0], strict=True):
        for name, total in whole["monitors"].items():
            assert point["monitors"][name] == pytest.approx(total, rel=1e-9)


def test_a_compiled_component_is_always_traced(shell: Shell) -> None:
    write_instrument(shell, GUIDE, "COMPONENT grey = Grey()", SLIT, parameters="opening=0.01")
    assert "nothing before 'grey'" in sweep(shell)[1]
