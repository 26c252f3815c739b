from hypothesis import given
from hypothesis import strategies as st

from tacit_ls.text.document import Document
from tacit_ls.text.edits import apply_edits
from tacit_ls.text.merge import taken_back


def undone(before, after, now):
    edits = taken_back(*(Document("", each) for each in (before, after, now)))
    return edits if edits is None else apply_edits(now, edits)


TEXTS = st.lists(st.sampled_from(["a", "b ", "😀", "\n", "\r\n", "\r"])).map("".join)


@given(TEXTS, TEXTS)
def test_with_no_typing_the_text_comes_back_exactly(before, after):
    assert undone(before, after, after) == before


@given(TEXTS, TEXTS, st.data())
def test_typing_is_never_lost(before, after, data):
    at = data.draw(st.integers(0, len(after)))
    result = undone(before, after, f"{after[:at]} MINE {after[at:]}")
    assert result is None or result.count("MINE") == 1


def test_typing_beside_the_change_stays():
    assert undone("a = 1\n", "a = 2\n", "b = 2  # why\n") == "b = 1  # why\n"
    assert undone("a\n", "a\nb\nc\n", "a\nb\nmine\nc\n") == "a\nmine\n"
    assert undone("a", "a\nb", "a\nb\nmine") == "a\nmine"
    assert undone("a\nb\nc\n", "a\nc\n", "mine\na\nc\n") == "mine\na\nb\nc\n"


def test_a_blank_line_stays_where_a_bare_cr_comes_to_stand_before_it():
    assert undone("a\rb\n", "a\rnew\nb\n", "a\rnew\n\nb\n") == "a\r\n\nb\n"


def test_typing_in_the_change_is_a_conflict():
    assert undone("a = 1\n", "a = 2\n", "a = 20\n") is None
    assert undone("a\n", "a\nb()\n", "a\nb(1)\n") is None
