"""This is a user's shell, in a folder of its own, with the psim under test on PATH."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PSIM_BUILD", ROOT / "build")).resolve()


@dataclass
class Shell:
    folder: Path
    programs: Path = BUILD

    def run(self, command: str, typed: str = "") -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "PATH": f"{self.programs}:{os.environ['PATH']}"}
        environment |= {"PYTHONPATH": str(ROOT / "python"), "MPLBACKEND": "Agg"}
        return subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=environment,
            input=typed,
            capture_output=True,
            text=True,
            timeout=300,
            start_new_session=True,  # An interactive shell then leaves the terminal alone.
            check=False,
        )

    def must(self, command: str, typed: str = "") -> str:
        """Returns the standard output of a command that has to succeed."""
        ending = self.run(command, typed)
        assert ending.returncode == 0, f"{command}\n{ending.stdout}{ending.stderr}"
        return ending.stdout

    def refusal(self, command: str) -> str:
        """Returns the message of a command that has to find bad input."""
        ending = self.run(command)
        assert ending.returncode == 2, f"{command}\n{ending.stdout}{ending.stderr}"
        return ending.stderr

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def commands(self) -> list[str]:
        return re.findall(r"^  psim (\w+)", self.must("psim --help"), re.MULTILINE)

    def options(self, command: str) -> dict[str, str]:
        """Returns each option of a command, with the name of its value."""
        text = self.must(f"psim {command} --help")
        return dict(re.findall(r"^  (?:-\w,|   ) (--[\w-]+) ?(\S*)", text, re.MULTILINE))


def with_few_rays(command: str) -> str:
    return re.sub(r" -n \S+", " -n 1e4", command)
