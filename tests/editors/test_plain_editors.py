import pytest

from tests.editors.terminal import Emacs, Helix, Neovim

BEFORE = (
    'HELLO = "😀"\r\n\r\n\r\n# tacit: shout it\r\ndef greet(name):\r\n    return "😀é " + name\r\n'
)
REPLY = 'def greet(name):\n    return "😀é " + name.upper()'
AFTER = 'HELLO = "😀"\r\n\r\n\r\ndef greet(name):\r\n    return "😀é " + name.upper()\r\n'


@pytest.fixture
def file(write):
    return write("greet.py", BEFORE)


@pytest.fixture
def recorded(terminal, observations):
    def recorded(*kinds):
        def seen():
            return [each["kind"] for each in observations() if each["kind"] != "survived"]

        terminal.until(lambda: len(seen()) >= len(kinds), f"the observations {kinds}")
        assert seen() == [*kinds]

    return recorded


def obey_the_comment(terminal, model):
    model.will_write(REPLY)
    terminal.start("greet.py")
    terminal.go_to(4)
    terminal.choose("Tacit: shout it")
    terminal.shows("name.upper()")


def save(terminal, file, expected):
    stamp = file.stat().st_mtime_ns
    terminal.save()
    terminal.until(
        lambda: _is_saved(file, stamp, expected.encode()), f"the file to hold {expected!r}"
    )


def _is_saved(file, stamp, content):
    try:
        return file.stat().st_mtime_ns != stamp and file.read_bytes() == content
    except FileNotFoundError:  # Editors save by moving the old file aside.
        return False


def test_a_save_keeps_the_edit_and_an_undo_after_it_rejects(terminal, model, file, recorded):
    obey_the_comment(terminal, model)

    save(terminal, file, AFTER)
    recorded("suggested", "accepted")
    assert "tacit:" not in model.prompt

    terminal.undo()
    recorded("suggested", "accepted", "rejected")
    save(terminal, file, BEFORE)


def test_saving_and_quitting_at_once_loses_nothing(terminal, model, file, recorded):
    obey_the_comment(terminal, model)

    terminal.save_and_quit()

    recorded("suggested", "accepted")


@pytest.mark.parametrize("terminal", [Emacs], indirect=True)
def test_emacs_keeps_the_line_breaks_of_a_file_that_it_opens(terminal, model, file, write):
    tests = write("tests/test_greet.py", "from greet import greet\r\n")
    model.will_write("def test_greet():\n    assert greet('a')")
    terminal.start("greet.py")
    terminal.go_to(5)

    terminal.choose("Tacit: Write tests for greet")
    terminal.shows("Proceed?")
    terminal.type("y")
    terminal.shows("Save to keep")
    terminal.press("C-x", "s", "!")

    terminal.until(lambda: tests.exists() and b"assert" in tests.read_bytes(), "the tests")
    assert tests.read_bytes().endswith(b"def test_greet():\r\n    assert greet('a')\r\n")


def test_the_undo_action_spares_what_was_typed_since(terminal, model, file, recorded):
    obey_the_comment(terminal, model)
    terminal.add_line_at_top("MINE = 1")
    terminal.shows("MINE = 1")

    terminal.choose("Undo Tacit's edit")

    recorded("suggested", "rejected")
    terminal.shows("tacit: shout it")
    save(terminal, file, f"MINE = 1\r\n{BEFORE}")


def test_a_change_made_twice_is_repeated(terminal, write):
    file = write("a.py", "old(1)\r\nold(2)\r\nx = '😀' + old(3)\r\ny = 4\r\n")
    terminal.start("a.py")
    for line in (1, 2):
        terminal.go_to(line)
        terminal.insert("very_")
        terminal.shows(f"very_old({line})")

    terminal.go_to(4)  # Where no other server has an action.
    terminal.choose("Tacit: Repeat old -> very_old in all of this file (1)")

    terminal.shows("very_old(3)")
    save(terminal, file, "very_old(1)\r\nvery_old(2)\r\nx = '😀' + very_old(3)\r\ny = 4\r\n")


def test_a_chat_file_gets_its_reply(terminal, model, write, file):
    chat = write("notes.tacit.md", "What does @greet.py do?\n")
    model.will_reply("It greets 😀.")
    terminal.start("notes.tacit.md")

    terminal.choose("Tacit: Send this message")

    terminal.shows("It greets")
    save(terminal, chat, "What does @greet.py do?\n\n## Tacit\n\nIt greets 😀.\n\n## You\n\n\n")
    assert "def greet(name):" in model.prompt


def test_an_explanation_and_a_failure_both_reach_the_screen(terminal, model, file):
    model.will_reply("It builds a greeting.\n\nThe name comes last.")
    terminal.start("greet.py")
    terminal.go_to(5)
    model.key = "needed"

    terminal.choose("Tacit: Simplify")
    terminal.shows("401")
    if isinstance(terminal, Neovim):
        terminal.press("Enter", "k")
    model.key = None
    terminal.choose("Tacit: Explain")

    if isinstance(terminal, Helix):
        terminal.shows("in the buffer answer-1.md")
        terminal.type("gn")
    terminal.shows("The name comes last.")


@pytest.mark.parametrize("terminal", [Neovim], indirect=True)
def test_neovims_command_and_lenses(terminal, model, file, recorded):
    model.will_write('HELLO = "😀!"')
    terminal.start("greet.py")

    terminal.type(":1Tacit louder\r")
    terminal.shows("Undo Tacit's edit")
    terminal.type("grx")
    terminal.shows("1: Keep Tacit's edit")
    terminal.type("1\r")

    recorded("suggested", "accepted")
    save(terminal, file, BEFORE.replace('"😀"', '"😀!"'))
    terminal.hides("Undo Tacit's edit")


def test_the_agent_asks_and_its_files_are_changed_together(terminal, model, write, file, project):
    write("notes.tacit.md", "/agent tidy up\n")
    write("old.txt", "old\n")
    model.will_call("run_command", command="sed -i s/HELLO/HI/ greet.py")
    model.will_call("write_file", path="src/made.py", content="made = 1\n")
    model.will_call("move_file", path="old.txt", to="was.txt")
    model.will_reply("Tidied.")
    terminal.start("notes.tacit.md")

    terminal.choose("Tacit: Send this message")
    terminal.allow()
    terminal.shows("waits as a code action")
    if isinstance(terminal, Neovim):
        terminal.shows("Tacit: Apply this file's change")
    terminal.choose("Tacit: Apply the change to greet.py and 2 more")
    if isinstance(terminal, Emacs):
        terminal.shows("Proceed?")
        terminal.type("y")
    terminal.until((project / "was.txt").exists, "the move")
    terminal.save_all()

    expected = {
        "greet.py": BEFORE.replace("HELLO", "HI"),
        "src/made.py": "made = 1\n",
        "was.txt": "old\n",
    }
    for name, text in expected.items():
        terminal.until(lambda: _is_saved(project / name, 0, text.encode()), f"{name} to be saved")  # noqa: B023
