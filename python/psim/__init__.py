"""Run psim from Python. The manual's page python.md has examples.

guide = psim.load("guide.toml")
result = guide.run(ncount=1e7, seed=1, m=3)
result["spectrum"].plot()
"""

from .builder import Instrument
from .errors import CrashError, Error, InputError, Interrupted, PsimWarning, RunError
from .events import EventList
from .histogram import Axis, Histogram
from .instrument import InstrumentFile, View, load
from .process import close
from .result import Result, open
from .search import Profile, Search
from .tables import Sqw, Table

__all__ = [
    "Axis",
    "CrashError",
    "Error",
    "EventList",
    "Histogram",
    "InputError",
    "Instrument",
    "InstrumentFile",
    "Interrupted",
    "Profile",
    "PsimWarning",
    "Result",
    "RunError",
    "Search",
    "Sqw",
    "Table",
    "View",
    "close",
    "load",
    "open",
]
