"""An Outcome: one request, what the model wrote for it, and what the user was left with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, cast

from tacit_ls.agent.drafting import without_repair
from tacit_ls.agent.intent import Intent
from tacit_ls.learning.ids import short_id
from tacit_ls.memory.observation import Observation
from tacit_ls.model.messages import Message
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.edits import written_lines
from tacit_ls.text.likeness import essence, likeness, words
from tacit_ls.training.request import Lines, Request

Fate = Literal["corrected", "survived", "accepted", "rejected", "removed", "undecided", "committed"]

_RELATED = 0.5
_KEYWORDS = {"import", "from", "as", "use", "using", "require", "include", "const", "static"}


@dataclass(frozen=True)
class Code:
    lines: Lines
    imports: Lines = ()


@dataclass(frozen=True)
class Outcome:
    id: str
    time: datetime
    """When it was asked."""
    request: Request
    fate: Fate
    written: Code | None = None
    """By the model, before any rewrite."""
    kept: Code | None = None
    rejected: Code | None = None
    """The user may have rejected one answer and then written what they kept."""
    turn: str = ""
    """The agent's turn, if this is one of its files."""
    is_paused: bool = False

    def fingerprint(self, *answers: Code | None) -> str:
        """The same for the same request and answers, in whichever file."""
        texts = (self.request.target, *(each.lines if each else () for each in answers))
        return fingerprint_of(self.request.instruction.casefold(), *map(join_lines, texts))


def fingerprint_of(*texts: str) -> str:
    """Spacing makes no difference."""
    return short_id(*(" ".join(each.split()) for each in texts), length=16)


def outcomes_of(observations: Iterable[Observation]) -> list[Outcome]:
    """Oldest first. A request and its refinements are one Outcome."""
    chains: dict[str, list[Observation]] = {}
    for each in observations:
        if each.suggestion and each.intent not in ("complete", "repeat"):
            chains.setdefault(each.detail("first") or each.suggestion, []).append(each)
    found = [_outcome(id, chain) for id, chain in chains.items()]
    return sorted(found, key=lambda each: each.time)


def _outcome(id: str, chain: Sequence[Observation]) -> Outcome:
    asked, last, rejection = chain[0], None, None
    for each in chain:
        if each.kind == "corrected" and rejection and not _answers_the_same(each, asked):
            last = None
        elif each.kind in ("accepted", "corrected", "survived", "removed"):
            last = each
            if each.kind != "corrected":
                rejection = None
        # To reject one hunk after accepting another takes nothing back.
        elif each.kind == "rejected" and (last is None or each.details.get("undone")):
            last, rejection = None, each
    shown, imports = _lines(asked.shown_text), asked.listed("imports")
    outcome = Outcome(
        id,
        asked.time,
        _request(asked),
        "rejected" if rejection else "undecided",
        written=Code(_lines(asked.detail("written")) or shown, imports),
        rejected=Code(shown, imports) if rejection else None,
        turn=asked.detail("task"),
        is_paused=any(each.details.get("paused") for each in chain),
    )
    if last and last.kind == "removed":
        return replace(outcome, fate="removed")
    return _ending_in(outcome, last, asked) if last else outcome


def _answers_the_same(typed: Observation, asked: Observation) -> bool:
    """After a rejection, the user may write the code themselves, or do something else there."""

    def new_in(text: str | None, target: str | None) -> list[str]:
        lines = _lines(text)
        return [lines[at] for at in sorted(written_lines(_lines(target), lines))]

    theirs, models = new_in(typed.final_text, typed.target), new_in(asked.shown_text, asked.target)
    return likeness(theirs, models) >= _RELATED


def _ending_in(outcome: Outcome, last: Observation, asked: Observation) -> Outcome:
    lines = _lines(last.shown_text if last.final_text is None else last.final_text)
    imports = last.listed("imports")
    if "added_imports" in last.details:  # These are all that the file gained, for any reason.
        used, own = words(lines) - _KEYWORDS, essence(lines)
        added = last.listed("added_imports")
        imports = tuple(each for each in added if words([each]) & used and each not in own)
    outcome = replace(outcome, fate=cast(Fate, last.kind), kept=Code(lines, imports))
    target = _lines(last.target)
    if last.kind == "accepted" or target == outcome.request.target:
        return outcome
    written = Code(_lines(last.detail("written") or last.shown_text), asked.listed("imports"))
    return replace(outcome, request=_widened(outcome.request, target), written=written)


def _widened(request: Request, target: Lines) -> Request:
    """A correction takes in the neighbours that changed with it, so the request must too."""
    above, size = request.above, len(request.target)
    # Each number of lines that the new target may have gained at its top.
    gained = [
        count
        for count in range(len(target) - size + 1)
        if target[count : count + size] == request.target
        and above[max(len(above) - count, 0) :] == target[:count][-len(above) :]
    ]
    count = max(gained, default=0)
    return replace(
        request,
        above=above[: max(len(above) - count, 0)],
        target=target,
        below=request.below[max(len(target) - size - count, 0) :],
        prompt=(),
    )


def _request(asked: Observation) -> Request:
    said = asked.prompt or ()
    is_sound = all(
        each.get("role") in ("system", "user", "assistant") and isinstance(each.get("content"), str)
        for each in said
    )
    return Request(
        asked.instruction or "",
        asked.path or "",
        asked.language or "",
        _lines(asked.before),
        _lines(asked.target),
        _lines(asked.after),
        next((each for each in Intent if each.value == asked.intent), Intent.EDIT),
        tuple(without_repair(cast(list[Message], said))) if is_sound else (),
    )


def _lines(text: str | None) -> Lines:
    return tuple(split_lines(text or ""))
