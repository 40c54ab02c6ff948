"""Each reader must put an event's pixel where the ray has hit."""

import json
import math
import sys
import warnings
from typing import Any
from xml.etree import ElementTree

import ess.reduce.nexus as essreduce
import h5py
import mcstastox
import numpy as np
import pytest
import scipp as sc
import scippnexus as snx
from numpy.testing import assert_allclose
from pages import component
from scippneutron.chopper.disk_chopper import DiskChopper
from scipy.spatial.transform import Rotation
from shell import ROOT, Shell

SAMPLE = np.array([0, 0, 2])
SCATTERER = component(
    "source",
    "Source_div",
    "xwidth = 1e-4 | yheight = 1e-4 | focus_aw = 1e-4 | focus_ah = 1e-4 | lambda0 = 5 | dlambda = 3"
    " | extend = 'p *= vz;'",
)
SCATTERER += component(
    "sample", "Incoherent", "at = [0, 0, 2] | radius = 1e-4 | yheight = 1e-4 | p_interact = 1"
)
CUBE = "OFF\n8 6 0\n" + "".join(f"{x} {y} {z}\n" for x in (-1, 1) for y in (-1, 1) for z in (-1, 1))
CUBE += "4 0 1 3 2\n4 4 5 7 6\n4 0 1 5 4\n4 2 3 7 6\n4 0 2 6 4\n4 1 3 7 5\n"
# Each detector has its keys, the start of its options, and the distance from a pixel's centre to its corner.
DETECTORS = {
    "flat": ("at = [0.3, 0.1, 1] | xwidth = 0.8 | yheight = 0.6", "square x bins=40 y bins=30", 0.0142),
    "upright": ("at = [0.3, 0.1, 1] | xwidth = 0.8 | yheight = 0.6", "square y bins=30 x bins=40", 0.0142),
    "banana": ("radius = 1 | yheight = 0.6", "banana theta limits=[20 100] bins=80 y bins=30", 0.0133),
    "tubes": ("radius = 1 | yheight = 0.6", "banana y bins=30 theta limits=[20 100] bins=80", 0.0133),
    "sphere": ("radius = 1", "sphere theta limits=[0 60] bins=30 phi limits=[-20 30] bins=25", 0.0247),
    "mesh": ("geometry = 'cube.off'", "mantid x y", math.sqrt(2)),
}


def simulate(shell: Shell, kind: str) -> tuple[Any, Any]:
    """Returns each ray's pixel id, and the place of its hit in the absolute frame."""
    keys, options, _ = DETECTORS[kind]
    keys += " | rotated = [10, 20, 30] | relative = 'sample' | restore_neutron = true"
    shell.write("cube.off", CUBE)
    parts = [
        component("bank", "Monitor_nD", f"{keys} | options = '{options}, neutron pixel min=7 t, list all'"),
        component("hits", "Monitor_nD", f"{keys} | options = '{options}, pixel min=7 x y z t, list all'"),
    ]
    shell.write("a.toml", SCATTERER + "".join(parts))
    shell.must("psim run a.toml -n 2e4 && psim export a.nxs --to mccode-h5")
    frame = json.loads(shell.must("psim check a.toml --json"))["components"][-1]
    with h5py.File(shell.folder / "a.nxs") as file:
        hits = file["entry/hits"]
        local = np.column_stack([hits[axis][()] for axis in "xyz"])
        assert len(local) > 100
        return hits["pixel_id"][()], frame["position"] + local @ frame["orientation"]


def assert_placed(kind: str, places: dict[int, Any], ids: Any, hits: Any) -> None:
    assert np.linalg.norm([places[pixel] for pixel in ids] - hits, axis=1).max() <= DETECTORS[kind][2]


def mantid_places(definition: ElementTree.Element) -> dict[int, Any]:
    """This follows Mantid's rules: ids go to the pixels in the order of their locations."""
    types = {kind.get("name"): kind for kind in definition.findall("type")}

    def numbers(element: ElementTree.Element, *names: str) -> Any:
        return np.array([float(element.get(name, 0)) for name in names])

    def pixels_in(part: ElementTree.Element) -> Any:
        kind = types[part.get("type")]
        if kind.get("is") == "RectangularDetector":
            x, y = (
                start + step * np.arange(count)
                for start, step, count in (numbers(kind, f"{a}start", f"{a}step", f"{a}pixels") for a in "xy")
            )
            grid = np.meshgrid(x, y, indexing="xy" if part.get("idfillbyfirst") == "x" else "ij")
            assert int(part.attrib["idstepbyrow"]) == grid[0].shape[1]
            own = np.column_stack([grid[0].ravel(), grid[1].ravel(), 0 * grid[0].ravel()])
        else:
            own = (
                np.zeros((1, 3))
                if kind.get("is")
                else np.vstack([pixels_in(inner) for inner in kind.findall("component")])
            )
        turns = [
            Rotation.from_rotvec(numbers(at, "rot") * numbers(at, "axis-x", "axis-y", "axis-z"), degrees=True)
            for at in part
        ]
        return np.vstack(
            [numbers(at, *"xyz") + turn.apply(own) for at, turn in zip(part, turns, strict=True)]
        )

    source, sample, bank = definition.findall("component")
    assert_allclose(np.vstack([pixels_in(source), pixels_in(sample)]), np.array([[0, 0, 0], SAMPLE]))
    places = pixels_in(bank)
    listed = definition.find("idlist/id")
    assert listed is None or int(listed.attrib["end"]) - int(listed.attrib["start"]) + 1 == len(places)
    return dict(enumerate(places, int(bank.attrib["idstart"] if listed is None else listed.attrib["start"])))


@pytest.mark.parametrize("kind", DETECTORS)
def test_pixels_lie_where_rays_hit(shell: Shell, kind: str) -> None:
    ids, hits = simulate(shell, kind)
    assert "ok" in shell.must(f"'{sys.executable}' '{ROOT}/tools/nxconform.py' a.nxs")
    bank = snx.compute_positions(snx.load(shell.folder / "a.nxs"))["entry"]["instrument"]["bank"]["events"]
    assert_placed(
        kind,
        dict(zip(bank.coords["detector_number"].values, bank.coords["position"].values, strict=True)),
        ids,
        hits,
    )
    with h5py.File(shell.folder / "a/mccode.h5") as file:
        definition = ElementTree.fromstring(file["entry1/instrument/instrument_xml/data"][0])
        (events,) = (
            group["events"]
            for group in file["entry1/data"].values()
            if "long_name" in group.get("events", file).attrs
        )
        assert b"Neutron_ID" in events.attrs["long_name"]
        assert sorted(events[:, 4]) == sorted(ids)
    assert_placed(kind, mantid_places(definition), ids, hits)


@pytest.mark.parametrize("kind", ["flat", "banana"])
def test_mcstastox_loads_events_with_their_positions(shell: Shell, kind: str) -> None:
    ids, hits = simulate(shell, kind)
    shell.write("a.toml", (shell.folder / "a.toml").read_text().rpartition("[[component]]")[0])
    shell.must("psim mcrun a.toml -n 2e4 -s 1 --format NeXus --IDF -d b")
    with mcstastox.Read(shell.folder / "b") as data:
        loaded = data.export_scipp(source_name="source", sample_name="sample")["events"]
    assert loaded.bins.size().sum().value == len(ids)
    assert_allclose(loaded.coords["sample_position"].value, SAMPLE)
    assert_placed(
        kind,
        dict(zip(loaded.coords["pixel_id"].values, loaded.coords["position"].values, strict=True)),
        ids,
        hits,
    )


def test_essreduce_gets_events_whose_counts_follow_the_weights(shell: Shell) -> None:
    ids, hits = simulate(shell, "banana")
    types = essreduce.types
    workflow = essreduce.GenericNeXusWorkflow(run_types=[types.SampleRun], monitor_types=[])
    workflow[types.Filename[types.SampleRun]] = shell.folder / "a.nxs"
    workflow[types.NeXusName[snx.NXdetector]] = "bank"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        bank = workflow.compute(types.RawDetector[types.SampleRun])
        sample = workflow.compute(types.Position[snx.NXsample, types.SampleRun])
    assert_allclose(sample.value, SAMPLE)
    assert_placed(
        "banana",
        dict(zip(bank.coords["detector_number"].values, bank.coords["position"].values, strict=True)),
        ids,
        hits,
    )
    with h5py.File(shell.folder / "a.nxs") as file:
        time, weight = 1e6 * file["entry/bank/time"][()], file["entry/bank/intensity"][()]
        assert_allclose(file["entry/bank_events/event_weight"], weight, rtol=1e-6)
        assert file["entry/bank_events/event_id"].dtype == np.uint32
        expected = np.histogram(time, 4, weights=weight)[0] * file["entry/instrument/bank/count_time"][()]
    counts = np.histogram(
        bank.bins.concat().value.coords["event_time_offset"].values, np.histogram_bin_edges(time, 4)
    )[0]
    assert expected[0] > 2 * expected[-1]
    assert (abs(counts - expected) < 4 * np.sqrt(expected)).all()


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("DiskChopper", "radius = 0.3 | yheight = 0.05 | theta_0 = 20 | nslit = 3 | delay = 0.001 | nu = {}"),
        (
            "MultiDiskChopper",
            "radius = 0.3 | delta_y = -0.25 | nslits = 2 | slit_center = '10 100'"
            " | slit_width = '10 30' | phase = 25 | nu = {}",
        ),
        (
            "MultiDiskChopper",
            "radius = 0.3 | delta_y = 0.25 | nslits = 2 | slit_center = '10 100'"
            " | slit_width = '10 30' | delay = 0.002 | nu = {}",
        ),
    ],
)
@pytest.mark.parametrize("speed", [50, -50])
def test_scippneutron_opens_a_chopper_when_rays_pass(shell: Shell, kind: str, keys: str, speed: int) -> None:
    source = "xwidth = 1e-5 | yheight = 1e-5 | focus_aw = 1e-5 | focus_ah = 1e-5 | lambda0 = 5"
    source += " | dlambda = 0.1 | extend = 't = 0.02 * rand01();'"
    parts = [
        component("source", "Source_div", source),
        component("disc", kind, "at = [0, 0, 1] | " + keys.format(speed)),
        component("after", "Monitor_nD", "xwidth = 0.1 | yheight = 0.1 | options = 'list all t'"),
    ]
    shell.write("a.toml", "".join(parts))
    shell.must("psim run a.toml -n 1e4 -o part.nxs && psim merge part.nxs -o a.nxs")
    entry = snx.compute_positions(snx.load(shell.folder / "a.nxs"))["entry"]
    disc = DiskChopper.from_nexus(entry["instrument"]["disc"])
    pulses = sc.scalar(50.0, unit="Hz")
    opens, closes = (
        times(pulse_frequency=pulses).to(unit="s").values
        for times in (disc.time_offset_open, disc.time_offset_close)
    )
    times = entry["after"].coords["time"].values
    since_opening = (times[:, None] - opens + 1e-6) % 0.02
    assert (since_opening < closes - opens + 2e-6).any(axis=1).all()
    share = np.diff(entry["instrument"]["disc"]["slit_edges"].values)[::2].sum() / 360
    assert len(times) == pytest.approx(1e4 * share, abs=4 * math.sqrt(1e4 * share))


def test_shared_ids_are_named(shell: Shell) -> None:
    bank = "xwidth = 1 | yheight = 1 | at = [0, 0, 1] | options = 'x y neutron pixel t'"
    shell.write("a.toml", SCATTERER + component("a", "Monitor_nD", bank) + component("b", "Monitor_nD", bank))
    assert "share pixel ids. Give the second 'pixel min=400'" in shell.refusal(
        "psim mcrun a.toml --format NeXus --IDF"
    )
    assert "Mantid will not load" in shell.run("psim mcrun a.toml -n 100 --format NeXus").stderr
