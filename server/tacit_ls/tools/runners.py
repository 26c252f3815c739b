"""How a project runs its tests and its linter, told from its files."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from tacit_ls.errors import TacitError
from tacit_ls.workspace.programs import find_program
from tacit_ls.workspace.stage import Stage

_A_TEST_RUN = re.compile(
    r"(?:^|[\s/;&|])(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest)(?![\w./-])"
    r"|\b(?:go|cargo|dotnet|mvnw?|gradlew?|make|just|rake|npm|pnpm|yarn|bun|node|manage\.py)\b"
    r"[^;&|]*\s(?:--)?(?:test|check)"
)


@dataclass(frozen=True)
class Runner:
    """It applies where `file` exists and holds `mark`. Names in braces are filled in."""

    command: str
    file: str
    mark: str = ""
    takes_paths: bool = True
    """cargo would take a path for a test's name, run none, and report success."""


_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
TESTS = (
    *(Runner("make test", each, r"^test\s*:(?!=)", takes_paths=False) for each in _MAKEFILES),
    Runner("{npm_test}", "package.json", r'"test"\s*:\s*"(?!echo \\"Error)'),
    Runner("cargo test", "Cargo.toml", takes_paths=False),
    Runner("go test ./...", "go.mod"),
    Runner("./gradlew --offline test", "gradlew", takes_paths=False),
    Runner("gradle --offline test", "build.gradle*", takes_paths=False),
    Runner("mvn --offline --quiet test", "pom.xml", takes_paths=False),
    Runner("dotnet test --no-restore", "*.sln", takes_paths=False),
    Runner("dotnet test --no-restore", "*.csproj", takes_paths=False),
    Runner("bundle exec rspec", ".rspec"),
    Runner("rake test", "Rakefile", takes_paths=False),
    Runner("vendor/bin/phpunit", "phpunit.xml*"),
    Runner("{python} -m pytest -q", "pytest.ini"),
    *(
        Runner("{python} -m pytest -q", each, r"pytest")
        for each in ("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")
    ),
    Runner("{python} manage.py test", "manage.py", takes_paths=False),
    *(
        Runner("{python} -m pytest -q", each, r"^(?:async )?def test")
        for each in ("*test*.py", "*/*test*.py")
    ),
    Runner("{python} -m unittest", "test*.py"),
    Runner("{python} -m unittest", "tests/__init__.py"),
    Runner("{python} -m unittest discover -s tests", "tests/test*.py", takes_paths=False),
    Runner("node --test", "*.test.*js"),
)
LINTERS = (
    *(Runner("make lint", each, r"^lint\s*:(?!=)", takes_paths=False) for each in _MAKEFILES),
    Runner("{npm} run lint", "package.json", r'"lint"\s*:'),
    Runner("eslint", "eslint.config.*"),
    Runner("cargo clippy", "Cargo.toml", takes_paths=False),
    Runner("go vet ./...", "go.mod"),
    Runner("ruff check", "*ruff.toml"),
    Runner("ruff check", "pyproject.toml", r"^\[tool\.ruff"),
    Runner("flake8", ".flake8"),
    *(Runner("flake8", each, r"^\[flake8\]") for each in ("setup.cfg", "tox.ini")),
    Runner("rubocop", ".rubocop.yml"),
    Runner("tsc --noEmit", "tsconfig.json", takes_paths=False),
)


def is_a_test_run(command: str) -> bool:
    return _A_TEST_RUN.search(command) is not None


def runners_for(stage: Stage, runners: Sequence[Runner], path: str) -> Iterator[Runner]:
    """Those that apply, filled in, the project's own wrapper first. `path` is the PATH."""
    names = stage.files()
    npm = _package_manager(stage, names)
    words = {
        "python": "python" if find_program("python", path) else "python3",
        "npm": npm,
        # `bun test` is bun's own runner, whatever the project's script says.
        "npm_test": "bun run test" if npm == "bun" else f"{npm} test",
    }
    for runner in runners:
        glob = re.compile(re.escape(runner.file).replace(r"\*/", ".*/").replace(r"\*", "[^/]*"))
        if any(_holds(stage, each, runner.mark) for each in names if glob.fullmatch(each)):
            program, space, rest = runner.command.format(**words).partition(" ")
            # cmd.exe would take the rest of `./gradlew` for an option.
            yield replace(runner, command=program.replace("/", os.sep) + space + rest)


def _holds(stage: Stage, name: str, mark: str) -> bool:
    with suppress(TacitError):
        return not mark or re.search(mark, stage.peek(name), re.MULTILINE) is not None
    return False


def _package_manager(stage: Stage, names: list[str]) -> str:
    declared = ""
    with suppress(TacitError, ValueError, AttributeError):
        declared = json.loads(stage.peek("package.json")).get("packageManager", "").split("@")[0]
    locks = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
    return next((name for name, lock in locks.items() if name == declared or lock in names), "npm")
