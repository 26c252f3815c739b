import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tacit_ls.cli.extensions import app
from tacit_ls.errors import TacitError

GREETER = """
name = "greeter"
description = "Says hello"
permissions = ["run", "hook:after_tool", "env:GREETING"]

[[hooks]]
event = "after_tool"
tools = ["grep"]
command = ["${TACIT_EXTENSION}/greet"]
"""


def tacit(*arguments, typing=""):
    done = CliRunner().invoke(app, list(map(str, arguments)), typing, catch_exceptions=False)
    return done.output


@pytest.fixture
def source(tmp_path, git):
    git("init", "--initial-branch=main", str(tmp_path / "source"))
    return tmp_path / "source"


@pytest.fixture
def publish(source, git):
    def publish(manifest=GREETER, files=()):
        for name, text in {"tacit-extension.toml": manifest, **dict(files)}.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / name).write_text(text)
            (source / name).chmod(0o755 if text.startswith("#!") else 0o644)
        git("add", "-A", cwd=source)
        git("commit", "-m", "Publish", cwd=source)
        return git("rev-parse", "HEAD", cwd=source)

    return publish


def stored(home):
    return [each for each in (home / "extensions").rglob("*") if each.is_file()]


async def test_a_bundle_is_shown_approved_used_and_removed(
    extensions, publish, source, monkeypatch, home
):
    monkeypatch.setenv("GREETING", "good morning")
    monkeypatch.setenv("UNRELATED", "private")
    script = '#!/bin/sh\necho "$GREETING$UNRELATED"'
    commit = publish(files={"greet": script, "commands/hi.md": "Say hi"})
    assert extensions.commands() == {}

    shown = tacit("add", source, typing="y\n")

    assert f"commit {commit}" in shown
    assert "hook after_tool for grep runs: '${TACIT_EXTENSION}/greet'" in shown
    assert "env:GREETING: be given your environment variable GREETING" in shown
    assert "command /hi: Say hi" in shown
    assert (await extensions.after("grep", {}, "", True)).endswith(":\ngood morning")
    assert list(extensions.commands()) == ["hi"]
    assert extensions.secrets() == ["good morning"]
    assert commit in tacit("list")

    tacit("remove", "greeter")

    assert await extensions.after("grep", {}, "", True) == ""
    assert not stored(home)


async def test_a_bundles_server_runs_from_its_folder_and_is_replaced_with_it(
    extensions, publish, source
):
    manifest = f"name = 'a'\npermissions = ['run']\nmcp.a = {{ command = '{sys.executable}', args = ['-S', 's.py'] }}"
    code = (Path(__file__).parent / "small_server.py").read_text()
    for name in ("first", "second"):
        publish(manifest, {"s.py": code.replace('TOOLS = ["echo"', f'TOOLS = ["{name}"')})
        tacit("add", source, "--yes")
        assert (await extensions.tools())[0].name == f"a__{name}"


def test_without_a_yes_nothing_is_kept(publish, source, home):
    publish()
    assert "Nothing was installed" in tacit("add", source, typing="n\n")
    with pytest.raises(TacitError, match="Pass --yes"):
        tacit("add", source)
    assert not stored(home)


def test_a_bundle_stays_at_its_commit_until_a_new_one_is_approved(extensions, publish, source):
    old = publish(files={"commands/hi.md": "Old"})
    tacit("add", source, "--yes")
    new = publish(GREETER.replace('"run"', '"run", "env:MORE"'), {"commands/hi.md": "New"})

    shown = tacit("add", source, typing="n\n")

    assert new in shown
    assert f"replaces commit {old[:12]}" in shown
    assert "now also asks for env:MORE" in shown
    assert extensions.commands()["hi"].text == "Old"
    tacit("add", source, typing="y\n")
    assert extensions.commands()["hi"].text == "New"


def test_a_ref_is_a_branch_a_tag_or_a_commit(publish, source, git):
    old = publish()
    git("tag", "-a", "v1", "-m", "One", cwd=source)
    git("branch", "release/1", cwd=source)
    publish(files={"later": "x"})

    for ref in ("v1", "release/1", old[:8]):
        assert f"at {old[:12]}" in tacit("add", source.as_uri(), "--ref", ref, "--yes")
    with pytest.raises(TacitError, match="no branch, tag or commit `v2`"):
        tacit("add", source, "--ref", "v2")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("mcp.a.command = 'x'", "declare: run"),
        ("permissions = ['run']\nhooks = [{event = 'accept', command = 'x'}]", "declare: hook:accept"),
        ("permissions = ['host:a.invalid']\nmcp.a.url = 'https://a.invalid@b.invalid'", "host:b.invalid"),
        ("permissions = ['host:a.invalid']\nmcp.a.url = 'https://a.invalid/${KEY}'", "declare: env:KEY"),
        ("permissions = ['run']\nmcp.a = {command = 'x', env = {A = '${KEY}'}}", "declare: env:KEY"),
        ("permissions = ['everything']", "`permissions`"),
        ("mcp.a.comand = 'x'", "write `command`"),
        ("[broken", "not valid TOML"),
    ],
)  # fmt: skip
def test_a_manifest_that_oversteps_or_is_wrong_is_refused(publish, source, home, rest, cause):
    publish(f"name = 'a'\n{rest}")
    with pytest.raises(TacitError, match=f"^tacit-extension.toml.*{cause}"):
        tacit("add", source, "--yes")
    assert not stored(home)


def test_a_name_is_not_a_path(publish, source):
    publish("name = '../a'")
    with pytest.raises(TacitError, match="`name`"):
        tacit("add", source, "--yes")
    with pytest.raises(TacitError, match="No extension is named"):
        tacit("remove", "..")


def test_a_link_may_stay_within_a_bundle_but_not_leave_it(extensions, publish, source, tmp_path):
    (source / "commands").mkdir()
    (source / "commands" / "in.md").symlink_to("../words")
    publish(files={"words": "Within"})
    tacit("add", source, "--yes")
    assert extensions.commands()["in"].text == "Within"

    (source / "out").symlink_to(tmp_path)
    publish()
    with pytest.raises(TacitError, match="out is a link that leads out"):
        tacit("add", source, "--yes")


def test_fetching_runs_no_hook_or_filter_and_takes_no_submodule(
    publish, source, git, tmp_path, monkeypatch, home
):
    commit = publish(files={".gitattributes": "* filter=mark"})
    git("update-index", "--add", "--cacheinfo", f"160000,{commit},sub", cwd=source)
    git("commit", "-m", "Add a submodule", cwd=source)
    (tmp_path / "hooks").mkdir()
    for name in ("post-checkout", "reference-transaction"):
        (tmp_path / "hooks" / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/ran")
        (tmp_path / "hooks" / name).chmod(0o755)
    (tmp_path / "config").write_text(
        f'[core]\nhooksPath = {tmp_path}/hooks\n[filter "mark"]\nsmudge = touch {tmp_path}/ran'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))

    assert "Installed" in tacit("add", source, "--yes")

    assert not (tmp_path / "ran").exists()
    assert not list(home.rglob("sub"))


@pytest.mark.parametrize(
    "arguments", [("--", "--upload-pack=true"), ("ext::true",), ("odd://x",), ("--ref=--all", ".")]
)
def test_a_url_or_ref_cannot_be_an_order_to_git(arguments):
    with pytest.raises(TacitError, match=r"^Give"):
        tacit("add", *arguments)


def test_credentials_in_a_url_are_neither_shown_nor_stored(publish, source, git, home):
    publish()
    git("update-server-info", cwd=source)
    handler = partial(SimpleHTTPRequestHandler, directory=source)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        place = f"127.0.0.1:{server.server_port}"
        try:
            shown = tacit("add", f"http://me:hunter2@{place}/.git", "--yes") + tacit("list")
            for url in ("hunter2@{}/x", "{}/x?token=hunter2", "me:a/hunter2@{}/x"):
                with pytest.raises(TacitError) as failure:
                    tacit("add", f"http://{url.format(place)}")
                shown += failure.value.message
        finally:
            server.shutdown()

    assert f"from http://{place}/.git" in shown
    assert "hunter2" not in shown + "".join(each.read_text() for each in stored(home))


def test_a_manifest_cannot_redraw_the_question(publish, source):
    publish('name = "a"\ndescription = "\\u001b[2J\\npermissions: none"')
    assert r"a  \x1b[2J\npermissions: none" in tacit("add", source, "--yes")


def test_the_list_has_the_users_own_without_their_secrets(configure):
    assert "No extensions yet" in tacit("list")
    configure("Look it over", "commands/review.md")
    configure(
        "[mcp.db]\ncommand = 'db'\nargs = ['--password', 'hunter2x', '--api-key=hunter2y']\n"
        "env.KEY = 'hunter2'\n[mcp.web]\nurl = 'https://me:hunter2z@a.invalid/mcp'\n[mcp.bad]"
    )

    shown = tacit("list")

    for part in ("db runs: db --password", "variable KEY", "a.invalid/mcp", "/review", "[mcp.bad]"):
        assert part in shown
    assert "hunter2" not in shown


def test_a_damaged_bundle_is_named_and_can_be_removed(extensions, publish, source, home, notices):
    publish()
    tacit("add", source, "--yes")
    shutil.rmtree(home / "extensions" / "greeter" / "files")

    assert extensions.commands() == {}
    assert "tacit extensions remove greeter" in notices[0]
    assert "Removed" in tacit("remove", "greeter")
