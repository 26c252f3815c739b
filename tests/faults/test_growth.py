"""What a long day leaves behind, and the large forms of what benchmarks/growth.py times."""

import asyncio
import gc
import os
import random
import re
from collections import Counter, deque
from difflib import unified_diff
from types import SimpleNamespace

import pytest

from benchmarks.growth import functions, one_round
from tacit_ls.lsp import server
from tacit_ls.privacy.mask import Mask
from tacit_ls.text.document import Span
from tacit_ls.text.edits import apply_line_edits, diff_lines
from tacit_ls.text.unified import unified
from tests.support import completing
from tests.support.editor import Editor, Refused
from tests.support.user import User

# Each of these is let grow to a bound that a short test would not reach.
BOUNDS = """review.desk.PENDING_SUGGESTIONS review.desk._MOST_REMEMBERED
    assistant.chat.conversations._MOST_CONVERSATIONS assistant.finding.outlines._MOST_FILES"""


@pytest.fixture
async def user(project, model, monkeypatch):
    """The server runs in this process, where its objects can be counted."""
    monkeypatch.setattr("tacit_ls.lsp.session.settle_in", lambda: None)
    monkeypatch.setenv("TACIT_COMPLETIONS_DELAY", "0")
    completing.can_fill(model)
    session, stdout = server.build_session(), asyncio.StreamReader()
    session.protocol.set_writer(SimpleNamespace(write=stdout.feed_data))
    input, stdin = (open(end, mode) for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True))  # noqa: PTH123, SIM115

    async def start(_):
        writing = SimpleNamespace(write=lambda data: (stdin.write(data), stdin.flush()))
        return SimpleNamespace(stdin=writing, stdout=stdout)

    reading = asyncio.create_task(server._read(session, input))
    user = User(await Editor(project, SimpleNamespace(is_usable=True, start=start)).start(), model)
    user.session = session
    yield user
    stdin.close()
    await reading
    await session.close()
    stdout.feed_eof()
    input.close()


def census():
    """Tacit's objects, and the items in each one's containers, but for a parse's many parts."""
    everything = gc.get_objects()  # Caches bound themselves.
    for each in everything:
        if type(each).__name__ == "_lru_cache_wrapper" and each.cache_info().maxsize:
            each.cache_clear()
    del everything
    gc.collect()
    counts = Counter()
    for each in gc.get_objects():
        module = str(type(each).__dict__.get("__module__"))
        if re.match(r"tacit_ls\.(?!syntax|text\.starts)", module) and type(each) is not Span:
            counts[type(each).__name__] += 1
            for name, value in getattr(each, "__dict__", {}).items():
                if name[0] == "_" and isinstance(value, dict | list | set | deque):
                    counts[f"{type(each).__name__}.{name}"] += len(value)
    return counts


async def test_nothing_is_kept_for_each_request_or_file(user, monkeypatch):
    for bound in BOUNDS.split():
        monkeypatch.setattr(f"tacit_ls.{bound}", 3)
    counts = []
    for numbers in (range(1, 4), range(4, 10)):
        for number in numbers:
            await one_round(user, number)
        await user.editor.lessons()
        counts.append(census())

    assert {name: more for name, more in (counts[1] - counts[0]).items() if more >= 6} == {}


async def test_in_a_flood_the_surplus_is_refused_and_decisions_are_still_heard(user, monkeypatch):
    monkeypatch.setattr("tacit_ls.lsp.protocol.REQUESTS_UNANSWERED", 50)
    editor, suggestion = user.editor, await user.ask("return 1")
    user.session.turns = asyncio.Semaphore(2)
    for _ in range(2):
        user.model.will_pause_while_writing("    return 2")

    flood = [editor.edit() for _ in range(50)]
    with pytest.raises(Refused, match="50 requests are waiting") as refused:
        await editor.edit()

    assert refused.value.code == "too_many_requests"
    assert (await editor.reject(suggestion))["state"] == "rejected"
    assert len(user.model.requests) <= 3
    for each in reversed(flood):
        editor.notify("$/cancelRequest", {"id": each.id})
    answers = await asyncio.gather(*flood, return_exceptions=True)
    assert {each.number for each in answers} == {-32800}


@pytest.mark.parametrize(("limit", "value"), [("SUGGESTIONS", 2), ("CHARACTERS", 100)])
async def test_the_oldest_undecided_suggestion_makes_room(
    user, monkeypatch, observations, limit, value
):
    monkeypatch.setattr(f"tacit_ls.review.desk.PENDING_{limit}", value)
    oldest, second, _ = [await user.ask(f"return {each}") for each in range(3)]

    with pytest.raises(Refused, match="dropped undecided"):
        await user.editor.accept(oldest)
    await user.editor.accept(second)

    assert [each["kind"] for each in observations()][3:] == ["ignored", "accepted"]


@pytest.mark.parametrize(
    "old",
    [
        functions(10_000).splitlines(),
        random.Random(0).choices(["0,", "1,", "2,"], k=10_000),
        ["{", "0,", "},"] * 3000,
    ],
    ids=["code", "a table", "one row over and over"],
)
def test_many_changes_in_a_long_text_are_each_found(old):
    new = [f"changed {at}" if at % 90 == 7 else line for at, line in enumerate(old)]

    edits = diff_lines(old, new)

    assert apply_line_edits(old, edits) == new
    assert sum(len(each.lines) for each in edits) < len(old) / 30


def test_a_diff_is_written_as_difflib_writes_it():
    chance = random.Random(0)
    for size in range(60):
        old = [f"{at}\n" for at in range(size)]
        new = [each for line in old for each in chance.choice([[], ["new\n", line], *[[line]] * 9])]

        theirs = "".join(unified_diff(old, new, "a/x", "b/x"))
        assert unified("x", "".join(old), "".join(new)) == theirs


@pytest.mark.parametrize("others", [0, 3000])
def test_known_secrets_are_hidden_alike_however_many_there_are(others):
    mask = Mask(["admin", "ab", "s3cr3t-value", *(f"s3cr3t-{at}-other" for at in range(others))])
    text = "admin = 'admin' + f(s3cr3t-value)\nabout: ab"

    hidden = mask.hide(text)

    assert hidden == "admin = '__SECRET_1__' + f(__SECRET_2__)\nabout: __SECRET_3__"
    assert mask.restore(hidden) == text
