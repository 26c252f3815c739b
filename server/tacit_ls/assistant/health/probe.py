"""Finding out whether a model answers."""

from tacit_ls.agent import prompts
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Model


async def try_model(client: ModelClient, listener: Listener) -> Model:
    """Some servers list their models to anyone, and check the key only on a real request."""
    model = await client.model(listener)
    await client.chat(
        model, [prompts.user("Say OK.")], max_tokens=4, temperature=0, on_text=Listener().text
    )
    return await client.model(listener)


def describe(model: Model) -> str:
    return f"{model.name} ({model.window:,} tokens)"
