"""The tests that docs/testing.md names exist."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_each_known_fault_names_tests_that_exist() -> None:
    sources = "".join(path.read_text() for path in ROOT.glob("tests/**/*.cpp"))
    tests = {f"{suite}.{name}" for suite, name in re.findall(r"^TEST\w*\((\w+), (\w+)\)", sources, re.M)}
    section = (ROOT / "docs/testing.md").read_text().split("## Known faults")[1].split("\n## ")[0]
    rows = re.findall(r"^\|.*", section, re.M)[2:]
    assert len(rows) >= 25
    for row in rows:
        named = set(re.findall(r"`(\w+\.\w+)`", row.split("|")[3]))
        assert named, row
        assert named <= tests, row
