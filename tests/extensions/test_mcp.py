import asyncio
import json
import re
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.tools.tool import Permission

SERVER = Path(__file__).parent / "small_server.py"


def small(*args, name="small"):
    return f"[mcp.{name}]\ncommand = '{sys.executable}'\nargs = {['-S', str(SERVER), *args]}\n"


async def find(extensions, name):
    return {each.name: each for each in await extensions.tools()}[name]


async def use(tool, **arguments):
    return await (await tool.run(None, arguments)).carry_out()


async def about(extensions):
    return json.loads(await use(await find(extensions, "small__about")))


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_servers_tool_asks_before_it_is_called(extensions, configure, notices, capfd):
    configure(small())
    echo = await find(extensions, "small__echo")
    assert (echo.group, echo.permission) == ("mcp:small", Permission.REACH)

    action = await echo.run(None, {"text": "héllo\u202e"})

    assert action.question == 'Call echo on the MCP server small, with {"text": "héllo\\u202e"}?'
    assert action.subject == "small__echo"
    assert await action.carry_out() == "héllo\u202e"
    assert await use(await find(extensions, "small__picture")) == "[image: not shown]"
    assert not notices
    assert "noise" not in "".join(capfd.readouterr())


async def test_failures_go_back_to_the_model(extensions, configure):
    configure(small())
    with pytest.raises(TacitError, match=r"`text` is missing. Call small__echo\(text\)"):
        await use(await find(extensions, "small__echo"))
    with pytest.raises(TacitError, match="half a character"):
        await use(await find(extensions, "small__echo"), text="\ud800")
    with pytest.raises(TacitError, match="No such row"):
        await use(await find(extensions, "small__refuse"))


async def test_every_tool_gets_a_name_of_its_own_that_model_servers_take(extensions, configure):
    configure(small())
    tools = await extensions.tools()

    assert all(re.fullmatch(r"[\w-]{1,64}", each.name, re.ASCII) for each in tools)
    assert [await use(each) for each in tools[-3:]] == ["a.b", "a_b", "long" * 20]
    assert len({each.name for each in tools}) == 9


async def test_a_server_gets_only_its_own_variables_and_starts_outside_the_repository(
    extensions, configure, monkeypatch, home, project
):
    monkeypatch.setenv("MINE", "s3cr3t-value")
    monkeypatch.setenv("UNRELATED", "private")
    configure(small() + "env = { TOKEN = '${MINE}', ROOT = '${TACIT_WORKSPACE}', DEBUG = 1 }")

    seen = await about(extensions)

    assert seen["env"].items() >= {"TOKEN": "s3cr3t-value", "ROOT": str(project)}.items()
    assert not {"MINE", "UNRELATED", "TACIT_HOME"} & seen["env"].keys()
    assert seen["folder"] == str(home)
    assert extensions.secrets() == ["s3cr3t-value"]


async def test_a_server_is_kept_until_it_dies_and_then_started_again(extensions, configure):
    configure(small())
    first, echo = (await about(extensions))["pid"], await find(extensions, "small__echo")
    assert (await about(extensions))["pid"] == first

    with pytest.raises(TacitError, match="Its program ended"):
        await use(await find(extensions, "small__die"))

    assert await use(echo, text="back") == "back"
    second = (await about(extensions))["pid"]
    psutil.Process(second).kill()
    assert (await about(extensions))["pid"] not in (first, second)


async def test_a_server_taken_out_of_the_file_is_stopped(extensions, configure):
    configure(small())
    pid = (await about(extensions))["pid"]

    configure("")

    assert await extensions.tools() == []
    assert has_ended(pid)


async def test_a_call_has_a_deadline(extensions, configure):
    configure(small() + "timeout = 0.05")
    with pytest.raises(TacitError, match=r"took over 0\.05 s"):
        await use(await find(extensions, "small__hang"))


async def test_a_cancelled_call_is_cancelled_on_the_server_too(extensions, configure, home):
    configure(small())
    pid = (await about(extensions))["pid"]
    calling = asyncio.create_task(use(await find(extensions, "small__hang")))
    await until((home / "hanging").exists)

    calling.cancel()

    await until((home / "cancelled").exists)
    assert (await about(extensions))["pid"] == pid


async def test_servers_that_fail_are_told_once_and_the_rest_work(extensions, configure, notices):
    file = configure(
        small()
        + "[mcp.absent]\ncommand = 'no-such-program --flag'\n"
        + "[mcp.brief]\ncommand = 'true'\n"
        + "[mcp.mute]\ncommand = 'sh'\nargs = ['-c', 'cat >/dev/null']\nstart_timeout = 0.1\n"
        + "[mcp.keyless]\ncommand = 'true'\nenv = { A = '${NOT_SET_ANYWHERE}' }\n"
    )

    for _ in range(2):
        assert {each.group for each in await extensions.tools()} == {"mcp:small"}

    reasons = ["in `args`", "program ended", "NOT_SET_ANYWHERE is not set", "did not answer"]
    for notice, reason in zip(sorted(notices), reasons, strict=True):
        assert str(file) in notice
        assert reason in notice


async def test_closing_ends_a_server_that_is_still_starting(extensions, configure, notices, home):
    configure("[mcp.slow]\ncommand = 'sh'\nargs = ['-c', 'echo $$ >a; mv a pid; cat >/dev/null']")
    listing = asyncio.create_task(extensions.tools())
    await until((home / "pid").exists)

    await extensions.close()

    assert await listing == []
    assert has_ended(int((home / "pid").read_text()))
    assert not notices


async def test_a_stubborn_server_does_not_outlive_a_killed_tacit(configure, project):
    configure(small("--stubborn"))
    script = """
import asyncio, pathlib
from tacit_ls.home import Home
from tacit_ls.text.buffers import Buffers
from tacit_ls.tools.extensions.extensions import Extensions
from tacit_ls.workspace.workspace import Workspace
async def main():
    extensions = Extensions(Home.find(), Workspace(pathlib.Path.cwd(), Buffers()), print)
    print(len(await extensions.tools()), flush=True)
    await asyncio.Event().wait()
asyncio.run(main())
"""
    tacit = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, cwd=project, stdout=asyncio.subprocess.PIPE
    )
    try:
        assert await tacit.stdout.readline() == b"9\n"
        children = psutil.Process(tacit.pid).children(recursive=True)
    finally:
        tacit.kill()
        await tacit.wait()

    assert children
    await until(lambda: all(has_ended(each.pid) for each in children))


@asynccontextmanager
async def over_http(port=0):
    """The SDK's own server, which lets in one token."""
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from starlette.responses import Response

    sums = MCPServer("sums")

    @sums.tool()
    def add(a: int, b: int) -> int:
        """Adds two numbers."""
        return a + b

    inner = sums.streamable_http_app()

    async def app(scope, receive, send):
        is_known = (b"authorization", b"Bearer open-sesame") in scope.get("headers", ())
        chosen = inner if is_known or scope["type"] != "http" else Response(status_code=401)
        await chosen(scope, receive, send)

    with socket.create_server(("127.0.0.1", port)) as listening:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        serving = asyncio.create_task(server.serve([listening]))
        await until(lambda: server.started)
        try:
            yield listening.getsockname()[1]
        finally:
            server.should_exit = True
            await serving


async def test_a_server_over_http_gets_its_headers_and_is_found_again_after_an_outage(
    extensions, configure, notices, monkeypatch
):
    monkeypatch.setenv("SUMS_KEY", "open-sesame")
    async with over_http() as port:
        url = f"url = 'http://127.0.0.1:{port}/mcp'\n"
        configure(
            f"[mcp.sums]\n{url}headers.Authorization = 'Bearer ${{SUMS_KEY}}'\n"
            f"[mcp.wrong]\n{url}headers.Authorization = 'Bearer not-the-key'\n"
        )
        (add,) = await extensions.tools()
        assert (add.name, add.description) == ("sums__add", "Adds two numbers.")
        assert await use(add, a=2, b=3) == "5"
        assert "HTTP status 401" in notices[0]
        assert {"open-sesame", "not-the-key"} <= set(extensions.secrets())

    with pytest.raises(TacitError, match="Check that it is running"):
        await use(add, a=1, b=1)

    async with over_http(port):
        assert await use(add, a=1, b=1) == "2"
        await extensions.close()
