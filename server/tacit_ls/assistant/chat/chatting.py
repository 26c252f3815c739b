"""One turn of a chat."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from tacit_ls.agent import answering, committing
from tacit_ls.agent.call import Call
from tacit_ls.agent.drafting import read_draft
from tacit_ls.agent.editing import expectation
from tacit_ls.agent.intent import Intent, Wish
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.reply.read import read_reply, rewrites_target
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.task import Task
from tacit_ls.assistant.chat.conversations import Conversation
from tacit_ls.assistant.finding.surveying import Survey, Surveyor
from tacit_ls.assistant.requests import Place
from tacit_ls.assistant.suggesting import Suggester
from tacit_ls.context.attachments import Attachment, attachments_for
from tacit_ls.context.passages import Cited
from tacit_ls.context.rules import project_rules
from tacit_ls.context.staged import Staged, staged_changes
from tacit_ls.errors import TacitError
from tacit_ls.model.embeddings import Embedder
from tacit_ls.review.suggestion import Suggestion


@dataclass(frozen=True)
class Response:
    text: str
    suggestion: Suggestion | None = None
    warnings: tuple[str, ...] = ()
    sources: tuple[Cited, ...] = ()


@dataclass(frozen=True)
class _Code:
    """What the message is about."""

    place: Place
    task: Task


class Turn:
    """`prepare` finds what is wrong with a request before `take` wakes a model for it."""

    def __init__(
        self, surveyor: Surveyor, suggester: Suggester, conversation: Conversation, wish: Wish
    ) -> None:
        self._surveyor, self._suggester = surveyor, suggester
        self._workspace = surveyor.finder.index.workspace
        self._conversation, self._wish = conversation, wish
        self._staged: Staged | None = None
        self._code: _Code | None = None
        self._attachments: list[Attachment] = []
        self._warnings: tuple[str, ...] = ()
        self._survey = Survey()

    async def prepare(self, place: Place | None, given: Sequence[Attachment]) -> None:
        wish = self._wish
        catalog = await self._surveyor.finder.catalog(is_whole="@" in wish.words)
        near = self._workspace.name_of(place.snapshot.document.uri) if place else ""
        self._attachments, left_out = await asyncio.to_thread(
            attachments_for, catalog, wish.words, given, near
        )
        self._warnings = tuple(left_out)
        if wish.intent is Intent.COMMIT:
            self._staged = await asyncio.to_thread(staged_changes, self._workspace)
        elif place is not None:
            try:
                task = await self._suggester.task(
                    place, wish.intent, wish.words, self._conversation.history
                )
            except TacitError as error:
                if error.code != "private_file" or wish.is_command:
                    raise
                self._warnings += (error.message,)
            else:
                others = [
                    each
                    for each in self._attachments
                    if (each.label, each.text) != (task.source.name, task.source.document.text)
                    or place.selection
                ]
                self._code = _Code(place, replace(task, attachments=tuple(others)))
        elif wish.is_command and not (wish.intent is Intent.EXPLAIN and wish.words):
            raise TacitError("no_file", "That command acts on code. Select some, and ask again.")

    async def take(self, call: Call, embedder: Embedder | None) -> Response:
        wish = self._wish
        if wish.words and not wish.intent.changes_code and wish.intent is not Intent.COMMIT:
            near = self._code.task.source.name if self._code else None
            self._survey = await self._surveyor.survey(call.mask.hide(wish.words), near, embedder)
        said = await self._respond(call)
        return replace(said, warnings=self._warnings + said.warnings)

    async def _respond(self, call: Call) -> Response:
        wish, code = self._wish, self._code
        if code and wish.intent.changes_code:
            return await self._change(call, code.place, code.task)
        if code:
            return await self._discuss(call, code.place, code.task)
        rules = await asyncio.to_thread(project_rules, self._workspace, None)
        if self._staged is not None:
            return Response(await committing.commit_message(call, self._staged, wish.words, rules))
        message = f"Explain {wish.words}" if wish.intent is Intent.EXPLAIN else wish.words
        history = self._conversation.history
        advice = await self._suggester.shaper.advice(
            call.client.settings, None, call.mask.hide(message)
        )
        lessons = [text for text, _ in advice.for_the_prompt()]
        found = self._survey.passages, self._survey.map
        return _response(
            await answering.answer(
                call, message, rules, history, self._attachments, lessons, *found
            )
        )

    async def _change(self, call: Call, place: Place, task: Task) -> Response:
        file_text = task.source.document.text
        try:
            suggestion, draft = await self._suggester.suggest(call, place, task, in_chat=True)
        except Refusal as refusal:
            # The model may have asked a question back, which is worth more than our refusal.
            if not refusal.reply.strip() or (self._wish.is_command and refusal.code != "no_code"):
                raise
            return Response(
                without_noise(refusal.reply, file_text).strip(), None, (refusal.message,)
            )
        return Response(without_noise(draft.reply, file_text).strip(), suggestion)

    async def _discuss(self, call: Call, place: Place, task: Task) -> Response:
        task, advice = await self._suggester.shaper.advised(call, task)
        found, own = self._survey.passages, task.passages
        # With lines selected the question is about them, and otherwise it may be about anything.
        passages = (*own, *found) if task.target.is_selected else (*found, *own)
        answer = await answering.answer_about(
            call, replace(task, passages=passages, map=tuple(self._survey.map))
        )
        said = _response(answer)
        expected = expectation(call, task, task.target)
        if task.intent is not Intent.UNCLEAR or not rewrites_target(said.text, expected):
            return said
        try:
            draft = await read_draft(
                call, answer.prompt, answer.reply, partial(read_reply, expected=expected)
            )
        except Refusal:
            return said
        task = replace(task, intent=Intent.EDIT)
        return replace(
            said,
            suggestion=await self._suggester.suggestion(
                call, place.snapshot, task, draft, advice, in_chat=True
            ),
        )


def _response(answer: answering.Answer) -> Response:
    warnings = () if answer.reply.is_whole else ("The reply was cut off. Ask for the rest.",)
    sources = (each.cited for each in answer.excerpts)
    return Response(answer.reply.text, None, warnings, tuple(sources))
