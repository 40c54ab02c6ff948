"""These helpers make instruments for the tests of pages, read a page's data, and act as its reader."""

import base64
import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from browser import Browser

# This text has whatever could end a script, an attribute, a label, a template, a cell or a file's name.
MARKUP = "</script><!--<img src=x onerror=alert(1)><a href='//x'>%{y}$a$&lt;&x;]]>\",../é"


def component(name: str, kind: str, keys: str = "") -> str:
    """The keys are lines of TOML, or are separated by " | "."""
    return f'[[component]]\nname = {json.dumps(name)}\ntype = "{kind}"\n' + keys.replace(" | ", "\n") + "\n"


def source(keys: str = "") -> str:
    usual = "radius = 0.01 | dist = 1 | focus_xw = 0.02 | focus_yh = 0.02 | lambda0 = 5 | dlambda = 3"
    return component("source", "Source_simple", f"{usual} | {keys}")


def monitor(name: str, options: str, keys: str = "") -> str:
    usual = f'xwidth = 0.03 | yheight = 0.03 | options = "{options}" | restore_neutron = true'
    return component(name, "Monitor_nD", f"{usual} | {keys}")


def data_in(page: Path) -> dict[str, Any]:
    def unpacked(fields: dict[str, Any]) -> object:
        return np.frombuffer(base64.b64decode(fields["packed"])) if "packed" in fields else fields

    text = page.read_text().rpartition('<script id="data" type="application/json">')[2]
    return dict(json.loads(text.removesuffix("</script>\n"), object_hook=unpacked))


def with_text(parent: str, selector: str, text: str) -> str:
    """Returns JavaScript that finds an element."""
    return f"[...{parent}.querySelectorAll('{selector}')].find((e) => e.textContent === {json.dumps(text)})"


@dataclass
class Card:
    """This is the figure under a heading. Making one scrolls to it."""

    browser: Browser
    heading: str

    def __post_init__(self) -> None:
        self.evaluate("card.scrollIntoView({block: 'center'})")
        self.browser.settle()

    def evaluate(self, script: str) -> Any:
        """The script sees `card`, and in it `plot`."""
        return self.browser.evaluate(f"""{{
          const heading = {with_text("document", "h3", self.heading)};
          const card = heading.closest(".card"), plot = card.querySelector(".figure");
          {script} }}""")

    def text(self) -> str:
        return str(self.evaluate("card.innerText"))

    def press(self, label: str) -> None:
        """Presses a button, or chooses an entry of a menu."""
        self.evaluate(f"""
          const control = {with_text("card", "button, option", label)};
          control.selected = true;
          if (control.tagName === "OPTION") control.parentNode.dispatchEvent(new Event("change"));
          else control.click()""")
        self.browser.settle()

    def slide(self, number: int, step: int) -> None:
        self.evaluate(f"""
          const slider = card.querySelectorAll("input")[{number}];
          slider.value = {step};
          slider.dispatchEvent(new Event("input"))""")
        self.browser.settle()

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        left, top = self.evaluate(f"""
          const {{xaxis, yaxis}} = plot._fullLayout, box = plot.getBoundingClientRect();
          [box.left + xaxis._offset + xaxis.d2p({x}), box.top + yaxis._offset + yaxis.d2p({y})]""")
        return left, top

    def hover(self, x: float, y: float) -> str:
        self.browser.move(0, 0)
        self.browser.move(*self.pixel(x, y))
        return str(self.browser.await_value('document.querySelector(".tooltip")?.textContent'))

    def save(self, kind: str) -> Path:
        self.press(kind)
        return self.browser.download()

    def rows(self) -> list[dict[str, str]]:
        with self.save("CSV").open(newline="") as file:
            return list(csv.DictReader(file))

    def column(self, heading: str) -> list[float]:
        return [float(row[heading] or "nan") for row in self.rows()]
