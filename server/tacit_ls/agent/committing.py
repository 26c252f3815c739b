"""Writing a commit message for what is staged."""

import asyncio
import re

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.reply.blocks import fenced_blocks
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.context.staged import Staged
from tacit_ls.model.messages import Message, count_prompt
from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.tokens import clip, count_tokens

_COMMIT_TOKENS = 768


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
        part = clip(diff, room // (len(diffs) - number) - 1)
        shown += split_lines(part)
        room -= count_tokens(part) + 1
    return [system, prompts.user(*opening, prompts.fenced(shown, "diff"), request)]
