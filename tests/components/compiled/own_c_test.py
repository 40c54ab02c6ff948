"""An instrument's own C runs as a script where it can, and is compiled where it cannot."""

import pytest
from comp_files import command, intensity, messages, monitors, write_instrument, write_type
from pytest import approx
from shell import Shell

READING = """DECLARE %{ double gain; union { int n; char bytes[4]; } length; char text[9]; %}
INITIALIZE %{
  FILE* file = fopen("numbers.txt", "r");
  fscanf(file, "%lf %d", &gain, &length.n);
  gain *= scale;
  strcpy(text, "x");
%}"""


def test_setup_settings_conditions_and_extends_are_compiled(shell: Shell) -> None:
    shell.write("numbers.txt", "3 5")
    write_instrument(
        shell,
        "COMPONENT slit = Slit(xwidth=length.n / 100.0, yheight=1) AT (0, 0, length.n) ABSOLUTE"
        " EXTEND %{ p *= gain * yheight; %}",
        "COMPONENT off = Beamstop(radius=1) WHEN (scale < 0)"
        " AT (0, 0, COMP_GETPAR(slit, xwidth)) RELATIVE slit",
        "COMPONENT left = Beamstop(radius=1) WHEN (x * gain > 0)",
        head=READING,
        parameters="scale=1",
    )
    end = monitors(shell, "scale=2")["end"]
    assert end["intensity"] == approx(6 / 4, abs=4.5 * end["error"])
    assert "own C is compiled" in messages(shell)
    assert "union" in shell.refusal(command("--scripts-only"))


def test_an_extend_sees_all_of_its_component_and_the_instrument_sees_share(shell: Shell) -> None:
    write_type(
        shell,
        "Keeper",
        share="#define THREE 3\ntypedef struct { double gains[2]; } Kept;\n"
        "double twice(double v) { return 2 * v; }",
        declare="Kept kept;",
        initialize="kept.gains[1] = 5;",
        trace="double local = 7;",
    )
    write_instrument(
        shell,
        "COMPONENT a = Keeper() EXTEND %{ p *= kept.gains[1] * own.gains[0]; %}",
        "COMPONENT b = Keeper() EXTEND %{ p *= local; %}",
        head="DECLARE %{ Kept own; %}\nINITIALIZE %{ own.gains[0] = twice(THREE); %}",
    )
    assert intensity(shell) == approx(5 * 6 * 7)


def test_a_component_sees_what_the_instrument_declares(shell: Shell) -> None:
    write_type(shell, "Nosy", trace="p *= gain * INSTRUMENT_GETPAR(scale);")
    write_instrument(
        shell, "COMPONENT a = Nosy()", head="DECLARE %{ double gain = 3; %}", parameters="scale=2"
    )
    assert intensity(shell) == approx(6)


def test_a_count_of_rays_is_carried_in_order(shell: Shell) -> None:
    write_instrument(
        shell,
        "COMPONENT a = Arm() EXTEND %{ if (++count > 15000) ABSORB; %}",
        head="DECLARE %{ long count; %}",
    )
    assert intensity(shell, "--threads 3") == approx(0.75)


def test_a_typo_gets_the_scripts_message_and_the_compilers(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT a = Arm() EXTEND %{ p *= gian; %}", head="DECLARE %{ double gain; %}")
    message = shell.refusal(command())
    assert "Did you mean 'gain'" in message
    assert "test.instr:6" in message.split("compiler says")[1]


def test_one_ray_cannot_have_its_own_gravity_in_a_built_in_type(shell: Shell) -> None:
    write_instrument(shell, "COMPONENT a = Arm() EXTEND %{ mcgravitation = 1; %}")
    assert "mcgravitation" in shell.run(command()).stderr.split("psim: error")[1]


SCRIPTS = {
    "a table": (
        "t_Table ramp;",
        'Table_Read(&ramp, "ramp.dat", 0);',
        "p *= Table_Value(ramp, 0.5, 1) + Table_Index(ramp, 9, 0);",
        2.25,
    ),
    "rand": ("", "srand(time(NULL));", "p *= rand() <= RAND_MAX;", 1),
    "the clock": ("struct timeval now;", "gettimeofday(&now, 0); mcseed = now.tv_usec;", "", 1),
    "a file included twice": (
        '%include "twice.c"\ndouble gain;',
        '%include "twice.c"\ngain = twice(1);',
        "p *= gain;",
        2,
    ),
}


@pytest.mark.parametrize("case", SCRIPTS)
def test_these_need_no_compiler(shell: Shell, case: str) -> None:
    declare, initialize, extend, expected = SCRIPTS[case]
    shell.write("ramp.dat", "0 0\n1 0.5\n2 0.5\n")
    shell.write("twice.c", "double twice(double v) { return 2 * v; }\n")
    head = f"DECLARE %{{\n{declare}\n%}}\nINITIALIZE %{{\n{initialize}\n%}}"
    write_instrument(
        shell,
        f"COMPONENT 2nd = Arm() EXTEND %{{ {extend} %}}",
        "COMPONENT a = Arm() AT (0, 0, 0) RELATIVE 2nd",
        head=head,
    )
    assert intensity(shell, "--scripts-only") == approx(expected)
    shell.must("psim convert test.instr -o test.toml")
    assert intensity(shell, "--scripts-only", "test.toml") == approx(expected)


def test_an_infinite_radius_is_a_flat_crystal(shell: Shell) -> None:
    crystal = (
        "COMPONENT a = Monochromator_curved(NH=3, NV=3, zwidth=0.1, yheight=0.1, DM=3.355, RH=RADIUS)"
        " AT (0, 0, 1) ABSOLUTE ROTATED (0, 36, 0) ABSOLUTE"
    )
    results = []
    for radius in ["0", "1.0 / curve"]:
        write_instrument(shell, crystal.replace("RADIUS", radius), parameters="curve=0")
        results.append(monitors(shell)["end"])
    assert results[0] == results[1]


def test_an_old_parameter_names_its_successor(shell: Shell) -> None:
    for given, successor in [("Collimator_linear(len=1)", "length"), ("Source_simple(xw=1)", "focus_xw")]:
        write_instrument(shell, f"COMPONENT a = {given}")
        assert f"'{successor}' has taken its place" in shell.refusal(command())


def test_toml_scripts_include_files(shell: Shell) -> None:
    shell.write("shared/twice.c", "double twice(double v) { return 2 * v; }\n")
    shell.write("shared/emit.c", "vz = 1000;\np = twice(1.0) / mcget_ncount();\n")
    shell.write(
        "test.toml",
        """[instrument]
setup = '#include "shared/twice.c"'
[[component]]
name = "beam"
type = "Arm"
extend = '#include "shared/emit.c"'
[[component]]
name = "end"
type = "Monitor"
at = [0, 0, 1]
""",
    )
    assert intensity(shell, "--scripts-only", "test.toml") == approx(2)
