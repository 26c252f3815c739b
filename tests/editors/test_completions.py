import pytest

from tests.editors.terminal import Neovim, documented
from tests.support.completing import can_fill

GHOST_TEXT = """
vim.lsp.inline_completion.enable()
vim.keymap.set("i", "<Tab>", function()
  if not vim.lsp.inline_completion.get() then return "<Tab>" end
end, { expr = true })
"""


@pytest.mark.parametrize("terminal", [Neovim], indirect=True)
def test_ghost_text_is_shown_and_taken_with_tab(terminal, model, write, observations, monkeypatch):
    file = write("a.py", 'face = "😀é"\n')
    can_fill(model)
    for _ in range(20):
        model.will_reply(lambda prompt: "upper()\nprint(face)" * ('".<|fim_suffix' in prompt))
    config = documented("lua") + GHOST_TEXT
    monkeypatch.setattr(terminal, "configure", lambda: terminal._write("nvim/init.lua", config))
    terminal.start("a.py")

    terminal.type("A.")
    terminal.shows(".upper()")
    terminal.press("Tab")
    terminal.until(
        lambda: [each["kind"] for each in observations()] == ["accepted"], "it to be taken"
    )
    terminal.press("C-c")
    terminal.save()

    terminal.until(lambda: file.read_text() == 'face = "😀é".upper()\n', "the file to be saved")
