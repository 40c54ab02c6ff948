"""These tests use the Python package as a notebook does."""

import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import psim
import pytest
import scipp as sc
from browser import Browser
from numpy.testing import assert_allclose, assert_array_equal
from pages import MARKUP
from shell import BUILD, ROOT, Shell


@pytest.fixture(autouse=True)
def program(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("PSIM_PROGRAM", str(BUILD / "psim"))
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(tmp_path.glob("*.tmp"))


def beamline(extend: str = "") -> psim.Instrument:
    built = psim.Instrument("beamline", description=MARKUP + "\x7f\n")
    built.parameter("lambda", 5, unit="AA", min=1)
    built.parameter("width", 0.01, unit="m", min=0)
    built.variable("half", "width / 2")
    built.add(
        "source",
        "Source_simple",
        radius=0.01,
        dist=1,
        focus_xw=0.02,
        focus_yh=0.02,
        lambda0="lambda",
        dlambda=0.5,
        extend=extend or None,
    )
    built.add("slit", "Slit", at=(0, 0, 1), xwidth="width", yheight=np.float32(0.5))
    built.add(
        "psd",
        "PSD_monitor",
        at=np.array([0, 0, 0]),
        xwidth=0.02,
        yheight=0.02,
        nx=np.int64(4),
        ny=3,
        restore_neutron=True,
    )
    built.add("spectrum", "L_monitor", at=(0, 0, "width"), Lmin="lambda - 1", Lmax="lambda + 1", nL=8)
    built.add("hits", "Monitor_nD", xwidth=0.1, yheight=0.1, options="list all x lambda", split=5)
    built.add("count", "Monitor")
    return built


def test_a_run_gives_what_the_command_line_stores_and_leaves_no_file(shell: Shell) -> None:
    result = beamline().run(ncount=1e4, seed=3, lambda_=4, gravity=True)
    assert list(shell.folder.iterdir()) == []
    beamline().save("b.toml")
    shell.must("psim run b.toml -n 1e4 -s 3 lambda=4 -g")
    again = psim.load("b.toml").run(
        {"lambda": 4}, options={"gravity": True}, ncount=1e4, seed=3, output="again.nxs"
    )
    with h5py.File("beamline.nxs") as file:
        for one in (result, again, psim.open("beamline.nxs"), psim.open(Path("again.nxs"))):
            assert_allclose(one["psd"].intensity, file["entry/psd/intensity"], rtol=1e-10)
            assert_allclose(one["psd"].error, file["entry/psd/intensity_errors"], rtol=1e-8)
            assert_array_equal(one["psd"].rays, file["entry/psd/rays"])
            assert_allclose(one["spectrum"].axes["wavelength"].edges, file["entry/spectrum/wavelength_edges"])
            assert_allclose(np.sort(one["hits"].intensity), np.sort(file["entry/hits/intensity"]))
            assert one["count"].intensity == pytest.approx(file["entry/count/intensity"][()])
            assert (one.variables, one.settings["slit"]["xwidth"], one.ncount, one.status) == (
                {"half": 0.005},
                0.01,
                1e4,
                "done",
            )
    assert list(psim.open("beamline.nxs", monitors=["psd"])) == ["psd"]
    with pytest.raises(psim.InputError, match="force"):
        beamline().run(output="again.nxs")


def test_arrays_divide_as_they_come() -> None:
    a, b = (
        beamline().run(ncount=1e4, seed=seed, width=width)["psd"] for seed, width in ((1, 0.01), (2, 0.03))
    )
    ratio, in_scipp = a / b, a.to_scipp() / b.to_scipp()
    assert in_scipp.unit == sc.units.one
    assert in_scipp.coords.is_edges("x")
    assert a.to_scipp().unit == "1/s"
    assert_allclose(ratio.intensity, in_scipp.values)
    assert_allclose(ratio.variance, in_scipp.variances)
    assert_allclose(ratio.intensity, a.to_xarray() / b.to_xarray())
    assert_allclose(a.to_xarray().coords["x_low"], a.axes["x"].edges[:-1])
    with pytest.raises(ValueError, match="different bins"):
        beamline().run(ncount=10)["spectrum"] / beamline().run(ncount=10, lambda_=3)["spectrum"]


def test_a_histogram_of_split_events_has_the_monitors_errors() -> None:
    built = beamline()
    built.add("after", "L_monitor", Lmin=4, Lmax=6, nL=8)
    result = built.run(ncount=1e4)
    binned = result["hits"].hist(wavelength=result["after"].axes["wavelength"].edges)
    assert_allclose(binned.error, result["after"].error, rtol=1e-8)
    assert_array_equal(binned.rays, result["after"].rays)
    assert binned.total_error == pytest.approx(result["hits"].total_error)
    assert_allclose(result["hits"].to_scipp().sum().value, result["hits"].to_xarray().sum())


def test_sweeps_with_moving_limits_and_a_failed_point() -> None:
    with (
        pytest.warns(psim.PsimWarning, match="at least 0"),
        pytest.raises(psim.RunError, match="2 of 6 points failed") as caught,
    ):
        beamline().sweep(lambda_=[3, 6], width=np.array([-1, 0.004, 0.008]), ncount=1e3)
    scan = caught.value.result
    assert scan is not None
    spectrum = scan["spectrum"]
    assert (spectrum.dims, spectrum.intensity.shape) == (("lambda", "width", "wavelength"), (2, 3, 8))
    assert_allclose(spectrum.axes["wavelength"].edges[:, 1, 0], [2, 5])
    assert_allclose(scan.variables["half"], [[np.nan, 0.002, 0.004]] * 2)
    assert_allclose(scan.positions["spectrum"][1, :, 2], [np.nan, 1.004, 1.008])
    assert np.isnan(spectrum.total[:, 0]).all()
    assert set(scan["hits"]["point"]) == {1, 2, 4, 5}
    assert spectrum.to_scipp().coords["lambda"].unit == "angstrom"
    assert spectrum.to_xarray().sel({"lambda": 6, "width": 0.008}).sum() == pytest.approx(
        spectrum.total[1, 2]
    )
    assert "<img" in scan._repr_html_()
    line = beamline().sweep(lambda_=(3, 6), width=(0.004, 0.008), together=True, ncount=1e3)
    assert line["psd"].dims == ("point", "x", "y")
    assert line["spectrum"].plot(log=True).get_xlabel() == "lambda (angstrom)"


def test_calls_with_one_seed_reuse_their_beam(caplog: pytest.LogCaptureFixture) -> None:
    caplog.set_level("INFO", logger="psim")
    scan = psim.load("triple_axis")
    signals = [scan.run(transfer=energy, ncount=1e5, backend="cpu")["signal"] for energy in (0, 0.1, 0.2)]
    assert "its rays are reused" in caplog.text
    psim.close()
    alone = scan.run(transfer=0.2, ncount=1e5, backend="cpu")["signal"]
    assert_allclose([signals[2].total, signals[2].total_error], [alone.total, alone.total_error], rtol=1e-10)


def test_a_fit_takes_an_array_as_its_data() -> None:
    slit = psim.Instrument("slit")
    slit.parameter("width", 0.01)
    slit.add("beam", "Arm", extend="x = 0.01 * randpm1();")
    slit.add("seen", "Monitor", at=(0, 0, 1), xwidth="width", yheight=1)
    merit, data = 'chi2(seen, "data")', {"data": [[0.6, 0.05]]}
    found = slit.optimize(width=(0.001, 0.02), minimize=merit, files=data, ncount=5000).search
    assert found is not None
    # The monitor sees the share width / 0.02 of the beam. The model's noise adds 1 % to the error.
    assert found.errors["width"] == pytest.approx(0.001, rel=0.1)
    assert found.best == pytest.approx({"width": 0.012}, abs=0.0003)


def test_a_search() -> None:
    result = beamline().optimize(width=(0.001, 0.03), maximize="-pow(width - 0.012, 2)", ncount=100)
    assert result.search is not None
    assert result.search.best == pytest.approx({"width": 0.012}, abs=1e-4)
    assert len(result.search.merits) == len(result.search.trials["width"])
    limits = ["half <= 0.004", "width > 0"]
    found = beamline().optimize(width=(0.001, 0.03), maximize="width", subject_to=limits, ncount=100).search
    assert found is not None
    assert found.ranges["width"] == pytest.approx((0.00792, 0.008), abs=1e-5)
    assert_allclose(found.profiles["width"].merits, found.profiles["width"].values)


def test_arrays_stand_for_files_and_changed_files_are_read_again() -> None:
    built = beamline()
    built.parameter("table", "filter.dat")
    built.components.insert(
        1,
        {
            "name": "filter",
            "type": "Filter_gen",
            "filename": {"expr": "table"},
            "options": "wavelength multiply",
            "xwidth": 1,
            "yheight": 1,
        },
    )
    clear = beamline().run(ncount=100)["count"].total

    def passed(**keywords: object) -> float:
        return float(built.run(ncount=100, **keywords)["count"].total / clear)

    def flat(share: float) -> list[list[float]]:
        return [[1, share], [10, share]]

    assert passed(table=np.array(flat(0.5))) == pytest.approx(0.5)
    for share in (0.1, 0.2):
        np.savetxt("filter.dat", flat(share))
        assert passed(files={"filter.dat": flat(3 * share)}) == pytest.approx(3 * share)
        assert passed() == pytest.approx(share)
    swept = built.sweep(table=[psim.Table(flat(0.3)), np.array(flat(0.4))], ncount=100, common_random=True)
    assert_allclose(swept["count"].total / clear, [0.3, 0.4])


def test_an_array_of_s_q_omega(shell: Shell) -> None:
    q, energy = np.linspace(0.1, 4, 20), np.linspace(0, 3, 61)
    line = np.exp(-0.5 * ((energy - 1) / 0.1) ** 2)
    built = psim.Instrument()
    built.add("source", "Source_div", xwidth=1e-3, yheight=1e-3, focus_aw=0.1, focus_ah=0.1, E0=5, dE=1e-3)
    table = psim.Sqw(
        q,
        energy,
        np.outer(np.ones(20), line),
        sigma_coh=1,
        sigma_inc=0,
        sigma_abs=0,
        V_rho=0.03,
        Temperature=1,
    )
    built.add(
        "sample",
        "Isotropic_Sqw",
        at=(0, 0, 1),
        radius=0.005,
        yheight=0.01,
        Sqw_coh=table,
        order=1,
        p_interact=1,
    )
    built.add("hits", "Monitor_nD", radius=1, options="sphere list all energy")
    energies = built.run(ncount=2000)["hits"]["energy"]
    assert np.median(energies) == pytest.approx(4, abs=0.03)
    built.save("saved.toml")
    assert json.loads(shell.must("psim run saved.toml -n 2000 --json"))["monitors"]["hits"]["rays"] == len(
        energies
    )


def test_errors_and_output_keep_their_text(capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(psim.InputError, match=r"no parameter 'widht'.*Did you mean 'width'"):
        beamline().run(widht=1)
    with pytest.raises(psim.InputError, match="sweep"):
        beamline().run(width=[1, 2])
    with pytest.raises(psim.InputError, match=r"missing\.toml"):
        psim.load("missing.toml")
    with pytest.raises(KeyError, match="psd, spectrum"):
        beamline('if (_uid == 0) printf("hello\\n");').run(ncount=10)["PSD"]
    assert capsys.readouterr().out == "hello\n"


@pytest.mark.parametrize(("particle", "variable"), [("neutron", "MCSTAS"), ("xray", "MCXTRACE")])
def test_a_changed_installation_is_seen(
    particle: str, variable: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    Path("installed").mkdir()
    Path("installed/Own.comp").write_text(
        "DEFINE COMPONENT Own\nSETTING PARAMETERS ()\nTRACE\n%{\np = 1;\n%}\nEND\n"
    )
    Path("own.toml").write_text(
        f"[instrument]\nparticle = '{particle}'\n[[component]]\nname = 'own'\ntype = 'Own'\n"
    )
    with pytest.raises(psim.InputError, match="Own"):
        psim.load("own.toml").run(ncount=10)
    monkeypatch.setenv(variable, str(Path("installed").resolve()))
    assert psim.load("own.toml").run(ncount=10).ncount == 10


def test_a_crash_spares_python() -> None:
    Path("Fatal.comp").write_text(
        "DEFINE COMPONENT Fatal\nSETTING PARAMETERS ()\nSHARE\n%{\n#include <signal.h>\n%}\n"
        "TRACE\n%{\nraise(SIGKILL);\n%}\nEND\n"
    )
    built = beamline()
    built.add("fatal", "Fatal")
    with pytest.raises(psim.CrashError, match="Killed"):
        built.run(ncount=10)
    assert beamline().run(ncount=10).ncount == 10


def test_ctrl_c_stops_a_run_that_shows_its_progress(monkeypatch: pytest.MonkeyPatch) -> None:
    shown: list[str] = []

    def interrupt(text: str) -> None:
        if "%" in text and not shown:
            shown.append(text)
            threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()

    guide = psim.load("curved_guide")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
        patch.setattr(sys.stderr, "write", interrupt)
        guide.run(ncount=1e13)
    assert re.search(r"0% of 1e\+13 rays", shown[0])
    assert isinstance(caught.value, psim.Interrupted)
    assert caught.value.result is not None
    assert (caught.value.result.status, 0 < caught.value.result.ncount < 1e13) == ("stopped", True)
    assert guide.run(ncount=1e5).ncount == 1e5


def test_a_notebook_shows_the_view_and_keeps_text_as_text(shell: Shell, browser: Browser) -> None:
    built = beamline()
    view = built.view(rays=4, goal="psd")
    assert view._repr_html_().count("<") == 2
    view.save("page.html")
    browser.open(shell.folder / "page.html")
    assert "4 rays that get to psd" in browser.evaluate("document.body.innerText")
    assert built.check(width=0.2)["variables"] == {"half": 0.1}
    built.settings["uservars"] = ["u"]
    built.add(
        "named", "Monitor_nD", xwidth=1, yheight=1, options="x signal=user1", user1="u", username1=MARKUP
    )
    assert "<img src=x" not in built.run(ncount=10)._repr_html_()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/results/nexus/stored").rglob("*.nxs")), ids=lambda path: path.name
)
def test_released_files_open(path: Path) -> None:
    result = psim.open(path)
    with h5py.File(path) as file:
        for name, monitor in result.items():
            if isinstance(monitor, psim.Histogram) or "events_file" not in file["entry/provenance/run"]:
                assert_allclose(monitor.intensity, file["entry"][name]["intensity"])


def test_the_package_installs_from_a_wheel_and_from_git(shell: Shell) -> None:
    pip = f"'{sys.executable}' -m pip -q --disable-pip-version-check"
    plain = "--no-deps --no-build-isolation --no-index"
    shell.must(f"""mkdir clone && cp -r '{ROOT}/python' clone && cd clone && git init -q
      git add python/psim/*.py python/psim/py.typed python/*.toml
      git -c user.name=psim -c user.email=psim@example.org commit -qm Package && cd ..
      {pip} install {plain} --target from_git "git+file://$PWD/clone#subdirectory=python"
      {pip} wheel {plain} ./clone/python && {pip} install {plain} --target from_wheel psim-*.whl""")
    version = shell.must("psim --version").split()[1]
    assert list(shell.folder.glob(f"psim-{version}-py3-none-any.whl"))
    for folder in ("from_git", "from_wheel"):
        script = "import psim; print(psim.__file__, psim.load('sans').run(ncount=10).ncount)"
        printed = shell.must(f"env -u PSIM_PROGRAM PYTHONPATH={folder} '{sys.executable}' -", script)
        assert printed == f"{shell.folder}/{folder}/psim/__init__.py 10\n"
        assert (shell.folder / folder / "psim/py.typed").exists()
