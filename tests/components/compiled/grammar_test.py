"""A .comp file is found, read and run as McStas would."""

import base64
import json
import os
import re

import numpy as np
import pytest
from comp_files import TYPES, command, dataset, intensity, messages, monitors, write_instrument, write_type
from pytest import approx
from shell import Shell

needs_mcstas = pytest.mark.skipif("MCSTAS" not in os.environ, reason="MCSTAS is not set")


def test_a_file_beside_the_instrument_beats_the_built_in_type(shell: Shell) -> None:
    write_type(shell, "Slit", "xwidth=0, yheight=0", trace="PROP_Z0; p *= 0.25;")
    write_instrument(shell, "COMPONENT slit = Slit(xwidth=1, yheight=1)")
    assert intensity(shell) == approx(0.25)
    assert "compiling and running the code of Slit.comp" in messages(shell)
    assert "needs a C compiler" in shell.refusal(command("--scripts-only"))
    assert "p *= 0.25" in shell.must("strings out.nxs")


def test_search_folders_come_before_those_of_the_command_line(shell: Shell) -> None:
    write_type(shell, "Grey", trace="p *= 0.125;")
    shell.must("mkdir own && mv Grey.comp own")
    write_instrument(shell, "COMPONENT grey = Grey()", head='SEARCH "own"')
    assert intensity(shell) == approx(0.125)


def test_toml_names_the_type_and_its_extend_sees_the_variables(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT grey = Grey(xwidth=0.5) EXTEND %{ p *= half * (side / 2); %}")
    shell.must(f"psim convert test.instr -I {TYPES} -o test.toml && sed -i /dialect/d test.toml")
    shell.must("sed -i 's|side / 2|side > 1|' test.toml")
    for file in ["test.instr", "test.toml"]:
        end = monitors(shell, file=file)["end"]
        assert end["intensity"] == approx(0.5 * 0.25 * 0.5, abs=4.5 * end["error"])
    assert "own C" not in messages(shell)


def test_parameters_may_be_strings_and_vectors(shell: Shell) -> None:
    write_type(
        shell,
        "Table",
        'string text="abc", string none=0, vector usual={2, 3}, vector given=NULL, int n=1, angle=PI/2',
        declare="double factor;",
        initialize="factor = strlen(text) * usual[1] * (given ? given[n] : 1) * sin(angle) + strlen(none);",
        trace="p *= factor;",
    )
    write_instrument(
        shell,
        "COMPONENT a = Table()",
        'COMPONENT b = Table(text="ab", given=list, n=2.7)',
        head="DECLARE %{ double list[] = {0, 0, 7}; %}",
    )
    assert intensity(shell) == approx(9 * 42)


def test_types_inherit_sections_and_include_a_library_once(shell: Shell) -> None:
    shell.write("halving.h", "double halved(double);\n")
    shell.write("halving.c", "double halved(double value) { return value / 2; }\n")
    write_type(shell, "Half", "gain=1", share='%include "halving"', trace="p = halved(p) * gain;")
    shell.write("Same.comp", "DEFINE COMPONENT Same INHERIT Half\nEND\n")
    shell.write(
        "More.comp",
        'DEFINE COMPONENT More\nSETTING PARAMETERS (gain=3)\nSHARE %{\n%include "halving"\n%}\n'
        "TRACE COPY Half EXTEND %{ p = halved(p); %}\nEND\n",
    )
    write_instrument(shell, "COMPONENT a = Half()", "COMPONENT b = Same(gain=5)", "COMPONENT c = More()")
    assert intensity(shell) == approx(0.5 * 2.5 * 0.75)


def test_a_type_may_not_inherit_from_itself(shell: Shell) -> None:
    shell.write("Loop.comp", "DEFINE COMPONENT Loop INHERIT Loop\nEND\n")
    write_instrument(shell, "COMPONENT a = Loop()")
    assert "inherits from itself" in shell.refusal(command())


def test_uservars_pass_between_components_and_scripts(shell: Shell) -> None:
    write_type(
        shell,
        "Marker",
        uservars="int mark;",
        declare="char name[32];",
        initialize='sprintf(name, "mark_%ld", INDEX_CURRENT_COMP);',
        trace="int seven = 7; particle_setvar_void(_particle, name, &seven); _particle->gains[1] = 3;",
    )
    write_instrument(
        shell,
        "COMPONENT a = Marker() EXTEND %{ p *= mark_2 * gains[1]; %}",
        head="USERVARS %{ double gains[2]; %}",
    )
    assert intensity(shell) == approx(21)


def test_mcstas_2s_style_gives_each_component_its_own_sizes(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT a = Old_strips()", "COMPONENT b = Old_strips(nx=7, factors={1, 2})")
    found = monitors(shell)
    assert (found["a"]["intensity"], found["b"]["intensity"]) == (approx(1), approx(2))
    assert (dataset(shell, "a/intensity").shape, dataset(shell, "b/intensity").shape) == ((4,), (7,))


def test_gsl_is_linked(shell: Shell) -> None:
    write_type(
        shell,
        "Bessel",
        head='DEPENDENCY "@GSLFLAGS@ -DARGUMENT=1"',
        share="#include <gsl/gsl_sf_bessel.h>",
        trace="p *= gsl_sf_bessel_J0(ARGUMENT);",
    )
    write_instrument(shell, "COMPONENT a = Bessel()")
    assert intensity(shell) == approx(0.7651976866)


def test_rays_fall_and_are_restored(shell: Shell) -> None:
    write_type(shell, "Height", trace="PROP_Z0; p *= -y;")
    write_type(shell, "Back", trace="p = 0; PROP_DT(-1);")
    write_instrument(
        shell, "COMPONENT a = Back() AT (0, 0, 0) ABSOLUTE", "COMPONENT b = Height() AT (0, 0, 100) ABSOLUTE"
    )
    assert intensity(shell, "--gravity") == approx(9.81 / 2 * 0.1**2)


def test_a_table_is_read_and_recorded(shell: Shell) -> None:
    shell.write("ramp.dat", "# gain: 4\n0 0\n1 0.5\n2 0.5\n")
    write_type(
        shell,
        "Ramp",
        share='%include "read_table-lib"',
        declare="t_Table ramp; double gain;",
        initialize='Table_Read(&ramp, "ramp.dat", 0);'
        'char** values = Table_ParseHeader(ramp.header, "gain", NULL);'
        "gain = atof(values[0]);",
        trace="p *= gain * Table_Value(ramp, 0.5, 1);",
    )
    write_instrument(shell, "COMPONENT a = Ramp()")
    assert intensity(shell) == approx(1)
    shell.write("ramp.dat", "# gain: 5\n0 0\n1 0.5\n")
    assert "ramp.dat" in shell.refusal(command("-o out.nxs --resume -n 1e5"))


def test_either_index_counts_along_a_vector(shell: Shell) -> None:
    shell.write("row.dat", "2 3 5 7\n")
    reading = 'Table_Read(&row, "row.dat", 0);'
    weighting = "p *= Table_Index(row, 1, 0) * Table_Index(row, 0, 2) * Table_Value2d(row, 2.5, 0);"
    write_type(
        shell,
        "Row",
        share='%include "read_table-lib"',
        declare="t_Table row;",
        initialize=reading,
        trace=weighting,
    )
    write_instrument(shell, "COMPONENT a = Row()")
    assert intensity(shell) == approx(3 * 5 * 6)
    head = f"DECLARE %{{ t_Table row; %}} INITIALIZE %{{ {reading} %}}"
    write_instrument(shell, f"COMPONENT a = Arm() EXTEND %{{ {weighting} %}}", head=head)
    assert intensity(shell, "--scripts-only") == approx(3 * 5 * 6)


def test_mcpl_output_noacc_needs_no_compiler(shell: Shell) -> None:
    write_instrument(shell, 'COMPONENT a = MCPL_output_noacc(filename="beam")')
    shell.must("psim convert test.instr -o test.toml")
    assert 'type = "MCPL_output"' in (shell.folder / "test.toml").read_text()


def test_a_new_value_compiles_nothing(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT a = Grey(transmission=share)", parameters="share=0.5")
    cache = f"CC= PSIM_CACHE_DIR={shell.folder}/cache "
    assert "Install a C compiler" in shell.refusal(cache + "PATH=$(dirname $(which psim)) " + command())
    shell.must(cache + command())
    result = shell.must(cache + "PATH=$(dirname $(which psim)) " + command("share=0.3 --json"))
    assert json.loads(result)["monitors"]["end"]["intensity"] == approx(0.3)


def test_components_check_and_view_describe_the_type(shell: Shell) -> None:
    page = shell.must(f"psim components Grey -I {TYPES}")
    assert "A grey filter behind a rectangular opening" in page
    assert "Width of the opening" in page
    assert page == shell.must(f"psim components {TYPES}/Grey.comp")
    assert "Old_strips" in shell.must(f"psim components -I {TYPES}")
    write_type(shell, "Slow", head="NOACC", trace="p *= 2;")
    write_instrument(shell, "COMPONENT a = Grey()", "COMPONENT b = Slow()")
    description = shell.must(f"psim check test.instr -I {TYPES}")
    assert "Grey.comp" in description
    assert "'b' runs on the CPU: its type has NOACC" in description
    assert "'a' runs on the CPU" not in description
    shell.must(f"psim view test.instr -I {TYPES} -o page.html")
    outline = re.search(r'"lines":\[\{"packed":"([^"]+)"', (shell.folder / "page.html").read_text())
    assert outline
    corners = np.frombuffer(base64.b64decode(outline[1])).reshape(-1, 6)
    assert abs(corners[:, :3]) == approx(np.tile([0.5, 0.0625, 1], (5, 1)))


@needs_mcstas
def test_mcstass_own_code_agrees_with_the_built_in_types(shell: Shell) -> None:
    write_instrument(
        shell,
        "COMPONENT source = Source_simple(radius=0.02, dist=1, focus_xw=0.03, focus_yh=0.03,"
        " lambda0=5, dlambda=1)",
        "COMPONENT guide = Guide(w1=0.03, h1=0.03, l=10, m=2)",
        "COMPONENT spectrum = L_monitor(xwidth=1, yheight=1, Lmin=4, Lmax=6) AT (0, 0, 10.1) RELATIVE guide",
    )
    built_in = monitors(shell)["spectrum"]
    for types in ["Guide", "all"]:
        compiled = monitors(shell, f"--use-comp {types}")["spectrum"]
        assert compiled["intensity"] == approx(
            built_in["intensity"], abs=4.5 * np.sqrt(2) * built_in["error"]
        )
        assert "Guide.comp" in messages(shell, f"--use-comp {types}")
    assert "Did you mean 'Guide'" in shell.refusal(command("--use-comp Guid"))
