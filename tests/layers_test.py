"""Each folder of lib/ includes only those below it, and the tests are laid out in the same way."""

import re
from collections import Counter
from pathlib import Path

from shell import ROOT

# The layers are listed from the bottom up.
LAYERS = [
    "base",
    "script",
    "instrument",
    "data",
    "results",
    "simd",
    "components",
    "chain",
    "formats",
    "engine",
    "runner",
    "cli",
]
# These folders of kernels/ hold no physics.
ENGINE_KERNELS = {"compiled", "core", "engine", "gpu", "script", "tables", "tally"}
# These folders of tests/ mirror the top of the repository, or hold helpers.
OTHER_TESTS = {"apps", "cmake", "configs", "docs", "fuzz", "kernels", "python", "support"}


def includes_below(folder: str) -> list[tuple[str, list[str]]]:
    return [
        (str(path.relative_to(ROOT)), header.split("/"))
        for path in sorted((ROOT / folder).rglob("*.[ch]pp"))
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    ]


def folders_with_code(root: Path) -> set[Path]:
    return {
        path.parent.relative_to(root) for path in root.rglob("*") if path.suffix in {".cpp", ".hpp", ".py"}
    }


def test_lib_holds_these_layers_alone() -> None:
    assert {folder.parts[0] for folder in folders_with_code(ROOT / "lib")} == set(LAYERS)


def test_no_layer_includes_a_higher_one() -> None:
    for height, layer in enumerate(LAYERS):
        allowed = [["lib", lower] for lower in LAYERS[: height + 1]]
        for path, header in includes_below(f"lib/{layer}"):
            assert header[0] == "kernels" or header[:2] in allowed, f"{path} includes {'/'.join(header)}"


def test_kernels_include_only_kernels() -> None:
    assert [(path, header) for path, header in includes_below("kernels") if header[0] != "kernels"] == []


def test_the_engines_include_no_physics() -> None:
    for folder in ["lib/engine", "lib/simd", "kernels/engine", "kernels/gpu"]:
        for path, header in includes_below(folder):
            assert header[0] != "kernels" or header[1] in ENGINE_KERNELS, (
                f"{path} includes {'/'.join(header)}"
            )


def test_the_tests_mirror_the_layers() -> None:
    for folder in folders_with_code(ROOT / "tests"):
        if folder.parts and folder.parts[0] not in OTHER_TESTS:
            assert (ROOT / "lib").joinpath(*folder.parts[:2]).is_dir(), folder


def test_the_manual_draws_them_in_this_order() -> None:
    diagram = (ROOT / "docs/architecture.md").read_text().split("```")[1]
    assert re.findall(r"^\| (\w+)", diagram, re.MULTILINE) == LAYERS[::-1]


def test_no_two_headers_of_kernels_define_one_name() -> None:
    """Any two of them may meet in the kernel of an instrument, which only a GPU's compiler would notice."""
    definition = r"^(?:struct|class|enum class|enum|using|inline constexpr \w+) (?:alignas\(\d+\) )?(\w+)"
    names = Counter(
        name
        for path in (ROOT / "kernels").rglob("*.hpp")
        for name in set(re.findall(definition, path.read_text(), re.MULTILINE))
    )
    assert [name for name, headers in names.items() if headers > 1] == []
