"""An edit's Rows: Tacit's own prompt, and an answer in the form that the prompt asks for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tacit_ls.agent import editing, prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.intent import Intent
from tacit_ls.errors import TacitError
from tacit_ls.model.messages import Message
from tacit_ls.text.document import Span, join_lines, without_blank_edges
from tacit_ls.text.edits import common_edges, differences
from tacit_ls.text.likeness import essence
from tacit_ls.training.data import quality
from tacit_ls.training.data.rows import Drop, Format, Origin, Row
from tacit_ls.training.outcomes import Code, Outcome
from tacit_ls.training.request import Request


def edit_rows(outcome: Outcome, format: Format, call: Call) -> Iterator[Row | Drop]:
    """`call` is for building a prompt where none was stored. Nothing is sent."""
    if drop := _unfit(outcome, format):
        yield drop
        return
    request, kept = outcome.request, outcome.kept
    try:
        prompt = [*request.prompt] or editing.preview(call, request.task).prompt
    except TacitError:
        yield Drop.TOO_LONG
        return

    def said(code: Code | None) -> list[Message]:
        assert code is not None
        return [prompts.assistant(as_reply(code, request, prompt))]

    def row(fields: dict[str, Any], *answers: Code | None) -> Row:
        origin: Origin = "commit" if outcome.fate == "committed" else "edit"
        score = quality.of_an_edit(outcome)
        return Row(fields, outcome.fingerprint(*answers), origin, score, outcome.time)

    if format == "sft":
        yield row({"messages": [*prompt, *said(kept)]}, kept)
    elif format == "dpo":
        pair = {"chosen": said(kept), "rejected": said(outcome.written)}
        yield row({"prompt": prompt} | pair, kept)
    else:
        if rejected := outcome.rejected:
            fields = {"prompt": prompt, "completion": said(rejected), "label": False}
            yield row(fields, None, rejected)
        if kept:
            yield row({"prompt": prompt, "completion": said(kept), "label": True}, kept)


def _unfit(outcome: Outcome, format: Format) -> Drop | None:
    request, written, kept = outcome.request, outcome.written, outcome.kept
    if outcome.fate in ("undecided", "removed"):
        return Drop.UNDECIDED if outcome.fate == "undecided" else Drop.REMOVED
    # A request for tests is about one file and changes another, so its prompt cannot be rebuilt.
    if not request.prompt and (not request.instruction or request.intent is Intent.TEST):
        return Drop.NO_REQUEST
    if kept is None:
        return None if format == "kto" else Drop.REJECTED
    if kept.lines == request.target:
        return Drop.UNCHANGED
    is_a_pair = written and essence(written.lines) != essence(kept.lines)
    return Drop.UNCORRECTED if format == "dpo" and not is_a_pair else None


def as_reply(code: Code, request: Request, prompt: Sequence[Message]) -> str:
    if prompts.PATCH in prompt[-1]["content"]:
        return "\n\n".join(_patches(request.target, code.lines))
    imports = [*code.imports, ""] if code.imports else []
    return prompts.fenced([*imports, *without_blank_edges(code.lines)], request.language)


def _patches(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """One for each run of changes, or one for them all if their quotes would overlap."""
    runs = [_quotable(old, was, now) for was, now in differences(old, new)]
    if any(one[0].end > other[0].start for one, other in pairwise(runs)):
        head, tail = common_edges(old, new)
        runs = [_quotable(old, Span(head, len(old) - tail), Span(head, len(new) - tail))]
    for was, now in runs:
        quoted, wanted = join_lines(was.of(old)), join_lines(now.of(new))
        yield f"<<<<<<< SEARCH\n{quoted}=======\n{wanted}>>>>>>> REPLACE"


def _quotable(old: Sequence[str], was: Span, now: Span) -> tuple[Span, Span]:
    """Widens both spans until the old lines are not blank and occur only once."""
    text = "\n" + join_lines(old)
    while len(was) < len(old) and (
        not essence(was.of(old)) or text.count("\n" + join_lines(was.of(old))) > 1
    ):
        up, down = (1, 0) if was.start else (0, 1)
        was, now = Span(was.start - up, was.end + down), Span(now.start - up, now.end + down)
    return was, now
