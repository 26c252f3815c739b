"""`workspace/executeCommand`: each handler converts, calls the Assistant, and converts back."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams

from tacit_ls.agent.intent import Intent
from tacit_ls.assistant.lessons import Lessons
from tacit_ls.assistant.requests import ChatRequest, Outcome, Place
from tacit_ls.errors import TacitError
from tacit_ls.logs import log, log_failure, new_trace
from tacit_ls.lsp import shapes
from tacit_ls.lsp.arguments import (
    ApplyArguments,
    ChatArguments,
    Decision,
    EditArguments,
    LessonArguments,
    Where,
)
from tacit_ls.lsp.progress import listening
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.buffers import Buffers


@dataclass(frozen=True)
class _Request:
    workspaces: Workspaces
    argument: Json
    progress_token: int | str | None
    buffers: Buffers
    """As they were when the request came, which is what its positions refer to."""

    @property
    def session(self) -> Session:
        return self.workspaces.session

    def place(self, asked: Where, uri: str) -> Place:
        snapshot = self.buffers.get(uri) or self.workspaces.for_uri(uri).workspace.snapshot(uri)
        return asked.place(snapshot, self.session.abilities.columns)

    def announce(self, shown: Shown) -> Json:
        """Editors throw a code action's result away, so every Suggestion is also a notification."""
        suggestion = shapes.suggestion(shown, self.session.abilities)
        self.session.protocol.notify("tacit/suggestion", suggestion)
        return suggestion

    def announce_outcome(self, outcome: Outcome) -> Json:
        if outcome.replaced:
            self.announce(outcome.replaced)
        return self.announce(outcome.suggestion)

    async def decide(self, decision: Coroutine[Any, Any, Shown]) -> Json:
        """Once begun it runs to its end, even if cancelled: an applied edit must be recorded."""

        async def run() -> Json:
            return self.announce(await decision)

        result: Json = await asyncio.shield(self.session.background.start(run()))
        return result


async def _edit(request: _Request) -> Json:
    asked = EditArguments.model_validate(request.argument)
    instruction, session = asked.instruction or "", request.session
    assistant = request.workspaces.owner_of(asked.refine, asked.uri)
    with listening(session, request.progress_token, asked.token) as listener:
        if asked.refine is not None:
            outcome = await assistant.refine(asked.refine, instruction, listener)
        elif asked.uri is None:
            raise TacitError("bad_request", "tacit.edit needs the `uri` of the file to change.")
        else:
            place = request.place(asked, asked.uri)
            intent = Intent(asked.intent) if asked.intent not in (None, "edit") else None
            outcome = await assistant.edit(place, instruction, listener, intent)
    return request.announce_outcome(outcome)


async def _apply(request: _Request) -> Json:
    asked = ApplyArguments.model_validate(request.argument)
    assistant = request.workspaces.for_uri(asked.uri)
    place = request.place(asked, asked.uri)
    with listening(request.session, request.progress_token, None) as listener:
        return request.announce_outcome(await assistant.apply(place, asked.code, listener))


async def _accept(request: _Request) -> Json:
    asked = Decision.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.id)
    return await request.decide(assistant.accept(asked.id, asked.hunks, asked.text))


async def _reject(request: _Request) -> Json:
    asked = Decision.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.id)
    return await request.decide(assistant.reject(asked.id, asked.hunks, asked.reason))


async def _chat(request: _Request) -> Json:
    asked, session = ChatArguments.model_validate(request.argument), request.session
    # A file in another workspace starts afresh: one repository's talk stays out of another's.
    assistant = request.workspaces.owner_of(None if asked.uri else asked.conversation, asked.uri)
    is_file = asked.uri and not assistant.workspace.is_folder(asked.uri)
    place = request.place(asked, asked.uri) if asked.uri and is_file else None
    turn = ChatRequest(asked.message, place, asked.conversation, asked.attachments, asked.history)
    with listening(session, request.progress_token, asked.token) as listener:
        reply = await assistant.chat(turn, listener)
    result = {
        "conversation": reply.conversation,
        "reply": reply.text,
        "redacted": asdict(reply.redacted),
        "warnings": list(reply.warnings),
    }
    return result | ({"suggestion": request.announce(reply.suggestion)} if reply.suggestion else {})


async def _lessons(request: _Request) -> Json:
    asked = LessonArguments.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.suggestion, asked.uri)
    action, id = asked.action or ("show" if asked.id else "list"), asked.id or ""
    result: Json = {}
    if not id and action not in ("list", "add"):
        raise TacitError("bad_request", f"`{action}` needs the `id` of a lesson.")
    if action == "add":
        await assistant.add_lesson(note=asked.text)
    elif asked.suggestion and action in ("skip", "exclude", "mute"):
        outcome = await assistant.do_without(asked.suggestion, id, action)
        result["suggestion"] = request.announce_outcome(outcome)
    elif action == "exclude" and asked.uri:
        folder = assistant.workspace.path_in_repository(asked.uri).rpartition("/")[0]
        await assistant.with_lessons(lambda lessons: lessons.exclude(id, folder))
    elif action in ("skip", "exclude"):
        raise TacitError("bad_request", f"`{action}` needs the id of a pending `suggestion`.")
    elif action in _LESSON_ACTS:
        await assistant.with_lessons(lambda lessons: _LESSON_ACTS[action](lessons, id))
    found = await assistant.with_lessons(
        lambda lessons: [lessons.find(id)] if action == "show" else lessons.all()
    )
    return result | {"lessons": [each.as_json() for each in found]}


_LESSON_ACTS: dict[str, Callable[[Lessons, str], object]] = {
    "mute": Lessons.mute,
    "unmute": Lessons.unmute,
    "forget": Lessons.forget,
    "approve": Lessons.approve,
    "share": lambda lessons, id: lessons.share([id], everywhere=False),
}


async def _status(request: _Request) -> Json:
    status = await request.workspaces.for_uri(Where.model_validate(request.argument).uri).status()
    return {
        "model": status.model,
        "models": list(status.models),
        "window": status.window,
        "endpoint": status.endpoint,
        "problem": status.problem and {"code": status.problem_code, "message": status.problem},
        "warnings": list(status.warnings),
        "index": {"state": "ready", "files": status.files},
    }


_COMMANDS: dict[str, Callable[[_Request], Awaitable[Json]]] = {
    "tacit.edit": _edit,
    "tacit.apply": _apply,
    "tacit.accept": _accept,
    "tacit.reject": _reject,
    "tacit.chat": _chat,
    "tacit.lessons": _lessons,
    "tacit.status": _status,
}


async def execute(
    workspaces: Workspaces, buffers: Buffers, params: types.ExecuteCommandParams
) -> Json:
    trace, started, outcome = new_trace(), time.monotonic(), "cancelled"
    name = params.command if params.command in _COMMANDS else None
    try:
        result = await _run(workspaces, buffers, params)
        outcome = "ok"
        return result
    except TacitError as error:
        outcome = error.code
        is_the_callers = error.code in ("bad_request", "unknown_command")
        number = (
            JsonRpcInvalidParams.CODE if is_the_callers else types.LSPErrorCodes.RequestFailed.value
        )
        raise JsonRpcException(
            error.message, number, {"code": error.code, "trace": trace}
        ) from None
    except Exception as error:
        outcome = "internal_error"
        log_failure("command.failed", error)
        message = (
            f"Tacit hit a bug ({type(error).__name__}). Please report trace {trace} from its log."
        )
        raise JsonRpcInternalError(message, data={"code": outcome, "trace": trace}) from None
    finally:
        log("command", name=name, outcome=outcome, seconds=round(time.monotonic() - started, 3))


async def _run(
    workspaces: Workspaces, buffers: Buffers, params: types.ExecuteCommandParams
) -> Json:
    name = params.command
    arguments: Sequence[object] = params.arguments or [{}]
    if name not in _COMMANDS:
        raise TacitError(
            "unknown_command", f"There is no {name}. Use one of {', '.join(_COMMANDS)}."
        )
    if len(arguments) != 1 or not isinstance(arguments[0], dict):
        raise TacitError("bad_request", f"{name} takes one JSON object as its only argument.")
    try:
        return await _COMMANDS[name](
            _Request(workspaces, arguments[0], params.work_done_token, buffers)
        )
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = ".".join(map(str, error["loc"]))
        raise TacitError(
            "bad_request", f"`{field}` of {name} is not valid: {error['msg']}."
        ) from None
