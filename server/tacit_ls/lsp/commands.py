"""`workspace/executeCommand`: each handler converts, calls the Assistant, and converts back."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from functools import partial

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams

from tacit_ls.agent.intent import Intent
from tacit_ls.assistant.requests import ChatReply, ChatRequest
from tacit_ls.errors import TacitError, reworded
from tacit_ls.learning.repeats.places import Spot
from tacit_ls.logs import log, new_trace
from tacit_ls.lsp.arguments import (
    AnswerArguments,
    ApplyArguments,
    ChatArguments,
    Decision,
    EditArguments,
    RepeatArguments,
    SendArguments,
    TaskArguments,
    Where,
)
from tacit_ls.lsp.completions import status_shape
from tacit_ls.lsp.jobs import bug
from tacit_ls.lsp.lessons import lessons_command
from tacit_ls.lsp.request import Request
from tacit_ls.lsp.shapes import Json, lines_range
from tacit_ls.lsp.tasks import listing
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.text.buffers import Buffers


async def _edit(request: Request) -> Json:
    asked = EditArguments.model_validate(request.argument)
    instruction = asked.instruction or ""
    assistant = request.workspaces.owner_of(asked.refine, asked.uri)
    if asked.refine is not None:
        work = partial(assistant.edits.refine, asked.refine, instruction)
    elif asked.uri is None:
        raise TacitError("bad_request", "tacit.edit needs the `uri` of the file to change.")
    elif asked.comment:
        work = partial(assistant.edits.obey, request.place(asked, asked.uri), instruction)
    else:
        intent = Intent(asked.intent) if asked.intent not in (None, "edit") else None
        work = partial(
            assistant.edits.edit, request.place(asked, asked.uri), instruction, intent=intent
        )
    return await request.at_length(asked, work, partial(request.present, assistant, asked.uri))


async def _apply(request: Request) -> Json:
    asked = ApplyArguments.model_validate(request.argument)
    assistant = request.workspaces.for_uri(asked.uri)
    work = partial(assistant.edits.apply, request.place(asked, asked.uri), asked.code)
    return await request.at_length(asked, work, partial(request.present, assistant, None))


async def _accept(request: Request) -> Json:
    asked = Decision.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.id)
    return await request.decide(
        assistant, asked.id, assistant.reviewing.accept(asked.id, asked.hunks, asked.text)
    )


async def _reject(request: Request) -> Json:
    asked = Decision.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.id)
    return await request.decide(
        assistant, asked.id, assistant.reviewing.reject(asked.id, asked.hunks, asked.reason)
    )


async def _chat(request: Request) -> Json:
    asked, session = ChatArguments.model_validate(request.argument), request.session
    # A file in another workspace starts afresh: one repository's talk stays out of another's.
    assistant = request.workspaces.owner_of(None if asked.uri else asked.conversation, asked.uri)
    is_file = asked.uri and not assistant.workspace.is_folder(asked.uri)
    place = request.place(asked, asked.uri) if asked.uri and is_file else None
    turn = ChatRequest(
        asked.message,
        place,
        asked.conversation or str(uuid.uuid4()),
        asked.attachments,
        asked.history,
        tuple(each.anywhere() for each in asked.problems or ()),
    )

    async def present(reply: ChatReply) -> Json:
        if not session.abilities.reviews and not reply.suggestion:
            await request.workspaces.display.say(reply.redacted.reply)
        return await request.present_reply(assistant, asked.uri, reply)

    result = await request.at_length(asked, partial(assistant.chat, turn), present)
    return {"conversation": turn.conversation} | result


async def _send(request: Request) -> Json:
    asked = SendArguments.model_validate(request.argument)
    assistant = request.workspaces.for_uri(asked.uri)
    work = partial(assistant.chat_files.send, request.place(asked, asked.uri).snapshot)
    return await request.at_length(
        asked, work, partial(request.present_reply, assistant, asked.uri)
    )


async def _repeat(request: Request) -> Json:
    asked = RepeatArguments.model_validate(request.argument)
    next_edits = request.workspaces.for_uri(asked.uri).next_edits
    place = request.place(asked, asked.uri)

    async def present(spots: list[Spot]) -> Json:
        done = await request.finish(next_edits.make(place, spots))
        if done.warnings:
            request.session.show(" ".join(done.warnings))
        there = done.next and {"uri": done.next.document.uri, "range": lines_range(done.next.span)}
        return {"applied": done.count, "remaining": done.remaining, "next": there}

    return await request.at_length(asked, lambda _: next_edits.chosen(place, asked.reach), present)


async def _stop(request: Request) -> Json:
    count = len(request.session.jobs)
    request.session.stop_jobs()
    request.session.show("Stopped." if count else "Nothing is under way.")
    return {"stopped": count}


async def _tasks(request: Request) -> Json:
    asked = TaskArguments.model_validate(request.argument)
    tasks = request.workspaces.owner_of(asked.id, asked.uri).tasks
    if asked.action == "start":
        await tasks.start(ChatRequest(asked.message))
    elif asked.action == "cancel":
        await tasks.cancel(asked.id)
    elif asked.action == "dismiss":
        if dropped := await tasks.dismiss(asked.id):
            request.workspaces.announce(dropped, with_its_files=True)
        request.session.protocol.notify("tacit/tasksChanged", {})
    return {"tasks": listing(request.workspaces)}


async def _answer(request: Request) -> Json:
    asked = AnswerArguments.model_validate(request.argument)
    request.session.questions.answer(asked.id, asked.choice)
    return {}


async def _status(request: Request) -> Json:
    assistant = request.workspaces.for_uri(Where.model_validate(request.argument).uri)
    status, completions, commands = await asyncio.gather(
        assistant.status(), assistant.completer.status(), assistant.chats.commands()
    )
    problem = status.problem
    return {
        "model": status.model,
        "models": list(status.models),
        "adapter": status.adapter and asdict(status.adapter),
        "window": status.window,
        "endpoint": status.endpoint,
        "problem": problem and {"code": problem.code, "message": problem.message},
        "warnings": list(status.warnings),
        "completions": status_shape(completions),
        "commands": [{"name": name, "description": each} for name, each in commands.items()],
        "index": {"state": "ready" if status.is_indexed else "building", "files": status.files},
    }


_COMMANDS: dict[str, Callable[[Request], Awaitable[Json]]] = {
    "tacit.edit": _edit,
    "tacit.apply": _apply,
    "tacit.accept": _accept,
    "tacit.reject": _reject,
    "tacit.chat": _chat,
    "tacit.lessons": lessons_command,
    "tacit.status": _status,
    "tacit.send": _send,
    "tacit.stop": _stop,
    "tacit.repeat": _repeat,
    "tacit.tasks": _tasks,
    "tacit.answer": _answer,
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
        if not workspaces.session.abilities.shows_failures:
            workspaces.session.show(error.message, is_error=True)
        is_the_callers = error.code in ("bad_request", "unknown_command")
        number = (
            JsonRpcInvalidParams.CODE if is_the_callers else types.LSPErrorCodes.RequestFailed.value
        )
        raise JsonRpcException(
            error.message, number, {"code": error.code, "trace": trace}
        ) from None
    except Exception as error:
        outcome = "internal_error"
        raise JsonRpcInternalError(
            bug(error).message, data={"code": outcome, "trace": trace}
        ) from None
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
            Request(workspaces, arguments[0], params.work_done_token, buffers)
        )
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = ".".join(map(str, error["loc"]))
        raise TacitError(
            "bad_request", f"`{field}` of {name} is not valid: {reworded(error['msg'])}."
        ) from None
