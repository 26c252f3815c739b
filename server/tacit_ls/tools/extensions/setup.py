"""The Setup: the user's own file and the installed bundles, taken together."""

from dataclasses import dataclass
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.settings.files import misnamed
from tacit_ls.tools.extensions.bundle import Bundle
from tacit_ls.tools.extensions.installed import Installed
from tacit_ls.tools.extensions.tables import Hook, Origin, Server, Tables, read_tables, read_toml
from tacit_ls.workspace.files import stamp_of


@dataclass(frozen=True)
class Setup:
    own: Tables
    bundles: tuple[Bundle, ...]
    servers: tuple[Server, ...]
    hooks: tuple[Hook, ...]
    problems: tuple[str, ...]


def own_file(home: Home) -> Path:
    return home.config / "extensions.toml"


def read_setup(home: Home) -> Setup:
    file, installed = own_file(home), Installed(home)
    try:
        own = read_tables(read_toml(file), Origin(file)) if stamp_of(file) else Tables()
    except TacitError as error:
        own = Tables(problems=(f"{error.message} Until then its servers and hooks are off.",))
    bundles, problems = [], [*misnamed(file), *own.problems]
    for name in installed.names():
        try:
            bundles.append(installed.bundle(name))
        except TacitError as error:
            problems.append(error.message)

    tables = [own, *(each.tables for each in bundles)]
    servers: dict[str, Server] = {}
    for server in (server for each in tables for server in each.servers):
        if (first := servers.setdefault(server.name, server)) is not server:
            problems.append(
                f"{server.origin.file}: [mcp.{server.name}] is not used, because "
                f"{first.origin.file} has a server of that name. Rename or remove one."
            )
    hooks = tuple(hook for each in tables for hook in each.hooks)
    return Setup(own, tuple(bundles), tuple(servers.values()), hooks, tuple(problems))
