"""McStas's own tools, unchanged, drive psim and read what it writes."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from mccode import MONITORS, resources
from numpy.testing import assert_allclose
from shell import BUILD, Shell

NOTEBOOK = """
import sys
import mcstasscript as ms

instrument = ms.McStas_instr("demo", executable_path=sys.argv[1])
assert instrument.mccode_major_version == 3
instrument.add_parameter("wavelength", value=3)
instrument.add_parameter("string", "name", value='"colours.dat"')
source = instrument.add_component("source", "Source_div")
source.set_parameters(xwidth=0.04, yheight=0.02, focus_aw=0.01, focus_ah=0.01)
source.set_parameters(lambda0="wavelength", dlambda=0.5)
for name, kind, values in [
    ("image", "PSD_monitor", dict(xwidth=0.08, yheight=0.08, nx=8, ny=16, filename='"image.dat"')),
    ("spectrum", "L_monitor", dict(Lmin=0, Lmax=10, nL=10, filename="name")),
    ("events", "Monitor_nD", dict(xwidth=1, yheight=1, options='"list all x lambda"', filename='"e.dat"')),
]:
    instrument.add_component(name, kind, AT=1, RELATIVE=source).set_parameters(**values)
instrument.set_parameters(wavelength=4.5)
instrument.settings(ncount=1e4, seed=3, mpi=2, gravity=True, NeXus=sys.argv[2] == "NeXus", output_path="data")
data = instrument.backengine()

image, spectrum = (ms.name_search(name, data) for name in ("image", "spectrum"))
(events,) = (item for item in data if item.data_type == "Events")
assert image.metadata.limits == [-4, 4, -4, 4] and image.metadata.parameters["wavelength"] == 4.5
assert image.Intensity.shape == (16, 8) and image.Ncount[6:10, 2:6].sum() > 9900
assert spectrum.xaxis[4] == 4.5 and spectrum.Ncount[4] == 1e4
assert abs(events.get_data_column("p").sum() / spectrum.Intensity[4] - 1) < 1e-6
assert abs(events.Events[:, events.find_variable_index("L")] - 4.5).max() <= 0.5
ms.make_sub_plot([image, spectrum, events.make_1d("x")], filename="plots.png")
"""


@pytest.mark.parametrize("form", ["text", "NeXus"])
def test_mcstasscript_builds_runs_loads_and_plots(shell: Shell, form: str) -> None:
    resources()
    shell.write("notebook.py", NOTEBOOK)
    shell.must(f"'{sys.executable}' notebook.py '{BUILD}/libexec/psim' {form}")
    assert (shell.folder / "plots.png").stat().st_size > 10000
    assert b"psim" in (shell.folder / "data" / ("mccode.sim" if form == "text" else "mccode.h5")).read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "mcrun '{}' -n 1e3 -N 3 lambda=3.5,4.5 -d scan",
        "sweep '{}' -n 1e3 lambda=3.5:4.5:3 -o scan.nxs && psim export scan.nxs --to mccode",
    ],
)
def test_mcplots_loader_reads_runs_and_scans(
    shell: Shell, monkeypatch: pytest.MonkeyPatch, command: str
) -> None:
    monkeypatch.syspath_prepend(resources().parent / "tools/Python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    loader = importlib.import_module("mccodelib.mcplotloader")
    shell.must("psim " + command.format(MONITORS))

    def load(folder: Path) -> dict[str, object]:
        loaded = loader.McCodeDataLoader(simfile=str(folder))
        loaded.load()
        return {
            data.component: data for data in loaded.plot_graph.getdata_lst() if hasattr(data, "component")
        }

    run, scan = load(shell.folder / "scan/1"), load(shell.folder / "scan")
    spectrum, image, totals = (vars(data) for data in (run["spectrum"], run["image"], scan["spectrum_I"]))
    assert spectrum["xlabel"] == "Wavelength [AA]"
    assert np.shape(image["zvals"]) == (4, 5)
    assert totals["xvals"] == [3.5, 4, 4.5]
    assert_allclose(totals["yvals"][1], sum(spectrum["yvals"]), rtol=1e-5)
