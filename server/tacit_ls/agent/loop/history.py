"""What has been said and done, and how much of it a prompt holds. All of it is masked already."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from tacit_ls.agent import prompts
from tacit_ls.model.messages import Message, ToolCall, count_message
from tacit_ls.text.tokens import abridge, count_tokens
from tacit_ls.tools.toolbox import Result

# Folding changes the prompt's front, which the server has cached. So fold much, and seldom.
_AFTER_FOLDING = 0.3
_SUMMARY_SHARE = 0.4
_MARKUP_TOKENS = 12
_TITLE_WIDTH = 120
_LINE_TOKENS = 60


@dataclass(frozen=True)
class Said:
    by: Literal["user", "assistant"]
    text: str
    context: str = ""
    """What came with the user's words. It is the first to go."""

    def messages(self, *, is_native: bool) -> list[Message]:
        return [{"role": self.by, "content": "\n\n".join(filter(None, (self.context, self.text)))}]

    @cached_property
    def tokens(self) -> int:
        return count_message(self.messages(is_native=False)[0])

    def within(self, tokens: int) -> "Said":
        text = abridge(self.text, tokens - 20)
        room = tokens - count_tokens(text) - 20
        return Said(self.by, text, abridge(self.context, room) if room > 50 else "")


@dataclass(frozen=True)
class Use:
    call: ToolCall
    result: Result


@dataclass(frozen=True)
class Round:
    """One reply that called tools."""

    words: str
    uses: tuple[Use, ...]

    def messages(self, *, is_native: bool) -> list[Message]:
        if is_native:
            calls = [_natively(each.call) for each in self.uses]
            results: list[Message] = [
                {"role": "tool", "tool_call_id": each.call.id, "content": each.result.text}
                for each in self.uses
            ]
            return [{"role": "assistant", "content": self.words, "tool_calls": calls}, *results]
        return [
            calls_as_text(self.words, [each.call for each in self.uses]),
            results_as_text([each.result.text for each in self.uses]),
        ]

    @cached_property
    def tokens(self) -> int:
        """In either form. The native one has an id and more nesting for each call."""
        calls = (json.dumps(_natively(each.call)) for each in self.uses)
        texts = (self.words, *calls, *(each.result.text for each in self.uses))
        return sum(count_tokens(each) + _MARKUP_TOKENS for each in texts)

    def within(self, tokens: int) -> "Round":
        share = max((tokens - 50) // len(self.uses) - 100, 40)

        def shortened(use: Use) -> Use:
            each = max(share // 8 // (len(use.call.arguments) or 1), 20)
            arguments = {
                key: value if count_tokens(str(value)) <= each else abridge(str(value), each)
                for key, value in use.call.arguments.items()
            }
            text = abridge(use.result.text, share * 2 // 3)
            return Use(replace(use.call, arguments=arguments), replace(use.result, text=text))

        return Round(abridge(self.words, 30), tuple(map(shortened, self.uses)))


Entry = Said | Round


@dataclass
class History:
    entries: list[Entry] = field(default_factory=list)
    """Only ever added to."""
    _folded: int = 0
    """How many of them the summary stands for."""
    _last_summary: Sequence[Entry] = ()
    _summarised_for: tuple[int, int] | None = None
    """The `_folded` and the budget that it was made for."""

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)

    def messages(self, budget: int, *, is_native: bool) -> tuple[list[Message], int]:
        """With their tokens. The oldest entries give way to a summary."""
        summary = self._summary(budget)
        if sum(each.tokens for each in (*summary, *self.entries[self._folded :])) > budget:
            while self._folded < len(self.entries) - 1 and (
                sum(each.tokens for each in self.entries[self._folded :]) > budget * _AFTER_FOLDING
            ):
                self._folded += 1
            summary = self._summary(budget)
        *earlier, last = (*summary, *self.entries[self._folded :])
        room = budget - sum(each.tokens for each in earlier)
        kept = (*earlier, last if last.tokens <= room else last.within(room))
        messages = [part for each in kept for part in each.messages(is_native=is_native)]
        return _taking_turns(messages), sum(each.tokens for each in kept)

    def _summary(self, budget: int) -> Sequence[Entry]:
        if self._folded and self._summarised_for != (self._folded, budget):
            text = summarise(self.entries[: self._folded], int(budget * _SUMMARY_SHARE))
            self._last_summary, self._summarised_for = [Said("user", text)], (self._folded, budget)
        return self._last_summary


def title_of(call: ToolCall) -> str:
    telling = (
        str(value)
        for key, value in call.arguments.items()
        if key not in ("old", "new", "content", "body", "headers") and not isinstance(value, bool)
    )
    title = " ".join(" ".join([call.name or "(unreadable call)", *telling])[:1000].split())
    return title if len(title) <= _TITLE_WIDTH else f"{title[: _TITLE_WIDTH - 3]}..."


def as_text(call: ToolCall) -> str:
    written = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
    return f"<tool_call>\n{written}\n</tool_call>"


def calls_as_text(words: str, calls: Sequence[ToolCall]) -> Message:
    return prompts.assistant("\n".join(filter(None, [words, *map(as_text, calls)])))


def results_as_text(results: Sequence[str]) -> Message:
    return prompts.user(*(f"<tool_response>\n{each}\n</tool_response>" for each in results))


def summarise(entries: Sequence[Entry], budget: int) -> str:
    """No model writes it: a small one would lose the task, and it would cost a long wait."""
    asked = [each.text for each in entries if isinstance(each, Said) and each.by == "user"]
    rounds = [each for each in entries if isinstance(each, Round)]
    uses = {title_of(use.call): use.result for each in rounds for use in each.uses}
    words = (
        each.words if isinstance(each, Round) else each.text for each in entries if _is_ours(each)
    )
    task = f"The user asked:\n{abridge(asked[-1], budget // 2)}" if asked else ""
    sections = {
        "Before that they asked:": asked[:-1],
        "These still fail:": [
            f"{title}: {each.text}" for title, each in uses.items() if not each.is_ok
        ],
        "You decided:": [*dict.fromkeys(filter(None, words))],
        "You have done:": [title for title, each in uses.items() if each.is_ok],
    }
    sections = {heading: lines for heading, lines in sections.items() if lines}
    parts, room = [task, "Earlier steps are left out. In short:"], budget - count_tokens(task) - 20
    for number, (heading, lines) in enumerate(sections.items()):
        parts.append("\n".join([heading, *_latest(lines, room // (len(sections) - number) - 10)]))
        room -= count_tokens(parts[-1]) + 2
    return "\n\n".join(filter(None, parts))


def _is_ours(entry: Entry) -> bool:
    return isinstance(entry, Round) or entry.by == "assistant"


def _latest(lines: Sequence[str], room: int) -> Iterator[str]:
    kept: list[str] = []
    for line in reversed(lines):
        line = abridge(line, max(min(room - 5, max(room // len(lines), _LINE_TOKENS)), 20))
        room -= count_tokens(line) + 3
        if room < 0:
            break
        kept.append(f"- {line}")
    return reversed(kept)


def _natively(call: ToolCall) -> dict[str, object]:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    function = {"name": call.name or "unknown", "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


def _taking_turns(messages: Sequence[Message]) -> list[Message]:
    """Some chat templates refuse two user messages in a row."""
    joined: list[Message] = []
    for each in messages:
        if joined and joined[-1]["role"] == each["role"] == "user":
            each = prompts.user(joined.pop()["content"], each["content"])
        joined.append(each)
    return joined
