import os
import sys

import httpx
import pytest
from playwright.async_api import expect

from tacit_ls.gateway.admission import Ticket
from tacit_ls.gateway.dashboard import build_dashboard
from tests.support.browser import HOSTILE, browser, button, numbers_of, press, turn_to
from tests.support.servers import Program


@pytest.fixture
def ticket():
    return Ticket()


@pytest.fixture
async def client(project, ticket):
    transport = httpx.ASGITransport(build_dashboard(project, ticket))
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8701") as client:
        yield client


def bearing(token, **more):
    return {"Authorization": f"Bearer {token}", **more}


async def test_the_link_works_once_and_is_not_itself_a_session(client, ticket):
    wrong = await client.post("/v1/tokens", headers=bearing("guess"))
    early = await client.get("/v1/lessons")
    first, second = [
        await client.post("/v1/tokens", headers=bearing(ticket.token)) for _ in range(2)
    ]
    with_the_link = await client.get("/v1/lessons", headers=bearing(ticket.token))
    client.headers.update(bearing(first.json()["token"]))

    assert [each.status_code for each in (wrong, early, second, with_the_link)] == [401] * 4
    assert (await client.get("/v1/lessons")).json() == {"lessons": [], "problems": []}
    assert (await client.post("/v1/lessons/abcdef/mute")).json()["error"][
        "code"
    ] == "unknown_lesson"
    assert (await client.post("/v1/lessons/abcdef/rebuild")).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8701"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "localhost:1@rebound.example"},
        {"Origin": "http://rebound.example:8701"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
    ],
)
async def test_another_site_is_refused_and_does_not_use_the_link_up(client, ticket, headers):
    theirs = await client.post("/v1/tokens", headers=bearing(ticket.token, **headers))
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    ours = await client.post("/v1/tokens", headers=bearing(ticket.token, **forwarded))

    assert (theirs.status_code, ours.status_code) == (403, 200)


@pytest.fixture
def dashboard(project):
    started = []

    def start():
        command = [sys.executable, "-m", "tacit_ls", "dashboard", "--no-open"]
        started.append(Program(command, "#token=", cwd=project, env=os.environ).start())
        return started[-1]

    yield start
    for each in started:
        each.process.kill()


async def test_a_user_looks_after_their_lessons_in_the_browser(user, write, dashboard):
    await user.teaches_logging()
    write(".tacit/lessons.toml", f"format = 1\n[[lesson]]\nnote = 'Use cents.\u202e {HOSTILE}'\n")

    async def states():
        return {each["kind"]: each["state"] for each in await user.editor.lessons()}

    async with browser() as context:
        running = dashboard()
        link = next(each.strip() for each in running.lines if "#token=" in each)
        page = await context.new_page()
        await page.goto(link)
        rewrite = page.get_by_role("article").filter(has_text="print($A) -> log.info($A)")
        await rewrite.get_by_text("Evidence (2)").click()
        await expect(rewrite.locator("ins")).to_contain_text(["log.info(items)"])
        assert "token" not in page.url
        assert await page.get_by_role("link").all_inner_texts() == ["Lessons", "Queue", "Charts"]
        await press(rewrite, "Mute")
        await expect(button(rewrite, "Unmute")).to_be_visible()

        await turn_to(page, "Queue")
        await expect(page.get_by_role("article")).to_contain_text(
            f"Use cents.\\u{{202e}} {HOSTILE}"
        )
        await press(page, "Approve")
        await expect(page.get_by_text("No lesson is waiting")).to_be_visible()
        assert (await states()).items() >= {"rewrite": "muted", "note": "active"}.items()

        await turn_to(page, "Charts")
        assert (await numbers_of(page, "Acceptance"))[-1] == ["100%"]

        await turn_to(page, "Lessons")
        await page.reload()
        await press(rewrite, "Unmute")
        await expect(button(rewrite, "Mute")).to_be_visible()
        await press(rewrite, "Forget")
        await press(page.get_by_role("dialog"), "Forget")
        await expect(rewrite).to_have_count(0)
        assert await states() == {"note": "active"}

        second = await context.new_page()
        await second.goto(link)
        await expect(second.get_by_role("alert")).to_contain_text("has been used already")

    assert running.stop() == 0
    assert "Traceback" not in "".join(running.lines)
