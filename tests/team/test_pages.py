"""The team server's pages. A browser is slow to start, so each story is a long one."""

import asyncio
import re
import threading
from datetime import UTC, datetime

import httpx
import numpy as np
import pytest
from playwright.async_api import expect

from tacit_ls.gateway import serving
from tacit_ls.model.voice import Transcript
from tacit_ls.worker.voice.audio import decode, encode
from tests.support.browser import HOSTILE, browser, button, numbers_of, press, turn_to

SHOP = "git.example/acme/shop"


async def sign_in(page, key):
    await page.get_by_label("API key").fill(key)
    await page.keyboard.press("Enter")
    await expect(button(page, "Sign out")).to_be_visible()


async def opened(context, url, key):
    page = await context.new_page()
    await page.goto(url)
    await sign_in(page, key)
    return page


async def say(page, words):
    await expect(button(page, "Send")).to_be_visible()
    await page.get_by_label("Message").fill(words)
    await page.keyboard.press("Enter")


@pytest.fixture
async def proxied_node(new_node, monkeypatch):
    """It answers only under /tacit/, as behind a proxy that takes that off."""
    build_app = serving.build_app

    def under_a_prefix(team):
        app = build_app(team)

        async def proxy(scope, receive, send):
            _, prefix, path = scope["path"].partition("/tacit/")
            await app(scope | {"path": f"/{path}" if prefix else "/nowhere"}, receive, send)

        return proxy

    monkeypatch.setattr(serving, "build_app", under_a_prefix)
    return await new_node()


async def test_the_pages_need_no_key_and_load_nothing_from_elsewhere(node):
    async with httpx.AsyncClient(base_url=node.url, trust_env=False, verify=False) as stranger:
        front, script = await stranger.get("/"), await stranger.get("/static/team.js")
        again = await stranger.get(
            "/static/team.js", headers={"If-None-Match": script.headers["etag"]}
        )
        outside = [
            await stranger.get(f"/static/{each}") for each in ("..%2f__init__.py", "%00", "no.js")
        ]

    policy = front.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert not re.search(r"unsafe|http|\*", policy)
    assert script.headers["content-type"].startswith("text/javascript")
    assert [each.status_code for each in (front, again, *outside)] == [200, 304, 404, 404, 404]


async def test_a_member_chats_on_a_phone_until_their_token_expires(proxied_node, model):
    node = proxied_node
    key, code = node.key("ada", scopes=["models"]), f"if ok:\n    print('{HOSTILE}')"
    async with browser(viewport={"width": 375, "height": 700}) as context:
        page = await opened(context, f"{node.url}/tacit/", key)
        replies = page.get_by_role("article", name="Reply")
        assert await page.get_by_role("link").all_inner_texts() == ["Chat", "Charts", "Keys"]
        assert key not in await page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        assert await context.cookies() == []

        answer = f"Use **this** {HOSTILE}\n```python\n{code}\n```\nDone."
        model.will_reply(answer)
        await say(page, HOSTILE)
        await expect(button(replies, "Read aloud")).to_be_visible()
        await expect(replies.locator("p")).to_have_text([f"Use this {HOSTILE}", "Done."])
        await press(replies, "Copy")
        await expect(button(replies, "Copied")).to_be_visible()
        assert await page.evaluate("navigator.clipboard.readText()") == code
        assert await page.evaluate("document.documentElement.scrollWidth") == 375

        model.will_reply("Forever and ever", gate=threading.Event())
        await say(page, "Go on")
        await expect(replies.last).to_contain_text("Forever")
        await press(page, "Stop")
        await expect(replies.last).to_contain_text("Stopped.")
        assert await asyncio.to_thread(model.hung_up.wait, 60)
        assert [each["content"] for each in model.requests[-1]["messages"]] == [
            HOSTILE,
            answer,
            "Go on",
        ]

        model.will_reply(status=400, body={"error": {"message": f"Too long {HOSTILE}"}})
        await say(page, "And more")
        await expect(page.get_by_role("alert")).to_contain_text(f"Too long {HOSTILE}")
        await expect(page.get_by_label("Message")).to_have_value("And more")

        await turn_to(page, "Charts")
        assert sum(int(each) for row in await numbers_of(page, "Requests") for each in row) == 3
        await turn_to(page, "Chat")
        await expect(replies).to_have_count(2)

        expired, _ = await node.team.access.token_for(await node.team.access.key_of(key), -1)
        await page.evaluate(
            "(token) => sessionStorage.setItem(sessionStorage.key(0), token)", expired
        )
        await page.get_by_role("link", name="Keys").click()
        await expect(page.get_by_label("API key")).to_be_visible()
        await expect(page.get_by_role("alert")).to_contain_text("has expired")


async def test_a_key_is_shown_once_and_revoking_it_signs_its_user_out(node):
    async with browser() as context:
        admin = await opened(context, node.url, node.key("root", scopes=["admin"]))
        await turn_to(admin, "Keys")
        await admin.get_by_role("textbox", name="User").fill("grace")
        await admin.get_by_label("Label").fill(HOSTILE)
        await press(admin, "Create key")
        secret = await admin.locator(".secret").inner_text()
        await admin.reload()
        row = admin.get_by_role("row").filter(has_text="grace")
        await expect(row).to_contain_text(HOSTILE)
        assert secret not in await admin.content()

        member = await opened(context, node.url, secret)
        await expect(member.get_by_label("Message")).to_be_visible()
        await press(row, "Revoke")
        await press(admin.get_by_role("dialog"), "Revoke")
        await expect(row).to_contain_text("revoked")
        await say(member, "Am I still in?")
        await expect(member.get_by_role("alert")).to_contain_text("was revoked")
        await member.get_by_label("API key").fill("tacit_wrong")
        await press(member, "Sign in")
        await expect(member.get_by_role("alert")).to_contain_text("not known here")

        await turn_to(admin, "Audit log")
        await expect(admin.get_by_role("row").filter(has_text="key.revoked")).to_contain_text(
            "root"
        )
        await press(admin, "Sign out")
        await expect(admin.get_by_label("API key")).to_be_visible()
        assert await admin.evaluate("sessionStorage.length") == 0


async def test_a_maintainer_settles_the_lessons_and_asks_about_them_aloud(node, model):
    """Whisper and Piper are slow to load and have their own tests, so a script stands in."""
    recordings, spoken = [], asyncio.Queue()

    async def transcribe(key, audio, *_):
        recordings.append(decode(audio))
        return Transcript.model_construct(text=" What are amounts in? ")

    async def speak(key, speech, _):
        spoken.put_nowait(speech.input)
        return encode(np.zeros(4000, np.float32), 16_000, speech.response_format, speech.speed)

    node.team.voice.transcribe, node.team.voice.speak = transcribe, speak
    ada, evidence = (
        node.client("ada"),
        [{"path": "cart.py", "before": "print(1)", "after": HOSTILE}],
    )
    rewrites = [
        {"language": "python", "before": "print($A)", "after": each}
        for each in ("log.info($A)", "echo($A)")
    ]
    for lesson in ({"note": f"Amounts are in cents. {HOSTILE}"}, *rewrites):
        shared = await ada.post(
            "/v1/lessons", json={"repository": SHOP, "lesson": lesson, "evidence": evidence}
        )
        assert shared.status_code == 201
    outcomes, now = ["accepted"] * 3 + ["rejected", "ignored"], datetime.now(UTC).isoformat()
    seen = [{"kind": each, "suggestion": f"s{at}", "time": now} for at, each in enumerate(outcomes)]
    await ada.post("/v1/observations", json={"repository": SHOP, "observations": seen})

    async with browser() as context:
        page = await opened(
            context, node.url, node.key("mia", scopes=["models", "lessons", "maintain"])
        )
        cards = page.get_by_role("article")
        await turn_to(page, "Queue")
        note = cards.filter(has_text=f"Amounts are in cents. {HOSTILE}")
        await expect(note).to_contain_text("shared by ada")
        await note.get_by_text("Evidence (1)").click()
        await expect(note.locator("ins")).to_have_text(f"+ {HOSTILE}")
        await press(note, "Approve")
        await expect(cards).to_have_count(2)

        await turn_to(page, "Conflicts")
        await expect(cards).to_have_count(2)
        await press(cards.filter(has=page.locator(".said", has_text="log.info")), "Keep this one")
        await press(page.get_by_role("dialog"), "Keep it")
        await expect(page.get_by_text("No lessons conflict.")).to_be_visible()

        await turn_to(page, "Lessons")
        await page.get_by_label("State").select_option("active")
        await expect(cards).to_contain_text(["log.info($A)", "approved by mia"])
        await expect(cards).to_have_count(2)

        await turn_to(page, "Charts")
        assert await numbers_of(page, "Acceptance") == [["75%"]]

        await turn_to(page, "Chat")
        await page.get_by_label("Team lessons").select_option(SHOP)
        await press(page, "Microphone")
        await press(page, "● Stop recording")
        await expect(page.get_by_label("Message")).to_have_value("What are amounts in?")
        assert len(recordings[0]) > 0
        model.will_reply("In **cents**.\n```\nprice = 100\n```")
        await press(page, "Send")
        await press(page, "Read aloud")
        assert await spoken.get() == "In cents."
        await expect(button(page, "Read aloud")).to_be_visible()
        await expect(page.get_by_role("alert")).to_have_count(0)
        assert "Amounts are in cents." in model.prompt
