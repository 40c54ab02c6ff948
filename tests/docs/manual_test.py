"""These tests use the manual as a reader does: its links lead somewhere, and its commands and code run."""

import math
import re
import sys
from pathlib import Path

import pytest
from shell import ROOT, Shell, with_few_rays

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLLOWED = [
    "comp-files.md",
    "components/inelastic.md",
    "first-instrument.md",
    "instrument-file.md",
    "output.md",
    "pictures.md",
    "sweeps.md",
]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def totals_in(text: str) -> dict[str, tuple[float, float]]:
    rows = re.findall(r"^(\w+) +(\S+) +(\S+) +1/s", text, re.MULTILINE)
    return {name: (float(value), float(error)) for name, value, error in rows}


def test_links_resolve() -> None:
    anchors = {page: anchors_of(page) for page in PAGES}
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors[path])
    ]
    assert broken == []


def test_the_readme_leads_to_every_page() -> None:
    reached = {path for index in (PAGES[0], ROOT / "docs/components.md") for path, _ in links_of(index)}
    assert set(PAGES[1:]) - reached == set()


def test_every_type_has_one_parameter_table_that_is_up_to_date(shell: Shell) -> None:
    tool = ROOT / "tools/update_parameters.py"
    ending = shell.run(f"'{sys.executable}' '{tool}' --check '{shell.programs}/psim'")
    assert ending.returncode == 0, ending.stderr


def test_the_index_leads_to_every_type() -> None:
    linked = set(links_of(ROOT / "docs/components.md"))
    unlinked = [
        f"[{name}](components/{page.name}#{name.lower()})"
        for page in sorted((ROOT / "docs/components").glob("*.md"))
        for name in re.findall(r"^<!-- parameters of (\w+) -->$", page.read_text(), re.MULTILINE)
        if (page, name.lower()) not in linked
    ]
    assert unlinked == [], "add these links to the table in docs/components.md"


def test_the_commands_shown_have_the_options_shown(shell: Shell) -> None:
    options = {command: {*shell.options(command), "--gpu_innerloop"} for command in shell.commands()}
    for page in PAGES:
        code = [text for language, text in BLOCK.findall(page.read_text()) if language == "sh"]
        code += re.findall(r"`([^`\n]*)`", prose_of(page))
        for command, rest in re.findall(
            r"(?:^|[ /])psim ([a-z]+)([^#;&|\n]*)", "\n".join(code), re.MULTILINE
        ):
            assert command in options, f"{page.name}: psim {command}"
            shown = set(re.findall(r" (--[\w-]+)", rest.partition(" -- ")[0]))
            assert shown <= options[command], f"{page.name}: psim {command}{rest}"


def test_every_command_and_option_is_described(shell: Shell) -> None:
    manual = "".join(page.read_text() for page in PAGES)
    for command in shell.commands():
        assert f"| `psim {command}" in (ROOT / "docs/commands.md").read_text()
        assert [option for option in shell.options(command) if option not in manual] == []


@pytest.mark.parametrize("name", FOLLOWED)
def test_a_page_can_be_followed(shell: Shell, name: str) -> None:
    printed = ""
    for language, text in BLOCK.findall((ROOT / "docs" / name).read_text()):
        if language == "toml" and (file := re.match(r"# (?:Add to )?(\w+\.toml)\n", text)):
            shell.must(f"cat >> {file[1]}", text)
        elif language == "c" and (file := re.match(r"// (\w+\.comp)\n", text)):
            shell.write(file[1], text)
        elif language == "sh":
            printed = shell.must(text if name == "first-instrument.md" else with_few_rays(text))
        elif language == "python":
            shell.must(f"'{sys.executable}' -W error -", text)
        elif language == "text":
            shown, found = totals_in(text), totals_in(printed)
            assert shown.keys() == found.keys()
            for monitor, (value, error) in shown.items():
                rounding = 1e-5 * value
                assert abs(found[monitor][0] - value) < 5 * math.hypot(error, found[monitor][1]) + rounding
    assert printed


def test_all_python_is_on_pages_that_are_followed() -> None:
    with_python = {page for page in PAGES if "```python" in page.read_text()}
    assert with_python <= {ROOT / "docs" / name for name in FOLLOWED}


def test_the_things_to_try_run(shell: Shell) -> None:
    commands = re.findall(r"^\| `(psim .*?)(?: -n \S+)?` \|", (ROOT / "docs/examples.md").read_text(), re.M)
    assert len(commands) >= len(list((ROOT / "configs").glob("*.toml")))
    for command in commands:
        ending = shell.run(f"{command} -n 2e3 --force")
        assert ending.returncode == 0 or "without NCrystal" in ending.stderr, ending.stderr
