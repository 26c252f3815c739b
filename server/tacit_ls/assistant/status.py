"""How the model and the index are."""

import asyncio
from dataclasses import replace

from tacit_ls.assistant.models import Models
from tacit_ls.assistant.requests import Status
from tacit_ls.context.index.index import Index
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.settings.url import for_display

_STATUS_SECONDS = 5
_INDEX_SECONDS = 0.25


async def status_of(index: Index, models: Models) -> Status:
    await index.settle(_INDEX_SECONDS)
    status = Status(None, None, None, None, None, len(index.records), (), (), index.is_ready)
    status = replace(status, adapter=await models.arms.promoted(None))
    try:
        loaded = await models.settings(Listener())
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
        return replace(status, problem=error.message, problem_code=error.code)
    except TimeoutError:
        problem = "The model server does not answer. `tacit doctor` checks the connection."
        return replace(status, problem=problem, problem_code="model_silent")
    if model is None:
        return status
    adapter = await models.arms.promoted(model)
    return replace(status, model=model.name, window=model.window, adapter=adapter)
