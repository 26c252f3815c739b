import pytest

from tacit_ls.text.document import Document
from tacit_ls.tools.kit import Problem

KEY = "ghp_" + "a1B2c3D4e5" * 4


def staged(kit):
    return {name: each.text for name, each in kit.stage.changes.items()}


async def test_reads_and_searches_see_typing_and_edits_and_the_disk_sees_neither(kit, use, write):
    saved, typed = write("a.py", "saved = 1\n"), write("src/b.py", "old = 1\n")
    kit.stage.workspace.buffers.open(Document(typed.as_uri(), "typed = 1\n", 1))

    await use("edit_file", path="a.py", old="saved", new="edited")
    await use("write_file", path="src/new/c.py", content="made = 1\n")

    assert await use("read_file", path="a.py") == "edited = 1"
    assert await use("grep", pattern=r"= \d$") == (
        "a.py:1: edited = 1\nsrc/b.py:1: typed = 1\nsrc/new/c.py:1: made = 1"
    )
    assert await use("list_files", path="src") == "b.py\nnew/"
    assert await use("find_files", pattern="c.*") == "src/new/c.py"
    assert saved.read_text() == "saved = 1\n"
    assert not (typed.parent / "new").exists()


@pytest.mark.parametrize("tool", ["read_file", "write_file", "delete_file", "list_files"])
@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("../outside/x.txt", "outside_workspace"),
        ("src/../../outside/x.txt", "outside_workspace"),
        ("..\\outside\\x.txt", "outside_workspace"),
        ("{outside}/x.txt", "outside_workspace"),
        ("~/x.txt", "outside_workspace"),
        ("door/x.txt", "outside_workspace"),
        ("dangling", "outside_workspace"),
        (".env", "private_file"),
        ("harmless.txt", "private_file"),
        (".git/hooks/pre-commit", "private_file"),
        (".GIT/config", "private_file"),
        (".git", "private_file"),
        ("hr/pay.txt", "private_file"),
        ("a\0b", "bad_path"),
        ("n" * 300, "bad_path"),
    ],
)
async def test_no_path_leads_outside_or_to_a_private_file(
    kit, fails, write, project, tool, path, code
):
    outside = project.parent / "outside"
    outside.mkdir()
    (outside / "x.txt").write_text("outside")
    write(".git/config", "")
    write(".tacitignore", "hr/\n")
    write("hr/pay.txt", "1")
    (project / "door").symlink_to(outside)
    (project / "dangling").symlink_to(outside / "new.txt")
    (project / "harmless.txt").symlink_to(write(".env", "A=1"))
    more = {"content": "x"} if tool == "write_file" else {}

    assert (await fails(tool, path=path.format(outside=outside), **more)).code == code
    assert not staged(kit)


async def test_a_search_finds_nothing_private_and_cannot_spell_out_a_secret(use, write, project):
    write(".env", "needle")
    write("a.py", f'token = "{KEY}"  # needle\n')
    (project.parent / "out.txt").write_text("needle")
    (project / "link.txt").symlink_to(project.parent / "out.txt")

    assert await use("grep", pattern="needle") == 'a.py:1: token = "__SECRET_1__"  # needle'
    assert await use("grep", pattern="ghp_a1") == "No line matches."
    assert ".env" not in await use("list_files")


async def test_a_pattern_that_is_no_regular_expression_is_taken_as_it_is(use, write):
    write("a.py", "total(a[0])\n")
    write("a.md", "total(\n")

    assert await use("grep", pattern="total(", path="*.py") == "a.py:1: total(a[0])"
    assert await use("grep", pattern="a[0]") == "a.py:1: total(a[0])"


async def test_a_pattern_that_would_never_end_is_given_up(fails, write, monkeypatch):
    monkeypatch.setattr("tacit_ls.tools.search._GREP_SECONDS", 0.05)
    write("a.txt", "a" * 5000 + "!")

    assert (await fails("grep", pattern=r"(a|aa)+\1$")).code == "too_slow"


async def test_a_long_file_is_read_in_parts_that_join_up(kit, use, write):
    lines = [f"line_{number} = {number}" for number in range(900)]
    write("a.py", "\n".join(lines))
    read = []

    while len(read) < len(lines):
        *part, note = (await use("read_file", path="a.py", start=len(read) + 1)).split("\n")
        read += part
        assert len(part) < len(lines)
        assert f"to {len(read)} of 900" in note

    assert read == lines


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\r\nb\r\n", "a\nb", "a\nc\nd", "a\r\nc\r\nd\r\n"),
        ("if x:\n    a\n    b\n", "a\nb", "if y:\n    c", "if x:\n    if y:\n        c\n"),
        ("a  \nb\n", "a\nb\n", "c\n", "c\n"),
        ("", "", "a\n", "a\n"),
    ],
)
async def test_an_edit_is_fitted_to_the_file(kit, use, write, before, old, new, after):
    write("a.txt", before)

    await use("edit_file", path="a.txt", old=old, new=new)

    assert staged(kit) == {"a.txt": after}


async def test_an_edit_that_would_be_a_guess_says_how_to_mend_it(kit, use, fails, write):
    write("src/a.py", "x = total(1)\ny = total(2)\n")

    assert (
        "lines 1, 2" in (await fails("edit_file", path="src/a.py", old="total", new="sum")).message
    )
    assert (
        "y = total(2)"
        in (await fails("edit_file", path="src/a.py", old="y = totl(2)", new="")).message
    )
    assert "Did you mean src/a.py?" in (await fails("read_file", path="a.py")).message
    assert "`new`: Field required" in (await fails("edit_file", path="src/a.py", old="x")).message
    assert not staged(kit)
    await use("edit_file", path="src/a.py", old="total", new="sum", all=True)
    assert staged(kit) == {"src/a.py": "x = sum(1)\ny = sum(2)\n"}


async def test_code_is_not_replaced_by_a_remark_or_a_made_up_placeholder(kit, fails, write):
    write("a.py", "a = 1\nb = 2\nc = 3\n")

    assert (
        await fails("write_file", path="a.py", content="a = 9\n# ... rest unchanged\n")
    ).code == "elided"
    assert (
        await fails("write_file", path="a.py", content="a = '__SECRET_7__'\n")
    ).code == "lost_secret"
    assert not staged(kit)


async def test_a_syntax_error_is_told_at_once_and_with_the_editors_problems(kit, use, write):
    kit.problems = [
        Problem(write("a.py", "a = 1\n").as_uri(), 0, "unused"),
        Problem(write(".env", "").as_uri(), 0, "x"),
    ]

    assert "syntax error" in await use("edit_file", path="a.py", old="1", new="(")
    first, second = (await use("diagnostics")).split("\n")

    assert first == "a.py:1: unused (before your edits)"
    assert second.startswith("a.py: ")


async def test_folders_are_moved_copied_and_deleted_whole(kit, use, fails, write):
    write("old/a.py", "a\n")
    write("old/deep/b.py", "b\n")
    write("pics/a.txt", "")
    write("pics/b.png", b"\0\1\0\0\1")

    await use("move_file", path="old", to="new")
    await use("copy_file", path="new/a.py", to="new/deep")
    await use("delete_file", path="new/deep/b.py")
    assert (await fails("delete_file", path="pics")).code == "not_text"
    assert (await fails("move_file", path="new/a.py", to="pics/a.txt")).code == "exists"
    assert (await fails("write_file", path="new/a.py/x", content="")).code == "bad_path"

    assert staged(kit) == {"new/a.py": "a\n", "new/deep/a.py": "a\n", "old/deep/b.py": None}
    assert kit.stage.changes["new/a.py"].moved_from == "old/a.py"


async def test_what_ends_as_it_began_is_no_change(kit, use, write):
    write("a.py", "a\r\nb\n")

    await use("move_file", path="a.py", to="b.py")
    await use("move_file", path="b.py", to="a.py")
    await use("write_file", path="a.py", content="a\nb\n")
    await use("write_file", path="c.py", content="c\n")
    await use("delete_file", path="c.py")

    assert not staged(kit)


@pytest.mark.parametrize(
    "trace",
    [
        'File "/srv/app/src/cart.py", line 2, in total\n  File "/usr/lib/python3.11/cart.py", line 1',
        "    at total (C:\\work\\src\\cart.py:2:7)\n    at /x/node_modules/src/cart.py:1:1",
        "\tat shop.Cart.total(cart.py:2)",
    ],
)
async def test_a_stack_trace_is_mapped_to_the_projects_own_lines(use, write, trace):
    write("src/cart.py", "def total():\n    return 1 / 0\n")

    assert (
        await use("map_trace", trace=trace) == "src/cart.py:2\n  def total():\n>     return 1 / 0\n"
    )


async def test_a_file_is_not_replaced_from_a_partial_or_an_outdated_reading(kit, use, fails, write):
    write("long.txt", "".join(f"line {number}\n" for number in range(2000)))
    write("a.txt", "a\nb\n")
    write("wide.json", "[" + "1, " * 9000 + "1]")
    part = await use("read_file", path="long.txt")
    await use("read_file", path="a.txt")
    kit.stage._seen.clear()
    kit.sight.new_turn()
    write("a.txt", "a\ntyped\n")

    assert "have not read" in (await fails("write_file", path="long.txt", content=part)).message
    assert "changed since" in (await fails("write_file", path="a.txt", content="c\nb\n")).message
    assert "cut short" in await use("read_file", path="wide.json")
    await use("read_file", path="a.txt")
    assert await use("write_file", path="a.txt", content="c\ntyped\n") == "Changed a.txt."


async def test_a_second_look_at_a_part_does_not_undo_having_read_the_whole(use, write):
    write("a.txt", "a\nb\nc\n")
    await use("read_file", path="a.txt")
    await use("edit_file", path="a.txt", old="a", new="first")
    await use("read_file", path="a.txt", start=1, end=1)

    assert await use("write_file", path="a.txt", content="first\nb\n") == "Changed a.txt."


@pytest.mark.parametrize("room", [200, 100_000])
async def test_a_search_that_stops_counting_says_so(kit, use, write, room):
    kit.room = room
    write("a", "x\n" * 2000)

    assert (await use("grep", pattern="x")).endswith("\n[There are more. Narrow it down.]")


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
async def test_a_search_finds_a_whole_line_whatever_ends_it(use, write, line_break):
    write("a.txt", line_break.join(["one", "two", "three"]).encode())

    assert await use("grep", pattern="^two$") == "a.txt:2: two"
