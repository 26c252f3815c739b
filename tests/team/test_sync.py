import asyncio
import socket
import time
from functools import partial

import pytest

from tacit_ls.assistant.health.doctor import examine
from tacit_ls.assistant.lessons.archive import import_lines
from tacit_ls.memory.exchange import to_line
from tacit_ls.memory.observation import Observation
from tests.support.editor import Editor, Refused
from tests.support.servers import NodeProcess
from tests.support.user import User

REMOTE = "git@git.example.com:acme/shop.git"


@pytest.fixture
def run(tacit, git):
    """Beside the event loop, on which the node answers."""
    git("remote", "add", "origin", REMOTE)
    return partial(asyncio.to_thread, tacit)


async def test_a_lesson_learned_in_one_editor_changes_a_suggestion_in_another(
    model, new_editor, run, git, tmp_path, forks, monkeypatch
):
    keys = {
        name: (await run("keys", "create", name, "--scope", scopes)).stdout.strip()
        for name, scopes in (("ann", "models,lessons,maintain"), ("bob", "models,lessons"))
    }
    server = NodeProcess().start()

    def become(name):
        monkeypatch.setenv("TACIT_HOME", str(tmp_path / name))
        monkeypatch.setenv("TACIT_API_KEY", keys[name])

    try:
        monkeypatch.setenv("TACIT_MODEL_URL", server.url)
        monkeypatch.setenv("TACIT_TEAM", "true")
        become("ann")
        ann = User(await new_editor().start(), model)
        id = (await ann.teaches_logging())["id"]
        shared = (await ann.editor.command("tacit.lessons", action="share", id=id, team=True))[
            "shared"
        ]
        assert "print(user.name)" in (await run("team", "show", shared["id"])).stdout
        assert "active" in (await run("team", "approve", shared["id"])).stdout

        become("bob")
        git("init", clone := tmp_path / "clone")
        git("remote", "add", "origin", "https://git.example.com/acme/shop", cwd=clone)
        bob = User(await Editor(clone, forks).start(), model)
        assert [each["origin"] for each in await bob.rewrites()] == ["team"]
        assert await bob.gets("print(config)") == "log.info(config)"
        await bob.editor.stop()
    finally:
        server.stop()

    settings = {"team_url": server.url, "model_url": model.url}
    bob = User(await Editor(clone, forks).start(settings=settings), model)
    try:
        assert await bob.gets("print(len(items))") == "log.info(len(items))"
        [lesson] = await bob.rewrites()
        with pytest.raises(Refused, match=r"was not shared.*did not answer"):
            await bob.editor.lessons("share", id=lesson["id"], team=True)
        await bob.editor.lessons("mute", id=lesson["id"])
        assert await bob.gets("print(user)") == "print(user)"
    finally:
        await bob.editor.stop()


async def test_a_team_note_is_in_the_prompt_until_it_is_retired(node, model, new_editor, run):
    boss = node.client("boss", scopes=["admin"])
    note = {"repository": REMOTE, "lesson": {"note": "Amounts are in cents."}}
    id = (await boss.post("/v1/lessons", json=note)).json()["id"]
    await boss.post(f"/v1/lessons/{id}/approve")
    settings = {"team_url": node.url, "team_api_key": node.key("bob")}
    bob = User(await new_editor().start(settings=settings), model)

    assert len(await bob.editor.lessons()) == 1
    await bob.ask("print(items)")
    assert "Amounts are in cents." in str(model.requests[-1])

    await boss.post(f"/v1/lessons/{id}/retire")
    assert await bob.editor.lessons() == []
    await bob.ask("print(items)")
    assert "cents" not in str(model.requests[-1])


async def test_a_team_rewrite_that_is_undone_twice_stops_for_that_member_alone(
    node, model, new_editor, run
):
    boss, ids = node.client("boss", scopes=["admin"]), []
    for before, after in (("print($A)", "log.info($A)"), ("dump($A)", "save($A)")):
        rule = {"language": "python", "before": before, "after": after}
        shared = await boss.post("/v1/lessons", json={"repository": REMOTE, "lesson": rule})
        ids.append(shared.json()["id"])
        await boss.post(f"/v1/lessons/{ids[-1]}/approve")
    settings = {"team_url": node.url, "team_api_key": node.key("bob")}
    bob = User(await new_editor().start(settings=settings), model)
    assert len(await bob.rewrites()) == 2

    await bob.keeps("dump(1)")
    await bob.corrects("print(1)", "print(1)")
    assert await bob.gets("print(1)\nprint(2)") == "print(1)\nlog.info(2)"
    await bob.corrects("print(3)", "print(3)")
    assert await bob.gets("print(4)\ndump(4)") == "print(4)\nsave(4)"
    assert (await boss.get(f"/v1/lessons/{ids[0]}")).json()["state"] == "active"

    await boss.post(f"/v1/lessons/{ids[1]}/retire")
    assert [(each["origin"], each["state"]) for each in await bob.rewrites()] == [
        ("team", "retired")
    ]
    assert await bob.gets("dump(5)") == "dump(5)"


async def test_doctor_says_how_a_member_stands_with_the_team(
    node, model, run, project, monkeypatch
):
    async def said(key):
        monkeypatch.setenv("TACIT_TEAM_API_KEY", key)
        found = [each async for each in examine(project) if each.topic == "Team"]
        return [each.level for each in found], " ".join(each.text for each in found)

    monkeypatch.setenv("TACIT_SANDBOX", "none")
    monkeypatch.setenv("TACIT_TEAM_URL", node.url)
    levels, text = await said(key := node.key("bob"))
    assert levels == ["ok", "note"]
    assert "bob's, with the scopes" in text

    await run("lessons")
    assert (await said(key))[0] == ["ok", "ok"]

    levels, text = await said(node.key("bob", scopes=["models"]))
    assert (levels, "lacks the scope `lessons`" in text) == (["ok", "problem", "note"], True)
    assert (await said("tacit_made_up"))[0] == ["problem", "note"]


async def test_a_plain_model_server_is_told_nothing(model, run):
    id = (await run("lessons", "add", "Use pytest.")).stdout.split()[0]
    assert model.paths == []

    done = await run("lessons", "share", id, "--team")

    assert (done.returncode, "not a team server" in done.stderr) == (1, True)
    assert model.paths == ["/v1/models"]


async def test_a_silent_team_server_holds_no_request_up(model, new_editor, run):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {"team_url": f"127.0.0.1:{silent.getsockname()[1]}"}
        user, started = User(await new_editor().start(settings=settings), model), time.monotonic()
        assert await user.gets("print(items)") == "print(items)"
        assert time.monotonic() - started < 30  # The request to it times out after 60.


async def test_observations_are_uploaded_by_choice_and_forgotten_there_too(
    node, run, project, monkeypatch
):
    ann = node.client("ann")
    monkeypatch.setenv("TACIT_TEAM_URL", node.url)
    monkeypatch.setenv("TACIT_TEAM_API_KEY", node.key("ann"))
    seen = {"kind": "rejected", "suggestion": "s1", "reason": "Quokka, ask ann@acme.com"}
    lines = [seen, seen | {"suggestion": "s2", "reason": "No."}]
    import_lines(project, "\n".join(to_line(Observation(**each)) for each in lines).encode())

    def on_the_server():
        return b"".join(each.read_bytes() for each in node.team.home.data.glob("team.db*"))

    async def rejected():
        return sum(each["rejected"] for each in (await ann.get("/v1/acceptance")).json())

    await run("lessons")
    assert await rejected() == 0

    monkeypatch.setenv("TACIT_TEAM_OBSERVATIONS", "true")
    await run("lessons")
    assert await rejected() == 2
    assert b"Quokka, ask [email]" in on_the_server()

    monkeypatch.delenv("TACIT_TEAM_OBSERVATIONS")
    await run("memory", "forget", "quokka", "--yes")
    assert await rejected() == 1
    assert b"Quokka" not in on_the_server()
