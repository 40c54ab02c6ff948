"""These tests open the page of `psim view` in a browser."""

import itertools
import json
from xml.etree import ElementTree

import pytest
from browser import Browser
from pages import MARKUP, Card, component, monitor, source
from shell import Shell

# This script finds the share of a PNG picture that is in strong colours.
COLOURED_SHARE = """(async () => {
  const image = Object.assign(new Image(), {src: await Plotly.toImage(plot, {format: "png"})});
  await image.decode();
  const canvas = new OffscreenCanvas(0.8 * image.width, image.height).getContext("2d"); // no colour bar
  canvas.drawImage(image, 0, 0);
  const {data} = canvas.getImageData(0, 0, canvas.canvas.width, image.height);
  return data.filter((red, i) => i % 4 === 0 && Math.abs(red - data[i + 1]) > 60).length / (data.length / 4);
})()"""
WITHOUT_WEBGL = """{
  const {getContext} = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind) {
    return kind === "2d" ? getContext.call(this, kind) : null;
  };
}"""
LABEL_BOXES = "[...plot.querySelectorAll('.annotation-text')].map((e) => e.getBoundingClientRect().toJSON())"
OPPOSITE_EDGES = [("left", "right"), ("top", "bottom")]


def outline(role: str) -> str:
    return f"plot.data.find((trace) => trace.line?.color === ROLES.find((r) => r.name === '{role}').colour)"


def test_an_instrument_with_choppers(shell: Shell, browser: Browser) -> None:
    shell.must("psim view chopper_spectrometer speed=100 -o page.html")
    browser.open(shell.folder / "page.html")
    scene = Card(browser, "Instrument")
    assert scene.evaluate(COLOURED_SHARE) > 0.005
    assert "pulse_chopper" in scene.text()
    eye = "plot._fullLayout.scene._scene.getCamera().eye"
    before = scene.evaluate(eye)
    left, top = scene.evaluate("const box = plot.getBoundingClientRect(); [box.left, box.top]")
    browser.drag((left + 50, top + 50), (left + 150, top + 60))
    assert scene.evaluate(eye) != pytest.approx(before, abs=0.05)

    scene.press("From above")
    scene.slide(0, 0)
    assert "To scale" in scene.text()
    guide_wall = f"Math.max(...{outline('Guides')}.y)"
    assert scene.evaluate(guide_wall) == pytest.approx(0.015)
    scene.slide(0, 6)
    assert "stretched 10 times" in scene.text()
    assert scene.evaluate(guide_wall) == pytest.approx(0.15)
    scene.press("Rays")
    scene.press("Lost rays")
    assert "feeder (Guide)\n2 m along the beam" in scene.hover(2, 0.15)
    scene.press("Pan")
    start = scene.evaluate("plot._fullLayout.xaxis.range[0]")
    browser.drag(scene.pixel(10, 3), scene.pixel(5, 3))
    assert scene.evaluate("plot._fullLayout.xaxis.range[0]") == pytest.approx(start + 5, abs=0.1)
    Card(browser, "Components").press("sample Union_cylinder")
    low, high = scene.evaluate("plot._fullLayout.xaxis.range")
    assert 19 < low < 20.62 < high < 22
    scene.press("Rays")

    diagram = Card(browser, "Time and distance")
    assert "open for 222.2 µs in each 10 ms" in diagram.hover(10 - 8 / 360 * 5, 12.02)
    arrivals = [
        row for row in diagram.rows() if row["component"] == "pulse_chopper" and row["fate"] == "arriving"
    ]
    assert len(arrivals) == 40
    assert all(abs(float(row["time (s)"])) < 2e-4 for row in arrivals)


def test_crowded_labels_do_not_overlap(shell: Shell, browser: Browser) -> None:
    slits = [component(f"slit{i}", "Slit", "at = [0, 0, 0.1] | radius = 0.01") for i in range(12)]
    shell.write("a.toml", source() + component("far", "Arm", "at = [0, 0, 20]") + "".join(slits))
    shell.must("psim view a.toml --rays 0 -o page.html")
    browser.open(shell.folder / "page.html")
    scene = Card(browser, "Instrument")
    for view in ("3-D", "From the side"):
        scene.press(view)
        browser.await_value("document.querySelector('.annotation-text')?.getBoundingClientRect().width")
        boxes = scene.evaluate(LABEL_BOXES)
        assert len(boxes) > 6
        for a, b in itertools.combinations(boxes, 2):
            assert any(a[start] >= b[end] or b[start] >= a[end] for start, end in OPPOSITE_EDGES), view


def test_names_stay_text_also_without_webgl_or_choppers(shell: Shell, browser: Browser) -> None:
    text = json.dumps(MARKUP, ensure_ascii=False)
    heading = f"[instrument]\nname = {text}\ndescription = {text}\nuservars = ['u']\n"
    heading += f"[parameters]\nword = {text}\n"
    end = monitor("end", "user1 limits=[0 1]", f"at = [0, 0, 1] | user1 = 'u' | username1 = {text}")
    shell.write("a.toml", heading + source() + end)
    shell.must("psim view a.toml -o page.html")
    script = browser.call("Page.addScriptToEvaluateOnNewDocument", source=WITHOUT_WEBGL)
    browser.open(shell.folder / "page.html")
    browser.call("Page.removeScriptToEvaluateOnNewDocument", **script)
    assert browser.evaluate("document.title") == f"{MARKUP} · psim view"
    assert browser.evaluate("document.body.innerText").count(MARKUP) == 3
    assert browser.evaluate("document.querySelectorAll('.figure, main a, main img').length") == 1
    scene = Card(browser, "Instrument")
    assert "end" in ElementTree.parse(scene.save("SVG")).getroot().itertext()
    scene.press("Rays")
    scene.press("Lost rays")
    corner = scene.evaluate(f"const {{x, y}} = {outline('Monitors')}; [x[0], y[0]]")
    assert f"username1 = {MARKUP}" in scene.hover(*corner)


def test_hover_click_and_double_click_in_three_dimensions(shell: Shell, browser: Browser) -> None:
    guide = component("guide", "Guide", "at = [0, 0, 1] | w1 = 0.02 | h1 = 0.02 | l = 8")
    slits = "".join(
        component(f"slit{i}", "Slit", "at = [0, 0, 8.1] | relative = 'guide' | radius = 0.01")
        for i in range(9)
    )
    shell.write("a.toml", source() + guide + slits)
    shell.must("psim view a.toml --rays 0 -o page.html")
    browser.open(shell.folder / "page.html")
    scene = Card(browser, "Instrument")
    middle = scene.evaluate("projectionIn(plot)(5, 0, 0)")  # This is far from every corner.
    browser.move(*middle)
    assert "guide (Guide)" in str(browser.await_value('document.querySelector(".tooltip")?.textContent'))

    eye = "plot._fullLayout.scene._scene.getCamera().eye"
    before = scene.evaluate(eye)
    browser.drag((middle[0], middle[1] - 90), (middle[0] + 100, middle[1] - 80))
    assert scene.evaluate(eye) != pytest.approx(before, abs=0.05)
    browser.double_click(middle[0], middle[1] - 90)
    assert scene.evaluate(eye) == pytest.approx(before, abs=1e-3)
    browser.drag(middle, middle)
    assert "guide" in str(
        browser.await_value('document.querySelector(".scroll [aria-pressed=true]")?.textContent')
    )

    browser.type_in_filter("slit3")
    assert Card(browser, "Components").text().count("Slit") == 1
