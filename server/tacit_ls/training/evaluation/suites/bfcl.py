"""The Berkeley Function Calling Leaderboard: choose tools, and fill in their arguments."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.loop.asking import refuses_tools
from tacit_ls.agent.loop.history import as_text
from tacit_ls.agent.loop.reading import read_arguments, read_calls
from tacit_ls.agent.reply.noise import without_reasoning
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.errors import TacitError
from tacit_ls.model.messages import Message, Reply, ToolCall
from tacit_ls.text.tokens import count_tokens
from tacit_ls.training.evaluation.case import Case, Verdict, raise_if_the_servers
from tacit_ls.training.evaluation.rows import bad_data, read_rows
from tacit_ls.training.evaluation.suites.matching import Answer, mismatch
from tacit_ls.training.evaluation.suites.suite import Setup

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_REPLY_TOKENS, _LEAST_REPLY_TOKENS, _TEMPLATE_TOKENS = 1024, 32, 150
_ROLE = (
    "You are Tacit, a careful assistant who carries out the user's request with tools. Make all "
    "the calls that it needs in one reply. If no tool fits, call none, and say so."
)
_EXAMPLE = ToolCall("name_of_the_tool", {"parameter": "value"})


class _Function(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}


class _Said(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class _Row(BaseModel):
    id: str
    question: list[list[_Said]] = Field(min_length=1, max_length=1)
    function: list[_Function]


class _Answers(BaseModel):
    id: str
    ground_truth: list[dict[str, dict[str, list[Any]]]]


@dataclass(frozen=True)
class Question:
    id: str
    messages: list[Message]
    functions: list[dict[str, Any]]
    """With their parameters as JSON Schema."""
    answers: list[Answer]

    @property
    def schemas(self) -> dict[str, Any]:
        return {each["name"]: each["parameters"] for each in self.functions}


def load(files: Sequence[Path], _: Setup) -> list[Case]:
    questions = [each for file in files for each in questions_in(file)]
    return [Case(each.id, json.dumps(asdict(each)), partial(_attempt, each)) for each in questions]


def questions_in(file: Path) -> list[Question]:
    rows = read_rows(file, _Row, "BFCL's single-turn questions")
    answers: dict[str, list[Answer]] = {row.id: [] for row in rows if "irrelevance" in row.id}
    for found in (file.parent / "possible_answer").glob("*"):
        if found.name.removesuffix(".gz") == file.name.removesuffix(".gz"):
            for each in read_rows(found, _Answers, "BFCL's answers"):
                answers[each.id] = [pair for call in each.ground_truth for pair in call.items()]
    if missing := [row.id for row in rows if row.id not in answers]:
        raise bad_data(
            f"{file.parent / 'possible_answer' / file.name} does not answer {missing[0]}"
        )
    return [
        Question(
            row.id,
            [{"role": each.role, "content": each.content} for each in row.question[0]],
            [
                each.model_dump() | {"parameters": _as_json_schema(each.parameters)}
                for each in row.function
            ],
            answers[row.id],
        )
        for row in rows
    ]


def _as_json_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The set has Python's names for types."""
    found = {key: each for key, each in schema.items() if key != "type"}
    if (kind := str(schema.get("type", "any"))) != "any":
        found = {"type": _TYPES.get(kind, kind), **found}
    if isinstance(items := schema.get("items"), dict):
        found["items"] = _as_json_schema(items)
    if isinstance(properties := schema.get("properties"), dict):
        found["properties"] = {
            key: _as_json_schema(each) for key, each in properties.items() if isinstance(each, dict)
        }
    return found


async def _attempt(question: Question, call: Call) -> Verdict:
    try:
        reply = await _ask(question, call)
        if reply.finish is None:  # If the server has gone down, asking again shows that.
            reply = await _ask(question, call)
        calls, answer = _calls_in(reply, question), reply.text
        fault = mismatch(calls, question.answers, question.schemas)
        if reply.calls:
            answer = "\n".join([answer, *map(as_text, calls)]).strip()
        if calls and not reply.is_whole:
            fault = "the reply was cut off"
    except TacitError as error:
        raise_if_the_servers(error)
        fault = error.reason if isinstance(error, Refusal) else error.message
        answer = ""
    kind = re.sub(r"_[\d-]+$", "", question.id)
    return Verdict(passed=not fault, reason=fault, answer=answer, measures={kind: float(not fault)})


async def _ask(question: Question, call: Call) -> Reply:
    """As the agent does: through the server's own `tools`, unless it refuses them."""
    client, model = call.client, call.model
    takes_tools = model.takes_tools and model.name not in client.without_tools
    if takes_tools and client.settings.tool_calls == "auto":
        try:
            return await _send(question, call, is_native=True)
        except TacitError as error:
            if not refuses_tools(error):
                raise
            client.without_tools.add(model.name)
    return await _send(question, call, is_native=False)


async def _send(question: Question, call: Call, *, is_native: bool) -> Reply:
    listed = "\n".join(map(json.dumps, question.functions))
    how = f"\n\nYour tools:\n{listed}\n\nTo use one, write a call like this:\n{as_text(_EXAMPLE)}"
    own = [each["content"] for each in question.messages if each["role"] == "system"]
    role = _ROLE if is_native else _ROLE + how
    system = prompts.system("\n\n".join([role, *own]), "")
    messages = [system, *(each for each in question.messages if each["role"] != "system")]
    room = call.room_after(messages)
    if is_native:
        room -= count_tokens(listed) + _TEMPLATE_TOKENS
    if room < _LEAST_REPLY_TOKENS:
        raise call.too_long("The question", "Leave it out")
    tools = [{"type": "function", "function": each} for each in question.functions]
    return await call.client.chat(
        call.model,
        messages,
        max_tokens=min(room, _REPLY_TOKENS),
        temperature=0,
        on_text=call.listener.text,
        tools=tools if is_native else (),
    )


def _calls_in(reply: Reply, question: Question) -> list[ToolCall]:
    if reply.calls:
        return [read_arguments(each.name, each.arguments, question.schemas) for each in reply.calls]
    return read_calls(without_reasoning(reply.text), question.schemas)[1]
