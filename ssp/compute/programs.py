"""Running mkdssp and MMseqs2."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ssp.core.errors import SetupError


class ProgramError(SetupError):
    """A program started, but failed or hung."""


@dataclass(frozen=True)
class Program:
    """A command, and the name of its package in Debian and conda."""

    command: str
    package: str

    def locate(self) -> Path:
        if path := shutil.which(self.command):
            return Path(path).absolute()
        raise SetupError(
            f"{self.command} is not on the PATH; install it with `apt-get install {self.package}` "
            f"or `conda install -c conda-forge -c bioconda {self.package}`"
        )

    def run(self, arguments: str, folder: str | Path | None = None, timeout: float | None = None) -> str:
        """The standard output. Inputs lie in ``folder`` under our own names, so no user's text is passed."""
        try:
            done = subprocess.run(
                [self.locate(), *arguments.split()],
                cwd=folder,
                timeout=timeout,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except subprocess.TimeoutExpired:
            raise ProgramError(f"{self.command} did not finish in {timeout:.0f} seconds") from None
        if done.returncode:
            last_words = " ".join((done.stderr or done.stdout).split())[-200:]
            raise ProgramError(f"{self.command} failed with status {done.returncode}: {last_words}")
        return done.stdout


MKDSSP = Program("mkdssp", "dssp")
MMSEQS = Program("mmseqs", "mmseqs2")
