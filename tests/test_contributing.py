"""The contributing page's examples, made in a copy of the source."""

import re
import shutil
from pathlib import Path

from tests.lsp.test_repository import indexed
from tests.support.user import User

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(
    r"Add [^#]*?(?:to `(\w+)` in|here) `([\w/]+\.py)`[^#]*?```python\n(.*?)\n```", re.DOTALL
)


async def test_a_language_a_tool_and_an_action_each_take_one_change(
    new_editor, model, write, tmp_path, monkeypatch
):
    package = shutil.copytree(ROOT / "server/tacit_ls", tmp_path / "source/tacit_ls")
    for table, file, code in EXAMPLE.findall((ROOT / "docs/contributing.md").read_text("utf-8")):
        text, opening = (package / file).read_text("utf-8"), f"\n{table} = ("
        text = text.replace(opening, f"{opening}{code},") if table else f"{text}\n{code}\n"
        (package / file).write_text(text, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    write("prices.lua", "function net_price(gross)\n  return gross / 1.19\nend\n")
    editor = await new_editor().start()
    assert await indexed(editor) == 1

    editor.open("cart.lua", "LIMIT = 9\nfunction total(n)\n  return $0net_price(n)\nend\n")
    model.will_write("function total(n)\n  return net_price(n) + 1\nend")
    suggestion = await editor.choose("Use early returns")
    assert suggestion["target"]["newText"].startswith("function total(n)")
    assert "Return early" in model.prompt
    assert "function net_price(gross)" in model.prompt

    user, template = User(editor, model), "function task(a, b)\n  LINE\nend\n"
    await user.corrects("print(a)", "log.info(a)", "one.lua", template)
    await user.corrects("print(b.name)", "log.info(b.name)", "two.lua", template)
    assert await user.gets("print(#a)", "three.lua", template) == "log.info(#a)"

    model.will_call("count_lines", path="prices.lua")
    model.will_reply("Done.")
    await editor.chat("/agent Count them.")
    assert model.results[-1] == "3"
