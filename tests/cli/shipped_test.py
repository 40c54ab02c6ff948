"""Examples and suites are found by name, from any folder."""

import json
import shutil

from shell import BUILD, ROOT, Shell

MONITOR = '[[component]]\nname = "own"\ntype = "Monitor"\n'


def monitors_of(shell: Shell, name: str) -> list[str]:
    return list(json.loads(shell.must(f"psim run {name} -n 1e3 --json --force"))["monitors"])


def test_examples_are_listed_and_printed(shell: Shell) -> None:
    listed = [line.split()[0] for line in shell.must("psim examples").partition("\n\n")[0].splitlines()]
    assert listed == sorted(path.stem for path in (ROOT / "configs").glob("*.toml"))
    assert shell.must("psim examples sans") == (ROOT / "configs/sans.toml").read_text()
    assert "Did you mean 'sans'?" in shell.refusal("psim examples snas")


def test_a_file_in_the_current_folder_wins(shell: Shell) -> None:
    (shell.folder / "sans").mkdir()
    assert "curve" in monitors_of(shell, "sans")
    shell.must("psim convert curved_guide -o sans.instr")
    assert "fast_image" in monitors_of(shell, "sans")
    shell.write("sans.toml", MONITOR)
    assert monitors_of(shell, "sans") == ["own"]


def test_a_missing_file_is_never_an_example(shell: Shell) -> None:
    assert "give just its name, sans." in shell.refusal("psim run sans.toml")
    assert "Did you mean 'curved_guide'?" in shell.refusal("psim run curved_giude")
    assert "Did you mean 'analytic'?" in shell.refusal("psim validate analytc")


def test_tasks_get_the_path_of_an_example(shell: Shell) -> None:
    assert f"run {ROOT}/configs/sans.toml" in shell.must("psim submit sans --array 2 --dry-run")


def test_the_program_alone_says_what_it_lacks(shell: Shell) -> None:
    (shell.folder / "bin").mkdir()
    shutil.copy(BUILD / "psim", shell.folder / "bin")
    for command in ("examples", "run sans"):
        assert "examples are missing" in shell.refusal(f"bin/psim {command}")
    shell.write("own.toml", MONITOR)
    shell.must("bin/psim run own -n 1e3")
