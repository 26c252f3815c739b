"""`tacit extensions`. Each command imports what it needs, so that `--help` is quick."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import Yes
from tacit_ls.errors import TacitError
from tacit_ls.home import Home

if TYPE_CHECKING:
    from tacit_ls.tools.extensions.bundle import Bundle
    from tacit_ls.tools.extensions.commands import SlashCommand
    from tacit_ls.tools.extensions.tables import Server, Tables

app = typer.Typer(help="MCP servers, hooks and slash commands for the agent.")

_MEANINGS = {
    "run": "run programs as you, outside the sandbox, with your files and the network",
    "hook:before_tool": "see the agent's tool calls, and block them",
    "hook:after_tool": "see the results of the agent's tool calls, and add to them",
    "hook:accept": "run when you accept a suggestion",
    "host": "contact {}",
    "env": "be given your environment variable {}",
}


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        list_all()


@app.command("list")
def list_all() -> None:
    """Show the installed extensions, and what your own files add."""
    from tacit_ls.tools.extensions.commands import commands_in
    from tacit_ls.tools.extensions.setup import own_file, read_setup
    from tacit_ls.tools.extensions.tables import read_text

    home = Home.find()
    setup = read_setup(home)
    commands = commands_in(home.config / "commands", read_text, terminal.warn)
    if own := list(_contents(setup.own, commands, hides_secrets=True)):
        _print(f"Your own, in {home.config}", own)
    for bundle in setup.bundles:
        _show(bundle)
    for problem in setup.problems:
        terminal.warn(problem)
    if not own and not setup.bundles:
        terminal.tell(
            f"No extensions yet. Write {own_file(home)}, or try `tacit extensions add GIT_URL`."
        )


@app.command()
def add(
    url: Annotated[str, typer.Argument(metavar="GIT_URL", help="The extension's repository.")],
    ref: Annotated[str | None, typer.Option(help="A branch, tag or commit.")] = None,
    yes: Yes = False,
) -> None:
    """Install or update an extension, pinned to a commit, after showing what it asks for."""
    from tacit_ls.tools.extensions.installed import Installed

    installed = Installed(Home.find())
    with installed.offered(url, ref) as bundle:
        name = bundle.heading.name
        _show(bundle)
        with suppress(TacitError):  # There is none of that name yet.
            _compare(installed.bundle(name), bundle)
        if not yes and not terminal.confirm("Install it?"):
            print("Nothing was installed.")
            return
        installed.install(bundle)
    print(f"Installed {name} at {bundle.commit[:12]}.")


@app.command()
def remove(name: Annotated[str, typer.Argument(help="From `tacit extensions list`.")]) -> None:
    """Delete an installed extension."""
    from tacit_ls.tools.extensions.installed import Installed

    Installed(Home.find()).remove(name)
    print(f"Removed {name}.")


def _show(bundle: "Bundle") -> None:
    from tacit_ls.tools.extensions.variables import basic_environment

    heading = bundle.heading
    asked = [f"  {each}: {_meaning(each)}" for each in dict.fromkeys(heading.permissions)]
    if "run" in heading.permissions:
        asked.append(f"its programs are also given {', '.join(basic_environment())}")
    _print(
        f"{heading.name}  {heading.description}".strip(),
        [
            f"from {bundle.url}",
            f"commit {bundle.commit}",
            *_contents(bundle.tables, bundle.commands(), hides_secrets=False),
            "permissions:" if asked else "permissions: none",
            *asked,
        ],
    )


def _compare(old: "Bundle", new: "Bundle") -> None:
    if old.url != new.url:
        terminal.warn(f"This replaces another extension of that name, from {old.url}.")
    elif old.commit == new.commit:
        terminal.warn("This commit is the one installed.")
    else:
        terminal.warn(f"This replaces commit {old.commit[:12]}.")
    if more := sorted({*new.heading.permissions} - {*old.heading.permissions}):
        terminal.warn(f"It now also asks for {', '.join(more)}.")


def _meaning(permission: str) -> str:
    kind, _, what = permission.partition(":")
    return _MEANINGS.get(permission) or _MEANINGS[kind].format(what)


def _contents(
    tables: "Tables", commands: "Iterable[SlashCommand]", *, hides_secrets: bool
) -> Iterator[str]:
    """A bundle's are shown as written, since a value such as NODE_OPTIONS decides what runs."""
    from tacit_ls.privacy.mask import Mask
    from tacit_ls.tools.extensions.hooks import command_line
    from tacit_ls.tools.extensions.variables import without_secrets

    lines = [
        without_secrets(line, each) if hides_secrets else line
        for each in tables.servers
        for line in _server(each, hides_secrets)
    ]
    for hook in tables.hooks:
        scope = "" if hook.tools == ("*",) else f" for {', '.join(hook.tools)}"
        lines.append(f"hook {hook.event}{scope} runs: {command_line(hook)}")
    yield from (Mask().hide(line, is_code=False) if hides_secrets else line for line in lines)
    for each in commands:
        kind = " (agent)" if each.uses_tools else ""
        yield f"command /{each.name}{kind}: {each.description}"


def _server(server: "Server", hides_values: bool) -> Iterator[str]:
    if server.url:
        yield f"MCP server {server.name} contacts: {server.url}"
    else:
        yield f"MCP server {server.name} runs: {shlex.join([server.command, *server.args])}"
    for kind, values in (("variable", server.env), ("header", server.headers)):
        for name, value in values.items():
            yield f"  with {kind} {name}" if hides_values else f"  with {kind} {name} = {value}"


def _print(title: str, lines: Iterable[str]) -> None:
    from tacit_ls.tools.visible import visible

    terminal.show(visible(title), style="bold")
    for line in lines:
        terminal.show(f"  {visible(line)}")
