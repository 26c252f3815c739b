import asyncio
import threading

import pytest

from tacit_ls.assistant.completion.pacing import Pace
from tacit_ls.errors import TacitError
from tests.support.completing import ask, can_fill, complete, ghost_text, press, take
from tests.support.editor import Refused
from tests.support.model_server import ModelServer

ADD = "def add(a, b):\n    return $0\n"


async def status(editor):
    return (await editor.command("tacit.status"))["completions"]


async def happens(event):
    assert await asyncio.to_thread(event.wait, 60)


@pytest.mark.parametrize(
    ("name", "prompt", "leaked"),
    [
        ("Qwen/Qwen2.5-Coder-7B", "<|fim_prefix|>x = <|fim_suffix|>\ny\n<|fim_middle|>", "<|fim_pad|>"),
        ("bigcode/starcoder2-3b", "<fim_prefix>x = <fim_suffix>\ny\n<fim_middle>", "<file_sep>"),
        ("deepseek-coder-6.7b", "<｜fim▁begin｜>x = <｜fim▁hole｜>\ny\n<｜fim▁end｜>", "<｜end▁of▁sentence｜>"),
        ("CodeLlama-7b-hf", "<PRE> x =  <SUF>\ny\n <MID>", " <EOT>"),
        ("Codestral-22B", "[SUFFIX]\ny\n[PREFIX]x = ", "</s>"),
    ],
)  # fmt: skip
async def test_each_family_is_asked_in_its_own_tokens(editor, model, name, prompt, leaked):
    can_fill(model, name)
    editor.open("a.py", "x = $0\ny\n")
    model.will_reply(f"1 + 2{leaked}junk")

    assert await ghost_text(editor) == "1 + 2"
    assert (model.prompt, model.paths[-1]) == (prompt, "/v1/completions")


async def test_a_token_in_the_users_code_stays_text_both_ways(editor, model):
    editor.open("a.py", 'END = "<|fim_middle|>"\nSAME = $0\n')
    model.will_reply(lambda prompt: prompt.split("END = ")[1].split("\n")[0])

    assert await ghost_text(editor) == '"<|fim_middle|>"'
    assert model.prompt.count("<|fim_middle|>") == 1


@pytest.mark.parametrize("has_its_api", [True, False])
async def test_ollama_is_kept_from_wrapping_the_prompt(editor, model, has_its_api):
    model.cards = [{"id": "qwen2.5-coder:7b", "owned_by": "library"}]
    model.pages["/api/ps"], model.has_ollamas_api = {"models": []}, has_its_api
    editor.open("a.py", "x = $0")
    model.will_reply("'a\u2028b'")

    assert await ghost_text(editor) == "'a\u2028b'"
    request = model.requests[-1]
    assert (
        request["raw"] if has_its_api else (request["prompt"], request["suffix"]) == ("x = ", "\n")
    )


async def test_a_reply_that_is_not_streamed_is_read_too(editor, model):
    editor.open("a.py", ADD)
    model.will_reply(body={"choices": [{"text": "a + b\n    pass", "finish_reason": "stop"}]})

    assert await ghost_text(editor) == "a + b"


async def test_a_model_that_cannot_fill_in_is_not_asked_and_status_says_why(editor, model):
    can_fill(model, "meta-llama/Llama-3.1-8B")
    editor.open("a.py", ADD)

    assert await complete(editor, invoked=True) is None
    found = await status(editor)
    assert (found["state"], model.requests) == ("off", [])
    assert "Llama-3.1-8B is not a model that can fill in the middle" in found["reason"]

    can_fill(model, "ours", root="/models/Qwen2.5-Coder-7B")
    assert (await status(editor))["family"] == "qwen"


async def test_the_embedded_model_is_never_started_for_one(new_editor, monkeypatch, home):
    monkeypatch.setenv("TACIT_COMPLETIONS_FAMILY", "qwen")
    editor = await new_editor().start()
    editor.open("a.py", ADD)

    assert await complete(editor, invoked=True) is None
    assert "TACIT_COMPLETIONS_URL" in (await status(editor))["reason"]
    assert editor.messages() == []


async def test_a_server_of_their_own_gets_nothing_of_the_chat_servers(new_editor, model):
    other = ModelServer()
    can_fill(other, "ours")
    settings = {"apiKey": "chat-key", "headers": {"X-Team": "a"}, "model": "big"}
    settings |= {"completionsUrl": other.url, "completionsFamily": "StarCoder"}
    editor = await new_editor().start(settings=settings)
    editor.open("a.py", ADD)
    other.will_reply("a + b")

    assert await ghost_text(editor) == "a + b"
    assert other.prompt.startswith("<fim_prefix>")
    assert not [each for each in other.headers if each["Authorization"] or each["X-Team"]]
    other.key = "its-own"
    assert "TACIT_COMPLETIONS_API_KEY" in (await status(editor))["reason"]
    other.close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_it_lands_at_the_cursor_with_the_files_line_breaks(new_editor, model, encoding):
    editor = await new_editor().start({"general": {"positionEncodings": [encoding]}})
    editor.open("a.py", "for x in '😀é$0\r\nprint(1)\r\n")
    model.will_reply("':\n    print(x)\nprint(1)\n")

    take(editor, await complete(editor))

    assert editor.text == "for x in '😀é':\r\n    print(x)\r\nprint(1)\r\n"
    assert "\r" not in model.prompt


async def test_it_continues_the_entry_chosen_in_the_editors_own_list(editor, model):
    editor.open("a.py", "items.$0ap$0\n")
    model.will_reply("(1)")

    item = await complete(editor, selectedCompletionInfo={"range": editor.range, "text": "append"})

    assert item == {"insertText": "append(1)", "range": editor.range}
    assert "items.append<|fim_suffix|>" in model.prompt


async def test_private_files_get_none_and_secrets_stay_at_home(editor, model):
    editor.open(".env", "TOKEN=$0")
    assert (await complete(editor, invoked=True), model.requests) == (None, [])

    editor.open("a.py", 'password = "hunter2-x"\nlog_in($0)\n')
    model.will_reply('"__SECRET_1__")')
    assert await ghost_text(editor) == '"hunter2-x"'
    assert "hunter2" not in model.prompt

    model.will_reply('"__SECRET_7__")')
    assert await complete(editor, invoked=True) is None


async def test_only_the_last_request_of_a_burst_reaches_the_model(new_editor, model):
    editor = await new_editor().start(settings={"completionsDelay": 3600})
    editor.open("a.py", ADD)
    model.will_reply(" b")
    burst = []
    for key in "a +":
        press(editor, key)
        burst.append(ask(editor))

    assert await ghost_text(editor, invoked=True) == " b"
    assert await asyncio.gather(*burst) == [{"items": []}] * 3
    assert len(model.requests) == 1


@pytest.mark.parametrize("is_cancelled", [True, False])
async def test_a_cancel_or_a_newer_request_hangs_up_on_the_model(editor, model, is_cancelled):
    editor.open("a.py", ADD)
    model.will_reply("a + b + something_slow", gate=threading.Event())
    model.will_reply("- a")
    first = ask(editor)
    await happens(model.asked)

    if is_cancelled:
        editor.notify("$/cancelRequest", {"id": first.id})
        with pytest.raises(Refused, match=r"(?i)cancel"):
            await first
    else:
        press(editor, "b ")
        assert (await ghost_text(editor), await first) == ("- a", {"items": []})
    await happens(model.hung_up)


async def test_the_model_is_stopped_once_the_line_is_known(editor, model):
    editor.open("a.py", ADD)
    model.will_reply("a + b\n    and_much_more()", gate=threading.Event())

    assert await ghost_text(editor) == "a + b"
    await happens(model.hung_up)


async def test_typing_along_an_answer_asks_the_model_nothing(editor, model):
    editor.open("a.py", ADD)
    model.will_reply("sum([a, b])")
    await complete(editor)

    press(editor, "su")
    assert await ghost_text(editor) == "m([a, b])"
    press(editor, "m(", closing=")")
    assert await ghost_text(editor) == "[a, b]"
    assert len(model.requests) == 1

    model.will_reply(" + b")
    press(editor, "a")
    assert await ghost_text(editor) == " + b"


async def test_a_failure_is_an_empty_list_and_only_status_tells_of_it(editor, model):
    editor.open("a.py", ADD)
    model.will_reply(status=500)
    model.will_reply("a + b")

    assert await complete(editor) is None
    assert "HTTP 500" in (await status(editor))["reason"]
    assert await ghost_text(editor) == "a + b"
    assert (await status(editor))["reason"] is None
    assert (editor.messages(), len(editor.sent("tacit/statusChanged"))) == ([], 2)


def test_a_failing_server_is_left_alone_for_longer_and_longer():
    pace, rests = Pace(), []
    for _ in range(9):
        pace.failed(TacitError("model_failed", "It failed."), now=0)
        rests.append(sum(pace.is_resting(second) for second in range(100)))

    assert rests == [0, 0, 1, 2, 4, 8, 16, 32, 60]
    pace.answered(0.1)
    assert not pace.is_resting(0)


def test_a_slow_server_is_asked_only_after_longer_pauses():
    pace = Pace()
    pace.abandoned(6)
    assert pace.delay(0.1) == 1.5

    for _ in range(3):
        pace.answered(0.2)
    assert pace.delay(0.1) == 0.1


async def test_a_repository_and_an_editor_may_ask_for_fewer_but_not_for_more(
    new_editor, model, write
):
    write(".tacit/config.toml", 'completions = "auto"\ncompletions_off = ["Markdown"]')
    editor = await new_editor().start(settings={"completions": "manual", "completionsOff": "go"})
    model.will_reply("a + b")
    for name, language in [("a.go", ""), ("a.md", "markdown")]:
        editor.open(name, "x = $0", language)
        assert await complete(editor, invoked=True) is None
    editor.open("a.py", ADD)
    assert await complete(editor) is None
    assert await ghost_text(editor, invoked=True) == "a + b"

    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"tacit": {"completions": False}}}
    )
    assert await complete(editor, invoked=True) is None
    assert "the editor's settings" in (await status(editor))["reason"]
    assert len(model.requests) == 1


def test_the_doctor_tries_a_completion(tacit, model):
    model.will_reply("OK")
    model.will_reply("1")

    assert "fills in, as qwen" in " ".join(tacit("doctor").stdout.split())


async def test_a_completion_does_not_use_up_the_warning_about_a_mistyped_setting(new_editor, model):
    editor = await new_editor().start(settings={"timeuot": 5})
    editor.open("a.py", ADD)
    model.will_reply("a + b")
    await complete(editor, invoked=True)

    model.will_write("def add(a, b):\n    return a + b")
    await editor.edit()

    assert any("Did you mean `timeout`?" in each for each in editor.messages())
