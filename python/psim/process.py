"""One psim process serves all calls, so that a GPU stays ready and a crash spares Python."""

from __future__ import annotations

import atexit
import contextlib
import json
import logging
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import CrashError, Error, InputError, Interrupted, PsimWarning, RunError

PROTOCOL = 2  # lib/cli/serve/server.cpp has the same number.
# The process is started afresh when a variable changes whose name starts with one of these.
VARIABLES = ("PSIM", "MCSTAS", "MCXTRACE", "NCRYSTAL", "CUDA", "PATH", "CC", "XDG_CACHE_HOME", "TMPDIR")
PATIENCE = 3  # After Ctrl-C, a run that writes no file has so many seconds to stop before it is killed.

Message = dict[str, Any]
Receiver = Callable[[Message], None]


def find_program() -> str:
    program = shutil.which(os.environ.get("PSIM_PROGRAM", "psim"))
    if program is None:
        raise Error("the psim program is not found. Put it on PATH, or set PSIM_PROGRAM to its path.")
    return program


def environment() -> dict[str, str]:
    return {name: os.environ[name] for name in os.environ if name.startswith(VARIABLES)}


class Progress:
    """This shows one line on standard error, once a call has lasted a second."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._first: tuple[float, float] | None = None
        self._width = 0

    def show(self, done: float, total: float) -> None:
        now = time.monotonic()
        self._first = then, done_then = self._first or (now, done)
        if now - self._start < 1 or done <= done_then:
            return
        left = (total - done) * (now - then) / (done - done_then)
        line = f"psim: {done / total:4.0%} of {total:.3g} rays, {left:.0f} s left"
        self._width = max(self._width, len(line))
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)


class Process:
    def __init__(self) -> None:
        self.environment = environment()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, the process does not get the terminal's Ctrl-C.
        self._process = subprocess.Popen(
            [find_program(), "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        self._logged = 0
        self._messages: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        # Ctrl-C reaches only the main thread, so it never cuts a message in two.
        threading.Thread(target=self._read_messages, daemon=True).start()
        hello = self._next()
        if hello.get("protocol") != PROTOCOL:
            self.end()
            raise Error(
                f"psim {hello.get('version')} does not fit this Python package. Install the two together."
            )
        self.options: dict[str, list[str]] = hello["options"]

    def is_running(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        """SIGTERM lets psim delete its temporary files."""
        self._process.terminate()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._log.close()

    def ask(self, request: Message, receive: Receiver, progress: bool, writes_file: bool) -> Message:
        """Passes the parts of any result to `receive`, and returns the last message."""
        assert self._process.stdin
        meter = Progress()
        is_sent = False
        try:
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.write(json.dumps({**request, "folder": str(Path.cwd())}).encode() + b"\n")
                self._process.stdin.flush()
            is_sent = True
            return self._follow(receive, meter if progress else None)
        except KeyboardInterrupt:
            if is_sent:
                self._stop(receive, None if writes_file else PATIENCE)
            else:
                self.end()
            raise Interrupted from None
        except CrashError:
            raise
        except BaseException:
            self.end()
            raise
        finally:
            meter.erase()

    def _stop(self, receive: Receiver, patience: float | None) -> None:
        """A second Ctrl-C ends the wait."""
        self._process.send_signal(signal.SIGUSR1)
        try:
            self._follow(receive, None, patience)
        except (queue.Empty, KeyboardInterrupt, CrashError):
            self.end()

    def _follow(self, receive: Receiver, meter: Progress | None, patience: float | None = None) -> Message:
        said = []
        while (message := self._next(patience))["kind"] not in ("done", "error"):
            if message["kind"] == "progress":
                if meter:
                    meter.show(message["done"], message["all"])
            elif message["kind"] == "warning":
                said.append(message["text"])
            elif message["kind"] == "note":
                logging.getLogger("psim").info("%s", message["text"])
            elif message["kind"] == "print":
                print(message["text"], end="")
            else:
                receive(message)
        print(self._new_output(), end="", file=sys.stderr)
        return {**message, "warnings": said}

    def _next(self, patience: float | None = None) -> Message:
        message = self._messages.get(timeout=patience)
        if message is not None:
            return message
        status = self._process.wait()
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise CrashError(f"the psim process has ended ({how}).\n{self._new_output()[-2000:]}".rstrip())

    def _new_output(self) -> str:
        """Returns what libraries have printed since the last call."""
        size = os.fstat(self._log.fileno()).st_size
        text = os.pread(self._log.fileno(), size - self._logged, self._logged)
        self._logged = size
        return text.decode(errors="replace")

    def _read_messages(self) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as stream:
                while (line := stream.readline()).endswith(b"\n"):
                    message = json.loads(line)
                    message["data"] = stream.read(message.get("bytes", 0))
                    if len(message["data"]) < message.get("bytes", 0):
                        break
                    self._messages.put(message)
        finally:
            self._messages.put(None)


_lock = threading.RLock()
_process: Process | None = None


def process() -> Process:
    global _process
    with _lock:
        if _process and not (_process.is_running() and _process.environment == environment()):
            close()
        if _process is None:
            _process = Process()
        return _process


def ask(
    request: Message, receive: Receiver = print, progress: bool = False, writes_file: bool = False
) -> Any:
    """Returns psim's answer, or raises its error."""
    with _lock:
        ending = process().ask(request, receive, progress, writes_file)
    for text in ending["warnings"]:
        warnings.warn(text, PsimWarning, stacklevel=4)
    if ending["kind"] == "error":
        raise (InputError if ending["is_input"] else RunError)(ending["text"])
    return ending["answer"]


@atexit.register
def close() -> None:
    """Ends the psim process, which frees its GPUs. The next call starts another."""
    global _process
    if _process:
        _process.end()
    _process = None


def _leave_process_to_parent() -> None:
    global _lock, _process
    _lock, _process = threading.RLock(), None


os.register_at_fork(after_in_child=_leave_process_to_parent)
