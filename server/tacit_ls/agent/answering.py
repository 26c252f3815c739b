"""Replies that are only words: answers and explanations."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.task import (
    ATTACHED_SHARE,
    Task,
    View,
    from_elsewhere,
    front_matter,
    lessons_within,
)
from tacit_ls.context.attachments import Attachment
from tacit_ls.context.passages import Excerpt, Passage
from tacit_ls.context.surroundings import GAP
from tacit_ls.model.messages import Message, Reply, count_prompt
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.tokens import clip, count_lines, count_tokens

_ANSWER_TOKENS = 2048
_TEMPERATURE = 0.2
_HISTORY_SHARE = 0.6


@dataclass(frozen=True)
class Answer:
    prompt: list[Message]
    reply: Reply
    excerpts: Sequence[Excerpt] = ()


async def answer_about(call: Call, task: Task) -> Answer:
    prompt, excerpts = await asyncio.to_thread(_prompt_about, call, task)
    return await _answer(call, prompt, task.source.document.text, excerpts)


async def answer(
    call: Call,
    message: str,
    rules: str,
    history: Sequence[Message],
    attachments: Sequence[Attachment],
    lessons: Sequence[str],
    passages: Sequence[Passage],
    map: Sequence[str],
) -> Answer:
    attachments, words = call.hidden_attachments(attachments), call.mask.hide(message)
    system = prompts.system(prompts.COLLEAGUE, " ")  # So that the rules' heading is counted.
    room = _budget(call) - count_prompt([system, prompts.user(words)])
    if room < 0:
        raise call.too_long("The message", "Shorten it")
    attached = prompts.attached(attachments, int(room * ATTACHED_SHARE))
    room -= count_tokens(attached)
    lessons, room = lessons_within([call.mask.hide(each) for each in lessons], room)
    share = _HISTORY_SHARE if passages else 1
    rules, kept, room = front_matter(call.mask.hide(rules), call.hidden(history), room, share)
    found, excerpts = await asyncio.to_thread(
        from_elsewhere, call, passages, map, room, is_a_question=True
    )
    prompt = [
        prompts.system(prompts.COLLEAGUE, rules, lessons),
        *kept,
        prompts.user(found, attached, words),
    ]
    return await _answer(call, prompt, message, excerpts)


async def _answer(
    call: Call, prompt: list[Message], file_text: str, excerpts: Sequence[Excerpt]
) -> Answer:
    reply = await call.ask(prompt, _ANSWER_TOKENS, _TEMPERATURE)
    return Answer(
        prompt, replace(reply, text=without_noise(reply.text, file_text).strip()), excerpts
    )


def _budget(call: Call) -> int:
    return call.model.window - min(_ANSWER_TOKENS, call.model.window // 4)


def _prompt_about(call: Call, task: Task) -> tuple[list[Message], list[Excerpt]]:
    view, budget = View(task, call), _budget(call)
    code = view.code(task.target)
    title = "The code in question" if code else "The cursor is between what is above and below."
    for share in (0.7, 0.3, 0):
        shown = code
        if count_lines(code) > budget * share:
            shown = [*split_lines(clip(join_lines(code), int(budget * share))), GAP]
        request = view.task.instruction
        if prompt := view.prompt(prompts.COLLEAGUE, task.target, shown, title, request, budget):
            return prompt, view.excerpts
    raise call.too_long("The message", "Shorten it")
