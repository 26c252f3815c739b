"""Writes the references of the settings and the commands, between the marks in their pages."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

from tacit_ls.cli.app import app
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings

_MARKED = re.compile(r"(<!-- from `make docs` -->\n).*(<!-- end -->\n)", re.DOTALL)


def pages() -> dict[Path, str]:
    """Each as it should be."""
    references = {
        "settings.md": _settings(Settings),
        "server.md": _settings(ServerSettings),
        "cli.md": "\n".join(_command(*each) for each in commands()),
    }
    found = {}
    for name, reference in references.items():
        page = Path(__file__).with_name(name)
        before, start, end, after = _MARKED.split(page.read_text(encoding="utf-8"))
        found[page] = f"{before}{start}\n{reference}\n{end}{after}"
    return found


def commands(name: str = "tacit", command: Any = None) -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    yield name, command
    for word, each in sorted(getattr(command, "commands", {}).items()):
        yield from commands(f"{name} {word}", each)


def choices_of(parameter: Any) -> tuple[str, ...]:
    kind = parameter.type_descriptor.annotation
    return get_args(kind) if get_origin(kind) is Literal else ()


def _settings(settings: type[BaseModel]) -> str:
    # pydantic can read these docstrings itself, but then it would at every start.
    statements = ast.parse(inspect.getsource(settings)).body[0].body  # type: ignore[attr-defined]
    described = {
        ast.unparse(field.target): str(ast.literal_eval(below.value))
        for field, below in pairwise(statements)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
    rows = []
    for name, field in settings.model_fields.items():
        default = field.get_default(call_default_factory=True)
        shown = f"`{json.dumps(default)}`" if isinstance(default, str | float | int) else "none"
        rows.append(_row(name, shown, described[name]))
    return _table("name", rows)


def _command(name: str, command: Any) -> str:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = " ".join([name, *map(_argument, arguments)])
    rows = []
    for each in command.params:
        if getattr(each, "hidden", False):
            continue
        is_plain = each.default in (None, "", (), []) or each.default is False
        default = "needed" if each.required else "" if is_plain else f"`{each.default}`"
        if each.secondary_opts:
            default = f"`{(each.opts if each.default else each.secondary_opts)[0]}`"
        label = _argument(each) if each in arguments else _flag(each)
        rows.append(_row(label, default, each.help or ""))
    heading = "####" if name.count(" ") > 1 else "###"
    table = f"\n{_table('takes', rows)}" if rows else ""
    return f"{heading} `{usage}`\n\n{' '.join(command.help.split())}\n{table}"


def _argument(argument: Any) -> str:
    name: str = argument.metavar or argument.name.upper() + "..." * (argument.nargs == -1)
    return name if argument.required or name.startswith("[") else f"[{name}]"


def _flag(option: Any) -> str:
    names = ", ".join([*option.opts, *option.secondary_opts])
    if option.is_flag:
        return names
    kind = option.type_descriptor.annotation
    word = {int: "N", float: "X", Path: "PATH"}.get(kind, option.name.upper())
    return f"{names} {option.metavar or '|'.join(choices_of(option)) or word}"


def _row(name: str, default: str, description: str) -> str:
    """A description that ends in `Default: ...` says it better than the value does."""
    meaning, _, worded = " ".join(description.split()).partition("Default: ")
    cells = (f"`{name}`", worded.removesuffix(".") or default, meaning.strip())
    return "| " + " | ".join(each.replace("|", r"\|") for each in cells) + " |\n"


def _table(first: str, rows: list[str]) -> str:
    return f"| {first} | default | meaning |\n|---|---|---|\n{''.join(rows)}"


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
