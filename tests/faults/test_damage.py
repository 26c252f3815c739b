"""A damaged store, cache or shelf: editing goes on, the user hears once, and the file is kept."""

import sqlite3
from contextlib import closing

import pytest

from tacit_ls.assistant.health import checkup
from tacit_ls.assistant.lessons import archive
from tacit_ls.assistant.lessons.forgetting import Selection
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.memory import damage as checks
from tacit_ls.memory.code_cache import CodeCache
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.training.serving import open_shelf
from tacit_ls.workspace.repository import Repository
from tests.support import damage
from tests.support.completing import can_fill
from tests.support.damage import bytes_of, goes_on_working
from tests.support.history import logging_edits, worked
from tests.support.user import User

KEYS = ["path:x"]


@pytest.fixture
def store(home, project):
    worked(project, *logging_edits(range(3)))
    return home / "memory.db"


@pytest.fixture
def start(new_editor, model):
    can_fill(model)

    async def start(**options):
        return User(await new_editor().start(**options), model)

    return start


def rewrites(project, told=None):
    with closing(archive.open_lessons(project, ([] if told is None else told).append)) as lessons:
        return [each.text for each in lessons.all() if each.kind == "rewrite"]


@pytest.mark.parametrize("harm", damage.EVERY_WAY)
def test_a_damaged_store_is_never_written_and_a_backup_takes_its_place(
    harm, store, project, observations
):
    before, (backup, _) = observations(), archive.back_up_store(None)
    harm(store)
    damaged, told = bytes_of(store), []

    with closing(Store(store, told.append)) as window:
        assert not window.record(KEYS, [Observation(kind="accepted")])
        assert [each.code for each in told] == ["store_damaged"]
        [finding] = checkup.examine_memory(Home.find(), Repository(project))
        assert (finding.level, finding.text) == ("problem", told[0].message)
        assert bytes_of(store) == damaged

        kept, _ = archive.restore_store(backup)

        assert window.record(KEYS, [Observation(kind="accepted")])
    assert (bytes_of(kept), observations()) == (damaged, before)


@pytest.mark.parametrize("harm", [damage.garbage, damage.empty, damage.truncated])
def test_nor_is_one_that_is_damaged_while_it_is_open(harm, store, project):
    worked(project, *logging_edits(range(3, 30)))  # More pages than the next write replaces.
    with closing(Store(store)) as window:
        window.append(KEYS, [Observation(kind="accepted")])
        harm(store)
        damaged = bytes_of(store)

        assert not window.record(KEYS, [Observation(kind="accepted")])
    assert bytes_of(store) == damaged


def test_a_store_too_large_to_check_is_left_alone_from_when_the_damage_is_met(store, monkeypatch):
    monkeypatch.setattr(checks, "_MOST_CHECKED_BYTES", 0)
    damage.one_page_under_a_wal(store)
    damaged = bytes_of(store)

    with closing(Store(store)) as window:
        assert not window.record(KEYS, [Observation(kind="accepted", suggestion="s")])
        with pytest.raises(TacitError, match="is damaged"):
            window.enrol(KEYS)

    assert bytes_of(store) == damaged


@pytest.mark.parametrize("harm", [damage.one_page, damage.one_page_under_a_wal])
def test_a_large_store_is_inspected_in_the_background(harm, store, monkeypatch):
    monkeypatch.setattr(checks, "_MOST_CHECKED_BYTES", 0)
    harm(store)
    damaged = bytes_of(store)

    with closing(Store(store)) as window:
        assert window.identify(KEYS) is None  # Reading this meets no damaged page.
        window._database._inspection.wait()

        with pytest.raises(TacitError, match="is damaged"):
            window.enrol(KEYS)
    assert bytes_of(store) == damaged


@pytest.mark.parametrize("change", ["details = '{'", "time = 'x'", "target = CAST(x'ff' AS TEXT)"])
def test_damage_within_a_row_is_named_too(change, store, observations):
    with closing(sqlite3.connect(store)) as database, database:
        database.execute(f"UPDATE observations SET {change} WHERE sequence = 2")

    with pytest.raises(TacitError, match="is damaged"):
        observations()


def test_a_wal_whose_store_was_moved_aside_is_kept(store, home):
    damage.one_page_under_a_wal(store)
    _, wal = bytes_of(store)
    store.rename(home / "aside")

    with closing(Store(store)) as window:
        assert window.record(KEYS, [Observation(kind="accepted")])

    assert [each.read_bytes() for each in (home / "backups").iterdir()] == [wal]


async def test_a_window_says_it_once_and_records_again_when_the_store_is_moved_aside(
    store, start, project, home, tmp_path, observations
):
    open_shelf(Home.find(), project).folder("ours")
    (home / "adapters/_changes").touch()
    damage.one_page(store)
    damaged = bytes_of(store)
    (other := tmp_path / "other").mkdir()
    user = await start(folders=[project, other])

    await goes_on_working(user)
    await user.keeps("send(1)", name="../other/a.py")

    [told] = user.editor.messages()
    assert f"{store} is damaged" in told
    assert "tacit memory restore" in told
    assert bytes_of(store) == damaged

    store.rename(home / "aside")
    await user.teaches_logging()
    assert await user.gets("print(config)") == "log.info(config)"
    assert (home / "aside").read_bytes() == damaged[0]


def test_the_terminal_edits_and_chats_and_other_commands_say_what_to_do(store, tacit, model, write):
    damage.truncated(store)
    damaged, file = bytes_of(store), write("a.py", "a = 1\n")
    model.will_write("a = 2")
    model.will_reply("Two.")
    model.will_reply("Hello.")

    for done in (
        tacit("edit", "a.py:1", "two", "--yes"),
        tacit("chat", "-f", "a.py", typing="What is a?\n/agent say hello\n"),
    ):
        assert (done.returncode, done.stderr.count("is damaged")) == (0, 1)
    for words in (
        "memory export",
        "memory backup",
        "memory rebuild",
        "memory forget -y",
        "lessons",
    ):
        done = tacit(*words.split())
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "is damaged" in done.stderr
    assert (file.read_text(), bytes_of(store)) == ("a = 2\n", damaged)


@pytest.mark.parametrize("harm", damage.EVERY_WAY)
def test_a_damaged_cache_of_lessons_is_kept_until_forgetting_and_made_again(
    harm, store, home, project
):
    before, told = rewrites(project), []
    [cache] = (home / "cache/lessons").glob("*.db")
    harm(cache)
    damaged = bytes_of(cache)
    assert [str(cache) in each.text for each in checkup.examine_caches(Home.find())] == [True]

    assert rewrites(project, told) == before != []

    [kept] = (home / "cache/lessons/damaged").glob("*.db")
    assert ([each.code for each in told], bytes_of(kept)) == (["cache_damaged"], damaged)
    with closing(archive.open_lessons(project)) as lessons:
        lessons.forget_observations(Selection("item_1"))
    assert not kept.parent.exists()


def test_damage_within_a_record_of_the_index_is_noticed(home, project):
    cache, told = CodeCache(home, project), []
    cache.keep(rows := [("a.py", "1", b"digest", b"what was read")])
    [file] = home.glob("*.db")
    file.write_bytes(damaged := file.read_bytes().replace(b"what was", b"what_was"))

    assert cache.rows() == []
    cache.keep(rows)
    cache.report_to(told.append)

    assert (cache.rows(), len(told)) == (rows, 1)
    assert [each.read_bytes() for each in home.glob("damaged/*.db")] == [damaged]


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("cache/lessons/*.db", "cache of lessons was damaged"),
        ("cache/index/*.db", "index of your code was damaged"),
        ("adapters/*/_shelf.json", "_shelf.json is damaged"),
    ],
)
async def test_lessons_still_act_when_something_else_is_damaged(
    pattern, said, store, start, home, project, write, tacit
):
    rewrites(project)
    write("shop.py", "def total(items):\n    return sum(items)\n")
    CodeCache(home / "cache/index", project).rows()
    open_shelf(Home.find(), project).folder("ours").with_name("_shelf.json").write_text("{}")
    (home / "adapters/_changes").touch()
    [file] = home.glob(pattern)
    damage.garbage(file)
    damaged, user = file.read_bytes(), await start()

    assert (await user.editor.command("tacit.status"))["index"]["files"] <= 1
    for name in ("user", "config"):
        assert await user.gets(f"print({name})") == f"log.info({name})"

    [told] = [each for each in user.editor.messages() if "Learned" not in each]
    assert said in told
    assert damaged in [each.read_bytes() for each in file.parent.rglob(f"*{file.name}")]
    assert str(file.parent) in tacit("doctor").stdout.partition("Settings")[2]
