"""From the user's settings to a Run. Only replay reads the store, and no suite writes to it."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from tacit_ls.agent.call import Call
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.filling import Filler
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import Source, load_settings
from tacit_ls.training.evaluation.replay import replay_cases, replayable
from tacit_ls.training.evaluation.run import Run, run_cases
from tacit_ls.training.evaluation.suites import REPLAY, SUITES, load_cases, suite_named
from tacit_ls.training.past import Past


async def evaluate(
    suite: str,
    data: Path | None,
    listener: Listener,
    *,
    model: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    jobs: int = 8,
    fresh: bool = False,
) -> Run:
    suite, home = suite_named(suite), Home.find()
    if suite == REPLAY and data is not None:
        message = "Replay reads this repository's own history. Leave out --data."
        raise TacitError("bad_request", message)
    if suite != REPLAY and data is None:
        raise TacitError("bad_request", f"Say where the set of {suite} is, with --data PATH.")
    is_completion = suite in SUITES and SUITES[suite].is_completion
    setting = "completions_model" if is_completion else "model"
    chosen = {setting: model} if model else {}
    loaded = load_settings(home, None, Source("--model", chosen))
    for warning in loaded.warnings:
        listener.notice(warning)
    if data is None:
        past = Past(home, Path.cwd())
        cases = replay_cases(past, replayable(past)[:limit], listener.progress)
    else:
        cases = load_cases(suite, data, loaded.settings, home, limit=limit, language=language)
    async with calling(loaded.settings, home, listener, is_completion=is_completion) as call:
        return await run_cases(
            suite,
            cases,
            call,
            home,
            seed=seed,
            jobs=jobs,
            fresh=fresh,
            on_progress=listener.progress,
        )


@asynccontextmanager
async def calling(
    settings: Settings, home: Home, listener: Listener, *, is_completion: bool = False
) -> AsyncIterator[Call]:
    async with aclosing(ModelClient(settings, home)) as client:
        if is_completion:
            async with aclosing(Filler(settings, home)) as filler:
                model, _ = await filler.model()
        else:
            model = await client.model(listener)
        yield Call(client, model, Mask(settings.secrets), listener)
