"""`tacit.lessons`. Whatever its action, it answers with the lessons as they then are."""

from collections.abc import Callable
from dataclasses import asdict

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.lessons.lessons import Lessons
from tacit_ls.errors import TacitError
from tacit_ls.lsp.arguments import LessonArguments
from tacit_ls.lsp.request import Request
from tacit_ls.lsp.shapes import Json

_DECISIONS: dict[str, Callable[[Lessons, str], object]] = {
    "mute": Lessons.mute,
    "unmute": Lessons.unmute,
    "approve": Lessons.approve,
    "share": lambda lessons, id: lessons.share([id], everywhere=False),
}


async def lessons_command(request: Request) -> Json:
    asked = LessonArguments.model_validate(request.argument)
    assistant = request.workspaces.owner_of(asked.suggestion, asked.uri)
    action, id = asked.action or ("show" if asked.id else "list"), asked.id or ""
    if not id and action not in ("list", "add"):
        raise TacitError("bad_request", f"`{action}` needs the `id` of a lesson.")
    if asked.suggestion and action in ("skip", "exclude", "mute"):
        outcome = await assistant.edits.do_without(asked.suggestion, id, action)
        result = {"suggestion": request.announce_outcome(outcome)}
        request.announce_around(assistant, outcome.suggestion.id)
    elif action == "forget":
        result = await _forget(request, assistant, id)
    else:
        result = await _act(assistant, action, id, asked)
    found = await assistant.teaching.with_lessons(
        lambda lessons: [lessons.find(id)] if action == "show" else lessons.all()
    )
    return result | {"lessons": [each.as_json() for each in found]}


async def _act(assistant: Assistant, action: str, id: str, asked: LessonArguments) -> Json:
    teaching = assistant.teaching
    await teaching.sync_lessons()
    if action == "share" and asked.team:
        shared = await teaching.share_with_the_team(id, asked.replaces, asked.contradicts)
        return {"shared": asdict(shared)}
    if action == "add":
        await teaching.add_note(asked.text)
    elif action == "exclude" and asked.uri:
        await teaching.exclude(id, beside=assistant.workspace.path_in_repository(asked.uri))
    elif action in ("skip", "exclude"):
        raise TacitError("bad_request", f"`{action}` needs the id of a pending `suggestion`.")
    elif action in _DECISIONS:
        await teaching.with_lessons(lambda lessons: _DECISIONS[action](lessons, id))
    return {}


async def _forget(request: Request, assistant: Assistant, id: str) -> Json:
    teaching = assistant.teaching
    await teaching.sync_lessons()
    loss = await teaching.with_lessons(lambda lessons: lessons.forget(id))
    for each in loss.about_files("Deleted"):
        request.workspaces.session.show(each)
    await teaching.sync_lessons()  # The team server may hold some of what went with it.
    return {}
