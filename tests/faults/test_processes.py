"""However the server ends, what it started ends with it."""

import asyncio
import os
import shutil
import signal
from contextlib import suppress

import psutil
import pytest

from tests.extensions.test_hooks import hook
from tests.extensions.test_mcp import has_ended, small

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it uses signals and a POSIX shell")


async def until(condition, seconds=90):
    """Seldom, since each look reads every process on the machine."""
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.1)


def stubborn(seconds):
    """It ignores a polite signal, and has a child. Its number tells it from the others."""
    return f"trap '' TERM HUP INT; sleep {seconds} & sleep {seconds}"


def family_of(server):
    found = {}
    for each in server.children(recursive=True):
        with suppress(psutil.Error):
            found[each] = " ".join(each.cmdline())
    return found


@pytest.mark.parametrize("ending", ["pipe", "SIGTERM", "SIGKILL"])
async def test_no_process_outlives_the_server(
    new_editor, model, home, write, git, tmp_path, monkeypatch, ending
):
    home.mkdir()
    (home / "extensions.toml").write_text(
        small("--stubborn")
        + "start_timeout = 120\n"
        + hook("accept", stubborn(601), "timeout = 120")
    )
    slow, stall = tmp_path / "bin/git", tmp_path / "stall"
    slow.parent.mkdir()
    slow.write_text(
        f'#!/bin/sh\n[ -e {stall} ] && exec sleep 603\nexec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    monkeypatch.setenv("PATH", f"{slow.parent}:{os.environ['PATH']}")
    editor = await new_editor().start()
    server, editor.answer = psutil.Process(editor.process.pid), "Allow once"

    def runs(words):
        return until(lambda: any(each.endswith(words) for each in family_of(server).values()))

    editor.open("a.py", "$0a = 1\n$0")
    model.will_write("a = 2")
    await editor.accept(await editor.edit())
    model.will_call("run_command", command=stubborn(602))
    editor.chat("/agent wait").add_done_callback(asyncio.Future.exception)
    await asyncio.gather(runs("sleep 601"), runs("sleep 602"), runs("--stubborn"))
    for number in range(300):
        write(f"f{number}.py", f"x{number} = 1\n" * 5000)
    editor.save()
    await runs("index.reader")
    stall.touch()
    editor.chat("/commit").add_done_callback(asyncio.Future.exception)
    await runs("sleep 603")
    family = family_of(server)

    try:
        if ending == "pipe":
            editor.process.stdin.close()
        else:
            server.send_signal(getattr(signal, ending))
        await editor.process.wait()
        with suppress(TimeoutError):
            await until(lambda: all(has_ended(each.pid) for each in family), 20)

        assert [words for each, words in family.items() if not has_ended(each.pid)] == []
    finally:
        for each in family:
            with suppress(psutil.Error):
                each.kill()
