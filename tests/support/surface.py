"""All that users and other programs may rely on, a line each. A `?` marks what may be left out.

Run as a program, it adds what is new to tests/surface.txt. It never takes a line away.
"""

import json
import re
from pathlib import Path
from typing import get_args

from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

from docs.generate import choices_of, commands
from tacit_ls.assistant.lessons.uploading import _KINDS as OUTCOMES
from tacit_ls.assistant.tasks import recording
from tacit_ls.gateway.app import build_app
from tacit_ls.learning.entries import DECISIONS
from tacit_ls.lsp import arguments, server
from tacit_ls.lsp.commands import _COMMANDS
from tacit_ls.memory.exchange import to_line
from tacit_ls.memory.observation import Observation
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings
from tacit_ls.tools.groups import built_in
from tacit_ls.training.outcomes import Fate

CHECKOUT = Path(__file__).parents[2]
SNAPSHOT = CHECKOUT / "tests" / "surface.txt"


def surface():
    parts = (_command_line, _settings, _lsp, _tools, _routes, _export, _extension)
    return {line for part in parts for line in part()}


def promised():
    return {*SNAPSHOT.read_text().splitlines()}


def missing(lines, among):
    """What had to be given may become optional, and not the other way round."""
    return sorted(each for each in lines if not {each, f"{each}?"} & among)


def _command_line():
    for name, command in commands():
        yield f"command {name}"
        places = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            # A script gives an argument by its place, and never sees its name.
            names = [f"#{places.index(each) + 1}"] if each in places else each.opts
            for word in (*names, *each.secondary_opts):
                yield f"command {name} {word}{'?' * (not each.required)}"
                yield from (f"command {name} {word} = {choice!r}" for choice in choices_of(each))


def _settings():
    for kind, settings in (("setting", Settings), ("server setting", ServerSettings)):
        yield from _fields(f"{kind} ", settings.model_json_schema())
        yield from (f"variable TACIT_{name.upper()}" for name in settings.model_fields)
    yield from (f"variable {each}" for each in _in_source("", r'"(TACIT_\w+)"'))


def _lsp():
    yield from (f"lsp method {each}" for each in server._HANDLERS)
    yield from (f"lsp notification {each}" for each in _in_source("lsp", r'"(tacit/\w+)"'))
    for name, handler in _COMMANDS.items():
        yield f"lsp command {name}"
        for used in (getattr(arguments, each, None) for each in handler.__code__.co_names):
            if isinstance(used, type) and issubclass(used, BaseModel):
                yield from _fields(f"lsp command {name} ", used.model_json_schema())


def _tools():
    for each in built_in():
        yield f"tool {each.name}"
        yield from _fields(f"tool {each.name} ", each.schema())


def _routes():
    app = build_app(None)
    for each in iter_route_contexts(app.routes):
        yield from (f"route {each.path} {method}" for method in each.methods or ["WebSocket"])
    api = app.openapi()
    for path, methods in api["paths"].items():
        for method, call in methods.items():
            name = f"route {path} {method.upper()} "
            for each in call.get("parameters", ()):
                yield f"{name}{each['name']}{'?' * (not each['required'])}"
            for body in call.get("requestBody", {}).get("content", {}).values():
                yield from _fields(name, body["schema"], api["components"]["schemas"])


def _export():
    yield from (f"export field {each}" for each in json.loads(to_line(Observation(kind="any"))))
    fates = {*get_args(Fate)} - {"undecided", "committed"}
    yield from (f"export kind {e}" for e in (*OUTCOMES, *fates, *DECISIONS, *recording._KINDS))


def _extension():
    manifest = json.loads((CHECKOUT / "editors/vscode/package.json").read_text(encoding="utf-8"))
    offered = manifest["contributes"]
    yield from (f"vscode command {each['command']}" for each in offered["commands"])
    yield from _fields("vscode setting ", offered["configuration"])


def _fields(name, schema, named=None):
    """A JSON Schema's fields at every depth, and the words that each may be."""
    named = named or schema.get("$defs")
    if "$ref" in schema:
        schema = named[schema["$ref"].rpartition("/")[2]]
    yield from (f"{name.rstrip('. ')} = {each!r}" for each in schema.get("enum", ()))
    for key, shape in schema.get("properties", {}).items():
        yield f"{name}{key}{'?' * (key not in schema.get('required', ()))}"
        yield from _fields(f"{name}{key}.", shape, named)
    for shape in (*schema.get("anyOf", ()), *map(schema.get, ("items", "additionalProperties"))):
        if isinstance(shape, dict):
            yield from _fields(name, shape, named)


def _in_source(folder, pattern):
    """For names that stand only where they are used."""
    for file in (CHECKOUT / "server/tacit_ls" / folder).rglob("*.py"):
        yield from re.findall(pattern, file.read_text(encoding="utf-8"))


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{each}\n" for each in sorted(promised() | surface())))
