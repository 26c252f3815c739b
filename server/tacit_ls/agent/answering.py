"""Replies that are only words: answers, explanations and commit messages."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.reply.blocks import fenced_blocks
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.reply.refusal import Refusal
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
from tacit_ls.context.staged import Staged
from tacit_ls.context.surroundings import GAP
from tacit_ls.model.messages import Message, Reply, count_prompt
from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.tokens import clip, count_lines, count_tokens

_ANSWER_TOKENS = 2048
_COMMIT_TOKENS = 768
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
    system = prompts.system(prompts.COLLEAGUE, " ")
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


async def commit_message(call: Call, staged: Staged, hint: str, rules: str) -> str:
    prompt = await asyncio.to_thread(_commit_prompt, call, staged, hint, rules)
    # A commit message is for publishing, so a secret stays a placeholder.
    reply = await call.ask(prompt, _COMMIT_TOKENS, restore=False)
    if not reply.is_whole:
        raise Refusal("cut_off", "the commit message was cut off", "Ask again.")
    lines = split_lines(without_noise(reply.text, "").strip())
    blocks = fenced_blocks(lines, [], nests=False)
    is_wrapped = blocks and (not blocks[0].lead.strip() or blocks[0].lead.strip().endswith(":"))
    text = "\n".join(blocks[0].lines if is_wrapped else lines)
    text = re.sub(r"(?i)\A(?:here(?:'s| is)[^\n]*:|\W*commit message:\W*)\s*", "", text).strip()
    if not text:
        raise Refusal("no_code", "the model wrote no commit message", "Ask again.")
    return text[1:-1] if re.fullmatch(r'"[^"]*"|`[^`]*`', text) else text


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


def _commit_prompt(call: Call, staged: Staged, hint: str, rules: str) -> list[Message]:
    hide = call.mask.hide
    named = zip(staged.names, staged.diffs, strict=False)
    diffs = [hide(diff, is_code=is_code(language_of(name))) for name, diff in named]
    room = call.model.window - min(_COMMIT_TOKENS, call.model.window // 4)
    subjects = clip(hide(join_lines(staged.recent_subjects)), room // 10).strip()
    system = prompts.system(prompts.COMMITTER, clip(hide(rules), room // 5))
    opening = [
        subjects and f"Recent subjects, for their style only:\n{subjects}",
        f"Staged files:\n{clip(hide(join_lines(staged.names)), room // 5).strip()}",
    ]
    request = f"Write the commit message for this diff. {hide(hint)}".strip()
    room -= count_prompt([system, prompts.user(*opening, request)]) + 20
    # Small diffs first, each with an even share of what is left: a lock file cannot take it all.
    shown: list[str] = []
    for number, diff in enumerate(sorted(diffs, key=len)):
        shown += split_lines(part := clip(diff, room // (len(diffs) - number) - 1))
        room -= count_tokens(part) + 1
    return [system, prompts.user(*opening, prompts.fenced(shown, "diff"), request)]
