"""Asking a server which model it has, and how long that model's window is."""

import re
from dataclasses import replace
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.model import failures
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import Model

# Ollama's default, and the smallest in common use. Past its window Ollama cuts a prompt silently.
_UNKNOWN_WINDOW = 4096

Card = dict[str, Any]


async def list_models(connection: Connection) -> list[Card]:
    listing = await connection.json("models")
    if "data" not in listing:
        raise failures.not_a_model_server(connection.url, "no list of models")
    cards = listing["data"] if isinstance(listing["data"], list) else []
    return [card for card in cards if isinstance(card, dict) and isinstance(card.get("id"), str)]


async def discover(connection: Connection, name: str | None, window: int | None) -> Model:
    """`name` and `window` are the user's settings, where they made any."""
    try:
        cards = await list_models(connection)
    except TacitError as error:
        if error.code != "not_a_model_server" or name is None:
            raise
        cards = [{"id": name}]  # Some gateways serve a model without listing it.
    card = _choose(cards, name, connection.url)
    base = next((each for each in cards if each["id"] == card.get("parent")), card)
    parent = _text(card, "parent")
    # An adapter's own root is its folder, which is all there is if its base is not listed.
    source = None if parent and base is card else _text(base, "root")
    listed = tuple(each["id"] for each in cards)
    model = await _describe(connection, card, base)
    model = replace(model, parent=parent, source=source, listed=listed)
    if window is None:
        return model
    limit = window if model.window_is_guessed else min(window, model.window)
    return replace(model, window=limit, window_is_guessed=False)


def _choose(cards: list[Card], name: str | None, url: str) -> Card:
    if not cards:
        message = f"The server at {url} has no model. Load one there, or change TACIT_MODEL_URL."
        raise TacitError("unknown_model", message)
    if name is None:
        bases = [card for card in cards if not card.get("parent")] or cards
        writers = (card for card in bases if not re.search(r"(?i)embed|minilm|rerank", card["id"]))
        return next(writers, bases[0])
    for card in cards:
        if card["id"] in (name, f"{name}:latest"):
            return card
    if len(cards) == 1 and cards[0].get("owned_by") == "llamacpp":
        return cards[0]  # With one model, llama.cpp answers to any name.
    raise failures.unknown_model(name, url, [card["id"] for card in cards])


async def _describe(connection: Connection, card: Card, base: Card) -> Model:
    name, owner = card["id"], card.get("owned_by")
    if window := _count(card, "max_model_len") or _count(base, "max_model_len"):
        return Model(name, window, "vllm" if owner in ("vllm", None) else "other")
    properties = await _ask(connection, "/props") if owner != "library" else {}
    own = _count(properties, "default_generation_settings", "n_ctx")
    if window := _count(card, "meta", "n_ctx") or own:
        # It takes `tools` without a word, and leaves them out if the chat template has no place.
        template = properties.get("chat_template")
        takes_tools = isinstance(template, str) and "tools" in template
        return Model(name, window, "llama.cpp", takes_tools=takes_tools)
    loaded = (await _ask(connection, "/api/ps")).get("models")
    if not isinstance(loaded, list):
        return Model(name, _UNKNOWN_WINDOW, window_is_guessed=True)
    for each in loaded:
        window = _count(each, "context_length")
        if window and name in (each.get("name"), each.get("model")):
            return Model(name, window, "ollama")
    return Model(name, _UNKNOWN_WINDOW, "ollama", window_is_guessed=True)


async def _ask(connection: Connection, path: str) -> dict[str, Any]:
    try:
        return await connection.json(path)
    except TacitError:
        return {}


def _text(card: Card, key: str) -> str | None:
    return value if isinstance(value := card.get(key), str) and value else None


def _count(value: object, *path: str) -> int | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) and value > 0 else None
