"""How a solution and its tests are laid out, built and run: one row for each language."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

from tacit_ls.workspace.sandbox.bubblewrap import CACHE

# Not a virtual environment's copy, which cannot start without the Python that it was made from.
_PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))


@dataclass(frozen=True)
class Toolchain:
    needs: str
    """What to install."""
    solution: str
    tests: str
    harness: Mapping[str, str]
    """It runs the tests, and only then writes $PROOF backwards to stderr."""
    run: tuple[str, ...]
    trial: tuple[str, str] = ("", "")
    """The least solution and tests that pass."""
    build: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def programs(self) -> list[str]:
        """Those that must be installed, which leaves out one that the build makes."""
        programs = [command[0] for command in (self.build, self.run) if command]
        return [each for each in programs if not each.startswith("./")]


def _harness(name: str) -> str:
    return (files(__package__) / "harnesses" / f"{name}.txt").read_text("utf-8")


TOOLCHAINS = {
    "python": Toolchain(
        "Python",
        "solution.py",
        "tests.py",
        {"harness.py": _harness("python")},
        # The standard library alone, so that a score does not depend on what is installed.
        (_PYTHON, "-S", "-B", "-W", "ignore", "harness.py"),
        variables={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
    ),
    "js": Toolchain(
        "Node.js",
        "solution.js",
        "tests.js",
        {"harness.cjs": _harness("js")},
        ("node", "--max-old-space-size=512", "harness.cjs"),
    ),
    "go": Toolchain(
        "Go",
        "solution.go",
        "solution_test.go",
        {
            "harness_test.go": _harness("go"),
            "assert/assert.go": _harness("go_assert"),
            "go.mod": "module github.com/stretchr/testify\n\ngo 1.18\n",
        },
        ("./tests",),
        trial=("package main\n", "package main\n"),
        build=("go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "tests"),
        variables={
            "CGO_ENABLED": "0",
            "GOCACHE": CACHE,
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
            "GOWORK": "off",
        },
    ),
    "java": Toolchain(
        "a JDK",
        "Solution.java",
        "Main.java",
        {"Harness.java": _harness("java")},
        ("java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", ".", "Harness"),
        trial=("", "public class Main { public static void main(String[] each) {} }"),
        build=(
            *("javac", "-J-Xmx512m", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1"),
            *("-encoding", "UTF-8", "-proc:none", "Harness.java", "Main.java", "Solution.java"),
        ),
    ),
}
