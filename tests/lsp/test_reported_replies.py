"""The faults that users of other assistants report, through the real server."""

import json
from pathlib import Path

from tests.support.editor import Refused

CASES = json.loads((Path(__file__).parents[1] / "cases" / "replies.json").read_text())


async def outcome(editor, model, case):
    editor.open(case["file"], case["text"])
    editor.select(case["select"])
    finish = None if case.get("connection_drops") else case.get("finish_reason", "stop")
    model.scripts.clear()
    for _ in ("the reply", "its repair"):
        model.will_reply(case["reply"], finish=finish)
    try:
        await editor.accept(await editor.edit())
    except Refused as refusal:
        is_clean = refusal.message.startswith("Nothing was changed") and editor.text == case["text"]
        return None if is_clean else refusal.message
    return editor.text


async def test_each_reply_gives_its_file_or_a_refusal(editor, model):
    results = {case["name"]: await outcome(editor, model, case) for case in CASES}

    assert results == {case["name"]: case["expect"] for case in CASES}
