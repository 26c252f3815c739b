"""Testing a model server before saving it, and finding out what is wrong with an installation."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from pathlib import Path

from tacit_ls.agent import prompts
from tacit_ls.assistant.arms import find_promoted
from tacit_ls.assistant.health.checkup import Finding, examine_caches, examine_logs, examine_memory
from tacit_ls.context.rules import unusable_files
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.shared import file_in, read_shared
from tacit_ls.learning.team_copy import TeamCopy, remote_of
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.embeddings import Embedder, is_available
from tacit_ls.model.filling import Filler, Gap
from tacit_ls.model.messages import Model
from tacit_ls.model.rendezvous import DEFAULT_MODEL, EMBEDDING_MODEL
from tacit_ls.model.team import TeamServer, team_url
from tacit_ls.settings.keys import save_key
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import Loaded, Source, load_settings, save_settings
from tacit_ls.settings.url import for_display
from tacit_ls.syntax.languages import LANGUAGES
from tacit_ls.syntax.outline import Outline
from tacit_ls.text.buffers import Buffers
from tacit_ls.workspace import git
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.sandbox.sandbox import Isolation, Sandbox
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.workspace import Workspace

_TEAM_SECONDS = 10


async def set_up(
    url: str | None, model: str | None, key: str | None, listener: Listener
) -> list[str]:
    """Save an endpoint, or with no `url` the embedded model, if it answers. Returns what to say."""
    home = Home.find()
    if url and "@" in url:
        message = (
            "A password in the address would be saved in plain text. Give it as the key instead."
        )
        raise TacitError("bad_settings", message)
    chosen = Source("the command", {"model_url": url, "model": model, "api_key": key})
    # A model chosen for the last server is not one of this server's.
    loaded = load_settings(home, None, chosen, forgetting={"model_url", "model"})
    settings = loaded.settings if url else loaded.settings.model_copy(update={"model_url": None})
    async with aclosing(ModelClient(settings, home)) as client:
        found = await _try(client, listener)
    said = [f"{_describe(found)} answers."]
    try:
        if settings.model_url and settings.api_key and loaded.origins["api_key"] != "`tacit setup`":
            place = save_key(home, settings.model_url, settings.api_key.get_secret_value())
            said.append(f"The key is in {place}.")
        save_settings(home, {"model_url": settings.model_url, "model": settings.model})
    except OSError as error:
        message = f"{home.config} cannot be written: {error.strerror}. Set TACIT_HOME elsewhere."
        raise TacitError("bad_settings", message) from error
    said.append(f"Saved in {home.settings_file}, for every editor and the terminal.")
    if load_settings(home, None).settings.model_url != settings.model_url:
        said.append("TACIT_MODEL_URL is set to something else, and wins until you unset it.")
    return said


async def examine(folder: Path) -> AsyncIterator[Finding]:
    home, repository = Home.find(), Repository(folder)
    try:
        loaded = load_settings(home, repository.root)
    except TacitError as error:
        yield Finding("problem", "Settings", error.message)
    else:
        origins = ", ".join(f"{name} from {origin}" for name, origin in loaded.origins.items())
        yield Finding(
            "ok", "Settings", origins or f"defaults; yours would go in {home.settings_file}"
        )
        warnings = [Finding("note", "Settings", each) for each in loaded.warnings]
        for finding in (*warnings, *await _examine_models(loaded, home, repository)):
            yield finding
        yield await _examine_embeddings(loaded.settings, home)
        yield await _examine_sandbox(loaded.settings, home, repository.root)
        for finding in await _examine_team(loaded.settings, home, repository):
            yield finding
        if not loaded.settings.learn:
            yield Finding("note", "Lessons", "Learning is paused. `learn = true` resumes it.")
    for finding in (
        *_examine_lessons_files(home, repository.root),
        *(Finding("problem", "Files", each) for each in unusable_files(repository.root)),
        *examine_memory(home, repository),
        *examine_caches(home),
    ):
        yield finding
    if refusal := repository.refusal():
        yield Finding("note", "Git", refusal)
    yield _examine_grammars()
    if not git.is_installed():
        yield Finding(
            "note", "Git", "git is not installed: no `/commit`, and folders are known by path."
        )
    yield examine_logs(home)


async def _examine_models(loaded: Loaded, home: Home, repository: Repository) -> list[Finding]:
    """A server that has failed once is not waited for again."""
    settings, found = loaded.settings, await _examine_model(loaded, home)
    answers = all(each.level != "problem" for each in found)
    found += await _examine_adapter(settings, home, repository, answers=answers)
    if answers or settings.completions_url:
        found.append(await _examine_completions(settings, home))
    return found


async def _examine_model(loaded: Loaded, home: Home) -> list[Finding]:
    settings, url = loaded.settings, loaded.settings.model_url
    try:
        async with aclosing(ModelClient(settings, home)) as client:
            if await client.peek() is None:
                text = f"{settings.model or DEFAULT_MODEL}, embedded, starts on first use."
                return [Finding("ok", "Model", f"{text} `tacit setup --embedded` tries it now.")]
            model = await _try(client, Listener())
            others = [name for name in await client.served() if name != model.name]
    except TacitError as error:
        return [Finding("problem", "Model", error.message)]
    where = f"at {for_display(url)}" if url else "is embedded, and"
    found = [Finding("ok", "Model", f"{_describe(model)} {where} answers.")]
    if others:
        found.append(Finding("ok", "Model", f"TACIT_MODEL could also be: {', '.join(others)}"))
    if model.window_is_guessed:
        text = "The server does not tell its window. If it is longer, set TACIT_CONTEXT_WINDOW."
        found.append(Finding("note", "Model", text))
    return found


async def _examine_adapter(
    settings: Settings, home: Home, repository: Repository, *, answers: bool
) -> list[Finding]:
    try:
        shelved = find_promoted(home, repository)
        if not (answers and shelved and (adapter := shelved[1].current)):
            return []
        name, share = adapter.name, shelved[1].share_of(adapter.name)
        async with aclosing(ModelClient(settings, home)) as client:
            if (model := await client.peek()) is None:
                return [Finding("ok", "Adapter", f"{name} loads with the embedded model.")]
            if model.parent:
                text = f"{name} is promoted, but TACIT_MODEL names another, which answers."
                return [Finding("note", "Adapter", text)]
            await client.load_adapter(shelved[0].folder(name), adapter.base)
    except TacitError as error:
        if error.code.startswith("store_"):  # That has a finding of its own.
            return []
        return [Finding("problem", "Adapter", f"No adapter answers. {error.message}")]
    return [Finding("ok", "Adapter", f"{name} is loaded, and answers {share:.0%} of requests.")]


async def _examine_completions(settings: Settings, home: Home) -> Finding:
    if settings.completions == "off":
        return Finding("note", "Completions", 'off. `completions = "auto"` turns them on.')
    try:
        async with aclosing(Filler(settings, home)) as filler:
            model, family = await filler.model()
            async with aclosing(filler.fill(model, family, Gap("total = ", "\n", 4))) as replies:
                await anext(replies, None)
    except TacitError as error:
        # A fault of the server that also edits has been reported already.
        is_apart = settings.completions_url or settings.completions_model
        return Finding("problem" if is_apart else "note", "Completions", f"off. {error.message}")
    return Finding("ok", "Completions", f"{_describe(model)} fills in, as {family.name}.")


async def _examine_embeddings(settings: Settings, home: Home) -> Finding:
    if not is_available(settings):
        text = "none, so lessons are recalled by words and structure."
        return Finding(
            "note", "Embeddings", f"{text} The extra `local` or `embeddings_url` adds them."
        )
    if not settings.embeddings_url:
        return Finding("ok", "Embeddings", f"{EMBEDDING_MODEL}, embedded, starts when needed.")
    try:
        async with aclosing(Embedder(settings, home)) as embedder:
            await embedder.embed(["test"])
    except TacitError as error:
        return Finding("problem", "Embeddings", f"Check `embeddings_url`. {error.message}")
    return Finding("ok", "Embeddings", f"{for_display(settings.embeddings_url)} answers.")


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
    return Finding(
        "ok",
        "Sandbox",
        f"bubblewrap, on {'a copy' if isolation is Isolation.COPY else 'an overlay'}",
    )


async def _examine_team(settings: Settings, home: Home, repository: Repository) -> list[Finding]:
    if not settings.is_in_a_team:
        return []
    url, remote, found = team_url(settings), remote_of(repository), []
    copy = TeamCopy.of(home, remote, url) if remote and url else None
    version, lessons = copy.read() if copy else ("", ())
    kept = f"Lessons in this machine's copy: {len(lessons)}."
    state = Finding("note", "Team", kept if version else "This repository has not synced yet.")
    try:
        server = TeamServer(settings, home)
        try:
            async with asyncio.timeout(_TEAM_SECONDS):
                key = (await server.ask("GET", "me"))["key"]
                whose = f"{key['name']}'s, with the scopes {', '.join(key['scopes'])}"
                found.append(Finding("ok", "Team", f"{server.url} answers. The key is {whose}."))
                if remote:
                    active = await server.ask(
                        "GET", "lessons/active", repository=remote, version=version
                    )
                    if active["version"] == version:
                        state = Finding("ok", "Team", f"{remote} is in sync. {kept}")
                    else:
                        text = f"{remote} is behind its team. {kept} `tacit lessons` syncs it."
                        state = Finding("note", "Team", text)
        finally:
            await server.close()
    except TacitError as error:
        found.append(Finding("problem", "Team", error.message))
    except TimeoutError:
        text = f"The team server did not answer in {_TEAM_SECONDS} seconds. Check TACIT_TEAM_URL."
        found.append(Finding("problem", "Team", text))
    except (LookupError, TypeError):
        text = "That is not a team server. Set TACIT_TEAM_URL to the address of `tacit serve`."
        found.append(Finding("problem", "Team", text))
    if remote is None:
        text = "A team knows a repository by its remote, and this has none. Add one with git."
        state = Finding("note", "Team", text)
    return [*found, state]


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


async def _try(client: ModelClient, listener: Listener) -> Model:
    """Some servers list their models to anyone, and check the key only on a real request."""
    model = await client.model(listener)
    await client.chat(
        model, [prompts.user("Say OK.")], max_tokens=4, temperature=0, on_text=Listener().text
    )
    return await client.model(listener)


def _describe(model: Model) -> str:
    return f"{model.name} ({model.window:,} tokens)"
