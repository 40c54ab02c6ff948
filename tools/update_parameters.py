#!/usr/bin/env python3
"""Rewrite the parameter tables in docs/components/ from what psim says of its component types.

A type's table stands between the lines `<!-- parameters of TYPE -->` and `<!-- end of parameters -->`.
The pages in docs/components/xray/ have the types for X-rays.
Exit status: 0 the pages are up to date, 1 some page is not, 2 bad usage.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "components"
FOR_BOTH_PARTICLES = ("Arm", "Progress_bar", "Shape")
OPENING = "<!-- parameters of {} -->"
CLOSING = "<!-- end of parameters -->"
# A block holds no other comment, so one that lacks its closing line cannot swallow the text after it.
BLOCK = re.compile(rf"^{OPENING.format('([A-Za-z0-9_]+)')}\n(?:(?!<!--).*\n)*{CLOSING}$", re.MULTILINE)


def blocks_of(psim: Path, particle: str) -> dict[str, str]:
    """The block that each type should have, by the type's name."""
    command = [str(psim.resolve()), "components", "--markdown", "--particle", particle]
    reference = subprocess.check_output(command, encoding="utf-8")
    _, *sections = re.split(r"^## (\w+)\n", reference, flags=re.MULTILINE)
    return {
        name: f"{OPENING.format(name)}\n{body.strip()}\n{CLOSING}"
        for name, body in zip(sections[::2], sections[1::2], strict=True)
    }


def misplaced_blocks(pages: dict[Path, str], blocks: dict[str, str]) -> list[str]:
    """Says what to mend so that each type has exactly one block, and each block has a type."""
    places: dict[str, list[str]] = {name: [] for name in blocks}
    for page, text in pages.items():
        for name in BLOCK.findall(text):
            places.setdefault(name, []).append(page.name)
    problems = []
    for name, found in places.items():
        if name not in blocks:
            problems.append(f"{found[0]} has a block for {name}, which is no component type. Remove it.")
        elif not found:
            problems.append(
                f"{name} has no block. Add the lines '## {name}', '{OPENING.format(name)}' and '{CLOSING}' "
                "to its family's page in docs/components/, and run tools/update_parameters.py."
            )
        elif len(found) > 1:
            problems.append(f"{name} has a block in {' and in '.join(found)}. Keep only one.")
    return problems


def update(psim: Path, particle: str, folder: Path, only_checks: bool) -> list[str]:
    """Rewrites one folder's pages, and returns what is left to mend."""
    blocks = blocks_of(psim, particle)
    if particle == "xray":
        blocks = {name: block for name, block in blocks.items() if name not in FOR_BOTH_PARTICLES}
    pages = {page: page.read_text(encoding="utf-8") for page in sorted(folder.glob("*.md"))}
    problems = misplaced_blocks(pages, blocks)
    for page, text in pages.items():
        fresh = BLOCK.sub(lambda block: blocks.get(block[1], block[0]), text)
        if fresh == text:
            continue
        if only_checks:
            problems.append(f"{page.name} is stale. Run: tools/update_parameters.py {psim}")
        else:
            page.write_text(fresh, encoding="utf-8")
            print(f"updated {page.name}")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("psim", type=Path, help="the path of the program, such as build/psim")
    parser.add_argument("--check", action="store_true", help="change nothing, and name the stale pages")
    arguments = parser.parse_args()
    try:
        problems = update(arguments.psim, "neutron", FOLDER, arguments.check)
        problems += update(arguments.psim, "xray", FOLDER / "xray", arguments.check)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"cannot run {arguments.psim}: {error}")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
