"""Which tools a task is offered. A small model drowns in a long list."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType

from tacit_ls.settings.schema import Settings
from tacit_ls.tools import checks, data, deploy, files, git, memory, publishing, search, shell, web
from tacit_ls.tools.tool import MCP_PREFIX, Tool


@dataclass(frozen=True)
class Group:
    module: ModuleType
    """Where its tools are defined."""
    purpose: str = ""
    """As `more_tools` puts it to the model."""
    words: str = ""
    """A pattern for the words of a task that call for it. With none, every task gets it."""
    is_on: Callable[[Settings], bool] = lambda _: True


GROUPS = {
    "files": Group(files),
    "search": Group(search),
    "shell": Group(shell),
    "arrange": Group(
        files,
        "delete, move and copy files",
        r"delet|remov|mov(?:e|ing)|renam|cop(?:y|ies)|folder|director|split",
    ),
    "checks": Group(
        checks,
        "lint, diagnostics and stack traces",
        r"lint|diagnos|warning|problem|trace|stack|errors?\b|crash",
    ),
    "git": Group(git, "status, diff and log", r"git\b|diff\b|commit|history|uncommitted|branch"),
    "publish": Group(
        publishing, "branch, commit, merge, pull and push", r"commit|branch|merge|pull\b|push"
    ),
    "jobs": Group(
        shell,
        "background jobs and the environment",
        r"background|server|watch|process|environment|env\b",
    ),
    "memory": Group(
        memory,
        "notes, lessons and pinned files",
        r"remember|memor|lesson|pin\b|context|usual|last time",
    ),
    "data": Group(
        data,
        "CSV, JSON, SQL, arithmetic and the time",
        r"[ct]sv\b|json|sql|database|calculat|comput|today|date\b",
    ),
    "web": Group(
        web,
        "web pages, requests and search",
        r"https?:|web|url\b|download|online|internet|look up",
        is_on=lambda settings: settings.web,
    ),
    "deploy": Group(
        deploy,
        "docker, kubectl and migrations",
        r"deploy|docker|kube|k8s|migrat|container",
        is_on=lambda settings: settings.deploy,
    ),
}
ALWAYS = frozenset(name for name, group in GROUPS.items() if not group.words)


def built_in() -> list[Tool]:
    modules = dict.fromkeys(each.module for each in GROUPS.values())
    return [each for module in modules for each in vars(module).values() if isinstance(each, Tool)]


def is_off(group: str, settings: Settings) -> bool:
    return group in GROUPS and not GROUPS[group].is_on(settings)


def called_for(task: str, tools: Iterable[Tool]) -> set[str]:
    said = task.lower()
    by_their_words = {
        name
        for name, group in GROUPS.items()
        if name in ALWAYS or re.search(rf"\b(?:{group.words})", said)
    }
    return by_their_words | {each.group for each in tools if _is_named(each, said)}


def _is_named(tool: Tool, said: str) -> bool:
    """By its own name, unless that is a plain word such as `now`, or by its MCP server's."""
    if "_" in tool.name and tool.name.rpartition("__")[2].lower() in said:
        return True
    return tool.group.startswith(MCP_PREFIX) and tool.group.removeprefix(MCP_PREFIX).lower() in said
