"""Finding out what is wrong: tests, lint, the editor's diagnostics and stack traces."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress

from tacit_ls.errors import TacitError
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Document, split_lines
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.runners import LINTERS, TESTS, Runner, runners_for
from tacit_ls.tools.shell import running
from tacit_ls.tools.tool import Action, Permission, listed, tool
from tacit_ls.workspace.programs import quoted
from tacit_ls.workspace.stage import is_within

_FRAME = re.compile(
    r'File "(?P<quoted>[^"\n]+)", line (?P<line>\d{1,9})'
    r"|(?<![\w./\\@+-])(?P<path>[\w./\\@+-]+\.\w+)(?::(?:line )?|\(| on line )(?P<number>\d{1,9})"
)
_LINES_AROUND = 2


@tool("shell", Permission.RUN)
async def run_tests(kit: Kit, path: str = "") -> Action:
    """Run the project's tests, or those in one file."""
    return await _check(kit, TESTS, path, "its tests")


@tool("checks", Permission.RUN)
async def run_lint(kit: Kit, path: str = "") -> Action:
    """Run the project's linter."""
    return await _check(kit, LINTERS, path, "a linter")


@tool("checks", Permission.READ)
def diagnostics(kit: Kit, path: str = "") -> str:
    """Show the problems that the editor reported, and syntax errors in your edits."""
    wanted = kit.stage.name(path)
    found = [text for name, text in _problems(kit) if is_within(name, wanted)]
    return listed(found, kit.room, "None are known. Tests and lint may find more.")


@tool("checks", Permission.READ)
def map_trace(kit: Kit, trace: str) -> str:
    """Show the project's code at each line of a stack trace."""
    names, shown = kit.stage.files(), {}
    for frame in _FRAME.finditer(trace):
        name = _file_of(frame["quoted"] or frame["path"], names)
        line = int(frame["line"] or frame["number"])
        if name and (name, line) not in shown:
            with suppress(TacitError):
                shown[name, line] = _excerpt(kit, kit.stage.name(name), line)
    return listed([*shown.values()], kit.room, "No line of it is in this project.")


async def _check(kit: Kit, runners: tuple[Runner, ...], path: str, what: str) -> Action:
    file, separator, case = path.partition("::")
    name = kit.stage.name(file)
    found = await asyncio.to_thread(
        lambda: [*runners_for(kit.stage, runners, kit.sandbox.environment["PATH"])]
    )
    if not found:
        message = f"Nothing here says how the project runs {what}. Find out, and use run_command."
        raise TacitError("no_runner", message)
    whole = next((each.command for each in found if each.takes_paths), None)
    if not name or whole is None:
        return await running(kit, found[0].command, is_a_check=True)
    return await running(
        kit, _narrowed(whole, name, separator + case), is_a_check=True, procedure=whole
    )


def _narrowed(command: str, name: str, case: str) -> str:
    if command.endswith("./..."):  # Go takes packages.
        folder = name.rpartition("/")[0] if name.endswith(".go") else name
        return command.removesuffix("./...") + quoted(f"./{folder}")
    argument = quoted(f"./{name}{case}" if name.startswith("-") else name + case)
    return f"{command} -- {argument}" if command.startswith("npm ") else f"{command} {argument}"


def _problems(kit: Kit) -> Iterator[tuple[str, str]]:
    changes = kit.stage.changes
    for problem in kit.problems:
        with suppress(TacitError):
            name = kit.stage.name(problem.uri)
            line = "" if problem.line is None else f":{problem.line + 1}"
            when = " (before your edits)" if name in changes else ""
            yield name, f"{name}{line}: {problem.message}{when}"
    for name, each in changes.items():
        before = Source(each.base.document if each.base else Document("", ""), name)
        if each.text and (error := added_error(before, split_lines(each.text))):
            kit.shown(name, each.text)
            yield name, f"{name}: {error}"


def _file_of(path: str, names: list[str]) -> str | None:
    """A trace may come from another machine, or as in Java give only the last part."""
    path = "/" + path.replace("\\", "/").removeprefix("./")
    if re.search(r"/(?:site-packages|node_modules|lib/python[\d.]*)/", path):
        return None
    within = max((each for each in names if path.endswith(f"/{each}")), key=len, default=None)
    return within or next((each for each in names if each.endswith(path)), None)


def _excerpt(kit: Kit, name: str, line: int) -> str:
    lines = split_lines(kit.shown(name, kit.stage.peek(name)))
    near = range(max(line - _LINES_AROUND, 1), min(line + _LINES_AROUND, len(lines)) + 1)
    shown = (f"{'>' if each == line else ' '} {lines[each - 1][:200]}" for each in near)
    return "\n".join([f"{name}:{line}", *shown, ""])
