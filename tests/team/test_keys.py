import subprocess
import time

import jwt
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.settings.server import load_server_settings


async def status(client):
    return (await client.get("/v1/models")).status_code


async def test_a_key_from_the_command_line_works_at_once_and_is_not_stored(node, tacit, home):
    made = tacit("keys", "create", "Ann", "--label", "laptop", "--days", "30")
    [secret] = made.stdout.splitlines()
    client = node.client(key=secret)

    assert await status(client) == 200
    # By another process: to open the file in this one would drop the node's locks on it.
    assert subprocess.run(["grep", "-r", secret[-40:], home]).returncode == 1
    id, name, *_, label = tacit("keys", "list").stdout.split()
    assert (name, label) == ("ann", "laptop")
    assert tacit("keys", "revoke", id).returncode == 0
    while (answer := await client.get("/v1/me")).status_code == 200:
        pass
    assert "revoked" in answer.json()["error"]["message"]
    assert "light, standard" in tacit("keys", "create", "bob", "--tier", "gold").stderr
    tacit("keys", "create", "bob", "--repository", "a.example/x, https://b.example/Y.git")
    assert node.team.people.keys()[-1].repositories == ("a.example/x", "b.example/y")
    assert (
        "itself" in tacit("serve", "--port", node.team.models.model_url.split(":")[2][:-3]).stderr
    )
    assert "'maintain'" in tacit("keys", "create", "bob", "--scope", "root").stderr


async def test_scopes_and_expiry(node):
    body = {"prompt": "a", "max_tokens": 9000}
    for scope, expected in [("lessons", 403), ("admin", 400)]:
        assert (
            await node.client(scopes=[scope]).post("/v1/completions", json=body)
        ).status_code == expected
    assert await status(node.client(days=1e-9)) == 401
    assert (await node.client().get("/v1/audit")).status_code == 403


async def test_a_token_stands_for_its_key_and_ends_with_it(new_node, database_url):
    node, other = [await new_node(database_url=database_url) for _ in range(2)]
    owner = node.client()
    token = (await owner.post("/v1/tokens")).json()["token"]
    claims, secret = (
        jwt.decode(token, options={"verify_signature": False}),
        await node.team.access.secret(),
    )

    assert await status(other.client(key=token)) == 200
    assert (await node.client(key=token).post("/v1/tokens")).status_code == 403
    for forged in (
        jwt.encode(claims, "x" * 32),
        jwt.encode(claims, None, "none"),
        jwt.encode(claims | {"exp": time.time() - 1}, secret),
    ):
        assert await status(node.client(key=forged)) == 401
    await owner.delete(f"/v1/keys/{claims['sub']}")
    assert await status(node.client(key=token)) == 401


async def test_a_member_makes_only_lesser_keys_which_end_with_their_own(new_node, database_url):
    node = await new_node(database_url=database_url)
    ann = node.client("ann", tier="light", days=1, repositories=["https://git.example/shop/*"])
    bob, admin = node.client("bob"), node.client("root", scopes=["admin"])
    for more in (
        {"name": "bob"},
        {"scopes": ["admin"]},
        {"tier": "unlimited"},
        {"repositories": ["*"]},
        {"repositories": ["git.example/hr"]},
    ):
        assert (await ann.post("/v1/keys", json=more)).status_code == 403

    made = (
        await ann.post("/v1/keys", json={"days": 900, "repositories": ["git.example/shop/cart"]})
    ).json()

    own, child = (await ann.get("/v1/keys")).json()
    assert (child["tier"], child["expires"], child) == ("light", own["expires"], made["key"])
    assert (await bob.delete(f"/v1/keys/{own['id']}")).status_code == 404
    assert (await admin.delete(f"/v1/keys/{own['id']}")).status_code == 204
    assert await status(node.client(key=made["secret"])) == 401
    latest = [
        (each["user"], each["action"]) for each in (await admin.get("/v1/audit?most=3")).json()
    ]
    assert latest == [("root", "key.revoked"), ("root", "key.revoked"), ("ann", "key.created")]


def test_the_servers_settings_are_read_or_refused_by_name(home, monkeypatch):
    home.mkdir()
    (home / "server.toml").write_text("[tiers.ci]\nconcurrency = 2\n", "utf-16")
    monkeypatch.setenv("TACIT_MODEL_URL", "gpu1:8000, gpu2:8000/v1/")

    settings = load_server_settings(Home.find())

    assert settings.upstreams == ("http://gpu1:8000/v1", "http://gpu2:8000/v1")
    assert (settings.tiers["ci"].concurrency, "standard" in settings.tiers) == (2, True)
    (home / "server.toml").write_text("[tiers.ci]\nconcurency = 2\n")
    with pytest.raises(TacitError, match="did you mean `concurrency`"):
        load_server_settings(Home.find())
