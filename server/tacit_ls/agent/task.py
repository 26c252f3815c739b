"""A request about some code, and the part of its prompt that shows that code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.intent import Intent
from tacit_ls.context.attachments import Attachment
from tacit_ls.context.surroundings import surroundings
from tacit_ls.context.target import Diagnostic, Target
from tacit_ls.model.messages import Message, count_prompt
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import split_lines, without_blank_edges
from tacit_ls.text.tokens import clip, count_tokens

# The most of a prompt's spare room that each may take.
ATTACHED_SHARE = 0.7
_RULES_SHARE = 0.4
_HISTORY_SHARE = 0.5
_LESSONS_SHARE = 0.4
_LESSONS_TOKENS = 1500
_MOST_DIAGNOSTICS = 10
_DIAGNOSTIC_TOKENS = 150
_HEADINGS_TOKENS = 60
_AROUND_TOKENS = 4000
# Shown other code beside the Target, a tiny model copies that instead. A blank line needs some.
_TINY_AROUND_TOKENS = 200


@dataclass(frozen=True)
class Task:
    source: Source
    target: Target
    intent: Intent
    instruction: str
    diagnostics: tuple[Diagnostic, ...] = ()
    rules: str = ""
    history: tuple[Message, ...] = ()
    """Earlier turns, as pairs of a user's message and a reply."""
    attachments: tuple[Attachment, ...] = ()
    lessons: tuple[str, ...] = ()
    """Worded for the model, the most important first."""


class View:
    """A Task with its secrets masked before anything is cut, since half a secret looks harmless."""

    def __init__(self, task: Task, call: Call) -> None:
        mask = call.mask
        self._is_for_a_tiny_model = call.model.is_tiny
        for text in (task.instruction, task.rules, *(each["content"] for each in task.history)):
            mask.study(text)
        self.lines = split_lines(mask.hide(task.source.document.text, is_code=task.source.is_code))
        self.task = replace(
            task,
            instruction=mask.hide(task.instruction),
            rules=mask.hide(task.rules),
            lessons=tuple(map(mask.hide, task.lessons)),
            attachments=call.hidden_attachments(task.attachments),
            history=tuple({**each, "content": mask.hide(each["content"])} for each in task.history),
            diagnostics=tuple(
                replace(each, message=clip(mask.hide(each.message), _DIAGNOSTIC_TOKENS))
                for each in task.diagnostics[:_MOST_DIAGNOSTICS]
            ),
        )

    def code(self, target: Target) -> list[str]:
        return without_blank_edges(target.span.of(self.lines))

    def prompt(
        self, role: str, target: Target, code: Sequence[str], title: str, request: str, budget: int
    ) -> list[Message] | None:
        """Within `budget` tokens, or None if not even the code and the request fit."""
        task, source = self.task, self.task.source
        problems = prompts.problems(task.diagnostics, self.lines)
        most_around = _AROUND_TOKENS
        if self._is_for_a_tiny_model:
            most_around = 0 if code else _TINY_AROUND_TOKENS

        def build(
            rules: str, lessons: Sequence[str], history: Sequence[Message], attached: str, room: int
        ) -> list[Message]:
            around = surroundings(self.lines, source.outline, target.span, min(room, most_around))
            place = prompts.place(source.name, source.language_name, around, code, title)
            return [
                prompts.system(role, rules, lessons),
                *history,
                prompts.user(attached, place, problems, request),
            ]

        room = budget - count_prompt(build("", [], [], "", 0))
        if room < 0:
            return None
        attached = prompts.attached(task.attachments, int(room * ATTACHED_SHARE))
        room -= count_tokens(attached) + _HEADINGS_TOKENS
        lessons, room = lessons_within(task.lessons, room)
        rules, history, room = front_matter(task.rules, task.history, room)
        while (
            count_prompt(messages := build(rules, lessons, history, attached, room)) > budget
            and room > 0
        ):
            room = room * 3 // 4
        return messages


def lessons_within(lessons: Sequence[str], room: int) -> tuple[list[str], int]:
    """The first of them that fit their share, and the room that is left."""
    costs = accumulate(count_tokens(each) + 2 for each in lessons)
    share = min(int(room * _LESSONS_SHARE), _LESSONS_TOKENS)
    kept = [each for each, cost in zip(lessons, costs, strict=True) if cost <= share]
    return kept, room - sum(count_tokens(each) + 2 for each in kept) - 12 * bool(kept)


def front_matter(
    rules: str, history: Sequence[Message], room: int, history_share: float = _HISTORY_SHARE
) -> tuple[str, list[Message], int]:
    """As much of the rules and the latest turns as fits, and the room that is left."""
    rules = clip(rules, int(room * _RULES_SHARE))
    room -= count_tokens(rules)
    kept: list[Message] = []
    allowance = int(room * history_share)
    for start in range(len(history) - 2, -1, -2):
        question, answer = history[start : start + 2]
        if not kept:  # A follow-up makes no sense without the last turn, so part of it is kept.
            question = prompts.user(clip(question["content"], allowance // 2 - 10))
            answer = prompts.assistant(clip(answer["content"], allowance - _cost(question) - 10))
        cost = _cost(question) + _cost(answer)
        if cost > allowance or not answer["content"]:
            break
        kept, allowance, room = [question, answer, *kept], allowance - cost, room - cost
    return rules, kept, room


def _cost(message: Message) -> int:
    return count_prompt([message]) - count_prompt([])
