import asyncio
import json
import subprocess
import sys

import pytest

from tests.support.editor import VS_CODE, Refused
from tests.support.profiles import PLAIN_CLIENTS


@pytest.fixture
def forks():
    """Here each server starts from nothing, and is asked things while it is still importing."""


async def test_the_server_says_what_it_offers(editor):
    assert editor.capabilities["experimental"] == {"tacit": {"protocol": 1}}
    assert editor.capabilities["textDocumentSync"]["change"] == 2
    names = "edit apply accept reject chat lessons status send stop repeat tasks answer"
    assert editor.capabilities["executeCommandProvider"]["commands"] == [
        f"tacit.{n}" for n in names.split()
    ]


def test_nothing_heavy_is_imported_before_initialize():
    script = "import sys, tacit_ls.cli, tacit_ls.lsp.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    heavy = {"httpx", "pydantic", "sqlalchemy", "tree_sitter", "git", "typer", "rich", "torch"}
    assert "pygls" in loaded
    assert not loaded & heavy


@pytest.mark.parametrize("client", PLAIN_CLIENTS)
async def test_every_request_gets_exactly_one_reply(new_editor, client):
    editor = new_editor()
    await editor.spawn()
    start = PLAIN_CLIENTS[client] | {"processId": None, "rootUri": None}

    async def failure(request):
        with pytest.raises(Refused) as refusal:
            await request
        return refusal.value

    assert (await failure(editor.command("tacit.status"))).number == -32002
    await editor.request("initialize", start)
    assert (await failure(editor.request("initialize", start))).number == -32600
    assert (await failure(editor.request("textDocument/hover", {}))).number == -32601
    assert (await failure(editor.request("textDocument/codeAction", {"range": 1}))).number == -32602
    assert (await failure(editor.request("workspace/executeCommand", None))).number == -32602
    assert (await failure(editor.command("tacit.dance"))).code == "unknown_command"
    assert (await failure(editor.command("tacit.accept", id="nope"))).code == "unknown_suggestion"
    assert "`range.start`" in (await failure(editor.command("tacit.edit", range={}))).message
    two = {"command": "tacit.edit", "arguments": [1, 2]}
    assert (await failure(editor.request("workspace/executeCommand", two))).code == "bad_request"
    editor.send_raw(b"{not json")
    editor.notify("textDocument/didChange", {"nonsense": True})
    assert "index" in await editor.command("tacit.status", jsonrpc="an unknown field")
    assert await editor.request("shutdown", None) is None
    assert (await failure(editor.command("tacit.status"))).number == -32600
    editor.notify("exit", None)

    assert await editor.process.wait() == 0
    ids = [each["id"] for each in editor.received if "method" not in each]
    assert sorted(filter(None, ids)) == list(range(1, 14))
    assert ids.count(None) == 1


async def test_closing_its_input_ends_the_server_even_in_mid_reply(editor, model):
    editor.open("a.py", "$0a = 1\n$0")
    model.will_pause_while_writing("a = 2")
    editor.edit(token="t").add_done_callback(asyncio.Future.exception)
    await editor.until(lambda: editor.sent("tacit/delta"))

    editor.process.stdin.close()

    assert await editor.process.wait() == 0
    assert await asyncio.to_thread(model.hung_up.wait, 30)


async def test_closing_its_input_ends_the_server_even_in_mid_job(any_plain, model):
    any_plain.open("a.py", "$0a = 1\n$0")
    model.will_pause_while_writing("a = 2")
    await any_plain.edit(token="t")
    await any_plain.until(lambda: any_plain.sent("tacit/delta"))

    any_plain.process.stdin.close()

    assert await any_plain.process.wait() == 0
    assert await asyncio.to_thread(model.hung_up.wait, 30)


async def test_the_server_exits_with_the_editors_process(new_editor):
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    editor = await new_editor().start(processId=parent.pid)

    parent.communicate(b"\n")

    assert await editor.process.wait() == 1


@pytest.mark.parametrize("how", ["request", "progress bar"])
async def test_cancelling_hangs_up_on_the_model(editor, model, observations, how):
    editor.open("a.py", "$0a = 1\n$0")
    model.will_pause_while_writing("a = 2")
    request = editor.edit(token="t")
    await editor.until(lambda: editor.sent("tacit/delta") and editor.sent("$/progress"))

    if how == "request":
        editor.notify("$/cancelRequest", {"id": request.id})
    else:
        editor.notify(
            "window/workDoneProgress/cancel", {"token": editor.sent("$/progress")[0]["token"]}
        )

    with pytest.raises(Refused) as refusal:
        await request
    assert refusal.value.number == -32800
    assert await asyncio.to_thread(model.hung_up.wait, 30)
    assert editor.sent("$/progress")[-1]["value"] == {"kind": "end"}
    assert observations() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_are_counted_as_the_editor_counts(new_editor, model, encoding):
    editor = await new_editor().start(VS_CODE | {"general": {"positionEncodings": [encoding]}})
    editor.open("a.py", 'A = "é😀\u2028"\r\n\f\r\nB = "😀中" + "?"\r\n')
    editor.replace('中"', '中文"')
    editor.select('"?"')
    model.will_write('B = "😀中文" + "!"')

    suggestion = await editor.edit()
    await editor.accept(suggestion)

    assert editor.capabilities["positionEncoding"] == encoding
    assert editor.text == 'A = "é😀\u2028"\r\n\f\r\nB = "😀中文" + "!"\r\n'
    assert [each["newText"] for each in suggestion["edit"]["documentChanges"][0]["edits"]] == ["!"]


async def test_each_folder_has_its_own_rules_and_memory(
    new_editor, model, project, write, observations
):
    write("one/AGENTS.md", "Rule of one.")
    write("two/AGENTS.md", "Rule of two.")
    editor = await new_editor().start(folders=[project / "one"])
    added = [{"uri": (project / "two").as_uri(), "name": "two"}]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
    editor.open("two/deep/a.py", "$0a = 1\n$0")
    model.will_write("a = 2")

    await editor.accept(await editor.edit())

    assert "Rule of two." in model.prompt
    assert "Rule of one." not in model.prompt
    assert [each["path"] for each in observations(project / "two")] == ["deep/a.py"] * 2
    assert observations(project / "one") == []


async def test_no_folder_and_no_capabilities_and_odd_names(new_editor, model, project):
    editor = await new_editor().start(capabilities={}, folders=[])
    for uri in ["untitled:Untitled-1", f"{project.as_uri()}/a%20b%23%25.py", "file:///c%3A/x/a.py"]:
        editor.open(uri, "def f():\n    return $01\n", language="python")
        model.will_write("def f():\n    return 2")

        suggestion = await editor.edit()
        await editor.accept(suggestion)

        assert [*suggestion["edit"]["changes"]] == [uri]
        assert editor.text == "def f():\n    return 2\n"
    assert editor.sent("$/progress") == []


async def test_half_a_surrogate_pair_breaks_nothing(editor, model, observations):
    editor.open("a.js", 'const a = "\ud83d";\n$0const b = 1;\n$0')
    model.will_write("const b = 2;")

    await editor.accept(await editor.edit())

    assert editor.text == 'const a = "\ud83d";\nconst b = 2;\n'
    assert len(observations()) == 2


async def test_status_tells_the_model_or_what_is_wrong(editor, model, write, git):
    for name in ("a.py", "b.go", "build/c.py", "notes.txt"):
        write(name, "")
    write(".gitignore", "build/\n")

    status = await editor.command("tacit.status")
    assert (status["model"], status["window"], status["problem"]) == ("scripted", 8000, None)
    assert status["index"] == {"state": "ready", "files": 2}

    model.key = "needed"
    assert (await editor.command("tacit.status"))["problem"]["code"] == "bad_key"


async def test_logs_are_json_with_a_trace_and_no_code(editor, model, home, observations):
    editor.open("a.py", "$0very_own_name = 1\n$0")
    model.will_write("very_own_name = 2")
    await editor.accept(await editor.edit("very own words"))
    editor.notify("textDocument/didOpen", {"textDocument": {"text": "very_own_name"}})
    await editor.command("tacit.status")

    log = (home / "logs" / "lsp.jsonl").read_text()

    traced = [
        each["event"]
        for each in map(json.loads, log.splitlines())
        if each["trace"] == observations()[0]["trace"]
    ]
    assert traced == [
        "lessons.recall",
        "model.reply",
        "lessons.rewriting",
        "observation",
        "command",
    ]
    assert "very" not in log
