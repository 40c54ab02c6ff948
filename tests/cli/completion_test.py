"""These tests type keys into an interactive bash that has tools/completion.sh."""

import re
import shlex

import pytest
from shell import ROOT, Shell

TAB = "\t"
INSERT_ALL = "\x1b*"
SET_UP = f"""source {shlex.quote(str(ROOT / "tools/completion.sh"))}
bind -x '"\\C-t": printf "<<%s>>\\n" "$READLINE_LINE"; READLINE_LINE='
"""


@pytest.fixture
def bash(shell: Shell) -> Shell:
    instrument = '[parameters]\nwidth = 1\ntable = "x"\n[[component]]\nname = "a"\ntype = "Arm"\n'
    for name in ("mine.toml", "two words.toml", "folder/inner.toml"):
        shell.write(name, instrument)
    shell.write(
        "old.instr", "DEFINE INSTRUMENT old(lambda=4) TRACE COMPONENT a = Arm() AT (0,0,0) ABSOLUTE END"
    )
    for name in ("mine.nxs", "mine.txt", "broken.toml"):
        shell.write(name, "?")
    return shell


def line_after(bash: Shell, keys: str) -> str:
    command = "HOME=$PWD INPUTRC=/dev/null HISTFILE= TERM=xterm bash --norc -i"
    return str(re.findall("<<(.*)>>", bash.must(command, f"{SET_UP}{keys}\x14\n"))[0])


@pytest.mark.parametrize(
    ("typed", "added"),
    [
        ("psim sw", "eep "),
        ("psim --v", "ersion "),
        ("psim help opt", "imize "),
        ("psim run --prec", "ision "),
        ("psim run --no-gr", "avity "),
        ("psim run --precision s", "ingle "),
        ("psim run --mode=fun", "nel "),
        ("psim run --data-path f", "older/"),
        ("psim run --data-path m", ""),
        ("psim run -o mine.tx", "t "),
        ("psim sweep --points=mine.tx", "t "),
        ("psim run -n m", ""),
        ("psim run mi", "ne.toml "),
        ("psim run -n 1e6 --force ol", "d.instr "),
        ("psim run tw", r"o\ words.toml "),
        (r"psim run two\ w", "ords.toml "),
        ("psim run 'two w", "ords.toml' "),
        ("psim run ~/folder/i", "nner.toml "),
        ("psim run refl", "ectometer "),
        ("psim examples refl", "ectometer "),
        ("psim validate analytic-", "xray "),
        ("psim show mi", "ne.nxs "),
        ("psim components Guide_gr", "avity "),
        ("psim run mine.toml w", "idth="),
        ("psim run mine.toml width=1:2:3 ", "table="),
        ("psim run mine.toml table=mine.tx", "t "),
        ("psim run mine.toml width=m", ""),
        ("psim run 'two words.toml' w", "idth="),
        ("psim run ~/folder/inner.toml w", "idth="),
        ("psim check old.instr ", "lambda="),
        ("psim submit sweep curved_guide m_", "outer="),
        ("psim submit curved_guide -- --ti", ""),
        ("psim run broken.toml ", ""),
        ("psim schema > mine.tx", "t "),
    ],
)
def test_tab(bash: Shell, typed: str, added: str) -> None:
    assert line_after(bash, typed + TAB) == typed + added


def test_all_commands_and_options_are_offered(bash: Shell) -> None:
    assert line_after(bash, "psim " + INSERT_ALL).split()[1:] == sorted(bash.commands())
    for command in bash.commands():
        offered = line_after(bash, f"psim {command} --{INSERT_ALL}").split()[2:]
        assert set(offered) == set(bash.options(command))


def test_nothing_on_the_line_is_run(bash: Shell) -> None:
    line_after(bash, "psim run $(touch made) " + TAB)
    assert not (bash.folder / "made").exists()
