"""Which tools a task is offered. A small model drowns in a long list."""

import re
from collections.abc import Iterable

from tacit_ls.settings.schema import Settings
from tacit_ls.tools import checks, data, deploy, files, git, memory, publishing, search, shell, web
from tacit_ls.tools.tool import Tool

ALWAYS = ("files", "search", "shell")
# What each other group is for, and the words of a task that call for it.
GROUPS = {
    "arrange": (
        "delete, move and copy files",
        r"delet|remov|mov(?:e|ing)|renam|cop(?:y|ies)|folder|director|split",
    ),
    "checks": (
        "lint, diagnostics and stack traces",
        r"lint|diagnos|warning|problem|trace|stack|errors?\b|crash",
    ),
    "git": ("status, diff and log", r"git\b|diff\b|commit|history|uncommitted|branch"),
    "publish": ("branch, commit, merge, pull and push", r"commit|branch|merge|pull\b|push"),
    "jobs": (
        "background jobs and the environment",
        r"background|server|watch|process|environment|env\b",
    ),
    "memory": (
        "notes, lessons and pinned files",
        r"remember|memor|lesson|pin\b|context|usual|last time",
    ),
    "data": (
        "CSV, JSON, SQL, arithmetic and the time",
        r"[ct]sv\b|json|sql|database|calculat|comput|today|date\b",
    ),
    "web": (
        "web pages, requests and search",
        r"https?:|web|url\b|download|online|internet|look up",
    ),
    "deploy": ("docker, kubectl and migrations", r"deploy|docker|kube|k8s|migrat|container"),
}
_MODULES = (files, search, shell, checks, git, publishing, memory, data, web, deploy)


def built_in() -> list[Tool]:
    return [each for module in _MODULES for each in vars(module).values() if isinstance(each, Tool)]


def is_off(group: str, settings: Settings) -> bool:
    return not {"web": settings.web, "deploy": settings.deploy}.get(group, True)


def called_for(task: str, tools: Iterable[Tool]) -> set[str]:
    """An MCP server's group is called for by its name, and any by the name of one of its tools."""
    said = task.lower()
    return {
        *ALWAYS,
        *(group for group, (_, words) in GROUPS.items() if re.search(rf"\b(?:{words})", said)),
        *(
            each.group
            for each in tools
            if ("_" in each.name and each.name.rpartition("__")[2].lower() in said)
            or (each.group.startswith("mcp:") and each.group.removeprefix("mcp:").lower() in said)
        ),
    }
