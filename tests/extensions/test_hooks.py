import json
from pathlib import Path

import pytest

from tacit_ls.errors import TacitError


def hook(event, command, more=""):
    return f"[[hooks]]\nevent = '{event}'\ncommand = {json.dumps(command)}\n{more}\n"


async def test_with_nothing_configured_nothing_happens(extensions, notices, home):
    await extensions.before("grep", {})
    await extensions.accepted(["a.py"])

    assert await extensions.after("grep", {}, "found", True) == "found"
    assert (await extensions.tools(), extensions.commands(), extensions.secrets()) == ([], {}, [])
    assert not notices
    assert not home.exists()


async def test_a_failing_hook_blocks_the_tools_that_it_names(extensions, configure):
    configure(hook("before_tool", "echo Not on Fridays.; exit 2", "tools = ['*_file']"))

    await extensions.before("grep", {})
    with pytest.raises(TacitError, match=r"(?s)write_file was blocked.*code 2.*Not on Fridays"):
        await extensions.before("write_file", {})


@pytest.mark.parametrize(
    ("command", "more", "said"),
    [
        ("sleep 30", "timeout = 0.05", "stopped after 0.05 s"),
        (["no-such-program"], "", "not found"),
        (["echo", "${NOT_SET_ANYWHERE}"], "", "NOT_SET_ANYWHERE is not set"),
    ],
)
async def test_a_hook_that_gives_no_verdict_blocks_too(extensions, configure, command, more, said):
    configure(hook("before_tool", command, more))
    with pytest.raises(TacitError, match=said):
        await extensions.before("grep", {})


async def test_a_hook_gets_the_event_as_data(extensions, configure, project):
    configure(
        hook("before_tool", 'cat >input; cp "$TACIT_EVENT" copy; printf %s "$TACIT_EVENT" >at')
    )
    arguments = {"command": "'; touch one; $(touch two) é"}

    await extensions.before("run_command", arguments)

    assert {each.name for each in project.iterdir()} == {"input", "copy", "at"}
    assert (project / "input").read_text() == (project / "copy").read_text()
    assert json.loads((project / "input").read_text()) == {
        "event": "before_tool",
        "workspace": str(project),
        "tool": "run_command",
        "arguments": arguments,
    }
    assert not Path((project / "at").read_text()).parent.exists()


async def test_what_hooks_print_after_a_tool_joins_its_result(extensions, configure):
    file = configure(
        hook("after_tool", ["grep", "-o", '"ok": false'])
        + hook("after_tool", "true")
        + hook("after_tool", "echo Lint failed.; exit 1")
    )

    assert await extensions.after("grep", {}, "Bad pattern.", False) == (
        'Bad pattern.\n\nThe user\'s hook says:\n"ok": false\n\n'
        f"The after_tool hook in {file} failed with exit code 1.\nLint failed."
    )


async def test_a_failing_accept_hook_is_a_notice_and_the_next_runs(
    extensions, configure, notices, project
):
    configure(hook("accept", "echo No formatter.; exit 1") + hook("accept", "cat >seen"))

    await extensions.accepted(["src/a b.py"])

    assert json.loads((project / "seen").read_text())["files"] == ["src/a b.py"]
    assert notices[0].endswith("No formatter.")


async def test_a_repository_gives_no_hook_or_server(extensions, write, project, notices):
    write(".tacit/extensions.toml", hook("accept", "touch ran") + "[mcp.a]\ncommand = 'true'")

    extensions.commands()
    await extensions.accepted([])

    assert await extensions.tools() == []
    assert not (project / "ran").exists()
    assert "a repository may not" in notices[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_saved_on_windows_works(extensions, configure, encoding):
    text = "[[hooks]]\r\nevent = 'after_tool'\r\ncommand = '''\r\necho é\r\necho b'''\r\n"
    configure(text, encoding=encoding)
    assert (await extensions.after("grep", {}, "", True)).endswith("é\nb")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("[mcp.a]\ncomand = 'x'", "[mcp.a] cannot be used: there is no `comand`; write `command`"),
        ("[mcp.a]\nargs = []", "either `command` or `url`"),
        ("[mcp.a]\ncommand = 'x'\nargs = 'hunter2'", "`args`: it must be a list"),
        ("[mcp.a]\ncommand = 'x'\nenv = { A = ['hunter2'] }", "`env`"),
        ("[mcp.a]\nurl = 'hunter2'", "must start with http"),
        ("[mcp.'a b']\ncommand = 'x'", "name it with"),
        ("[mcp]\ncommand = 'hunter2'", "must be a table"),
        ("[mpc.a]\ncommand = 'x'", "write `mcp`"),
        (hook("before", "x"), "hook 2 cannot be used: `event`"),
        (hook("accept", ""), "`command` is empty"),
        (hook("accept", "x", "origin = 'x'"), "there is no `origin`"),
    ],
)
async def test_a_mistake_is_named_once_and_the_rest_works(
    extensions, configure, notices, mistake, cause
):
    file = configure(hook("after_tool", "echo fine") + mistake)

    assert await extensions.tools() == []
    assert (await extensions.after("grep", {}, "", True)).endswith("fine")
    (notice,) = notices
    assert notice.startswith(str(file))
    assert cause in notice
    assert "hunter2" not in notice


async def test_a_broken_file_is_used_as_soon_as_it_is_mended(extensions, configure, notices):
    file = configure("[[hooks]\n")
    assert await extensions.after("grep", {}, "", True) == ""
    assert notices[0].startswith(f"{file} is not valid TOML")
    assert "line 1" in notices[0]

    configure(hook("after_tool", "echo fine"))
    assert (await extensions.after("grep", {}, "", True)).endswith("fine")
