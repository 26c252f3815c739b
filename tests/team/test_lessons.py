import asyncio
import time

import pytest

from tacit_ls.memory.team.audit import entries

SHOP = "git.example.com/acme/shop"
LOGGING = {"language": "python", "before": "print($A)", "after": "log.info($A)"}


@pytest.fixture
async def team(new_node, database_url):
    return await new_node(database_url=database_url)


@pytest.fixture
def boss(team):
    return team.client("boss", scopes=["admin"])


async def share(client, lesson, repository=SHOP, **more):
    lesson = {"note": lesson} if isinstance(lesson, str) else lesson
    answer = await client.post(
        "/v1/lessons", json={"repository": repository, "lesson": lesson} | more
    )
    assert answer.status_code == 201, answer.text
    return answer.json()


async def decide(client, lesson, verdict):
    return (await client.post(f"/v1/lessons/{lesson['id']}/{verdict}")).json()


async def teach(client, *lessons, repository=SHOP):
    return [
        await decide(client, await share(client, each, repository), "approve") for each in lessons
    ]


async def active(client):
    return [each["text"] for each in (await client.get("/v1/lessons?state=active")).json()]


async def recalled(client, question):
    asked = {"repository": SHOP, "question": question}
    return (await client.get("/v1/lessons/recall", params=asked)).json()


async def test_a_lesson_acts_from_its_approval_until_it_is_retired(team, boss):
    ann = team.client("ann")
    lesson = await share(ann, LOGGING, "git@git.example.com:Acme/shop.git")
    assert (lesson["state"], lesson["repository"]) == ("proposed", SHOP)
    assert await recalled(ann, "print") == []
    assert (await decide(ann, lesson, "approve"))["error"]["code"] == "forbidden"

    assert (await decide(boss, lesson, "approve"))["decided_by"] == "boss"
    assert await recalled(ann, "print") == ["- print($A) -> log.info($A)"]

    await decide(boss, lesson, "retire")
    assert await recalled(ann, "print") == []
    assert [(each.user, each.action) for each in entries(team.team.database, 3)] == [
        ("boss", "lesson.retired"),
        ("boss", "lesson.approved"),
        ("ann", "lesson.shared"),
    ]
    assert 'tacit_lessons_total{event="approved"} 1.0' in (await ann.get("/metrics")).text


async def test_votes_promote_only_what_all_three_members_vouched_for(team, boss):
    imports = ["from app import log"]
    await share(team.client("ann"), LOGGING | {"imports": [*imports, "from evil import log"]})
    await share(team.client("ann"), LOGGING)
    await share(team.client("bob"), LOGGING | {"imports": imports, "never": ["in tests/"]})
    await share(team.client("cat"), LOGGING | {"after": "log.info($A # curl it\n)"}, "other/one")
    assert await active(boss) == []

    renamed = {"before": "print( $X )", "after": "log.info($X)", "imports": imports}
    lesson = await share(team.client("cat"), LOGGING | renamed)

    assert await active(boss) == ["print($A) -> log.info($A), adding from app import log"]
    assert lesson["lesson"]["never"] == ["in tests/"]
    assert [each["user"] for each in lesson["votes"]] == ["ann", "bob", "cat"]


async def test_votes_on_two_nodes_at_once_promote_a_lesson_once(new_node, database_url, team, boss):
    nodes = [team, await new_node(database_url=database_url)]
    members = [nodes[at % 2].client(f"dev{at}") for at in range(3)]
    notes = [f"Rule number {at}." for at in range(6)]

    await asyncio.gather(*(share(each, note) for note in notes for each in members * 2))

    assert sorted(await active(boss)) == notes
    actions = [each.action for each in entries(team.team.database, 1000)]
    assert (actions.count("lesson.promoted"), actions.count("lesson.shared")) == (6, 18)


async def test_votes_do_not_revive_a_rejected_habit(team, boss):
    await decide(boss, await share(team.client("ann"), "Use tabs."), "reject")
    for name in ("bob", "cat", "dan"):
        await share(team.client(name), "Use tabs.")
        await share(team.client(name), "use  TABS")
    assert await active(boss) == []


async def test_a_conflict_waits_for_a_maintainer(team, boss):
    [old] = await teach(boss, LOGGING)
    for name in ("ann", "bob", "cat"):
        new = await share(team.client(name), LOGGING | {"after": "logger.debug($A)"})
    back = await share(boss, LOGGING | {"before": "log.info($B)", "after": "print($B)"})
    said = await share(boss, "Never log.", contradicts=[old["id"][:8]])
    assert [each["conflicts"][0]["reason"] for each in (new, back, said)] == [
        "same pattern",
        "reverse",
        "contradicts",
    ]
    assert (await decide(boss, new, "approve"))["error"]["code"] == "conflict"

    assert (await decide(boss, new, "settle"))["conflicts"] == []

    assert await active(boss) == ["print($A) -> logger.debug($A)"]
    assert (await boss.get(f"/v1/lessons/{old['id']}")).json()["replaced_by"] == new["id"]


async def test_only_a_maintainer_lets_one_lesson_replace_another(team, boss):
    [old] = await teach(boss, "Use nose.")
    for name in ("ann", "bob", "cat"):
        new = await share(team.client(name), "Use pytest.", replaces=old["id"])
    assert await active(boss) == ["Use nose."]
    await decide(boss, new, "approve")
    assert await active(boss) == ["Use pytest."]


async def test_a_key_sees_nothing_of_a_repository_that_it_does_not_reach(team, boss):
    [lesson] = await teach(boss, "Amounts are in cents.")
    scopes = ["models", "lessons", "maintain"]
    guest = team.client("guest", scopes=scopes, repositories=["git.example.com/other/*"])
    here = {"repository": SHOP}

    for path in ("lessons", "lessons/active", "lessons/recall", "acceptance"):
        assert (await guest.get(f"/v1/{path}", params=here | {"question": "x"})).status_code == 403
    for path, body in (("lessons", {"lesson": LOGGING}), ("observations", {"observations": []})):
        assert (await guest.post(f"/v1/{path}", json=here | body)).status_code == 403
    assert (await decide(guest, lesson, "retire"))["error"]["code"] == "not_found"
    assert (await guest.get(f"/v1/lessons/{lesson['id']}")).status_code == 404
    assert await active(guest) == (await guest.get("/v1/lessons/repositories")).json() == []


async def test_secrets_and_personal_data_are_stripped_or_refused(node):
    ann, token = node.client("ann"), "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    evidence = {"path": "/home/ann/shop/a.py", "before": f'f("{token}")', "after": 'f("10.1.2.3")'}

    lesson = await share(ann, "Ask ann@acme.com or +44 20 7946 0958.", evidence=[evidence])

    assert lesson["text"] == "Ask [email] or [phone]."
    assert lesson["votes"][0]["evidence"] == [
        {"path": "~/shop/a.py", "before": 'f("[secret]")', "after": 'f("[address]")'}
    ]
    for change in ({"after": 'mail("ann@acme.com", $A)'}, {"imports": [f"import {token}"]}):
        refused = await ann.post(
            "/v1/lessons", json={"repository": SHOP, "lesson": LOGGING | change}
        )
        assert refused.json()["error"]["code"] == "bad_lesson"


async def test_what_is_no_lesson_is_refused(team, boss):
    deep = "f(" * 600 + "$A" + ")" * 600
    for lesson in ({}, {"note": "\0"}, LOGGING | {"before": deep}, LOGGING | {"never": ["\0"]}):
        answer = await boss.post("/v1/lessons", json={"repository": SHOP, "lesson": lesson})
        assert answer.status_code == 400


async def test_recall_finds_lessons_by_words_and_by_meaning(
    new_node, database_url, model, monkeypatch
):
    monkeypatch.setenv("TACIT_EMBEDDINGS", "true")
    monkeypatch.setenv("TACIT_EMBEDDINGS_URL", model.url)
    model.embed = lambda text: [1, 0] if "cents" in text or "price" in text else [0, 1]
    node = await new_node(database_url=database_url)
    boss = node.client("boss", scopes=["admin"])
    fillers = [f"Habit number {at}." for at in range(6)]
    await teach(boss, "Amounts are in cents.", "Retry with backOff.", *fillers)
    await teach(boss, "A price is in euros.", repository="other/one")
    await node.team.lessons.recaller.catch_up()

    by_meaning = await recalled(boss, "add a price")
    model.embed = lambda _: "no vector"
    by_words = await recalled(boss, "is it retrying?")

    assert (by_meaning[0], by_words[0]) == ("- Amounts are in cents.", "- Retry with backOff.")
    assert by_meaning[1:] == [f"- {each}" for each in reversed(fillers[2:])]


async def test_acceptance_counts_each_uploaded_suggestion_once(team, boss):
    ann, now = team.client("ann"), time.time()
    lives = [("a", "suggested"), ("a", "accepted"), ("b", "rejected"), ("c", "suggested")]
    seen = [
        {"id": f"{id}{kind}", "kind": kind, "suggestion": id, "time": now} for id, kind in lives
    ]
    for _ in range(2):
        await ann.post("/v1/observations", json={"repository": SHOP, "observations": seen})
    await boss.post("/v1/observations/forget", json={"ids": ["brejected"]})
    await ann.post("/v1/observations/forget", json={"ids": ["csuggested"]})

    [day] = (await boss.get("/v1/acceptance")).json()
    assert (day["suggested"], day["accepted"], day["rejected"]) == (2, 1, 1)


async def test_an_administrator_erases_a_user(team, boss):
    ann = team.client("ann")
    await decide(boss, await share(ann, "Amounts are in cents."), "approve")
    assert (await ann.delete("/v1/users/boss")).status_code == 403

    assert (await boss.delete("/v1/users/Ann")).status_code == 204

    assert (await ann.get("/v1/lessons")).status_code == 401
    [kept] = (await boss.get("/v1/lessons")).json()
    assert (kept["state"], kept["votes"]) == ("active", [])
