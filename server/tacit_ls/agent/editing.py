"""Changing a Target, and writing tests for one."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from tacit_ls.agent import prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.drafting import Draft, draft, with_warning
from tacit_ls.agent.intent import Intent
from tacit_ls.agent.reply.borrowed import without_borrowed
from tacit_ls.agent.reply.placing import read_tests
from tacit_ls.agent.reply.read import Expectation, read_reply
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.task import Task, View
from tacit_ls.context.passages import Excerpt, Passage
from tacit_ls.context.target import Target, narrow
from tacit_ls.context.test_plan import TestPlan
from tacit_ls.model.messages import Message
from tacit_ls.syntax.source import Source
from tacit_ls.text.bounds import past_a_limit
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, join_lines, split_lines
from tacit_ls.text.tokens import clip, count_lines

# Models are far more often well-formed when they rewrite than when they patch, but rewriting
# more than this is slow, and invites them to leave parts out.
_LONGEST_REWRITE_LINES = 120
# Room for new code, a few words around it, and some reasoning.
_SPARE_REPLY_TOKENS = 768
_TESTS_TOKENS = 1536


@dataclass(frozen=True)
class _Plan:
    target: Target
    prompt: list[Message]
    max_tokens: int
    excerpts: Sequence[Excerpt]


@dataclass(frozen=True)
class Preview:
    prompt: list[Message]
    window: int
    target: Span
    shown: Sequence[Excerpt]
    found: Sequence[Passage]
    """All that there was to choose from."""


async def edit(
    call: Call, task: Task, was_rejected: Callable[[Change], bool], *, in_chat: bool = False
) -> Draft:
    plan = await asyncio.to_thread(_plan, call, task)

    def read(reply: str) -> Change:
        shown = [run.of(each.lines) for each in plan.excerpts for run in each.runs]
        reply = without_borrowed(reply, shown, task.source, task.instruction)
        change = read_reply(reply, expectation(call, task, plan.target))
        if was_rejected(change):
            reason = "the reply is the edit that was rejected for this same request"
            raise Refusal("rejected_before", reason, "Say what should be different.")
        return change

    found = await draft(call, plan.prompt, plan.max_tokens, read, may_just_talk=in_chat)
    if plan.target.whole:
        span = plan.target.span
        lines = f"lines {span.start + 1} to {span.end}" if len(span) > 1 else f"line {span.end}"
        found = with_warning(
            found, f"The code is too long for the model, which was asked about {lines}."
        )
    old, new = join_lines(found.change.span.of(task.source.lines)), join_lines(found.change.lines)
    if call.mask.known_in(old) - call.mask.known_in(new):
        found = with_warning(found, "This removes a secret. Keep a copy if you still need it.")
    return found


def preview(call: Call, task: Task) -> Preview:
    plan = _plan(call, task)
    prompt, window = call.hidden(plan.prompt), call.model.window
    return Preview(prompt, window, plan.target.span, plan.excerpts, task.passages)


def expectation(call: Call, task: Task, target: Target) -> Expectation:
    return Expectation(
        task.source,
        target,
        " ".join([task.instruction, *(each.message for each in task.diagnostics)]),
        documentation_only=task.intent is Intent.DOCUMENT,
        allow_errors=call.client.settings.syntax_errors == "warn",
    )


async def write_tests(call: Call, task: Task, plan: TestPlan, file: Source) -> Draft:
    """`file` is the test file, which is empty if it is new."""
    reply_tokens = min(_TESTS_TOKENS, call.model.window // 3)
    prompt = await asyncio.to_thread(_tests_prompt, call, task, plan, file, reply_tokens)
    read = partial(
        read_tests,
        file=file,
        subject=task.source,
        opening=plan.opening,
        allow_errors=call.client.settings.syntax_errors == "warn",
    )
    return await draft(call, prompt, reply_tokens, read)


def _plan(call: Call, task: Task) -> _Plan:
    view, name, lines = View(task, call), task.source.name, task.source.lines

    def attempt(target: Target) -> _Plan | None:
        if past_a_limit(name, lines, target.span):
            return None
        return _rewrite(call, view, target) or _patch(call, view, target)

    def fits(span: Span) -> bool:
        return _rewrite(call, view, Target(span)) is not None

    if plan := attempt(task.target):
        return plan
    part = narrow(task.source, task.target, task.instruction, task.diagnostics, fits)
    if part and (plan := attempt(part)):
        return plan
    raise past_a_limit(name, lines, task.target.span) or call.too_long(
        f"The request, with its {len(task.target.span)} lines,", "Select fewer lines"
    )


def _rewrite(call: Call, view: View, target: Target) -> _Plan | None:
    code = view.code(target)
    if len(code) > _LONGEST_REWRITE_LINES:
        return None
    size = count_lines(code)
    # Our count of the code runs high, which leaves it room to grow even where the window is tight.
    least = size + min(_SPARE_REPLY_TOKENS, call.model.window // 6)
    title = "The code to change" if code else "New code goes between what is above and below."
    request = _request(view, code, prompts.WHOLE if code else prompts.NEW)
    prompt = view.prompt(prompts.EDITOR, target, code, title, request, call.model.window - least)
    if prompt is None:
        return None
    return _Plan(target, prompt, size * 3 // 2 + _SPARE_REPLY_TOKENS, view.excerpts)


def _patch(call: Call, view: View, target: Target) -> _Plan | None:
    code = view.code(target)
    budget = call.model.window - min(2 * _SPARE_REPLY_TOKENS, call.model.window // 5)
    if not code or count_lines(code) > budget:
        return None
    request = _request(view, code, prompts.PATCH)
    prompt = view.prompt(prompts.EDITOR, target, code, "The code to change", request, budget)
    if prompt is None:
        return None
    return _Plan(target, prompt, count_lines(code) + _SPARE_REPLY_TOKENS, view.excerpts)


def _request(view: View, code: list[str], form: str) -> str:
    # The instruction goes last: with anything after it, small models hand the code back as it was.
    parts = (form, prompts.placeholders(code), f"Instruction: {view.task.instruction}")
    return "\n\n".join(filter(None, parts))


def _tests_prompt(
    call: Call, task: Task, plan: TestPlan, file: Source, reply_tokens: int
) -> list[Message]:
    view = View(task, call)
    budget = call.model.window - reply_tokens
    request = [view.task.instruction]
    if plan.example and plan.example.name != task.source.name:
        sample = clip(call.mask.hide(plan.example.document.text), min(budget // 5, 600))
        block = prompts.fenced(split_lines(sample), plan.example.language_name)
        request.insert(0, f"How this project writes tests, in {plan.example.name}:\n{block}")
    where = f"They go into {file.name}"
    if file.name == task.source.name and file.language_name == "rust":
        where += ", in `#[cfg(test)] mod tests`"
    request.append(
        f"Use {plan.framework}. {where}" + (f", with `{plan.opening}`." if plan.opening else ".")
    )
    request.append("Reply with only the new tests and the imports they need, in one code block.")
    code = view.code(task.target)
    prompt = view.prompt(
        prompts.EDITOR, task.target, code, "The code to test", "\n\n".join(request), budget
    )
    if prompt is None:
        raise call.too_long("The code to test", "Select one function")
    return prompt
