"""These tests use the manual as a reader does: its links lead somewhere, and its commands and code run."""

import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import scipp
from shell import ROOT, Shell, with_few_rays

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLLOWED = [
    "background.md",
    "comp-files.md",
    "xrays.md",
    "components/inelastic.md",
    "first-instrument.md",
    "instrument-file.md",
    "mcrun.md",
    "output.md",
    "pictures.md",
    "reduction.md",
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
    assert with_python <= {ROOT / "docs" / name for name in [*FOLLOWED, "python.md"]}


def python_in(name: str) -> str:
    blocks = BLOCK.findall((ROOT / "docs" / name).read_text())
    return "\n".join(text for language, text in blocks if language == "python")


def test_the_page_on_python_ends_with_the_right_fit(shell: Shell) -> None:
    check = "assert error < 0.05 and abs(m_outer - 1.7) < 4 * error, (m_outer, error)"
    shell.must(f"'{sys.executable}' -W error -", python_in("python.md") + check)


def test_reduced_events_have_the_samples_line_shape_at_every_q(shell: Shell) -> None:
    """Half of the single scattering is a Lorentzian of 0.15 meV, which has 2/pi atan(w / 0.15) within w."""
    shell.must("psim run chopper_spectrometer events=1 mobile=0.5 most_scatterings=1 -n 2e6 -o bank.nxs")
    report = "\nsqw.save_hdf5('sqw.h5')"
    shell.must(f"'{sys.executable}' -W error -", python_in("reduction.md") + report)
    sqw = scipp.io.load_hdf5(shell.folder / "sqw.h5")
    energy = np.array(scipp.midpoints(sqw.coords["energy_transfer"]).values)
    for counts in (sqw.values[:11].sum(axis=0), sqw.values[11:].sum(axis=0)):
        line = abs(energy) < 0.15
        assert counts.sum() > 500
        assert (
            abs(np.average(energy[line], weights=counts[line])) < 4 * 0.06 / math.sqrt(counts.sum()) + 0.003
        )
        wings = counts[abs(energy) > 0.3].sum() / counts.sum()
        within = [0.5 + math.atan(width / 0.15) / math.pi for width in (0.307, 1)]
        assert wings == pytest.approx(1 - within[0] / within[1], abs=4 * math.sqrt(wings / counts.sum()))
    elastic = sqw.values[:, abs(energy) < 0.05].sum(axis=1)
    assert elastic[-1] > 0  # At 140 degrees, 5 angstrom has a Q of 2.36 per angstrom.
    assert sqw.values[-1, energy > 0.5].sum() == 0


def test_the_things_to_try_run(shell: Shell) -> None:
    commands = re.findall(r"^\| `(psim .*?)(?: -n \S+)?` \|", (ROOT / "docs/examples.md").read_text(), re.M)
    assert len(commands) >= len(list((ROOT / "configs").glob("*.toml")))
    for command in commands:
        ending = shell.run(f"{command} -n 2e3 --force")
        assert ending.returncode == 0 or "without NCrystal" in ending.stderr, ending.stderr
