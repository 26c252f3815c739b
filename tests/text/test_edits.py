from hypothesis import given
from hypothesis import strategies as some

from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import Document, Span, split_lines
from tacit_ls.text.edits import Edit, apply_edits, diff_lines, minimal_edits
from tacit_ls.text.positions import Columns
from tacit_ls.text.tracking import Drift
from tacit_ls.text.uris import identity

texts = some.text(alphabet="ab \n\r\f\u2028é😀", max_size=30)
lines = some.lists(some.text(alphabet="ab😀", min_size=1, max_size=3), max_size=8)


@given(texts, some.sampled_from(Columns))
def test_every_position_survives_the_trip_to_an_editor_and_back(text, columns):
    document = Document("", text)
    for offset in range(len(text) + 1):
        if text[offset - 1 : offset + 1] != "\r\n":
            assert (
                document.offset(columns.read(document, *columns.write(document, offset))) == offset
            )


@given(lines, lines, some.sampled_from(["\n", "\r\n", "\r"]), some.booleans())
def test_line_edits_keep_the_files_line_breaks_and_its_ending(old, new, line_break, ends_with_one):
    def text_of(lines):
        return line_break.join(["top", "second", *lines]) + line_break * ends_with_one

    document = Document("", text_of(old))
    edits = minimal_edits(document, diff_lines(document.lines, split_lines(text_of(new))))

    assert apply_edits(document.text, edits) == text_of(new)


_BLANKS = some.lists(some.sampled_from(["", "", "a", "b"]), max_size=6)


@given(_BLANKS, _BLANKS, some.lists(some.sampled_from(["\n", "\r", "\r\n"]), min_size=7))
def test_no_blank_line_is_lost_where_line_breaks_are_mixed(old, new, breaks):
    document = Document("", "".join(map(str.__add__, [*old, "end"], breaks)))
    edits = minimal_edits(document, diff_lines(document.lines, [*new, "end"]))

    assert split_lines(apply_edits(document.text, edits)) == [*new, "end"]


def where_line_two_went(*steps):
    """Each step is `(old, new)`, typed over the first `old`, or a whole new text."""
    buffers = Buffers()
    buffers.open(Document("u:", "one\ntwo\nthree\n", 1))
    then = buffers.get("u:")
    for step in steps:
        text = buffers.get("u:").document.text
        old, new = (text, step) if isinstance(step, str) else step
        buffers.change("u:", 2, Edit(text.index(old), text.index(old) + len(old), new))
    drift = Drift(then, buffers.get("u:"))
    found = drift.intact(Span(1, 2)) or drift.moved_whole(Span(1, 2))
    return found and found.start


def test_a_line_is_followed_through_typing_around_it():
    assert where_line_two_went(("one", "zero\none")) == 2
    assert where_line_two_went(("one\n", "")) == 0
    assert where_line_two_went(("two", "two\nmore")) == 1
    assert where_line_two_went(("one", "two\none")) == 2
    assert where_line_two_went("tw\nzero\none\ntwo\n3\n") == 3
    assert where_line_two_went(("two\n", ""), ("one", "two\none")) == 0


def test_a_line_that_was_typed_in_is_lost():
    for step in [
        ("two", "too"),
        ("two", "# two"),
        ("two", "two!"),
        ("\ntwo", "two"),
        ("two\n", ""),
    ]:
        assert where_line_two_went(step) is None


def test_spellings_of_one_file_are_one_document():
    assert (
        identity("file:///c%3A/a%20b/x.py")
        == identity("file:///C:/a b/x.py")
        == identity("file:/C:/a%20b/x.py")
    )
    assert identity("file:///a%23b.py") != identity("file:///a")


_PIECES = some.text("ab\r\n", max_size=12)


@given(_PIECES, _PIECES, some.integers(0, 12), some.integers(0, 12))
def test_an_edited_document_has_the_lines_of_a_fresh_one(text, typed, one, other):
    start, end = sorted(min(each, len(text)) for each in (one, other))

    edited = Document("", text).edited(start, end, typed, None)

    fresh = Document("", text[:start] + typed + text[end:])
    assert (edited, edited.lines) == (fresh, fresh.lines)
    assert [*edited.line_starts] == edited.line_starts[:] == fresh.line_starts[:]
    again = edited.edited(start, start, "x", None)
    assert [*again.line_starts] == Document("", again.text).line_starts[:]
