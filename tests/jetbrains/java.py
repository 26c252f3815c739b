"""Compiling the plugin with javac alone, since its Gradle build needs an IDE's SDK."""

import os
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PLUGIN = ROOT / "editors" / "jetbrains"
SOURCES = PLUGIN / "src" / "main" / "java" / "tacit"
RESOURCES = PLUGIN / "src" / "main" / "resources"
TOOLS = ROOT / ".tools" / "java"
JARS = [
    jar
    for name in ("com.google.gson_*", "org.eclipse.lsp4j*")
    for jar in TOOLS.glob(f"libexec/jdtls/plugins/{name}.jar")
]
# These runs are too short for the optimising compiler to pay.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]

_OUTSIDE_TYPES = """
    java.awt.Window java.awt.datatransfer.Transferable java.awt.event.MouseEvent java.io.*
    java.util.Map java.util.concurrent.* javax.swing.JComponent org.eclipse.lsp4j.*
    org.eclipse.lsp4j.jsonrpc.Launcher org.eclipse.lsp4j.services.LanguageServer
"""


def missing():
    needs = {"java": shutil.which("java"), "javac": shutil.which("javac"), "LSP4J": JARS}
    return [name for name, is_there in needs.items() if not is_there]


def classpath(*folders):
    return os.pathsep.join(map(str, [*folders, *JARS]))


def javac(sources, into, *using, lint="all"):
    options = ["--release", "17", "-encoding", "UTF-8", f"-Xlint:{lint}", "-Werror", "-proc:none"]
    paths = ["-cp", classpath(*using), "-d", into]
    command = ["javac", *(f"-J{each}" for each in QUICK), *options, *paths, *sources]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return into


def declared_sources(folder):
    """Writes a Java file for each type in `declarations/`, where they are kept together.

    There, a `package` line holds until the next, a type starts at column 0, nothing is imported,
    and `native` marks a method whose body is left out.
    """
    types, package = {}, ""
    text = "".join(each.read_text() for each in sorted((HERE / "declarations").iterdir()))
    for part in re.split(r"^(?=package |public )", text, flags=re.MULTILINE)[1:]:
        if part.startswith("package "):
            package = part.split()[1].rstrip(";")
        else:
            types[package, re.search(r"(?:class|interface|enum) (\w+)", part)[1]] = part
    names = [*_OUTSIDE_TYPES.split(), *map(".".join, types)]
    imports = "".join(f"import {name};\n" for name in names)
    folder.mkdir()
    for (package, name), body in types.items():
        (folder / f"{name}.java").write_text(f"package {package};\n{imports}{body}")
    return sorted(folder.iterdir())
