"""One request of the loop, in whichever way this server takes tools."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from tacit_ls.agent.call import Call
from tacit_ls.agent.loop import prompt
from tacit_ls.agent.loop.history import History
from tacit_ls.agent.loop.reading import may_open_a_call, read_arguments, read_calls
from tacit_ls.agent.reply.noise import without_noise, without_reasoning
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.errors import TacitError
from tacit_ls.model.messages import Message, Reply, ToolCall, count_prompt
from tacit_ls.privacy.mask import RestoringStream
from tacit_ls.text.tokens import count_tokens
from tacit_ls.tools.toolbox import Toolbox

_MOST_REPLY_TOKENS = 8192
_LEAST_HISTORY_TOKENS = 400
# What a chat template says around the tools.
_TOOLS_TOKENS = 150
_MOST_CALLS = 32
_REFUSES_TOOLS = re.compile(r"(?i)HTTP 4\d\d|tool|jinja")
_CUT_OFF = "Your reply was cut off. Do less in one call: change a long file part by part."


@dataclass(frozen=True)
class Move:
    words: str
    calls: Sequence[ToolCall]
    is_whole: bool


class Asker:
    def __init__(self, call: Call, toolbox: Toolbox, rules: str, lessons: Sequence[str]) -> None:
        """`rules` and `lessons` must be masked already."""
        self._call, self._toolbox, self._rules, self._lessons = call, toolbox, rules, lessons
        self.tokens = 0
        """Sent and received so far."""

    async def ask(self, history: History) -> Move:
        client, model = self._call.client, self._call.model
        takes_tools = model.takes_tools and model.name not in client.without_tools
        if takes_tools and client.settings.tool_calls == "auto":
            try:
                return await self._ask(history, is_native=True)
            except _NoRoom:
                pass  # A list in words is far shorter than the schemas.
            except TacitError as error:
                if not refuses_tools(error):
                    raise
                client.without_tools.add(model.name)
        return await self._ask(history, is_native=False)

    async def _ask(self, history: History, *, is_native: bool) -> Move:
        call, tools = self._call, self._toolbox.offered
        system = self._system(is_native=is_native)
        front = _count_front(system["content"], prompt.as_declared(tools) if is_native else "")
        window = call.model.window
        budget = window - min(window // 4, 4096) - front
        if budget < (window // 3 if is_native else _LEAST_HISTORY_TOKENS):
            raise _NoRoom("too_long", call.too_long("A task", "Ask for a single edit").message)
        said, tokens = history.messages(budget, is_native=is_native)
        messages, sent = [system, *said], front + tokens
        if window - sent < window // 16:
            raise call.too_long("The last step", "Ask for less at once")
        call.listener.progress(f"Waiting for {call.model.name}", None)
        stream = RestoringStream(call.mask, call.listener.text)
        words = _Words(stream.write)
        reply = await call.client.chat(
            call.model,
            messages,
            max_tokens=min(window - sent, _MOST_REPLY_TOKENS),
            temperature=0,
            on_text=words.write,
            tools=prompt.declared(tools) if is_native else (),
        )
        self.tokens += sent + count_tokens(
            reply.text + "".join(each.arguments for each in reply.calls)
        )
        move = self._read(reply, len(history.entries))
        words.end(has_calls=bool(move.calls))
        stream.flush()
        return move

    def _system(self, *, is_native: bool) -> Message:
        kit, pinned = self._toolbox.kit, {}
        for name in sorted(kit.pins):
            with suppress(TacitError):
                pinned[name] = kit.shown(name, kit.stage.peek(kit.stage.name(name)))
        listed = () if is_native else self._toolbox.offered
        return prompt.system(
            self._rules, self._lessons, listed, pinned, kit.room // (len(pinned) or 1)
        )

    def _read(self, reply: Reply, number: int) -> Move:
        schemas = _Schemas(self._toolbox)
        try:
            text = without_reasoning(reply.text)
        except Refusal:
            text = ""
        words, calls = read_calls(text, schemas)
        if reply.calls:
            calls = [
                replace(read_arguments(each.name, each.arguments, schemas), id=each.id)
                for each in reply.calls
            ]
        if calls and not reply.is_whole:  # Even one that reads well may be only its start.
            calls = [ToolCall(calls[-1].name, fault=_CUT_OFF)]
        # Nine letters and digits, which is all that Mistral's template takes.
        ids = (f"c{number % 10**6:06d}{each:02d}" for each in count())
        calls = [replace(each, id=each.id or next(ids)) for each in calls[:_MOST_CALLS]]
        with suppress(Refusal):
            words = without_noise(words, "")
        return Move(words.strip(), calls, reply.is_whole)


def refuses_tools(error: TacitError) -> bool:
    return error.code == "model_failed" and _REFUSES_TOOLS.search(error.message) is not None


@lru_cache(maxsize=16)  # They seldom change from one step to the next.
def _count_front(system: str, declared: str) -> int:
    tools = count_tokens(declared) + _TOOLS_TOKENS if declared else 0
    return count_prompt([{"role": "system", "content": system}]) + tools


class _NoRoom(TacitError):
    """The system text and the tools leave too little of the window."""


class _Schemas(Mapping[str, Mapping[str, object]]):
    """Makes only those that a reply needs."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._tools = toolbox.known

    def __getitem__(self, name: str) -> Mapping[str, object]:
        return self._tools[name].schema()

    def __iter__(self) -> Iterator[str]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)


class _Words:
    """Streams what the model says to the user, and holds back what may be a call."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send, self._text, self._sent = send, "", 0

    def write(self, piece: str) -> None:
        self._text += piece
        # Once much is held, it is a call or a long example, and looking again would be slow.
        if len(self._text) - len(piece) - self._sent < 200:
            held = may_open_a_call(self._text)
            self._release(len(self._text[:held].rstrip()))

    def end(self, *, has_calls: bool) -> None:
        if not has_calls:
            self._release(len(self._text))
        elif self._sent:
            self._send("\n")

    def _release(self, end: int) -> None:
        if end > self._sent:
            self._send(self._text[self._sent : end])
            self._sent = end
