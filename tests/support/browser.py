"""This drives headless Chromium by its DevTools protocol, through a pair of pipes."""

import json
import os
import select
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

PATIENCE = 60  # Any wait ends after this many seconds.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-dev-shm-usage",
    "--use-angle=swiftshader",  # This gives WebGL without a graphics card.
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",  # Compositing would draw all else that slow way too.
    "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # Chromium has no sandbox for root.
]
NO_DESKTOP = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
# Three frames on, a card that has come into sight is either busy or drawn.
SETTLED = """(async () => {
  const frame = () => new Promise(requestAnimationFrame);
  do { await frame(); await frame(); await frame(); } while (document.querySelector("[aria-busy=true]"));
})()"""


def find_chromium() -> str | None:
    return shutil.which("chromium-headless-shell") or shutil.which("chromium")


class Browser:
    """This is one tab. `problems` gathers its errors, dialogs and requests for anything but the page."""

    def __init__(self, program: str, folder: Path) -> None:
        self.downloads = folder / "downloads"
        self.problems: list[str] = []
        self._events: list[dict[str, Any]] = []
        self._received = b""
        self._calls = 0
        self._session: dict[str, str] = {}
        self._address = ""
        # Chromium reads descriptor 3 and writes 4.
        redirection = 'exec "$@" 3<&0 4>&1 </dev/null &>"$0"'
        chromium = [program, *FLAGS, f"--user-data-dir={folder}/profile"]
        # In a session of its own, Chromium's threads of low priority get their turn on a busy machine too.
        self._process = subprocess.Popen(
            ["bash", "-c", redirection, f"{folder}/log", *chromium],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            env=os.environ | NO_DESKTOP,
        )
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            downloadPath=str(self.downloads),
            eventsEnabled=True,
        )
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()

    def call(self, method: str, **parameters: object) -> dict[str, Any]:
        assert self._process.stdin
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != request["id"]:
            pass
        assert "error" not in message, f"{method}: {message}"
        return dict(message["result"])

    def open(self, page: Path, width: int = 700, height: int = 560) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self._address = page.as_uri()
        self._events.clear()
        self.call("Page.navigate", url=self._address)
        self._wait_for("Page.loadEventFired")
        self.settle()

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def await_value(self, script: str) -> object:
        """Evaluates the condition frame by frame, until it is true."""
        return self.evaluate(f"""(async () => {{
          while (!({script})) await new Promise(requestAnimationFrame);
          return {script};
        }})()""")

    def settle(self) -> None:
        """Waits until every figure in sight is drawn."""
        self.evaluate(SETTLED)

    def move(self, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        """The drag is a click if both ends are one place."""
        middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        self.move(*start)
        steps = [("mousePressed", start), ("mouseMoved", middle), ("mouseMoved", end), ("mouseReleased", end)]
        for kind, (x, y) in steps:
            held = int(kind != "mouseReleased")
            self.call(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=held, clickCount=1
            )
        self.settle()

    def double_click(self, x: float, y: float) -> None:
        self.move(x, y)
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count)
        self.settle()

    def type_in_filter(self, text: str) -> None:
        self.evaluate('document.querySelector("input[type=search]").select()')
        self.call("Input.insertText", text=text)
        self.settle()

    def download(self) -> Path:
        """Waits for the next file that the page saves."""
        start = self._wait_for("Browser.downloadWillBegin")
        while (state := self._wait_for("Browser.downloadProgress")["state"]) == "inProgress":
            pass
        assert state == "completed"
        return (self.downloads / str(start["guid"])).replace(self.downloads / start["suggestedFilename"])

    def _wait_for(self, method: str) -> dict[str, Any]:
        while not (found := [event for event in self._events if event["method"] == method]):
            self._receive()
        self._events.remove(found[0])
        return dict(found[0]["params"])

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        deadline = time.monotonic() + PATIENCE
        while b"\0" not in self._received:
            ready = select.select([self._process.stdout], [], [], max(0, deadline - time.monotonic()))[0]
            assert ready, f"Chromium does not answer, after {self.problems}"
            piece = os.read(self._process.stdout.fileno(), 1 << 20)
            assert piece, "Chromium has ended"
            self._received += piece
        text, _, self._received = self._received.partition(b"\0")
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self._events.append(message)
            self._note_problem(message["method"], message["params"])
        return message

    def _note_problem(self, method: str, details: dict[str, Any]) -> None:
        address = details["request"]["url"] if method == "Network.requestWillBeSent" else self._address
        is_foreign = address != self._address and not address.startswith(("data:", "blob:"))
        is_error = details.get("type") == "error" or details.get("entry", {}).get("level") == "error"
        if is_foreign or is_error or method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening"):
            self.problems.append(f"{method}: {json.dumps(details)[:600]}")
