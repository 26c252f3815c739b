"""Taking a model's reasoning and its control tokens out of a reply."""

import re

from tacit_ls.agent.reply.refusal import Refusal

_REASONING = "think|thinking|thought|reasoning"
_OPENS_REASONING = re.compile(
    rf"\s*(?:<(?:{_REASONING})>|\[THINK\]|◁think▷|<\|channel\|>analysis)", re.I
)
_CLOSES_REASONING = re.compile(
    rf"</(?:{_REASONING})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_CONTROL = re.compile(
    r"<\|im_start\|>(?:assistant\n?)?|<\|start_header_id\|>assistant<\|end_header_id\|>"
    r"|<start_of_turn>(?:model\n?)?|<\|\w+\|>|<｜[^｜\n]+｜>|</?s>|<(?:end_of_turn|eos|bos|EOT)>"
    r"|<(?:fim_\w+|file_sep)>|\[/?INST\]"
)
_STARTS_A_TURN = re.compile(r"im_start|start_header_id|start_of_turn|file_sep|(?i:user)|\[INST")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)


def without_noise(reply: str, file_text: str) -> str:
    """Both kinds of mark can be the user's own code, which `file_text` helps to tell."""
    reply = reply.removeprefix("\ufeff")
    return _without_control_tokens(without_reasoning(reply, file_text), file_text)


def without_reasoning(reply: str, file_text: str = "") -> str:
    while opening := _OPENS_REASONING.match(reply):
        if re.search(rf"^\s*{re.escape(opening[0].strip())}", file_text, re.MULTILINE):
            return reply
        closings = _CLOSES_REASONING.finditer(reply)
        closing = next((each for each in closings if not _is_quoted(reply, each)), None)
        if closing is None:
            raise Refusal("cut_off", "the model stopped while it was still reasoning")
        reply = reply[closing.end() :]
    # Where the chat template opened the tag, only its end arrives.
    for closing in _CLOSES_REASONING.finditer(reply):
        line = _line_of(reply, closing).strip()
        at_an_edge = line.startswith(closing[0]) or line.endswith((closing[0], "```"))
        is_before_code = _FENCE.match(reply[closing.end() :].lstrip()) is not None
        is_code = _is_quoted(reply, closing) or _is_fenced(reply, closing.start())
        is_the_files = closing[0] in file_text and not is_before_code
        if (at_an_edge or is_before_code) and not is_code and not is_the_files:
            return reply[closing.end() :]
    return reply


def _without_control_tokens(reply: str, file_text: str) -> str:
    pieces, done = [], 0
    for token in _CONTROL.finditer(reply):
        if _belongs_to_the_code(reply, token, file_text):
            continue
        pieces.append(reply[done : token.start()])
        done = token.end()
        so_far = "".join(pieces)
        has_answered = _FENCE.search(so_far) and not _is_fenced(so_far, len(so_far))
        if has_answered or (so_far.strip() and _STARTS_A_TURN.search(token[0])):
            return so_far  # The model ran on past its own turn.
    return "".join([*pieces, reply[done:]])


def _belongs_to_the_code(reply: str, token: re.Match[str], file_text: str) -> bool:
    if _is_quoted(reply, token):
        return True
    if token[0] in ("<s>", "</s>") and re.search(r"[^\s]\s*<s>.*</s>", reply, re.DOTALL):
        return True  # HTML's strike-through.
    is_last = not reply[token.end() :].strip()
    return token[0] in file_text and (not is_last or _line_of(reply, token).strip() in file_text)


def _is_quoted(text: str, match: re.Match[str]) -> bool:
    line = _line_of(text, match).replace("```", "")
    before, _, after = line.partition(match[0])
    return any(before.count(quote) % 2 and quote in after for quote in "\"'`")


def _is_fenced(text: str, offset: int) -> bool:
    return len(_FENCE.findall(text, 0, offset)) % 2 == 1


def _line_of(text: str, match: re.Match[str]) -> str:
    start = text.rfind("\n", 0, match.start()) + 1
    return text[start : match.end()] + text[match.end() :].partition("\n")[0]
