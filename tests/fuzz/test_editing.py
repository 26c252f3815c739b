"""Whatever a user does in whatever order, our text is the editor's and their typing stays.

The model writes only in an alphabet of its own. So with that alphabet taken out, a file must read
the same before and after every edit that the server sends.
"""

import asyncio
import itertools
import logging
import re
from collections import Counter
from dataclasses import dataclass
from pprint import pformat

import pytest
from hypothesis import Phase
from hypothesis import strategies as some
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from pygls.exceptions import JsonRpcException

from tacit_ls.errors import TacitError
from tests.support.editor import Refused, path_of
from tests.support.fuzzing import cases
from tests.support.inside import InsideEditor
from tests.support.profiles import VS_CODE

# In UTF-16 and UTF-8, 😎 starts as the user's 😀 does.
MODELS = re.compile("[A-Z😎Ω]")
LINES = ['a = "😀"', 'b = "e\u0301中"', "a = 1", "aOLD = '𝒳'", "OLD", "", "\f", "# \u2028\x85 é"]
KEYS = ["x", "7", " ", "😀", "\u0301", "\f", "\u2028", "中", "\n", "\r\n", "\r", "a = 1\n"]
BREAKS = [["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]]
CHANGES = {
    "keep": lambda line: [line],
    "append": lambda line: [f"{line}NEW😎"] if line.strip() else [line],
    "reword": lambda line: [line.replace("OLD", "ΩK")],
    "above": lambda line: ["ABOVE", line],
    "below": lambda line: [line, "BELOWΩ"],
    "drop": lambda line: [] if line and not MODELS.sub("", line) else [line],
}

place = some.integers(0, 199)
keystrokes = some.tuples(
    place, some.sampled_from([0, 0, 0, 1, 3, 12]), some.lists(some.sampled_from(KEYS), max_size=2)
)
seldom = some.tuples(some.integers(0, 4), keystrokes).map(lambda at: at[1] if at[0] == 4 else None)
# What is decided, on which hunk if on one, what is typed as the edit travels, and what before.
decisions = some.tuples(
    some.sampled_from(["accept", "reject"]),
    some.integers(0, 2),
    seldom,
    some.lists(keystrokes, max_size=2),
)


@dataclass
class Offer:
    uri: str
    line: int
    before: list
    after: list
    hunks: list
    is_divisible: bool
    """Among twin lines, one hunk may add a line of the user's that another hunk takes away."""
    is_begun: bool = False


def lines_of(text):
    return re.split(r"\r\n|\r|\n", re.sub(r"(\r\n|\r|\n)\Z", "", text)) if text else []


def users_part(text):
    return [rest for line in lines_of(text) if (rest := MODELS.sub("", line)) or not line]


def breaks_in(text):
    return {*re.findall(r"\r\n|\r|\n", text)}


class Editing(RuleBasedStateMachine):
    names = itertools.count()

    def __init__(self, runner, editor, model, review, seen, failures):
        super().__init__()
        self.runner, self.editor, self.model = runner, editor, model
        self.is_plugin, self.seen, self.failures = review == "client", seen, failures
        self.offered, self.history, self.racing, self.wanted = {}, [], None, None
        self.applied, self.faults = 0, []
        editor.on_apply_edit = self.apply_edit
        editor.received.clear(), model.requests.clear(), failures.clear()

    def is_open(self):
        return self.editor.uri in self.editor.texts

    @property
    def path(self):
        return path_of(self.editor.uri)

    @property
    def text(self):
        return self.editor.text if self.is_open() else self.path.read_bytes().decode()

    @initialize(
        lines=some.lists(some.sampled_from(LINES), min_size=1, max_size=9),
        breaks=some.sampled_from(BREAKS),
        has_last_break=some.booleans(),
        suffix=some.sampled_from([".py", ".txt"]),
    )
    def start(self, lines, breaks, has_last_break, suffix):
        text = "".join(map(str.__add__, lines, itertools.cycle(breaks)))
        self.editor.open(
            f"{next(self.names)}{suffix}", text if has_last_break else text.rstrip("\r\n")
        )
        self.editor.save()
        self.suggest(0, ["above"], [], None, [("accept", 0, None, [])])

    @precondition(is_open)
    @rule(keys=keystrokes)
    def type(self, keys, near=None):
        """Anywhere, or in the few lines from `near` on."""
        text, (at, length, typed) = self.text, keys
        stops = [each for each in range(len(text) + 1) if text[each - 1 : each + 1] != "\r\n"]
        if near is not None:
            at = len("\n".join(lines_of(text)[:near])) + at % 16
        first = at % len(stops)
        self.history.append(text)
        self.editor.type(stops[first], stops[min(first + length, len(stops) - 1)], "".join(typed))

    @precondition(is_open)
    @rule(
        at=place,
        changes=some.lists(some.sampled_from([*CHANGES]), min_size=1, max_size=5),
        meanwhile=some.lists(keystrokes, max_size=1),
        racing=seldom,
        decisions=some.lists(decisions, max_size=2),
    )
    def suggest(self, at, changes, meanwhile, racing, decisions):
        editor, lines = self.editor, lines_of(self.text)
        start = at % (len(lines) or 1)
        old = lines[start : start + len(changes)]
        if not "".join(old).strip():
            return
        parts = [(line, CHANGES[how](line)) for line, how in zip(old, changes, strict=False)]
        new = [each for _, part in parts for each in part]
        new += ["MORE"] * (new == old)
        every = old + [each for line, part in parts for each in part if each != line]
        is_divisible = self.is_plugin and len({*every}) == len(every)
        self.wanted, self.racing = new, racing
        self.model.writes = lambda _: "\n".join(new)
        ends = {"start": start, "end": start + len(old)}
        editor.range = {edge: {"line": line, "character": 0} for edge, line in ends.items()}
        editor.received.clear()

        async def ask():
            request = editor.edit(f"change it, try {next(self.names)}")
            for keys in meanwhile:
                self.type(keys, start)
            return await request

        applied = self.applied
        self.attempt("suggest", ask)
        if self.is_as_wanted() and (self.is_plugin or self.applied > applied):
            result = [*lines[:start], *new, *lines[start + len(old) :]]
            made = editor.sent("tacit/suggestion")[0]
            hunks = [each["id"] for each in made["hunks"]]
            self.offered[made["id"]] = Offer(editor.uri, start, lines, result, hunks, is_divisible)
            if not (self.is_plugin or meanwhile or racing):
                assert lines_of(self.text) == result
        self.wanted = None
        for decision in decisions:
            if self.offered:
                self.decide(0, decision)

    @precondition(lambda self: self.offered)
    @rule(which=place, decision=decisions)
    def decide(self, which, decision):
        name, hunk, self.racing, typing = decision
        id = [*self.offered][-1 - which % len(self.offered)]
        for keys in typing * self.is_open():
            self.type(keys, self.offered[id].line)
        offer, before, applied = self.offered[id], self.text, self.applied
        hunks = [offer.hunks[hunk % len(offer.hunks)]] if hunk and offer.is_divisible else None
        is_whole = not (hunks or self.racing or offer.is_begun) and offer.uri == self.editor.uri

        done = self.attempt(name, lambda: self.editor.command(f"tacit.{name}", id=id, hunks=hunks))

        # A plugin's file changes on Accept, and a plain editor's changes back on Undo.
        changes = self.is_plugin == (name == "accept")
        then, wanted = (
            (offer.before, offer.after) if self.is_plugin else (offer.after, offer.before)
        )
        assert self.applied - applied <= bool(changes and done)
        if changes and is_whole and lines_of(before) == then and done:
            assert lines_of(self.text) == wanted
        if done:
            offer.hunks, offer.is_begun = [each["id"] for each in done["hunks"]], True
            if done["state"] != "pending":
                del self.offered[id]

    @precondition(lambda self: self.is_open() and self.history)
    @rule(as_a_whole=some.booleans())
    def undo(self, as_a_whole):
        text = self.history.pop()
        self.editor.reload(text) if as_a_whole else self.editor.type(0, len(self.text), text)

    @precondition(is_open)
    @rule(then=some.sampled_from(["stay", "rename", "close", "discard"]))
    def save(self, then):
        if then != "discard":
            self.editor.save()
        if then == "rename":
            name = f"{next(self.names)}{self.path.suffix}"
            self.editor._move(self.editor.uri, self.path.with_name(name).as_uri())
        elif then != "stay":
            self.editor.close()

    @precondition(lambda self: not self.is_open())
    @rule()
    def reopen(self):
        self.editor.open(self.editor.uri, self.text)

    @invariant()
    def our_text_is_the_editors(self):
        self.wait(self.editor.settled)
        ours = self.editor.session.buffers.documents()
        assert {each.uri: each.text for each in ours} == self.editor.texts
        assert [each.lines for each in ours] == [lines_of(each.text) for each in ours]
        for fault in (*self.faults, *self.failures):
            pytest.fail(pformat(fault, width=200))
        self.seen["steps"] += 1

    def teardown(self):
        if self.is_open():
            self.editor.close()
        self.wait(self.editor.settled)
        self.seen["sessions"] += 1

    def is_as_wanted(self):
        """The reader may tidy a reply, which is for the tests of replies to judge."""
        offers = self.editor.sent("tacit/suggestion")
        return bool(offers) and lines_of(offers[0]["target"]["newText"]) == self.wanted

    def apply_edit(self, edit):
        [change] = edit["documentChanges"]
        if change["textDocument"]["uri"] != self.editor.uri:
            self.faults.append(("an edit to a file that is gone", edit))
        if self.faults or (self.wanted is not None and not self.is_as_wanted()):
            return {"applied": False}
        if not self.is_open():
            self.reopen()
        elif self.racing:
            self.type(self.racing)
        before, self.racing = self.text, None
        try:
            result = self.editor.apply_edit(edit)
        except (UnicodeError, IndexError) as error:
            self.faults.append((error, edit))
            return {"applied": False}
        if users_part(self.text) != users_part(before):
            self.faults.append(("typing was lost", before, self.text, edit))
        if len(breaks_in(before)) == 1 and breaks_in(self.text) - breaks_in(before):
            self.faults.append(("another line break", before, self.text))
        self.history += [before] * result["applied"]
        self.applied += result["applied"]
        self.seen["edits applied" if result["applied"] else "stale edits"] += 1
        return result

    def attempt(self, name, request):
        try:
            result, outcome = self.wait(request), "ok"
        except Refused as refusal:
            result, outcome = None, refusal.code
        self.wait(self.editor.settled)
        self.racing = None
        self.seen[f"{name} {outcome}"] += 1
        assert outcome not in (None, "internal_error")
        return result

    def wait(self, start):
        async def within_a_deadline():
            return await asyncio.wait_for(start(), 60)

        return self.runner.run(within_a_deadline())


@pytest.fixture
def failures():
    """What the server logs as a bug, since a notification has no answer to carry it."""
    failures, handler = [], logging.Handler(logging.ERROR)
    handler.emit = lambda record: failures.append(handler.format(record))
    refusals = TacitError, JsonRpcException
    handler.addFilter(
        lambda record: record.exc_info and not isinstance(record.exc_info[1], refusals)
    )
    logging.getLogger().addHandler(handler)
    yield failures
    logging.getLogger().removeHandler(handler)


@pytest.mark.parametrize("review", ["client", "apply"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_our_text_is_the_editors_and_typing_is_never_lost(
    project, model, monkeypatch, failures, encoding, review
):
    monkeypatch.setattr("tacit_ls.lsp.session.settle_in", lambda: None)
    monkeypatch.setattr("tacit_ls.review.delivery._PAUSE_SECONDS", 0.001)
    monkeypatch.setattr("tacit_ls.review.delivery._ECHO_SECONDS", 0.1)
    capabilities, seen = VS_CODE | {"general": {"positionEncodings": [encoding]}}, Counter()
    settings = {"syntax_errors": "warn", "lessons": "none"}
    with asyncio.Runner() as runner:
        editor = runner.run(InsideEditor(project).start(capabilities, None, settings, review))
        try:
            run_state_machine_as_test(
                lambda: Editing(runner, editor, model, review, seen, failures),
                # One server has seen every session, so a failure is shown as it came.
                settings=cases(4, 60, stateful_step_count=20, phases=[Phase.generate]),
            )
        finally:
            runner.run(editor.stop())

    print(dict(sorted(seen.items())))
    assert seen["edits applied"]
