"""The embedded model, with small real ones. They are downloaded on the first run."""

import asyncio
import json
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.support.editor import Refused

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.timeout(600)


def address_in(home):
    [file] = (home / "cache").glob("worker-*.json")
    assert file.stat().st_mode & 0o077 == 0
    return json.loads(file.read_text())


@pytest.fixture(autouse=True)
def embedded(home, monkeypatch):
    monkeypatch.setenv("TACIT_MODEL", MODEL)
    yield
    for file in home.glob("cache/worker-*.json"):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(json.loads(file.read_text())["pid"]).kill()


async def test_a_real_model_edits_for_two_windows_through_one_private_worker(
    new_editor, edit_for_real, home, observations
):
    first, second = [await new_editor().start() for _ in range(2)]
    assert (await first.command("tacit.status"))["window"] is None

    await asyncio.gather(edit_for_real(first), edit_for_real(second))

    assert [each["model"] for each in observations() if each["kind"] == "accepted"] == [MODEL] * 2
    assert (await first.command("tacit.status"))["window"] == 8192
    worker = address_in(home)
    [socket] = [
        each for each in psutil.Process(worker["pid"]).net_connections() if each.status == "LISTEN"
    ]
    assert socket.laddr.ip == "127.0.0.1"
    async with httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{worker['port']}", trust_env=False, timeout=300
    ) as http:
        assert (await http.get("/v1/models")).status_code == 401
        http.headers["Authorization"] = f"Bearer {worker['token']}"
        while (await http.get("/models/embeddings")).json()["state"] not in ("ready", "failed"):
            await http.post("/models/embeddings/load")
        texts = ["a dog", "a puppy", "tax law"]
        dog, puppy, law = (
            each["embedding"]
            for each in (await http.post("/v1/embeddings", json={"input": texts})).json()["data"]
        )
    assert sum(map(float.__mul__, dog, puppy)) > sum(map(float.__mul__, dog, law)) + 0.3


async def test_a_download_is_announced_a_cancel_stops_the_model_and_an_idle_worker_exits(
    new_editor, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("TACIT_IDLE_SECONDS", "5")
    monkeypatch.setenv("TACIT_MODEL", SMALLEST)
    editor = await new_editor().start()

    request = editor.chat("Write a very long story about a lighthouse.", token="t")
    await editor.until(lambda: editor.sent("tacit/delta") or request.done(), seconds=500)
    worker = psutil.Process(address_in(home)["pid"])
    editor.notify("$/cancelRequest", {"id": request.id})
    with pytest.raises(Refused, match="cancel"):
        await request
    await asyncio.to_thread(worker.wait, 60)

    [notice] = editor.sent("window/showMessage")
    assert f"Downloading {SMALLEST} (272 MB)" in notice["message"]
    assert any(each["value"].get("percentage") for each in editor.sent("$/progress"))
    assert '"cancelled": true' in (home / "logs" / "worker.jsonl").read_text()


async def test_a_model_that_cannot_be_had_is_explained(new_editor, tmp_path, monkeypatch):
    monkeypatch.delenv("TACIT_MODEL")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    editor = await new_editor().start()

    with pytest.raises(Refused, match=r"Qwen.* and .*SmolLM2.* cannot be downloaded.*tacit setup"):
        await editor.chat("Hello?")
