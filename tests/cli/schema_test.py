"""`psim schema`, judged by an independent validator."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import pytest
from jsonschema import Draft7Validator
from shell import ROOT, Shell

Json = dict[str, Any]

EVERY_KEY = """
[instrument]
name = "all"
description = "Every key"
dialect = "psim"
gravity = true
uservars = ["int count"]
setup = ["double a = 1;", 'char text[] = "x";']
finally = 'printf("done");'

[parameters]
plain = 1
full = { default = 2, type = "int", unit = "m", doc = "Any", min = 0, max = 3 }

[variables]
twice = "2 * plain"

[run]
ncount = 1e3
precision = "single"
gpu_innerloop = "auto"
data-path = ["."]
losses = true

[[component]]
name = "slit"
type = "Slit"
at = [0, "twice", { expr = "a" }]
relative = "absolute"
rotated = [0, 1, 0]
rotated_relative = "previous"
repeat = 1
when = true
extend = "count++;"
split = "auto"
jump = [{ to = "myself", iterate = 2 }]
device = "cpu"
radius = 0.5

[[component]]
name = "detector"
type = "Monitor_nD"
group = "last"
xwidth = "a"
yheight = 1
options = { expr = "text" }
restore_neutron = true

[[metadata]]
name = "note"
type = "text/plain"
text = "Any"
component = "detector"
"""


@pytest.fixture(scope="module")
def schema(tmp_path_factory: pytest.TempPathFactory) -> Json:
    return dict(json.loads(Shell(tmp_path_factory.mktemp("schema")).must("psim schema")))


def faults(schema: Json, text: str) -> list[str]:
    return [error.message for error in Draft7Validator(schema).iter_errors(tomllib.loads(text))]


def described_keys(node: object) -> list[tuple[str, Json]]:
    """Returns all keys that the schema defines, at any depth, less those that it only mentions."""
    if not isinstance(node, dict):
        return []
    own = [(key, value) for key, value in node.get("properties", {}).items() if value]
    inner = [*node.get("properties", {}).values(), *node.get("definitions", {}).values()]
    return own + [
        pair for child in [*inner, node.get("additionalProperties")] for pair in described_keys(child)
    ]


def test_it_is_a_schema_that_describes_every_key(schema: Json) -> None:
    Draft7Validator.check_schema(schema)
    keys = described_keys(schema)
    assert len(keys) > 1000
    assert [key for key, value in keys if not value.get("description")] == []
    length = schema["definitions"]["Guide"]["properties"]["l"]
    assert "Unit: m. Default: required." in length["description"]
    assert schema["definitions"]["Guide"]["properties"]["m"]["default"] == 2
    assert schema["properties"]["run"]["properties"]["ncount"]["default"] == 1e6


def test_it_has_the_keys_that_psim_reads(schema: Json, shell: Shell) -> None:
    tables, definitions = schema["properties"], schema["definitions"]
    arm = '[[component]]\nname = "a"\ntype = "Arm"\n'
    for text, table in [
        ("odd = 1\n", schema),
        ("[instrument]\nodd = 1\n", tables["instrument"]),
        ("[parameters]\na = { odd = 1 }\n", tables["parameters"]["additionalProperties"]),
        ("[[metadata]]\nodd = 1\n", definitions["metadata"]),
        (arm + "jump = { odd = 1 }\n", definitions["jump"]),
    ]:
        shell.write("a.toml", text)
        known = re.findall(r"which takes: (.*?)\.", shell.refusal("psim check a.toml"))[0]
        assert set(known.split(", ")) == set(table["properties"])
    assert set(definitions["component"]["properties"]) >= set(definitions["Arm"]["properties"])
    options = {"--" + key for key in tables["run"]["properties"]}
    assert options == set(shell.options("run")) - {"--help", "--mpi"} | {"--gpu_innerloop"}


def test_every_key_passes_both(schema: Json, shell: Shell) -> None:
    shell.write("a.toml", EVERY_KEY)
    shell.must("psim check a.toml")
    assert faults(schema, EVERY_KEY) == []


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("[variables]", "[variable]", "'variable'"),
        ("gravity = true", "gravitty = true", "'gravitty'"),
        ("gravity = true", 'gravity = "yes"', "'yes'"),
        ("unit =", "units =", "'units'"),
        ("ncount", "ncont", "'ncont'"),
        ('"single"', '"half"', "'half'"),
        ('"Slit"', "5", "5"),
        ("radius", "raduis", "'raduis'"),
        ("radius", "lambda0", "'lambda0'"),
        ("radius = 0.5", "radius = -0.5", "-0.5"),
        ("radius = 0.5", "radius = [0.5]", "[0.5]"),
        ("relative = ", "relatve = ", "'relatve'"),
        ("[0, 1, 0]", "[0, 1]", "[0, 1]"),
        ("iterate", "iterat", "'iterat'"),
        ('{ expr = "text" }', '{ exp = "text" }', "'exp'"),
        ('name = "slit"', "", "'name'"),
        ('"Slit"', '"Guide"', "'w1'"),
    ],
)
def test_a_slip_fails_both(schema: Json, shell: Shell, right: str, wrong: str, named: str) -> None:
    text = EVERY_KEY.replace(right, wrong, 1)
    shell.write("a.toml", text)
    shell.refusal("psim check a.toml")
    assert any(named in fault for fault in faults(schema, text))


def test_the_instruments_of_the_project_pass(schema: Json) -> None:
    folders = ("bench", "configs", "tests", "validation")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.toml")]
    instruments = [path for path in paths if b"[[component]]" in path.read_bytes()]
    assert len(instruments) > 20
    for path in instruments:
        assert faults(schema, path.read_text()) == [], path


def test_the_example_of_every_type_passes(schema: Json, shell: Shell) -> None:
    for name, entry in json.loads(shell.must("psim components --json")).items():
        assert faults(schema, f'[[component]]\nname = "a"\ntype = "{name}"\n{entry["example"]}') == [], name


@pytest.mark.skipif("MCSTAS" not in os.environ, reason="MCSTAS is not set")
def test_converted_mcstas_examples_pass(schema: Json, shell: Shell) -> None:
    table = (ROOT / "validation/mcstas-examples.jsonl").read_text().splitlines()
    for line in table[::8]:
        path = Path(os.environ["MCSTAS"], "examples", json.loads(line)["instrument"])
        shell.must(f"psim convert '{path}' -o a.toml --force")
        assert faults(schema, (shell.folder / "a.toml").read_text()) == [], path
