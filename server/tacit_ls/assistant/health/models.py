"""What `tacit doctor` finds in the models for edits, completions and embeddings."""

from contextlib import aclosing

from tacit_ls.assistant.arms import find_promoted
from tacit_ls.assistant.health.finding import Finding
from tacit_ls.assistant.health.probe import describe, try_model
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.embeddings import Embedder, is_available
from tacit_ls.model.filling import Filler, Gap
from tacit_ls.model.rendezvous import DEFAULT_MODEL, EMBEDDING_MODEL
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.url import for_display
from tacit_ls.workspace.repository import Repository


async def examine_models(settings: Settings, home: Home, repository: Repository) -> list[Finding]:
    """A server that has failed once is not waited for again."""
    found = await _examine_model(settings, home)
    answers = all(each.level != "problem" for each in found)
    found += await _examine_adapter(settings, home, repository, answers=answers)
    if answers or settings.completions_url:
        found.append(await _examine_completions(settings, home))
    return found


async def _examine_model(settings: Settings, home: Home) -> list[Finding]:
    url = settings.model_url
    try:
        async with aclosing(ModelClient(settings, home)) as client:
            if await client.peek() is None:
                text = f"{settings.model or DEFAULT_MODEL}, embedded, starts on first use."
                return [Finding("ok", "Model", f"{text} `tacit setup --embedded` tries it now.")]
            model = await try_model(client, Listener())
            others = [name for name in await client.served() if name != model.name]
    except TacitError as error:
        return [Finding("problem", "Model", error.message)]
    where = f"at {for_display(url)}" if url else "is embedded, and"
    found = [Finding("ok", "Model", f"{describe(model)} {where} answers.")]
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
        promoted = find_promoted(home, repository)
        if promoted is None or not answers:
            return []
        shelf, contents = promoted
        if (adapter := contents.current) is None:
            return []
        name, share = adapter.name, contents.share_of(adapter.name)
        async with aclosing(ModelClient(settings, home)) as client:
            if (model := await client.peek()) is None:
                return [Finding("ok", "Adapter", f"{name} loads with the embedded model.")]
            if model.parent:
                text = f"{name} is promoted, but TACIT_MODEL names another, which answers."
                return [Finding("note", "Adapter", text)]
            await client.load_adapter(shelf.folder(name), adapter.base)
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
    return Finding("ok", "Completions", f"{describe(model)} fills in, as {family.name}.")


async def examine_embeddings(settings: Settings, home: Home) -> Finding:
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
