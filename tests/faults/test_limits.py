"""Past a limit comes a refusal that names it, and the server goes on. Both are held to a cap."""

import asyncio
import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tacit_ls import limits
from tests.support import completing
from tests.support.editor import Refused

TASK = "def task(items):\n    $0pass$0\n"
CPU_SECONDS, DATA_BYTES = 20, 700_000_000
PAST_A_LIMIT = {
    "line_too_long": ("DATA = [" + "1," * 2_000_000 + "]\n", "100,000"),
    "too_deep": ("DATA = " + "[\n" * 100_000 + "]\n" * 100_000, "1,000"),
}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps another process.")


def cap(pid):
    psutil.Process(pid).rlimit(psutil.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    psutil.Process(pid).rlimit(psutil.RLIMIT_DATA, (DATA_BYTES, DATA_BYTES))


@pytest.fixture
async def editor(editor, model):
    """After each test it must still serve."""
    cap(editor.process.pid)
    yield editor
    editor.open("after.py", TASK)
    model.scripts.clear()
    model.will_write("    return items")
    await editor.accept(await editor.edit())
    assert "return items" in editor.text


async def refusal(request):
    with pytest.raises(Refused) as refused:
        await request
    return refused.value


def test_the_page_states_the_limits_of_the_source():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    stated = re.findall(r"(?m)^\|[^|]+\| ([\d,]+)( MB)?[^|]*\|.*<!-- ([\w.]+)\.(\w+) --> \|$", page)

    for number, in_megabytes, module, name in stated:
        value = getattr(importlib.import_module(f"tacit_ls.{module}"), name)
        assert int(number.replace(",", "")) * (10**6 if in_megabytes else 1) == value, name
    assert {name for name in vars(limits) if name.isupper()} <= {name for *_, name in stated}


@pytest.mark.parametrize("code", PAST_A_LIMIT)
async def test_data_cannot_be_rewritten_but_the_code_beside_it_can(editor, model, code):
    data, limit = PAST_A_LIMIT[code]
    editor.open("data.py", TASK + data)
    model.will_write("    return items")
    suggestion = await editor.edit()
    editor.range = {"start": {"line": 2, "character": 0}, "end": {"line": 5000, "character": 0}}

    refused = await refusal(editor.edit())

    assert suggestion["target"]["newText"] == "    return items\n"
    assert (refused.code, len(model.requests)) == (code, 1)
    assert limit in refused.message


async def test_brackets_that_are_never_closed_do_not_hold_up_the_menu(editor):
    editor.open("data.py", TASK + "(" * 100_000)

    assert await editor.titles()


async def test_a_file_is_set_aside_for_as_long_as_a_huge_paste_is_in_it(editor, model):
    editor.open("a.py", TASK)
    for code in ("return 1", "return 2"):
        model.will_write(f"    {code}")
    kept, unwanted = await editor.edit(), await editor.edit()
    end = len(editor.text)

    editor.type(end, end, "#" * limits.FILE_BYTES)
    for request in (editor.edit(), editor.accept(kept)):
        refused = await refusal(request)
        assert (refused.code, "10 MB" in refused.message) == ("too_large", True)
    assert await editor.actions() == []
    assert (await editor.reject(unwanted))["state"] == "rejected"

    editor.type(end, len(editor.text), "# typed\n")
    await editor.accept(kept)
    assert editor.text == "def task(items):\n    return 1\n# typed\n"


async def test_after_a_change_too_large_to_read_no_stale_text_is_edited(editor, model, write):
    write("a.py", TASK.replace("$0", ""))
    editor.open("a.py", TASK)
    model.will_write("    return 1")
    suggestion = await editor.edit()
    change = {"contentChanges": [{"text": "HUGE"}], "textDocument": {"uri": editor.uri}}
    message = json.dumps({"params": change, "method": "textDocument/didChange"}).encode()

    editor.send_raw(message.replace(b"HUGE", b"x" * 100_000_000))

    assert (await refusal(editor.accept(suggestion))).code == "too_large"
    assert (await refusal(editor.edit())).code == "too_large"
    editor.close()
    editor.open("a.py", TASK)
    assert (await editor.accept(suggestion))["state"] == "accepted"


async def test_huge_words_are_refused_before_a_model_is_asked(editor, model):
    editor.open("a.py", TASK)
    words = "word " * 300_000

    for request in (
        editor.edit(words),
        editor.chat(words),
        editor.command("tacit.apply", uri=editor.uri, code=words),
    ):
        refused = await refusal(request)
        assert (refused.code, "1,000,000" in refused.message) == ("too_large", True)
    assert not model.paths


async def test_a_request_that_cannot_be_read_is_still_answered(editor):
    def depth(levels):
        return b"[" * levels + b"]" * levels

    cases = {1001: depth(250), 1002: depth(100_000), 1003: b'"%s"' % (b"x" * 65_000_000)}
    for id, value in cases.items():
        params = b'"params": {"command": "tacit.reject", "arguments": [{"id": 7, "x": %s}]}' % value
        fields = [b'"id": %d' % id, params, b'"method": "workspace/executeCommand"']
        editor.send_raw(b"{%s}" % b",".join(fields if id % 2 else fields[::-1]))

    def codes():
        return {
            each["id"]: each["error"]["data"]["code"] for each in editor.received if "error" in each
        }

    await editor.until(lambda: len(codes()) == 3)
    assert codes() == {1001: "too_deep", 1002: "too_deep", 1003: "too_large"}


async def test_fast_typing_is_no_flood(editor, model):
    completing.can_fill(model)
    editor.open("a.py", "total = $0\n")

    answers = await asyncio.gather(*(completing.ask(editor) for _ in range(300)))

    assert all("items" in each for each in answers)


def test_the_terminal_refuses_a_huge_file_without_reading_it(model, write):
    with (path := write("huge.py", "")).open("r+b") as file:
        file.truncate(DATA_BYTES)
    command = [sys.executable, "-m", "tacit_ls", "edit", path, "tidy", "--yes"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        cap(process.pid)
        said = " ".join(process.communicate()[1].split())

    assert (process.returncode, "is over 10 MB" in said) == (1, True)


@pytest.mark.parametrize("text", ["x" * 100_001, "[" * 1001])
def test_the_terminal_names_the_limit_and_changes_nothing(tacit, model, write, text):
    path = write("data.js", text)

    done = tacit("edit", path, "tidy", "--yes")

    assert (done.returncode, path.read_text()) == (1, text)
    assert f"{len(text) - 1:,}" in done.stderr
