"""What a model needs to know to write tests the way this project does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from posixpath import relpath

from tacit_ls.context.index.listing import folder_of, folders_above
from tacit_ls.context.test_layout import test_file_for, tests_near
from tacit_ls.errors import TacitError
from tacit_ls.syntax.languages import Language
from tacit_ls.syntax.source import Source
from tacit_ls.text.uris import path_of
from tacit_ls.workspace.workspace import Workspace

_PACKAGE_MARKS = {"pyproject.toml", "setup.py", "package.json", "Cargo.toml", "pom.xml", "Gemfile"}
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt"
    r"|Gemfile|\.rspec|composer\.json|.*\.csproj"
)


@dataclass(frozen=True)
class TestPlan:
    path: Path
    framework: str
    example: Source | None
    """The test file itself if it exists, or else the project's nearest."""
    opening: str
    """The line that a new test file needs to reach the code under test, where one is known."""


def plan_tests(workspace: Workspace, source: Source, names: Sequence[str]) -> TestPlan:
    """`names` are the top-level definitions to be tested."""
    path = path_of(source.document.uri)
    if path is None or not path.is_relative_to(workspace.root):
        message = f"Save {source.name} inside the project first, so that its tests have a place."
        raise TacitError("not_in_project", message)
    files = workspace.files()
    package = _package_of(source.name, files)
    inside = [each.removeprefix(package) for each in files if each.startswith(package)]
    name = package + test_file_for(source.name.removeprefix(package), inside)
    similar = [name, *map(str, tests_near(source.name, files)[:3])]
    example = next(_readable(workspace, similar), None)
    manifests = _readable(workspace, _manifests_near(source.name, files)[:5])
    texts = [each.document.text for each in (example, *manifests) if each]
    opening = _opening(source, package, name, names)
    return TestPlan(workspace.root / name, _framework(source.language, texts), example, opening)


def _readable(workspace: Workspace, names: Sequence[str]) -> Iterator[Source]:
    return filter(None, (workspace.for_context(workspace.root / each) for each in names))


def _manifests_near(name: str, files: Sequence[str]) -> list[str]:
    """Those in the folders above the file first, and of those the nearest."""
    above = folders_above(name)
    manifests = (each for each in files if _MANIFEST.fullmatch(PurePosixPath(each).name))
    return sorted(manifests, key=lambda each: (folder_of(each) not in above, -each.count("/")))


def _package_of(name: str, files: Sequence[str]) -> str:
    """In a repository of several packages, the folder of this file's, with its slash."""
    splits = (each.rpartition("/") for each in files)
    folders = [folder + slash for folder, slash, last in splits if last in _PACKAGE_MARKS]
    return max((folder for folder in folders if name.startswith(folder)), key=len, default="")


def _framework(language: Language | None, texts: Sequence[str]) -> str:
    if not (signs := language and language.test_frameworks):
        return "the language's usual framework"
    found = (name for text in texts for name, sign in signs.items() if re.search(sign, text))
    return next(found, [*signs][-1])


def _opening(source: Source, package: str, test_name: str, names: Sequence[str]) -> str:
    module = PurePosixPath(source.name).with_suffix("")
    if test_name == source.name:
        return ""
    if source.language_name == "python" and names:
        parts = [part for part in module.relative_to(package).parts if part != "__init__"]
        parts = parts[parts.index("src") + 1 :] if "src" in parts[:-1] else parts
        is_importable = parts and all(part.isidentifier() for part in parts)
        return f"from {'.'.join(parts)} import {', '.join(names)}" if is_importable else ""
    if source.language_name in ("go", "java", "kotlin"):
        return next((line for line in source.lines if line.startswith("package ")), "")
    if source.language and source.language.family == "javascript" and names:
        path = relpath(f"/{module}", f"/{PurePosixPath(test_name).parent}")
        path = path if path.startswith(".") else f"./{path}"
        if "module.exports" in source.document.text:
            return f'const {{ {", ".join(names)} }} = require("{path}");'
        ending = f".{source.extension}" if source.extension in ("js", "mjs") else ""
        return f'import {{ {", ".join(names)} }} from "{path}{ending}";'
    return ""
