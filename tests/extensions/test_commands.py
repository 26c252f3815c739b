import pytest


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("Fix $ARGUMENTS, then test $ARGUMENTS.", r"a\1", r"Fix a\1, then test a\1."),
        ("Review this.\n", " for speed ", "Review this.\n\nfor speed"),
        ("Review this.\n", "", "Review this."),
        ("---\n---\nOne\n\n---\n\nTwo", "", "One\n\n---\n\nTwo"),
    ],
)
def test_a_command_stands_for_its_words(extensions, configure, text, arguments, expected):
    configure(text, "commands/review.md")
    assert extensions.commands()["review"].expand(arguments) == expected


@pytest.mark.parametrize(
    ("front", "description", "uses_tools"),
    [
        ("description: Ship: all of it\nagent: true # loop\n", "Ship: all of it", True),
        ('description: "Quoted"\nmodel: other\nagent: False\n', "Quoted", False),
        ("description: >\n  Two\n  lines\n", "Two lines", False),
        ("", "Ship it", False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_front_matter_describes_it(extensions, write, front, description, uses_tools, encoding):
    text = f"---\n{front}---\n# Ship it\nNow.\n".replace("\n", "\r\n")
    write(".tacit/commands/Ship.MD", text.encode(encoding))

    ship = extensions.commands()["ship"]

    assert (ship.description, ship.uses_tools) == (description, uses_tools)
    assert ship.expand("") == "# Ship it\nNow."


def test_the_users_own_wins_over_the_repositorys_until_it_is_deleted(extensions, configure, write):
    write(".tacit/commands/review.md", "Theirs")
    mine = configure("Mine", "commands/Review.md")
    assert extensions.commands()["review"].text == "Mine"

    mine.unlink()

    assert extensions.commands()["review"].text == "Theirs"


def test_a_repositorys_command_cannot_be_a_link_to_something_private(
    extensions, write, tmp_path, notices
):
    folder = write(".tacit/commands/fine.md", "Fine").parent
    (tmp_path / "diary").write_text("Private")
    (folder / "out.md").symlink_to(tmp_path / "diary")
    (folder / "env.md").symlink_to(write(".env", "KEY=1"))

    assert list(extensions.commands()) == ["fine"]
    assert len(notices) == 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("two words.md", "Hello", "name it with"),
        ("a.md", "---\ndescription: x\n---\n", "write in it"),
        ("a.md", "---\nagent: true\nHello", "end its front matter"),
        ("a.md", "---\nagent: maybe\n---\nHello", "true or false"),
        ("a.md", "\0\1\2", "not a text file"),
    ],
)
def test_a_bad_command_is_named_once(extensions, configure, notices, name, text, cause):
    file = configure(text, f"commands/{name}")
    configure("Fine", "commands/fine.md")

    assert list(extensions.commands()) == list(extensions.commands()) == ["fine"]
    (notice,) = notices
    assert str(file) in notice
    assert cause in notice
