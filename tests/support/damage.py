"""Ways in which a SQLite file gets damaged, and a day's work that must go on regardless."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.completing import complete, take

PAGE = 4096


def garbage(file):
    file.write_bytes(b"not a database, and long enough to have a header" * 99)


def empty(file):
    file.write_bytes(b"")


def truncated(file):
    file.write_bytes(file.read_bytes()[: 3 * PAGE + 100])


def one_page(file):
    """Of an index, which opening and most reading never touch."""
    with closing(sqlite3.connect(file)) as database:
        [[page]] = database.execute("SELECT max(rootpage) FROM sqlite_master WHERE type = 'index'")
    content = bytearray(file.read_bytes())
    content[(page - 1) * PAGE : page * PAGE] = b"\xa5" * PAGE
    file.write_bytes(content)


def bad_wal(file):
    Path(f"{file}-wal").write_bytes(b"not a WAL" * 999)


def one_page_under_a_wal(file):
    """As a killed window leaves it. SQLite would write the WAL into the file as it closes."""
    shutil.copy(file, live := file.with_name("live"))
    with closing(sqlite3.connect(live, isolation_level=None)) as database:
        database.execute("PRAGMA user_version = 7")
        one_page(file)
        shutil.copy(f"{live}-wal", f"{file}-wal")
    live.unlink()


EVERY_WAY = (garbage, empty, truncated, one_page, bad_wal, one_page_under_a_wal)


def bytes_of(file):
    wal = Path(f"{file}-wal")
    return file.read_bytes(), wal.read_bytes() if wal.exists() else b""


async def goes_on_working(user):
    """Edits, a rejection, a completion, a chat and a task, none of which carries a warning."""
    editor, model = user.editor, user.model
    await user.corrects("send(items)", "send(items, user)")
    assert "send(items, user)" in editor.text
    assert (await editor.reject(await user.ask("send(user)")))["warnings"] == []

    editor.open("typed.py", "def size(items):\n    $0\n")
    model.will_reply("return len(items)")
    take(editor, await complete(editor, invoked=True))
    model.will_reply("It counts.")
    assert (await editor.chat("What does this do?"))["reply"] == "It counts."

    model.will_call("write_file", path=(name := f"made{len(model.requests)}.py"), content="a = 1\n")
    model.will_reply("Done.")
    done = await editor.chat("/agent make a file")
    assert (await editor.accept(done["suggestion"]))["warnings"] == []
    assert editor.text_of(name) == "a = 1\n"
    await editor.command("tacit.status")
