import tracemalloc

import pytest

from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Document, split_lines

FUNCTIONS = "".join(f"def step_{each}(a):\n    return a + {each}\n\n" for each in range(1000))


def check(name, before, after, error):
    assert added_error(Source(Document("", before), name), split_lines(after)) == error


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_broken_data_is_noticed_with_or_without_a_byte_order_mark(mark):
    check("a.json", f"{mark}[1]\n", f"{mark}[1 2]\n", "line 1: Expecting ',' delimiter")
    check("a.toml", f"{mark}a = 1\n", f"{mark}a = b\n", "line 1: Invalid value")


def test_an_error_far_down_a_long_python_file_is_named_by_its_line():
    after = FUNCTIONS.replace("    return a + 900\n", "")
    said = "line 2703: expected an indented block after function definition on line 2701"
    check("a.py", FUNCTIONS, after, said)


def test_definitions_inside_a_long_string_are_no_place_to_cut():
    before = f'a = 1\nCODE = """\n{FUNCTIONS}"""\n'
    check("a.py", before, before.replace("a = 1", "a = 2"), None)
    check("a.py", before, f"{before}return\n", "line 3004: 'return' outside function")


def test_checking_a_long_python_file_takes_little_memory():
    text = FUNCTIONS * 5
    tracemalloc.start()
    try:
        check("a.py", text, f"{text}a = 1\n", None)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 30 * len(text)
