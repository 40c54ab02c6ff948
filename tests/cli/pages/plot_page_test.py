"""These tests open the page of `psim plot` in a browser."""

import json
import struct
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from browser import Browser
from numpy.testing import assert_allclose, assert_array_equal
from pages import MARKUP, Card, component, monitor, source
from shell import Shell

INTENSITY = "Intensity per bin (1/s)"
INSTRUMENT = (
    "[parameters]\nwidth = { default = 0.015, unit = 'm', min = 0 }\nheight = 0.01\nbins = 20\n"
    + source()
    + component("slit", "Slit", "at = [0, 0, 1] | xwidth = 'width' | yheight = 'height'")
    + component("spectrum", "L_monitor", "Lmin = 0 | Lmax = 10 | nL = 'bins'")
    + monitor("image", "x bins=6 y bins=10")
    + monitor("hits", "list all x t")
    + component("count", "Monitor")
)


def open_plot(
    shell: Shell, browser: Browser, runs: str, arguments: str, instrument: str = INSTRUMENT
) -> None:
    shell.write("a.toml", instrument)
    shell.must(f"{runs}\npsim plot {arguments} -o page.html")
    browser.open(shell.folder / "page.html")


def stored(shell: Shell, file_name: str, path: str) -> Any:
    with h5py.File(shell.folder / file_name) as file:
        return file["entry"][path][()]


def test_one_run(shell: Shell, browser: Browser) -> None:
    open_plot(shell, browser, "psim run a.toml -n 2e4 --losses -o a.nxs", "a.nxs")
    values, errors, rays = (
        stored(shell, "a.nxs", f"spectrum/{name}") for name in ("intensity", "intensity_errors", "rays")
    )
    spectrum = Card(browser, "spectrum")
    assert "Wavelength (Å)" in spectrum.text()
    assert spectrum.evaluate("plot.querySelectorAll('.yerror').length") == 20
    assert f"Wavelength = 5.25 Å\n{rays[10]} rays" in spectrum.hover(5.25, values[10])
    assert_array_equal(spectrum.column(INTENSITY), values)
    assert_array_equal(spectrum.column("error"), errors)
    assert_allclose(spectrum.column("from"), np.arange(20) / 2)

    browser.drag(spectrum.pixel(3, 0.9 * values[10]), spectrum.pixel(7, 0.3 * values[10]))
    spectrum.press("Log")
    assert spectrum.evaluate("plot._fullLayout.yaxis.type") == "log"
    assert spectrum.evaluate("plot._fullLayout.xaxis.range") == pytest.approx([3, 7], abs=0.05)
    assert "leaves out values that are 0" in spectrum.text()
    assert "Wavelength (Å)" in ElementTree.parse(spectrum.save("SVG")).getroot().itertext()
    png = spectrum.save("PNG").read_bytes()
    assert png[1:4] == b"PNG"
    assert struct.unpack(">I", png[16:20])[0] == 2 * spectrum.evaluate("plot.clientWidth")

    image = Card(browser, "image")
    image.press("Log")
    pixels = stored(shell, "a.nxs", "image/intensity")
    assert f"x = 0.0075 m\ny = -0.0015 m\n{stored(shell, 'a.nxs', 'image/rays')[4, 4]:,} rays" in image.hover(
        0.008, -0.001
    )
    assert image.evaluate("plot.data[0].z[4][4]") == pytest.approx(np.log10(pixels[4, 4]))
    assert_array_equal(image.column(INTENSITY), pixels.ravel())
    assert "data:image/png" in image.save("SVG").read_text()

    hits = Card(browser, "hits")
    for histogram in hits.evaluate("[...card.querySelectorAll('[aria-pressed]')].map((b) => b.textContent)")[
        :3
    ]:
        hits.press(histogram)
        assert sum(hits.column(INTENSITY)) == pytest.approx(values.sum(), rel=1e-9)
    assert f"{rays.sum():,}" in browser.evaluate("document.querySelector('tr:last-child').innerText")

    losses = Card(browser, "Intensity along the instrument")
    entering = stored(shell, "a.nxs", "instrument/losses/intensity_entering")
    assert_array_equal(losses.column("intensity entering (1/s)"), entering)
    assert f"{100 * entering[2] / entering[1]:.3g} % of that goes on" in losses.hover(0, entering[1])
    losses.press("Distance")
    assert losses.evaluate("plot.data[0].x") == [1] * 5


def test_a_spot_narrower_than_a_pixel_shows(shell: Shell, browser: Browser) -> None:
    spot = source("extend = 'x = 0.001005; y = 0.001; vx = vy = 0;'")
    instrument = spot + monitor("image", "x bins=3000 y bins=2", "at = [0, 0, 1]")
    open_plot(shell, browser, "psim run a.toml -n 10 -o a.nxs", "a.nxs", instrument)
    total = stored(shell, "a.nxs", "image/total_intensity")
    image = Card(browser, "image")
    shades = np.array(image.evaluate("plot.data[0].z[1]"))
    assert np.count_nonzero(shades) >= 3000 / image.evaluate("plot._fullLayout.xaxis._length")
    assert shades.sum() == pytest.approx(total)
    browser.drag(image.pixel(0, 0.002), image.pixel(0.002, 0))
    assert image.evaluate("plot.data[0].z[1][1600]") == pytest.approx(total)


def test_faint_rays_do_not_set_a_log_scale(shell: Shell, browser: Browser) -> None:
    monitors = monitor("curve", "x bins=4", "at = [0, 0, 1]") + monitor("image", "x bins=4 y bins=4")
    instrument = source("extend = 'vx = 0; if (x > 0) p *= 1e-100;'") + monitors
    open_plot(shell, browser, "psim run a.toml -n 1e3 -o a.nxs", "a.nxs", instrument)
    for name, decades, low in (("curve", 12, "layout.yaxis.range[0]"), ("image", 6, "data[0].zmin")):
        card = Card(browser, name)
        card.press("Log")
        peak = stored(shell, "a.nxs", f"{name}/intensity").max()
        assert card.evaluate(f"plot.{low}") == pytest.approx(np.log10(peak) - decades)
        assert f"ends {decades} decades below the peak" in card.text()


def test_several_runs(shell: Shell, browser: Browser) -> None:
    runs = """psim run a.toml -n 2e4 -o a.nxs; psim run a.toml width=0.014 -n 2e4 -s 2 -o b.nxs
      psim run c.toml bins=2000 -n 2e4 -o c.nxs"""
    shell.write("c.toml", INSTRUMENT.replace('"image"', '"other"'))
    open_plot(shell, browser, runs, "a.nxs b.nxs c.nxs")

    def sigmas(name: str) -> Any:
        a, b = (stored(shell, file, f"{name}/intensity") for file in ("a.nxs", "b.nxs"))
        errors = np.hypot(*(stored(shell, file, f"{name}/intensity_errors") for file in ("a.nxs", "b.nxs")))
        return ((b - a) / np.where(errors > 0, errors, np.nan)).ravel()

    spectrum = Card(browser, "spectrum")
    assert_allclose(spectrum.column("Difference (sigma)")[20:40], sigmas("spectrum"))
    assert "c.nxs has other bins than a.nxs" in spectrum.text()
    difference = Card(browser, "image, difference")
    assert_allclose(difference.column("Difference (sigma)"), sigmas("image"))
    assert "c.nxs has no such histogram" in difference.text()
    text = browser.evaluate("document.body.innerText")
    assert "A seed occurs in several files (a.nxs, c.nxs)" in text
    assert "absent" in text
    assert "Run with --losses" in text


def test_a_sweep_with_failed_points(shell: Shell, browser: Browser) -> None:
    runs = "psim sweep a.toml width=0.004,0.012,0.008,-1 height=0.005,0.01 -n 2e3 -o a.nxs || test $? = 1"
    open_plot(shell, browser, runs, "a.nxs")
    assert "2 failed" in browser.evaluate("document.querySelector('header').innerText")
    totals = stored(shell, "a.nxs", "count/total_intensity")
    spectra = stored(shell, "a.nxs", "spectrum/intensity")
    curves = Card(browser, "count, total")
    assert_array_equal(curves.column("Total intensity (1/s)"), totals[[3, 0, 2, 1]].T.ravel())
    curves.press("Map")
    assert_array_equal(curves.column("Total intensity (1/s)"), totals[[3, 0, 2, 1]].ravel())

    sliders = Card(browser, "Sweep")
    sliders.slide(0, 2)
    sliders.slide(1, 1)
    spectrum = Card(browser, "spectrum")
    assert "width = 0.008 m, height = 0.01" in spectrum.text()
    assert_array_equal(spectrum.column(INTENSITY), spectra[2, 1])
    sliders.slide(0, 3)
    assert "has no result at this point (failed: " in spectrum.text()
    spectrum.press("Curves")
    assert_array_equal(spectrum.column(INTENSITY), spectra[[0, 2, 1], 1].ravel())


def test_a_search_beside_a_thinned_table_of_points(shell: Shell, browser: Browser) -> None:
    shell.write("points.csv", "width,height\n0.01,0.01\n0.02,0.01\n0.01,0.02\n")
    runs = """psim optimize a.toml width=0.001:0.03 --maximize count --trials 20 -n 1e3 -o best.nxs
      psim sweep a.toml --points points.csv -n 1e3 -o table.nxs"""
    open_plot(
        shell,
        browser,
        runs,
        "table.nxs best.nxs --max-bins 9000",
        INSTRUMENT.replace("bins=6 y bins=10", "bins=97 y bins=100"),
    )
    assert_array_equal(
        Card(browser, "Search in best.nxs").column("count"),
        stored(shell, "best.nxs", "provenance/optimization/merit"),
    )
    Card(browser, "Search in best.nxs").press("width")
    assert_array_equal(
        Card(browser, "Search in best.nxs").column("count"),
        stored(shell, "best.nxs", "provenance/optimization/ranges/width/merit"),
    )
    Card(browser, "Sweep").slide(0, 1)
    notes = Card(browser, "image").text()
    assert "each bin is the sum of 2 × 2 of the monitor's 97 × 100; the last has fewer" in notes  # noqa: RUF001
    assert "it holds this at 1 of 3 points" in notes
    assert "best.nxs has no such sweep of width" in Card(browser, "count, total").text()


def test_faults_of_another_point_are_marked(shell: Shell, browser: Browser) -> None:
    instrument = (
        "[parameters]\nk = 1\n" + source("extend = 'if (k == 1) p = sqrt(-k);'") + monitor("end", "x")
    )
    open_plot(
        shell, browser, "psim sweep a.toml k=1:200:200 -n 10 -o a.nxs", "a.nxs --max-bins 1000", instrument
    )
    marked = "The count of faults in a.nxs is another point's"
    assert marked not in browser.evaluate("document.body.innerText")
    Card(browser, "Sweep").slide(0, 1)
    text = browser.evaluate("document.body.innerText")
    assert "10 rays were lost to a NaN" in text
    assert marked in text


def test_names_stay_text(shell: Shell, browser: Browser) -> None:
    text, formula = json.dumps(MARKUP, ensure_ascii=False), "=cmd|' /C calc'!A0"
    instrument = (
        f"[instrument]\nname = {text}\ndescription = {text}\nuservars = ['u']\n"
        f"[parameters]\nword = {{ default = 'a', unit = {text} }}\n"
        + source("extend = 'u = rand01();'")
        + monitor("curve", "user1 limits=[0 1] bins=2", f"at = [0, 0, 1] | user1 = 'u' | username1 = {text}")
    )
    shell.write("points.csv", f'word\n"{formula}"\n"<b>bold"\n')
    runs = (
        'for n in 1 2; do psim sweep a.toml --points points.csv -n 1e3 -s $n --losses -o "<i>$n&x;.nxs"; done'
    )
    open_plot(shell, browser, runs, "*.nxs", instrument)
    assert browser.evaluate("document.querySelector('h1').textContent") == MARKUP
    for heading, labels in (
        ("curve", [MARKUP, "<i>1&x;.nxs"]),
        ("curve, total", [f"word ({MARKUP})", "<b>bold"]),
    ):
        card = Card(browser, heading)
        assert card.evaluate("card.querySelectorAll('a, img, b, i, script').length") == 0
        saved = card.save("SVG")
        assert saved.stem.replace("_", "").isalnum()
        picture = ElementTree.parse(saved).getroot()
        assert not [node for node in picture.iter() if node.tag.endswith(("}a", "}script"))]
        for shown in (card.text(), "\n".join(picture.itertext())):
            assert all(label in shown.replace("\u2060", "") for label in labels)
    curve = Card(browser, "curve")
    first = curve.rows()[0]
    assert (first["file"], first["word"], first[MARKUP]) == ("<i>1&x;.nxs", f"'{formula}", "0.25")
    assert f"{MARKUP} = 0.25" in curve.hover(0.25, float(first[INTENSITY]))


def test_a_zoom_keeps_its_scale_and_its_data_in_sight(shell: Shell, browser: Browser) -> None:
    open_plot(shell, browser, "psim sweep a.toml width=1e-3,0.02 -n 1e5 -o a.nxs", "a.nxs")
    peaks = stored(shell, "a.nxs", "spectrum/intensity").max(axis=1)
    spectrum = Card(browser, "spectrum")
    browser.drag(spectrum.pixel(3, 0.95 * peaks[0]), spectrum.pixel(7, 0.5 * peaks[0]))
    Card(browser, "Sweep").slide(0, 1)
    spectrum = Card(browser, "spectrum")
    low, high = spectrum.evaluate("plot._fullLayout.yaxis.range")
    assert low < peaks[1] < high
    assert spectrum.evaluate("plot._fullLayout.xaxis.range") == pytest.approx([3, 7], abs=0.05)

    spectrum.press("Curves")
    spectrum.press("Log")
    browser.drag(spectrum.pixel(4, 0.19 * peaks[1]), spectrum.pixel(6, 0.12 * peaks[1]))
    assert spectrum.evaluate("const [low, high] = plot._fullLayout.yaxis.range; high - low") < 0.3
    assert spectrum.evaluate("plot.querySelectorAll('.ytick').length") >= 2


def test_a_click_on_the_map_selects_a_point(shell: Shell, browser: Browser) -> None:
    runs = "psim sweep a.toml width=0.004,0.008,0.012 height=0.005,0.01 -n 1e3 -o a.nxs"
    open_plot(shell, browser, runs, "a.nxs")
    totals = Card(browser, "count, total")
    totals.press("Map")
    browser.drag(totals.pixel(0.012, 0.005), totals.pixel(0.012, 0.005))
    assert "width = 0.012 m, height = 0.005" in Card(browser, "spectrum").text()


def test_long_paths_long_lists_and_namesakes(shell: Shell, browser: Browser) -> None:
    long_name = "a_monitor_with_a_name_that_is_longer_than_the_figure_is_wide"
    many = "".join(monitor(name, "x bins=2") for name in [*"abcdefgh", long_name])
    shell.write("b.toml", source() + monitor("curve", "lambda limits=[0 9] bins=3", "at = [0, 0, 1]") + many)
    folder = "a_long_folder_name/" * 3
    paths = [f"{folder}{name}/{folder}run.nxs" for name in ("first", "other")]
    runs = "".join(
        f"mkdir -p $(dirname {path}); psim run {name}.toml -n 1e5 -o {path};"
        for name, path in zip("ab", paths, strict=True)
    )
    open_plot(
        shell,
        browser,
        runs,
        " ".join(paths),
        source() + monitor("curve", "x bins=3", "at = [0, 0, 1]") + many,
    )
    first, other = Card(browser, "a").evaluate(
        "[...plot.querySelectorAll('.legendtext')].map((e) => e.textContent)"
    )
    assert "first" in first and "other" in other
    curve = Card(browser, "curve")
    assert len(curve.rows()) == 3
    assert "another quantity under this name" in curve.text()
    heights = "[...document.querySelectorAll('td')].map((cell) => cell.offsetHeight)"
    assert max(browser.evaluate(heights)) < 35
    picture = ElementTree.parse(Card(browser, long_name).save("SVG")).getroot()
    (title,) = (list(node.itertext()) for node in picture.iter() if node.get("class") == "gtitle")
    assert len(title) > 1 and long_name in "".join(title)

    browser.type_in_filter("CURV")
    shown = "[...document.querySelectorAll('h3, td:first-child')]"
    shown += ".filter((e) => e.offsetHeight).map((e) => e.textContent)"
    assert browser.evaluate(shown) == ["curve", "curve"]
