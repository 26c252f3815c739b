"""How the model and the index are."""

import asyncio
from dataclasses import dataclass, replace

from tacit_ls.assistant.arms import Promoted
from tacit_ls.assistant.models import Models
from tacit_ls.context.index.index import Index
from tacit_ls.errors import TacitError
from tacit_ls.settings.url import for_display

_STATUS_SECONDS = 5
_INDEX_SECONDS = 0.25


@dataclass(frozen=True)
class Status:
    files: int
    is_indexed: bool
    adapter: Promoted | None
    endpoint: str | None = None
    """None for the embedded model."""
    model: str | None = None
    window: int | None = None
    models: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: TacitError | None = None


async def status_of(index: Index, models: Models) -> Status:
    await index.settle(_INDEX_SECONDS)
    status = Status(len(index.records), index.is_ready, await models.arms.promoted(None))
    try:
        loaded = await models.loaded()
        url = loaded.settings.model_url
        status = replace(
            status,
            endpoint=url and for_display(url),
            model=loaded.settings.model,
            warnings=loaded.warnings,
        )
        client = models.client(loaded)
        async with asyncio.timeout(_STATUS_SECONDS):
            status = replace(status, models=tuple(await client.served()))
            model = await client.peek()
    except TacitError as error:
        return replace(status, problem=error)
    except TimeoutError:
        message = "The model server does not answer. `tacit doctor` checks the connection."
        return replace(status, problem=TacitError("model_silent", message))
    if model is None:
        return status
    adapter = await models.arms.promoted(model)
    return replace(status, model=model.name, window=model.window, adapter=adapter)
