"""Clean environments with the built wheel in them. uv makes one in seconds."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from uv import find_uv_bin

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
OLDEST, *_, NEWEST = re.findall(r"Python :: (3\.\d+)", "\n".join(PROJECT["classifiers"]))


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, **options):
    # uv reads none of pip's settings, and this is the one that spares a download of torch.
    links = ",".join(os.environ.get("PIP_FIND_LINKS", "").split())
    variables = {"UV_FIND_LINKS": links} if links else {}
    return succeed(find_uv_bin(), *arguments, env=variables | os.environ, **options)


def find_python(version):
    ours = os.pathsep.join(str(CHECKOUT / each) for each in (".venv/bin", ".tools/python/bin"))
    if found := shutil.which(f"python{version}", path=ours):
        return found
    command = [find_uv_bin(), "python", "find", "--system", version]
    found = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return found or pytest.skip(f"needs Python {version}: run `make tools`")


class Install:
    def __init__(self, folder, wheel, python=OLDEST, extra=None, *, lowest=False, pins=()):
        """With `lowest`, each package that we name is at the lowest version that we allow."""
        self.folder, self.python = folder, folder / "bin" / "python"
        self.program = folder / "bin" / "tacit"
        uv("venv", "--python", find_python(python), folder)
        # Given only the wheel, uv would count its dependencies as indirect, and take the newest.
        named = ["--requirement", CHECKOUT / "pyproject.toml", *["--extra", extra] * bool(extra)]
        floors = ["--resolution", "lowest-direct", *named] * lowest
        self.add(f"{wheel}[{extra}]" if extra else wheel, *floors, *pins)

    def add(self, *arguments):
        uv("pip", "install", "--python", self.python, *arguments)

    def tacit(self, *arguments, cwd):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, input="", capture_output=True, encoding="utf-8")

    @property
    def packages(self):
        listed = uv("pip", "list", "--python", self.python, "--format", "freeze")
        return dict(each.split("==") for each in listed.lower().split())
