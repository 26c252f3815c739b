"""Changing the real repository: branches, commits and remotes."""

import asyncio
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.home import expanded
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.text.uris import path_of
from tacit_ls.tools import outside
from tacit_ls.tools.git import repository_of
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action, Permission, tool
from tacit_ls.workspace.git_config import normalise_remote, own_settings, pulls_from, pushes_to
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.stage import is_within

# Nothing that git could take for an option, an address or a forced update.
Ref = Annotated[str, Field(pattern=r"^\w[\w./-]*$", max_length=200)]
_NAMES_A_PROGRAM = re.compile(
    r"(?i)core\.(?:sshcommand|gitproxy|askpass|alternaterefscommand)|credential\..*helper"
    r"|filter\..*|gpg\..*(?:program|command)|merge\..*\.driver|trailer\..*\.(?:cmd|command)"
    r"|remote\..*\.(?:uploadpack|receivepack|vcs)|hook\..*|gc\.recentobjectshook"
    r"|lfs\.(?:customtransfer|extension)\..*|includeif\.onbranch:.*|.*/\.git"
)
# With these, git would contact a host that the question does not name, or send it a file.
_NAMES_A_HOST = re.compile(
    r"(?i)(?:http|remote)\..*(?:proxy|curloptresolve|cookiefile|sslcert|sslkey)|.*\.bundleuri"
    r"|remote\..*\.(?:promisor|partialclonefilter)|extensions\.partialclone"
)
_OPTIONS = (
    *("-c", "commit.verbose=false"),  # Its diff would run the repository's `textconv`.
    *("-c", "status.submoduleSummary=false"),
    *("-c", "fetch.all=false"),
)
_PROTOCOLS = "file:git:http:https:ssh"


@tool("publish", Permission.OUTSIDE)
def git_branch(kit: Kit, name: Ref, create: bool = True) -> Action:
    """Make a branch and switch to it, or with create false only switch."""
    return _git(kit, "Switch branch", ["switch", "--create", name] if create else ["switch", name])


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
            if any(is_within(name, each) for each in wanted):
                names.append(name)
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
    remotes = pulls_from(repository_of(kit).git)
    command = ["pull", "--ff-only", "--no-recurse-submodules"]
    return _git(kit, "Pull from" if remotes else "Pull", command, remotes=remotes)


@tool("publish", Permission.OUTSIDE)
def git_push(kit: Kit, remote: Ref = "origin") -> Action:
    """Push this branch."""
    repository = repository_of(kit)
    branch, remotes = repository.checkout().branch, pushes_to(repository.git, remote)
    if branch is None or not remotes:
        raise TacitError("no_remote", f"This is on no branch, or there is no remote {remote}.")
    command = ["push", "--set-upstream", "--no-recurse-submodules", remote, f"HEAD:{branch}"]
    return _git(kit, "Push to", command, remotes=remotes)


def _present(kit: Kit, names: list[str]) -> list[str]:
    return [each for each in names if os.path.lexists(kit.stage.workspace.root / each)]


def _git(
    kit: Kit,
    what: str,
    arguments: list[str],
    first: list[str] | None = None,
    remotes: Sequence[str] = (),
) -> Action:
    """Only with `remotes`, which the question names, does git get a network."""
    repository = repository_of(kit)

    def check() -> None:
        outside.require_real_files(kit)
        if reason := next(_objections(repository, remotes), None):
            raise TacitError("not_allowed", f"{reason}. Tell the user to run this themselves.")

    async def git(arguments: list[str]) -> str:
        command, environment = repository.git.safely(*_OPTIONS, *arguments)
        more = {"GIT_EDITOR": "true", "GIT_ALLOW_PROTOCOL": _PROTOCOLS if remotes else ""}
        return await outside.run(kit, command, environment | more)

    async def run() -> str:
        await asyncio.to_thread(check)
        if first:
            await git(first)
        return await git(arguments)

    check()
    where = f"{what} {' and '.join(map(normalise_remote, remotes))}".strip()
    return Action(outside.question(f"{where}, with hooks off", ["git", *arguments]), run)


def _objections(repository: Repository, remotes: Sequence[str]) -> Iterator[str]:
    for key in own_settings(repository.git):
        if _NAMES_A_PROGRAM.fullmatch(key):
            yield f"This repository's git config sets {key}, which could run a program"
        if remotes and _NAMES_A_HOST.fullmatch(key):
            yield f"This repository's git config sets {key}, which changes where git connects"
    root = Path(os.path.realpath(repository.root))
    for remote in remotes:
        # git on the other side would run that one's hooks, whatever we tell ours.
        is_a_path = not re.match(r"(?!file:)[^/]{2,}:", remote)
        path = path_of(remote) or root / expanded(remote)
        if is_a_path and Path(os.path.realpath(path)).is_relative_to(root):
            yield f"The remote {remote} is inside this repository, which would choose its hooks"
