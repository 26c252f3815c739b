"""A request about some code, and the part of its prompt that shows that code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.intent import Intent
from tacit_ls.context.attachments import Attachment
from tacit_ls.context.masked import MaskedLines
from tacit_ls.context.passages import Excerpt, Passage, choose
from tacit_ls.context.surroundings import surroundings
from tacit_ls.context.target import Diagnostic, Target
from tacit_ls.model.messages import Message, count_prompt
from tacit_ls.syntax.focus import Focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import without_blank_edges
from tacit_ls.text.tokens import clip, count_tokens

# The most of a prompt's spare room that each may take.
ATTACHED_SHARE = 0.7
_RULES_SHARE = 0.4
_HISTORY_SHARE = 0.5
_LESSONS_SHARE = 0.4
_LESSONS_TOKENS = 1500
_LESSONS_HEADING_TOKENS = 12
_MOST_DIAGNOSTICS = 10
_DIAGNOSTIC_TOKENS = 150
_HEADINGS_TOKENS = 60
_AROUND_TOKENS = 4000
_ELSEWHERE_SHARE = 0.6
_ELSEWHERE_TOKENS = 3000
_ELSEWHERE_TOKENS_FOR_A_QUESTION = 6000
# Beside a long Target there is little room, and signatures are the best use of it.
_SIGNATURES_TOKENS = 500
_GAP_TOKENS = 40
_MAP_SHARE = 0.3
_MAP_TOKENS = 1200
_STEP_TOKENS = 256
# Shown other code beside the Target, a tiny model copies that instead. A blank line needs some.
_TINY_AROUND_TOKENS = 200
_TINY_TOKENS_FOR_A_QUESTION = 400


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
    focus: Focus | None = None
    """A large file is parsed only near the Target, until the reply is there to be read."""
    passages: tuple[Passage, ...] = ()
    map: tuple[str, ...] = ()


class View:
    """A Task with its secrets masked before anything is cut, since half a secret looks harmless."""

    def __init__(self, task: Task, call: Call) -> None:
        mask = call.mask
        self._is_for_a_tiny_model = call.model.is_tiny
        for text in (task.instruction, task.rules, *(each["content"] for each in task.history)):
            mask.study(text)
        self.lines = MaskedLines(task.source.document, mask, is_code=task.source.is_code)
        self.excerpts: list[Excerpt] = []
        """What the last prompt showed of other files."""
        self._call = call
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

        own = [each for each in task.passages if each.name == source.name]
        others = [each for each in task.passages if each.name != source.name]
        focus = task.focus or Focus(source)

        def build(
            rules: str, lessons: Sequence[str], history: Sequence[Message], attached: str, room: int
        ) -> list[Message]:
            # In steps, so that a few more words in the Target do not change what is in front of it.
            if room > 2 * _STEP_TOKENS:
                room -= room % _STEP_TOKENS
            is_a_question = role == prompts.COLLEAGUE
            share = max(int(room * _ELSEWHERE_SHARE), min(room - _GAP_TOKENS, _SIGNATURES_TOKENS))
            found, self.excerpts = from_elsewhere(
                self._call, others, task.map, share, is_a_question=is_a_question
            )
            room -= count_tokens(found)
            around = surroundings(self.lines, focus, target.span, min(room, most_around), own)
            place = prompts.place(source.name, source.language_name, around, code, title)
            return [
                prompts.system(role, rules, lessons),
                *history,
                prompts.user(found, attached, place, problems, request),
            ]

        room = budget - count_prompt(build("", [], [], "", 0))
        if room < 0:
            return None
        attached = prompts.attached(task.attachments, int(room * ATTACHED_SHARE))
        room -= count_tokens(attached) + _HEADINGS_TOKENS
        lessons, room = lessons_within(task.lessons, room)
        rules, history, room = front_matter(task.rules, task.history, room)
        while True:
            messages = build(rules, lessons, history, attached, room)
            if count_prompt(messages) <= budget or room <= 0:
                return messages
            room = room * 3 // 4


def from_elsewhere(
    call: Call, passages: Sequence[Passage], map: Sequence[str], room: int, *, is_a_question: bool
) -> tuple[str, list[Excerpt]]:
    """The part of a prompt that shows other files, and what it shows of them."""
    most = _ELSEWHERE_TOKENS_FOR_A_QUESTION if is_a_question else _ELSEWHERE_TOKENS
    room = min(room, most) - _HEADINGS_TOKENS
    if call.model.is_tiny:
        room = min(room, _TINY_TOKENS_FOR_A_QUESTION) if is_a_question else 0
        map = ()
    if room <= 0:
        return "", []
    overview = call.mask.hide(prompts.map_of(map, min(int(room * _MAP_SHARE), _MAP_TOKENS)))
    room -= count_tokens(overview)

    def masked(passage: Passage) -> MaskedLines:
        return MaskedLines(passage.document, call.mask, is_code=passage.is_code)

    if not is_a_question:
        excerpts = choose(passages, masked, room)
        return prompts.elsewhere(excerpts), excerpts
    excerpts = choose(passages, masked, room * 3 // 4)  # Each run has a heading of its own.
    while count_tokens(cited := prompts.citable(excerpts)) > room + _HEADINGS_TOKENS:
        room = room * 3 // 4
        excerpts = choose(passages, masked, room * 2 // 3)
    parts = [each for each in (overview, cited) if each]
    if parts:
        parts.append(prompts.END_OF_ELSEWHERE)
    return "\n\n".join(parts), excerpts


def lessons_within(lessons: Sequence[str], room: int) -> tuple[list[str], int]:
    """The first of them that fit their share, and the room that is left."""
    costs = accumulate(count_tokens(each) + 2 for each in lessons)
    share = min(int(room * _LESSONS_SHARE), _LESSONS_TOKENS)
    kept = [each for each, cost in zip(lessons, costs, strict=True) if cost <= share]
    if kept:
        room -= sum(count_tokens(each) + 2 for each in kept) + _LESSONS_HEADING_TOKENS
    return kept, room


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
