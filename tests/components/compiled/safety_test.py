"""Compiled code is a program, whose faults name their place, and which leaves the user's files alone."""

import pytest
from comp_files import command, dataset, intensity, messages, write_instrument, write_type
from pytest import approx
from shell import Shell


def test_a_compile_error_names_the_file_and_line(shell: Shell) -> None:
    write_type(shell, "Typo", trace="p *= 2;\np *= facter;")
    write_instrument(shell, "COMPONENT a = Typo()")
    message = shell.refusal(command())
    assert "Typo.comp:6" in message
    assert "facter" in message


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("*(volatile int*)0 = 1;", "crashed"),
        ('{ printf("too cold"); exit(0); }', "too cold"),
        ("for (volatile int i = 0;;) i = 0;", "endless loop"),
        ("abort();", "crashed"),
    ],
)
def test_a_fault_names_the_component_and_keeps_the_checkpoint(shell: Shell, code: str, told: str) -> None:
    write_type(shell, "Faulty", head="NOACC", trace=f"if (mcget_run_num() == 3000000) {code}")
    write_instrument(shell, "COMPONENT culprit = Faulty()")
    shell.must(command("-n 2e4 -o out.nxs"))
    ending = shell.run("PSIM_LOOP_LIMIT=1 " + command("-n 4e6 -o out.nxs --resume"))
    assert ending.returncode == 1
    assert "component 'culprit'" in ending.stderr
    assert told in ending.stderr
    assert dataset(shell, "end/intensity") == approx(1)


def test_an_exit_in_initialize_is_bad_input(shell: Shell) -> None:
    write_type(shell, "Fussy", initialize='exit(fprintf(stderr, "give a radius"));')
    write_instrument(shell, "COMPONENT a = Fussy()")
    assert "give a radius" in shell.refusal(command())


def test_no_program_is_started(shell: Shell) -> None:
    write_type(
        shell,
        "Starter",
        head='SHELL "touch shell" DEPENDENCY "CMD(touch cmd) -fplugin=x"',
        initialize='system("touch system"); (popen)("touch popen", "r");',
    )
    write_instrument(shell, "COMPONENT a = Starter()")
    assert "system() does nothing" in messages(shell)
    assert {path.name for path in shell.folder.iterdir()} == {"Starter.comp", "test.instr", "out.nxs"}


def test_files_go_beside_the_output_and_replace_nothing(shell: Shell) -> None:
    write_type(
        shell,
        "Logger",
        declare="FILE* log;",
        initialize='log = fopen("../deep/log.txt", "w"); remove("results/log.txt");',
        trace='fprintf(log, "%d\\n", (int)mcget_run_num());',
        **{"finally": "fclose(log);"},
    )
    write_instrument(shell, "COMPONENT a = Logger()")
    shell.write("results/log.txt", "precious")
    assert "results/log_2.txt" in messages(shell, "--threads 3 -n 5000 -o results/out.nxs")
    assert (shell.folder / "results/log.txt").read_text() == "precious"
    assert (shell.folder / "results/log_2.txt").read_text().split() == [str(i) for i in range(5000)]
    assert sorted(path.name for path in shell.folder.iterdir()) == ["Logger.comp", "results", "test.instr"]


def test_random_numbers_and_the_clock_follow_the_seed(shell: Shell) -> None:
    write_type(shell, "Dice", initialize="srand(time(0));", trace="if (rand() % 4) ABSORB;")
    write_instrument(shell, "COMPONENT a = Dice()")
    first = intensity(shell, "--threads 1")
    assert first == approx(0.25, abs=4.5 * (0.25 * 0.75 / 2e4) ** 0.5)
    assert intensity(shell, "--threads 3") == approx(first, rel=1e-10)
    assert intensity(shell, "--seed 2") != approx(first, rel=1e-10)
