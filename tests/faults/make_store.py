"""Makes this release's folder in `stores/`, by using it: `pytest tests/faults/make_store.py`."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tacit_ls import __version__
from tests.support.completing import can_fill, complete, take
from tests.support.user import User
from tests.team.conftest import new_node, node  # noqa: F401

REMOTE = "https://git.example.com/acme/shop.git"


async def test_make_it(node, new_editor, model, git, tacit, home, write, monkeypatch):  # noqa: F811
    folder = Path(__file__).with_name("stores") / __version__
    assert not folder.exists(), "A released store is never made again."
    git("remote", "add", "origin", REMOTE)
    offered = write(".tacit/lessons.toml", '[[lesson]]\nnote = "Amounts are in cents."\n')
    can_fill(model)
    key = node.key("ann", scopes=["models", "lessons", "maintain"])
    monkeypatch.setenv("TACIT_TEAM_URL", node.url)
    monkeypatch.setenv("TACIT_TEAM_API_KEY", key)
    monkeypatch.setenv("TACIT_TEAM_OBSERVATIONS", "true")
    editor = new_editor()
    editor.answer = "Allow"
    user = User(await editor.start(), model)

    rewrite = await user.teaches_logging()
    await user.keeps("print(config)")
    await editor.reject(await user.ask("eval(config)"), reason="Never use eval.")
    await editor.accept(await user.ask("send(user)"))
    editor.replace("    send(user)\n", "")
    editor.save()
    editor.open("typed.py", "def size(items):\n    $0\n")
    model.will_reply("return len(items)")
    take(editor, await complete(editor, invoked=True))
    model.will_call("write_file", "I will add it.", path="made.py", content="a = 1\n")
    model.will_reply("Done.")
    await editor.accept((await editor.chat("/agent make a file"))["suggestion"])
    await user.ask("send(items)")

    async def run(*arguments):
        done = await asyncio.to_thread(tacit, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    await editor.stop()
    muted = (await run("lessons", "add", "We use pytest.")).split()[0]
    await run("lessons", "mute", muted)
    await run("lessons", "mute", rewrite["id"], "--folder", "scripts")
    await run("lessons", "share", rewrite["id"], "--team", "--yes")
    [shared] = json.loads(await run("team", "lessons", "--json"))["lessons"]
    await run("team", "approve", shared["id"])
    await node.team.meter.save()
    monkeypatch.delenv("TACIT_TEAM_URL")

    folder.mkdir(parents=True)
    shutil.copy(offered, folder)
    (folder / "export.jsonl").write_text(await run("memory", "export"))
    shutil.copy((await run("memory", "backup")).strip(), folder / "memory.db")
    with closing(sqlite3.connect(home / "team.db")) as team:
        team.execute("VACUUM INTO ?", [str(folder / "team.db")])
    await run("team", "backup", folder / "team.jsonl.gz")
    lessons = json.loads(await run("lessons", "--json"))["lessons"]
    expected = {
        "remote": REMOTE,
        "lessons": [
            {name: each[name] for name in ("id", "kind", "state")}
            for each in lessons
            if each["kind"] != "example"
        ],
        "key": key,
        "team_lessons": [shared["id"]],
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
