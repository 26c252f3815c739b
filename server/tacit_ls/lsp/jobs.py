"""Commands that go on after their answer, for clients that block or time out while they wait."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeVar

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.logs import current_trace, log, log_failure
from tacit_ls.lsp.progress import Bar, listening
from tacit_ls.lsp.session import Session

_NOTICEABLE_SECONDS = 0.5

Result = TypeVar("Result")


def bug(error: Exception) -> TacitError:
    log_failure("command.failed", error)
    name, trace = type(error).__name__, current_trace()
    return TacitError(
        "internal_error", f"Tacit hit a bug ({name}). Please report trace {trace} from its log."
    )


async def detach(
    session: Session,
    asked: str,
    text_token: int | str | None,
    work: Callable[[Listener], Awaitable[Result]],
    present: Callable[[Result], Awaitable[object]],
) -> None:
    """Returns when the slow part begins. A failure before that is raised, and a later one shown."""
    if (earlier := session.latest_jobs.get(asked)) and not earlier.cancelling():
        raise TacitError("busy", "That is under way already. Wait for it, or choose Stop Tacit.")
    begun = asyncio.get_running_loop().create_future()

    def on_begun() -> None:
        if not begun.done():
            begun.set_result(None)

    async def run() -> None:
        try:
            async with _progress(session, text_token) as listener:
                result = await work(replace(listener, begun=on_begun))
            on_begun()
            await present(result)
        except Exception as error:
            if not begun.done():
                begun.set_exception(error)
                return
            failure = error if isinstance(error, TacitError) else bug(error)
            log("job.failed", outcome=failure.code)
            session.show(failure.message, is_error=True)

    def on_done(job: "asyncio.Task[None]") -> None:
        session.jobs.remove(job)
        if session.latest_jobs.get(asked) is job:
            del session.latest_jobs[asked]
        session.refresh_lenses()
        on_begun()

    job = session.background.start(run())
    session.jobs.add(job)
    session.latest_jobs[asked] = job
    job.add_done_callback(on_done)
    try:
        await begun
    except asyncio.CancelledError:
        job.cancel()
        raise


@asynccontextmanager
async def _progress(session: Session, text_token: int | str | None) -> AsyncIterator[Listener]:
    bar = Bar(session, None)  # The editor's own token lasts only until the answer.
    later = asyncio.get_running_loop().call_later
    in_its_place = later(_NOTICEABLE_SECONDS, session.show, "Working on it.")
    if session.abilities.draws_progress:
        in_its_place.cancel()
    try:
        with listening(session, bar, text_token) as listener:
            yield listener
    finally:
        in_its_place.cancel()
        await bar.gone()  # As it goes, Helix wipes the line that messages appear in.
