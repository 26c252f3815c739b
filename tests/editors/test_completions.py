import pytest

from tests.editors.terminal import Neovim
from tests.support.completing import can_fill


@pytest.mark.parametrize("terminal", [Neovim], indirect=True)
def test_ghost_text_is_shown_and_taken_with_tab(terminal, model, write, observations):
    file = write("a.py", 'face = "😀é"\n')
    can_fill(model)
    for _ in range(20):
        model.will_reply(
            lambda prompt: "upper()\nprint(face)" if '".<|fim_suffix' in prompt else ""
        )
    terminal.start("a.py")

    terminal.type("A.")
    terminal.shows(".upper()")
    terminal.press("Tab")
    terminal.until(
        lambda: [each["kind"] for each in observations()] == ["accepted"], "it to be taken"
    )
    terminal.leave_insert_mode()
    terminal.save()

    terminal.until(lambda: file.read_text() == 'face = "😀é".upper()\n', "the file to be saved")
