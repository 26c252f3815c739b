"""`tacit doctor`: what is wrong with an installation, and how to fix it."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from tacit_ls.assistant.health.checkup import examine_caches, examine_logs, examine_memory
from tacit_ls.assistant.health.finding import Finding
from tacit_ls.assistant.health.models import examine_embeddings, examine_models
from tacit_ls.assistant.health.team import examine_team
from tacit_ls.context.rules import unusable_files
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.shared import file_in, read_shared
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import Loaded, load_settings
from tacit_ls.syntax.languages import LANGUAGES
from tacit_ls.syntax.outline import Outline
from tacit_ls.text.buffers import Buffers
from tacit_ls.workspace import git
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.sandbox.sandbox import Isolation, Sandbox
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.workspace import Workspace


async def examine(folder: Path) -> AsyncIterator[Finding]:
    home, repository = Home.find(), Repository(folder)
    try:
        loaded = load_settings(home, repository.root)
    except TacitError as error:
        yield Finding("problem", "Settings", error.message)
    else:
        async for finding in _examine_with_settings(loaded, home, repository):
            yield finding
    for finding in _examine_without_settings(home, repository):
        yield finding


async def _examine_with_settings(
    loaded: Loaded, home: Home, repository: Repository
) -> AsyncIterator[Finding]:
    settings = loaded.settings
    origins = ", ".join(f"{name} from {origin}" for name, origin in loaded.origins.items())
    yield Finding("ok", "Settings", origins or f"defaults; yours would go in {home.settings_file}")
    for warning in loaded.warnings:
        yield Finding("note", "Settings", warning)
    for finding in await examine_models(settings, home, repository):
        yield finding
    yield await examine_embeddings(settings, home)
    yield await _examine_sandbox(settings, home, repository.root)
    for finding in await examine_team(settings, home, repository):
        yield finding
    if not settings.learn:
        yield Finding("note", "Lessons", "Learning is paused. `learn = true` resumes it.")


def _examine_without_settings(home: Home, repository: Repository) -> Iterator[Finding]:
    yield from _examine_lessons_files(home, repository.root)
    for problem in unusable_files(repository.root):
        yield Finding("problem", "Files", problem)
    yield from examine_memory(home, repository)
    yield from examine_caches(home)
    if refusal := repository.refusal():
        yield Finding("note", "Git", refusal)
    if not git.is_installed():
        text = "git is not installed: no `/commit`, and folders are known by path."
        yield Finding("note", "Git", text)
    yield _examine_grammars()
    yield examine_logs(home)


async def _examine_sandbox(settings: Settings, home: Home, root: Path) -> Finding:
    sandbox = Sandbox(Stage(Workspace(root, Buffers())), settings, home)
    try:
        isolation = await sandbox.isolation()
    except TacitError as error:
        return Finding("problem", "Sandbox", error.message)
    finally:
        await sandbox.close()
    if isolation is Isolation.NONE:
        mend = "On Linux, install bubblewrap and allow it user namespaces."
        return Finding(
            "note", "Sandbox", f"None: the agent's commands run as you, in a copy. {mend}"
        )
    base = "a copy" if isolation is Isolation.COPY else "an overlay"
    return Finding("ok", "Sandbox", f"bubblewrap, on {base}")


def _examine_lessons_files(home: Home, root: Path) -> Iterator[Finding]:
    for file, within in ((file_in(root), root), (home.lessons_file, None)):
        try:
            read_shared(file, within)
        except TacitError as error:
            yield Finding("problem", "Lessons", error.message)


def _examine_grammars() -> Finding:
    for language in LANGUAGES:
        try:
            Outline([], language).definitions  # noqa: B018
        except (ImportError, ValueError, NameError):
            return Finding(
                "problem", "Grammars", f"{language.name} does not load. Reinstall Tacit."
            )
    return Finding("ok", "Grammars", ", ".join(language.name for language in LANGUAGES))
