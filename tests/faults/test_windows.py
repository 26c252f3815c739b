"""Eight windows on one fresh store, killed at random. `LIVES=40` makes each start again so often."""

import asyncio
import json
import os
import random
import sqlite3
import threading
import time
from contextlib import closing

from tacit_ls.memory import database
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tests.support.user import PYTHON

LIVES = int(os.environ.get("LIVES", "1"))
BESIDE = ("memory export", "lessons", "memory rebuild", "memory backup", "memory forget nothing -y")


async def work(editor, name, dice, answered, enough):
    """Until it is killed. `enough` is set before one of its first few edits."""
    last = dice.randrange(4)
    for number in range(1000):
        if number == last:
            enough.set()
        editor.open(f"{name}_{number}.py", PYTHON.replace("LINE", "$0pass$0"))
        suggestion = await editor.edit(f"report {name}")
        answered.add((suggestion["id"], "suggested"))
        if dice.random() < 0.3:
            await editor.reject(suggestion)
            answered.add((suggestion["id"], "rejected"))
            continue
        await editor.accept(suggestion)
        answered.add((suggestion["id"], "accepted"))
        editor.reload(editor.text.replace("print(", "log.info("))
        editor.save()


async def test_no_answered_outcome_is_lost_and_nobody_finds_the_store_locked(
    new_editor, model, tacit, home, write, observations
):
    model.writes = lambda _: "    print(items)"
    write("shop.py", "def total(items):\n    return sum(items)\n")
    answered, told, commands = set(), [], []

    async def window(place):
        for life in range(LIVES):
            dice, enough = random.Random(f"{place} {life}"), asyncio.Event()
            editor, pause = await new_editor().start(), dice.uniform(0, 0.4)
            working = asyncio.create_task(work(editor, f"w{place}_{life}", dice, answered, enough))
            working.add_done_callback(lambda _, enough=enough: enough.set())
            await enough.wait()
            await asyncio.wait([working], timeout=pause)
            editor.process.kill()
            await editor.process.wait()
            assert not working.done(), working.exception()
            working.cancel()
            told.extend(each for each in editor.messages() if "Learned" not in each)

    windows = asyncio.gather(*map(window, range(8)))
    while len(commands) < len(BESIDE) or (LIVES > 1 and not windows.done()):
        words = BESIDE[len(commands) % len(BESIDE)].split()
        commands.append(await asyncio.to_thread(tacit, *words))
    await windows

    stored = {(each["suggestion"], each["kind"]) for each in observations()}
    logged = [json.loads(line) for line in (home / "logs/lsp.jsonl").read_text().splitlines()]
    print(f"{8 * LIVES} kills, {len(answered)} answered, {len(commands)} commands")
    assert {kind for _, kind in answered} == {"suggested", "accepted", "rejected"}
    assert answered <= stored
    assert told == []
    assert [(each.args, each.stderr) for each in commands if each.returncode] == []
    assert [each for each in logged if each["level"] == "error" or "lost" in each["event"]] == []
    assert not [*home.rglob("*damaged*")]
    assert "-> log.info(" in tacit("lessons").stdout


def test_after_one_wait_in_vain_writes_give_up_soon_until_one_succeeds(tmp_path, monkeypatch):
    file, told = tmp_path / "memory.db", []

    def record(patience):
        monkeypatch.setattr(database, "PATIENCE_SECONDS", patience)
        with closing(Store(file, told.append)) as store:
            return store.record(["path:x"], [Observation(kind="accepted")])

    monkeypatch.setattr(database, "_IMPATIENCE_SECONDS", 0)
    assert record(patience=30)
    with closing(sqlite3.connect(file, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert not record(patience=0.05)
        started = time.monotonic()
        assert not record(patience=30)
        assert time.monotonic() - started < 15
        other.rollback()
        assert record(patience=30)

        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.3, other.rollback).start()
        assert record(patience=30)
    assert [each.code for each in told] == ["store_busy"] * 2
