"""`tacit setup`: trying a model, and saving it if it answers."""

from collections.abc import Iterator
from contextlib import aclosing

from tacit_ls.assistant.health.probe import describe, try_model
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.settings.keys import save_key
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import SAVED_KEY, Source, load_settings, save_settings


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
        found = await try_model(client, listener)
    said = [f"{describe(found)} answers."]
    try:
        if settings.model_url and settings.api_key and loaded.origins["api_key"] != SAVED_KEY:
            place = save_key(home, settings.model_url, settings.api_key.get_secret_value())
            said.append(f"The key is in {place}.")
        save_settings(home, {"model_url": settings.model_url, "model": settings.model})
    except OSError as error:
        message = f"{home.config} cannot be written: {error.strerror}. Set TACIT_HOME elsewhere."
        raise TacitError("bad_settings", message) from error
    said.append(f"Saved in {home.settings_file}, for every editor and the terminal.")
    return [*said, *_overrides(home, settings)]


def _overrides(home: Home, saved: Settings) -> Iterator[str]:
    """A warning for each thing that was just saved and will not be used."""
    now = load_settings(home, None)
    for name in ("model_url", "model", "api_key"):
        origin = now.origins.get(name, SAVED_KEY)
        # A saved key differs only because the address does, which has its own warning.
        if origin == SAVED_KEY or getattr(now.settings, name) == getattr(saved, name):
            continue
        what = origin if origin.startswith("TACIT_") else f"`{name}` in {origin}"
        yield f"{what} is set to something else, and wins until you unset it."
