"""Replies that parse and look whole, and would quietly damage the file."""

import pytest

from tacit_ls.agent.reply.refusal import Refusal
from tests.support.reading import change_for, edited, fence, text_after

LEFT_OUT = ("The model also changed code outside the selection. That was left out.",)
# A file, with VALUE for its constant's value and BODY for what the selected code returns.
FILES = {
    "a.py": "# A day's.\nRATE = VALUE\n\n\ndef other():\n    pass\n\n\n$0def f(a):\n    return BODY\n$0",
    "below.py": "$0def f(a):\n    return BODY\n$0\n\nrate: int = VALUE\n",
    "class.py": "class A:\n    rate = VALUE\n\n$0    def f(self, a):\n        return BODY\n$0",
    "constants.py": "RATE = VALUE\n$0LIMIT = BODY\n$0",
    "a.js": "const RATE = VALUE;\n\n$0function f(a) {\n  return BODY;\n}\n$0",
    "a.ts": "export const rate = VALUE;\n$0export const limit = BODY;\n$0",
    "a.go": "package a\n\nconst rate = VALUE\n\n$0func f(a int) int {\n\treturn BODY\n}\n$0",
    "a.rs": "const RATE: i32 = VALUE;\n\n$0fn f(a: i32) -> i32 {\n    BODY\n}\n$0",
    "a.c": "#define RATE VALUE\n\n$0int f(int a) {\n    return BODY;\n}\n$0",
    "A.java": "class A {\n    static int rate = VALUE;\n\n$0    int f(int a) {\n        return BODY;\n    }\n$0}\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_constant_that_was_changed_outside_the_selection_is_not_set_a_second_time(name):
    def file(value, body):
        return FILES[name].replace("VALUE", value).replace("BODY", body)

    reply = fence(file("100", "a + 1").replace("$0", ""))

    source, change = change_for(name, file("50", "a"), reply)

    assert text_after(source, change) == file("50", "a + 1").replace("$0", "")
    assert change.warnings == LEFT_OUT


def test_a_reply_that_only_sets_a_constant_from_elsewhere_is_refused():
    with pytest.raises(Refusal, match="defined outside the selection"):
        edited("a.js", "const RATE = 1;\nrun();\n$0\nstop();\n", fence("const RATE = 2;"))


@pytest.mark.parametrize(
    ("before", "code"),
    [
        ("total = 1\n$0print(total)\n$0", "total = 2\nprint(total)\n"),
        (
            "NAMES = []\n\n\n$0def f():\n    pass\n$0",
            "def f():\n    pass\n\n\nNAMES = [*NAMES, f]\n",
        ),
        ("RATE = 1\n$0if cheap:\n    pass\n$0", "if cheap:\n    RATE = 2\n"),
        ("rate = 1\n\n\n$0def f():\n    pass\n$0", "def f():\n    rate = 2\n"),
        (
            "class A:\n    class Meta:\n        ORDER = 1\n\n\n$0class B:\n    pass\n$0",
            "class B:\n    class Meta:\n        ORDER = 2\n",
        ),
    ],
    ids=["a variable", "building on it", "under a condition", "a local", "another class's"],
)
def test_a_name_may_be_set_again_on_purpose(before, code):
    assert edited("a.py", before, fence(code)) == before.partition("$0")[0] + code


STEPS = "$0def f(a):\n    b = a + 1\n    c = b * 2\n    d = c - 3\n    return d\n$0"


@pytest.mark.parametrize("end", ["c = b", "c = b * 2\n", "c = b * 2\n    d = c - 4"])
def test_a_reply_that_stops_inside_its_fence_loses_no_code(end):
    with pytest.raises(Refusal) as refusal:
        edited("a.py", STEPS, f"```python\ndef f(a):\n    b = a + 2\n    {end}")

    assert refusal.value.code == "cut_off"


def test_a_shorter_whole_needs_no_closing_fence():
    code = "def f(a):\n    return (a + 1) * 2 - 3\n"

    assert edited("a.py", STEPS, f"```python\n{code}", "simplify") == code
