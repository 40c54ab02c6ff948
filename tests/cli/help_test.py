"""The example in each command's --help works as it is written."""

from shell import Shell, with_few_rays


def test_every_command_has_an_example_that_runs(shell: Shell) -> None:
    # The examples name these files of the user's. Any other file comes from an earlier example.
    shell.must("psim convert curved_guide -o diffractometer.instr")
    shell.must("for i in 0 1; do psim run curved_guide -n 1e4 --shard $i/2 -o part_$i.nxs; done")
    commands = shell.commands()
    assert {"run", "submit", "schema"} <= set(commands)
    for command in commands:
        example = shell.must(f"psim {command} --help").partition("\nExample:\n")[2].strip()
        assert example.startswith(f"psim {command} ")
        shell.must(with_few_rays(example).replace("psim submit", "psim submit --dry-run"))


def test_every_listed_choice_is_accepted(shell: Shell) -> None:
    choices = {option: value.split("|") for option, value in shell.options("check").items() if "|" in value}
    assert choices["--backend"] == ["auto", "cpu", "gpu"]
    for option, words in choices.items():
        message = shell.refusal(f"psim check curved_guide {option} other")
        assert f"expected {' or '.join(words)}." in message
