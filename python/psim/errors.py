"""psim's errors and warnings keep the text that the program prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(Exception):
    """If only some points of a sweep have failed, `result` holds the others."""

    result: Result | None = None


class InputError(Error):
    """The instrument, a parameter or an option is at fault."""


class RunError(Error):
    """Something failed while rays were traced, or while the result was written."""


class CrashError(RunError):
    """The psim process has ended. The next call starts another."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run. `result` holds the rays so far, if there were any."""

    result: Result | None = None


class PsimWarning(UserWarning):
    """psim has warned of something in the instrument or in the run."""
