"""Changing the real repository: branches, commits and remotes."""

import asyncio
import os
import re
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.tools import outside
from tacit_ls.tools.git import repository_of
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action, Permission, tool
from tacit_ls.workspace.stage import is_within

# Nothing that git could take for an option, an address or a forced update.
Ref = Annotated[str, Field(pattern=r"^\w[\w./-]*$", max_length=200)]
_NAMES_A_PROGRAM = re.compile(
    r"(?i)core\.(?:sshcommand|gitproxy|askpass|alternaterefscommand)|credential\..*helper"
    r"|filter\..*|gpg\..*(?:program|command)|merge\..*\.driver|trailer\..*\.(?:cmd|command)"
    r"|remote\..*\.(?:uploadpack|receivepack|vcs)|hook\..*|gc\.recentobjectshook"
)
_OPTIONS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "submodule.recurse=false"),
    "--literal-pathspecs",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
}


@tool("publish", Permission.OUTSIDE)
def git_branch(kit: Kit, name: Ref, create: bool = True) -> Action:
    """Make a branch and switch to it, or with create false only switch."""
    return _git(kit, "Switch branch", ["switch", *["--create"] * create, name])


@tool("publish", Permission.OUTSIDE)
def git_commit(kit: Kit, message: str, paths: list[str] | None = None) -> Action:
    """Commit these files, or all that have changed."""
    if not message.strip() or PLACEHOLDER.search(kit.mask.hide(message)):
        raise TacitError("bad_arguments", "Give a message, with no secret in it.")
    outside.require_real_files(kit)
    wanted, names = [kit.stage.name(each) for each in paths or ["."]], []
    for name in repository_of(kit).changed():
        with suppress(TacitError):  # A private file is never committed for the user.
            kit.stage.name(name)
            names += [name] * any(is_within(name, each) for each in wanted)
    if not names:
        raise TacitError("no_changes", "No saved file there has changed.")
    commit = ["commit", "--message", message, "--", *names]
    return _git(
        kit, "Commit", commit, first=["add", "--intent-to-add", "--", *_present(kit, names)]
    )


@tool("publish", Permission.OUTSIDE)
def git_merge(kit: Kit, branch: Ref) -> Action:
    """Merge a branch into this one."""
    return _git(kit, "Merge", ["merge", "--no-edit", branch])


@tool("publish", Permission.OUTSIDE)
def git_pull(kit: Kit) -> Action:
    """Fast-forward this branch from its remote."""
    return _git(kit, "Pull", ["pull", "--ff-only", "--no-recurse-submodules"])


@tool("publish", Permission.OUTSIDE)
def git_push(kit: Kit, remote: Ref = "origin") -> Action:
    """Push this branch."""
    repository = repository_of(kit)
    branch, address = repository.checkout().branch, repository.remotes().get(remote)
    if branch is None or address is None:
        raise TacitError("no_remote", f"This is on no branch, or there is no remote {remote}.")
    command = ["push", "--set-upstream", "--no-recurse-submodules", remote, f"HEAD:{branch}"]
    return _git(kit, f"Push to {address}", command)


TOOLS = (git_branch, git_commit, git_merge, git_pull, git_push)


def _present(kit: Kit, names: list[str]) -> list[str]:
    return [each for each in names if os.path.lexists(kit.stage.workspace.root / each)]


def _git(kit: Kit, what: str, arguments: list[str], first: list[str] | None = None) -> Action:
    def check() -> None:
        outside.require_real_files(kit)
        if keys := [*filter(_NAMES_A_PROGRAM.fullmatch, repository_of(kit).own_settings())]:
            raise TacitError(
                "not_allowed",
                f"This repository's git config sets {keys[0]}, which would run a program of its "
                "choosing. Tell the user to run this themselves.",
            )

    async def run() -> str:
        await asyncio.to_thread(check)
        if first:
            await outside.run(kit, ["git", *_OPTIONS, *first], _ENVIRONMENT)
        return await outside.run(kit, ["git", *_OPTIONS, *arguments], _ENVIRONMENT)

    check()
    return Action(outside.question(f"{what}, with hooks off", ["git", *arguments]), run)
