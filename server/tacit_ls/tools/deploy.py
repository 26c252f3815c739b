"""docker, kubectl and migrations: a dry run first, and then the user decides with its output."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.text.tokens import clip
from tacit_ls.tools import outside
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action, Permission, tool

_KUBECTL_REHEARSES = """annotate apply autoscale cordon create delete drain expose label patch
    replace run scale set taint uncordon""".split()  # noqa: SIM905
_ONLY_LOOKS = "describe diff explain get images info logs ps top version".split()  # noqa: SIM905
_SHOWS_SECRETS = re.compile(r"(?i)(?<![\w-])(?:secrets?|token|config|inspect)(?![\w-])|--raw")


@dataclass(frozen=True)
class _Migrator:
    file: str
    """A project that has it uses this program."""
    rehearsal: str
    command: str


_MIGRATORS = (
    _Migrator("alembic.ini", "alembic upgrade head --sql", "alembic upgrade head"),
    _Migrator("manage.py", "python manage.py migrate --plan", "python manage.py migrate"),
    _Migrator("bin/rails", "bin/rails db:migrate:status", "bin/rails db:migrate"),
    _Migrator("artisan", "php artisan migrate --pretend", "php artisan migrate"),
    _Migrator("flyway.conf", "flyway info", "flyway migrate"),
)
_SHOWN_TOKENS = 400


@tool("deploy", Permission.OUTSIDE)
def docker(kit: Kit, arguments: str) -> Action:
    """Run docker, as in: compose up -d"""
    verb, *rest = words = _words("docker", arguments)
    rehearsals = {"compose": [verb, "--dry-run", *rest], "build": [verb, "--check", *rest]}
    rehearsal = ["docker", *rehearsals[verb]] if verb in rehearsals else None
    return _rehearsed(kit, rehearsal, ["docker", *words])


@tool("deploy", Permission.OUTSIDE)
def kubectl(kit: Kit, arguments: str) -> Action:
    """Run kubectl, as in: apply -f app.yaml"""
    verb, *rest = words = _words("kubectl", arguments)
    rehearsal = ["kubectl", verb, "--dry-run=server", *rest] if verb in _KUBECTL_REHEARSES else None
    return _rehearsed(kit, rehearsal, ["kubectl", *words])


@tool("deploy", Permission.OUTSIDE)
def migrate(kit: Kit) -> Action:
    """Apply the project's database migrations."""
    for each in _MIGRATORS:
        if kit.stage.exists(each.file):
            # The program may be in the project's virtual environment.
            path = {"PATH": kit.sandbox.environment["PATH"]}
            return _rehearsed(kit, each.rehearsal.split(), each.command.split(), path)
    known = ", ".join(each.file for each in _MIGRATORS)
    raise TacitError("no_runner", f"The project has none of {known}. Leave it to the user.")


def _words(program: str, arguments: str) -> list[str]:
    """They go to the program itself, and never through a shell."""
    outside.require_program(program)
    try:
        words = shlex.split(arguments.strip().removeprefix(f"{program} "))
    except ValueError as error:
        raise TacitError("bad_arguments", f"The arguments cannot be read: {error}.") from None
    if not words or words[0].startswith("-") or re.search("--dry-run|--check", arguments):
        message = "Start with the subcommand, and give no dry-run flag: that is added for you."
        raise TacitError("bad_arguments", message)
    without_manifests = " ".join(each for each in words if not each.endswith(("yaml", "yml")))
    if _SHOWS_SECRETS.search(without_manifests):
        raise TacitError("not_allowed", "That could show secrets. Leave it to the user.")
    return words


def _rehearsed(
    kit: Kit,
    rehearsal: Sequence[str] | None,
    command: Sequence[str],
    variables: Mapping[str, str] | None = None,
) -> Action:
    outside.require_real_files(kit)

    def for_real(what: str) -> Action:
        return Action(outside.question(what, command), lambda: outside.run(kit, command, variables))

    if rehearsal is None:
        only_looks = command[1] in _ONLY_LOOKS
        return for_real("Run this" if only_looks else "It has no dry run. Run it for real")

    async def rehearse() -> Action:
        said = clip(kit.mask.hide(await outside.run(kit, rehearsal, variables)), _SHOWN_TOKENS)
        return for_real(f"The dry run said:\n{said}\nRun it for real")

    return Action(outside.question("Do a dry run", rehearsal), rehearse)
