"""The agent's loop, and the ways in which it ends."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from tacit_ls.agent.loop.asking import Asker
from tacit_ls.agent.loop.history import History, Round, Use, title_of
from tacit_ls.agent.prompts import fenced
from tacit_ls.listener import Listener, Step
from tacit_ls.model.messages import ToolCall
from tacit_ls.text.printable import printable
from tacit_ls.text.tokens import abridge
from tacit_ls.tools.toolbox import Toolbox

_SAME_FAILURES = 3


@dataclass(frozen=True)
class Ending:
    how: Literal["finished", "cut_off", "stuck", "steps", "tokens", "seconds", "interrupted"]
    words: str

    @property
    def is_the_models(self) -> bool:
        return self.how in ("finished", "cut_off")


async def run(
    asker: Asker,
    toolbox: Toolbox,
    history: History,
    listener: Listener,
    on_round: Callable[[Round], None],
) -> Ending:
    settings, numbers, failures = toolbox.kit.settings, count(1), Counter[object]()
    for _ in range(settings.agent_steps):
        if asker.tokens >= settings.agent_tokens:
            return at_limit("tokens", settings.agent_tokens)
        move = await asker.ask(history)
        if not move.calls:
            return Ending("finished" if move.is_whole else "cut_off", move.words)
        uses: list[Use] = []
        try:
            for call in move.calls:
                use = await _shown_use(toolbox, call, next(numbers), listener)
                uses.append(use)
                if use.result.is_ok:
                    continue
                # After an edit, a test that fails again is not the same failure.
                arguments = json.dumps(call.arguments, sort_keys=True)
                key = call.name, arguments, toolbox.kit.stage.revision
                failures[key] += 1
                if failures[key] == _SAME_FAILURES:
                    return _stuck(use)
        finally:
            if uses:
                round = Round(move.words, tuple(uses))
                history.add(round)
                on_round(round)
    return at_limit("steps", settings.agent_steps)


def at_limit(how: Literal["steps", "tokens", "seconds"], limit: float) -> Ending:
    return Ending(
        how,
        f"I stopped at the limit of {limit:,.0f} {how}, before the task was done. "
        f'Say "continue" to go on, or raise the setting `agent_{how}`.',
    )


async def _shown_use(toolbox: Toolbox, call: ToolCall, number: int, listener: Listener) -> Use:
    step = Step(number, call.name, printable(title_of(call)))
    listener.step(step)
    result = await toolbox.use(call)
    listener.step(replace(step, state="done" if result.is_ok else "failed", detail=result.text))
    return Use(call, result)


def _stuck(use: Use) -> Ending:
    return Ending(
        "stuck",
        f"I stopped, as the same call failed {_SAME_FAILURES} times: `{title_of(use.call)}`\n\n"
        f"{fenced([abridge(use.result.text, 300)])}\n\nSay what to try instead.",
    )
