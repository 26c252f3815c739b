"""The agent's Rows: turns whose edits were kept, with the user's corrections put into the calls."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tacit_ls.agent.loop import prompt
from tacit_ls.agent.loop.history import Entry, Round, Use
from tacit_ls.assistant.tasks.recording import entries_of
from tacit_ls.memory.observation import Observation
from tacit_ls.text.document import Span
from tacit_ls.text.edits import differences
from tacit_ls.text.likeness import essence
from tacit_ls.tools import groups
from tacit_ls.training.data import quality
from tacit_ls.training.data.rows import Drop, Row
from tacit_ls.training.outcomes import Outcome, fingerprint_of

# As searches, listings and diffs name the files that they quote.
_LISTED = re.compile(r"^(?:[-+]{3} [ab]/)?([\w./-]+)(?::\d|$)", re.MULTILINE)
_WRITTEN_IN = {"edit_file": "new", "write_file": "content"}


def turn_rows(
    observations: Sequence[Observation],
    outcomes: Sequence[Outcome],
    is_private: Callable[[str], bool],
) -> Iterator[Row | Drop]:
    """A Row runs from the last turn that the user decided about to the next."""
    files: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        files.setdefault(outcome.turn, []).append(outcome)
    taken_back = _rolled_back(observations)
    waiting: dict[str, list[Observation]] = {}
    for seen in observations:
        if seen.suggestion or not seen.detail("task"):
            continue
        conversation, own = seen.detail("conversation"), files.get(seen.detail("task"), [])
        waiting.setdefault(conversation, []).append(seen)
        if seen.kind == "task_complete" and any(each.fate != "undecided" for each in own):
            steps = waiting.pop(conversation)
            if seen.detail("task") in taken_back:
                yield Drop.REJECTED
            else:
                yield _unfit(steps, own, is_private) or _row(steps, own)
    yield from (Drop.UNDECIDED for _ in waiting)


def _rolled_back(observations: Sequence[Observation]) -> set[str]:
    """A rollback is a turn with no steps, which takes back the last one in each of its files."""
    begun = {each.detail("task") for each in observations if each.kind == "task_start"}
    accepted = (each for each in observations if each.kind == "accepted" and each.detail("task"))
    turns = dict.fromkeys((e.detail("conversation"), e.path, e.detail("task")) for e in accepted)
    standing: dict[object, list[str]] = {}
    found = set()
    for conversation, path, turn in turns:
        earlier = standing.setdefault((conversation, path), [])
        if turn in begun:
            earlier.append(turn)
        elif earlier:
            found.add(earlier.pop())
    return found


def _unfit(
    steps: Sequence[Observation], files: Sequence[Outcome], is_private: Callable[[str], bool]
) -> Drop | None:
    if any(each.details.get("paused") for each in steps):
        return Drop.PAUSED
    given = (each.details.get("arguments") for each in steps)
    paths = [str(each["path"]) for each in given if isinstance(each, dict) and "path" in each]
    paths += (path for each in steps for path in _LISTED.findall(each.detail("result")))
    if any(map(is_private, [*paths, *(each.request.path for each in files)])):
        return Drop.PRIVATE
    if any(each.kept is None for each in files):
        return Drop.REJECTED
    return None if steps[-1].detail("ending") == "finished" else Drop.UNFINISHED


def _row(steps: Sequence[Observation], files: Sequence[Outcome]) -> Row | Drop:
    entries = [*entries_of(steps, steps[0].detail("conversation"))]
    for file in files:
        for old, new in _corrections(file):
            corrected = [_corrected(each, file.request.path, old, new) for each in entries]
            if corrected == entries:
                return Drop.UNTRACEABLE
            entries = corrected
    uses = [use for each in entries if isinstance(each, Round) for use in each.uses]
    edits = (each.call.arguments for each in uses if each.call.name == "edit_file")
    # One whose hunk was rejected is left with nothing to do, and the last words still claim it.
    if not uses or any(each.get("old") == each.get("new") for each in edits):
        return Drop.UNTRACEABLE
    used = {each.call.name for each in uses}
    tools = [each for each in groups.built_in() if each.group in groups.ALWAYS or each.name in used]
    said = [
        _for_trl(dict(message)) for each in entries for message in each.messages(is_native=True)
    ]
    fields = {
        "messages": [prompt.system("", (), (), {}, 0), *said],
        "tools": prompt.declared(tools),
    }
    calls = json.dumps([(each.call.name, each.call.arguments) for each in uses])
    score = quality.of_a_turn(files, sum(each.result.is_ok for each in uses) / len(uses))
    return Row(fields, fingerprint_of(said[0]["content"], calls), "agent", score, steps[0].time)


def _corrections(file: Outcome) -> Iterator[tuple[str, str]]:
    written, kept = (each.lines if each else () for each in (file.written, file.kept))
    for was, now in differences(written, kept):
        if not essence(was.of(written)) or not essence(now.of(kept)):
            # Blank text cannot be searched for, so the line above or below is taken in.
            up = min(was.start, 1)
            was, now = (Span(each.start - up, each.end + 1 - up) for each in (was, now))
        old, new = ("\n".join(lines).strip() for lines in (was.of(written), now.of(kept)))
        if old != new:
            yield old, new


def _corrected(entry: Entry, path: str, old: str, new: str) -> Entry:
    def corrected(use: Use) -> Use:
        arguments, name = use.call.arguments, _WRITTEN_IN.get(use.call.name, "")
        given, text = str(arguments.get("path")).removeprefix("./"), arguments.get(name)
        is_there = old and isinstance(text, str) and text.count(old) == 1
        if not is_there or not f"/{path}".endswith(f"/{given}"):
            return use
        call = replace(use.call, arguments=arguments | {name: str(text).replace(old, new)})
        return Use(call, replace(use.result, text=use.result.text.replace(old, new)))

    if not isinstance(entry, Round):
        return entry
    return replace(entry, uses=tuple(map(corrected, entry.uses)))


def _for_trl(message: dict[str, Any]) -> dict[str, Any]:
    """Chat templates take a call's arguments as an object, where the protocol has text."""
    for call in message.get("tool_calls", ()):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return message
