import ssl
import threading
from contextlib import aclosing

import pytest
import trustme

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Reply
from tacit_ls.settings.schema import Settings
from tests.support.model_server import ModelServer


def client_for(url, **settings):
    return aclosing(ModelClient(Settings(model_url=url, **settings), Home.find()))


async def ask(url, **settings):
    async with client_for(url, **settings) as client:
        found = await client.model(Listener())
        messages = [{"role": "user", "content": "Hello"}]
        return await client.chat(found, messages, max_tokens=9, temperature=0, on_text=print)


async def discovered(url, **settings):
    async with client_for(url, **settings) as client:
        found = await client.model(Listener())
    return found.name, found.window, found.server


async def failure(url, **settings):
    with pytest.raises(TacitError) as error:
        await ask(url, **settings)
    return error.value.message


def piece(text, **more):
    return {"choices": [{"delta": {"content": text, **more}}]}


async def test_vllm_gives_its_first_base_model_and_an_adapter_its_parents_window(model):
    model.cards = [
        {"id": "tuned", "parent": "base", "max_model_len": None},
        {"id": "base", "max_model_len": 9000},
    ]

    assert await discovered(model.url) == ("base", 9000, "vllm")
    assert await discovered(model.url, model="tuned") == ("tuned", 9000, "vllm")
    assert await discovered(model.url, context_window=2000) == ("base", 2000, "vllm")
    assert await discovered(model.url, context_window=99_000) == ("base", 9000, "vllm")


async def test_llama_cpp_tells_its_window_in_either_place_and_takes_any_name(model):
    model.cards = [{"id": "x.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 32768}}]
    model.pages["/props"] = {"default_generation_settings": {"n_ctx": 2048}}
    assert await discovered(model.url, model="anything") == ("x.gguf", 2048, "llama.cpp")

    model.cards[0]["meta"]["n_ctx"] = 3072
    assert await discovered(model.url) == ("x.gguf", 3072, "llama.cpp")


async def test_ollama_is_taken_to_have_a_short_window_until_the_model_is_loaded(model):
    model.cards = [
        {"id": name, "owned_by": "library"} for name in ("nomic-embed-text", "coder:latest")
    ]
    model.pages["/api/ps"] = {"models": []}
    assert await discovered(model.url) == ("coder:latest", 4096, "ollama")

    model.pages["/api/ps"] = {"models": [{"name": "coder:latest", "context_length": 16384}]}
    assert await discovered(model.url, model="coder") == ("coder:latest", 16384, "ollama")


async def test_a_stream_is_read_without_its_reasoning_and_across_odd_line_breaks(model):
    end = {"choices": [{"delta": {}, "finish_reason": "stop"}]}
    model.will_reply(
        events=[
            piece(None, reasoning="Hm."),
            piece("a\u2028b"),
            end,
            {"choices": [], "usage": {}},
            "[DONE]",
        ]
    )

    assert await ask(model.url) == Reply("a\u2028b", "stop")
    assert model.requests[0]["repetition_penalty"] == 1


async def test_a_server_that_does_not_stream_is_understood(model):
    model.will_reply(body={"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]})

    assert await ask(model.url) == Reply("Hi", "stop")


async def test_a_stream_without_a_finish_reason_is_not_whole(model):
    model.will_reply(events=[piece("a"), "[DONE]"])

    assert not (await ask(model.url)).is_whole


async def test_busy_and_failing_servers_are_retried_but_not_for_ever(model):
    model.will_reply(status=429, headers={"Retry-After": "0"})
    model.will_reply(status=503)
    model.will_reply("Hi")
    assert (await ask(model.url)).text == "Hi"

    for _ in range(9):
        model.will_reply(status=500)
    assert "HTTP 500" in await failure(model.url)
    assert len(model.requests) == 6


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ({"status": 429, "headers": {"Retry-After": "3600"}}, "is busy"),
        (
            {"status": 400, "body": {"message": "maximum context length is 5"}},
            "TACIT_CONTEXT_WINDOW",
        ),
        (
            {"status": 404, "body": {"error": {"message": "The model `x` does not exist."}}},
            "Set TACIT_MODEL to",
        ),
        ({"body": "<html>Sign in</html>"}, "TACIT_MODEL_URL"),
        ({"events": [piece("a"), {"error": {"message": "out of memory"}}]}, "out of memory"),
        ({"events": [piece("a"), "{garbled"]}, "garbled stream"),
        ({"events": [piece(7)]}, "malformed"),
        ({"text": "A long wait", "gate": threading.Event()}, "TACIT_TIMEOUT"),
    ],
)
async def test_a_failure_says_what_to_change(model, script, advice):
    model.will_reply(**script)

    assert advice in await failure(model.url, timeout=0.5 if "gate" in script else 60)
    assert len(model.requests) == 1


async def test_an_unknown_model_lists_the_known(model):
    assert "`model`, or name one of: scripted" in await failure(model.url, model="other")


async def test_an_unreachable_server_is_named_without_its_password(model):
    model.close()

    message = await failure(model.url.replace("//", "//me:hunter2@"))

    assert model.url in message
    assert "TACIT_MODEL_URL" in message
    assert "hunter2" not in message


async def test_the_key_and_extra_headers_are_sent_and_never_quoted(model):
    model.key = "right-key-123"
    assert "TACIT_API_KEY" in await failure(model.url, api_key="wrong")
    model.will_reply(status=400, body={"error": "right-key-123 may not do that"})

    message = await failure(model.url, api_key=model.key, headers="X-Team: core")

    assert model.headers[-1]["X-Team"] == "core"
    assert "(key) may not" in message


async def test_a_private_authority_is_trusted_by_setting_or_through_the_system(
    tmp_path, monkeypatch
):
    authority, bundle = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(bundle)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = ModelServer(context)
    try:
        assert "TACIT_CA_BUNDLE" in await failure(server.url)
        assert (await discovered(server.url, ca_bundle=bundle))[0] == "scripted"
        monkeypatch.setenv("SSL_CERT_FILE", str(bundle))
        assert (await discovered(server.url))[0] == "scripted"
    finally:
        server.close()


async def test_a_proxy_is_used_for_other_hosts_and_never_for_loopback(model, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", model.url)

    await discovered("http://gpu.invalid:8000")
    monkeypatch.delenv("http_proxy")
    await discovered("http://gpu.invalid:8001", proxy=model.url)
    monkeypatch.setenv("http_proxy", model.url)
    await discovered(model.url, proxy=model.url)

    assert model.paths == [
        "http://gpu.invalid:8000/v1/models",
        "http://gpu.invalid:8001/v1/models",
        "/v1/models",
    ]
