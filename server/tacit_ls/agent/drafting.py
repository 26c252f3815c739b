"""Asking for a change until a reply can be read: once, and once more to repair it."""

import asyncio
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.model.messages import Message, Reply
from tacit_ls.text.change import Change
from tacit_ls.text.document import join_lines
from tacit_ls.text.tokens import count_tokens

_MORE_ROOM = 4
_COMPLAINT = "That cannot be used:"


@dataclass(frozen=True)
class Draft:
    change: Change
    prompt: list[Message]
    reply: str


async def draft(
    call: Call,
    prompt: list[Message],
    max_tokens: int,
    read: Callable[[str], Change],
    *,
    may_just_talk: bool = False,
) -> Draft:
    """With `may_just_talk`, as in chat, a reply without code is an answer and is not repaired."""
    reply = await call.ask(prompt, max_tokens)
    try:
        return await read_draft(call, prompt, reply, read)
    except Refusal as refusal:
        log("reply.refused", code=refusal.code)
        is_final = refusal.code == "no_change" or (may_just_talk and refusal.code == "no_code")
        second = None if is_final else _second_try(call, prompt, max_tokens, reply, refusal)
        if second is None:
            raise
        prompt, max_tokens = second
        call.listener.text("\n\n")
        try:
            return await read_draft(call, prompt, await call.ask(prompt, max_tokens), read)
        except TacitError as again:
            log("repair.failed", code=again.code)
            raise refusal from again


async def read_draft(
    call: Call, prompt: list[Message], reply: Reply, read: Callable[[str], Change]
) -> Draft:
    try:
        if reply.finish == "length":
            raise Refusal("cut_off", "the reply was cut off (it reached its token limit)")
        if not reply.is_whole:
            raise Refusal(
                "cut_off",
                "the reply was cut off (the stream ended early)",
                "The model server broke it off. Ask again, and see its log if that goes on.",
            )
        change = await asyncio.to_thread(read, reply.text)
        written = [*change.lines, *(line for edit in change.imports for line in edit.lines)]
        if strays := call.mask.strays(join_lines(written)):
            raise Refusal("lost_secret", f"the reply has {min(strays)}, which stands for no secret")
    except Refusal as refusal:
        refusal.reply = reply.text
        raise
    return Draft(change, call.hidden(prompt), reply.text)


def with_warning(found: Draft, warning: str) -> Draft:
    return replace(found, change=replace(found.change, warnings=(*found.change.warnings, warning)))


def without_repair(prompt: Sequence[Message]) -> Sequence[Message]:
    """As it was first sent."""
    is_a_repair = len(prompt) > 2 and prompt[-1]["content"].startswith(_COMPLAINT)
    return prompt[:-2] if is_a_repair else prompt


def _second_try(
    call: Call, prompt: Sequence[Message], max_tokens: int, reply: Reply, refusal: Refusal
) -> tuple[list[Message], int] | None:
    """Its prompt and its `max_tokens`, or None if it would fare no better."""
    if reply.finish == "length":
        is_worth_it = call.room_after(prompt) > max_tokens * 1.5 and not _is_looping(reply.text)
        return ([*prompt], max_tokens * _MORE_ROOM) if is_worth_it else None
    if not reply.is_whole:
        return [*prompt], max_tokens
    complaint = prompts.user(f"{_COMPLAINT} {refusal.reason}. Reply again, as asked above.")
    messages = call.hidden([*prompt, prompts.assistant(reply.text or "(nothing)"), complaint])
    has_room = call.room_after(messages) > count_tokens(reply.text) + 64
    return (messages, max_tokens) if has_room else None


def _is_looping(text: str) -> bool:
    """A model that repeats itself would only do so for longer."""
    tail = text[-2000:].encode("utf-8", "replace")
    return len(zlib.compress(tail)) * 4 < len(tail)
