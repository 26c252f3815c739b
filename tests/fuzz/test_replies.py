"""A sound reply of each form, damaged at random, in every language that has a grammar."""

import difflib

from hypothesis import given
from hypothesis import strategies as some

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import split_lines
from tests.fuzz.test_any_reply import NOISE
from tests.support.fuzzing import cases, damaged
from tests.support.reading import change_for, fence, text_after

BRACES = '{head} f() {{\n    a(1, "é😀");\n    // b\n    return 1;\n}}\n\n{head} g() {{\n    return 2;\n}}\n'
FILES = {
    "a.py": '"""A."""\nimport os\n\n\n@c\ndef f():\n    """B."""\n    s = """\n```\n"""\n    if s:\n        return 1\n\f\ndef g():\n    return 2\n',
    "a.js": BRACES.format(head="function"),
    "a.tsx": 'import a from "a";\n\nconst f = () => (\n  <p>\n    {1}\n  </p>\n);\n',
    "a.go": "package a\n\n" + BRACES.format(head="func"),
    "a.rs": "use a::b;\n\n" + BRACES.format(head="fn"),
    "a.kt": BRACES.format(head="fun"),
    "a.c": "#include <a.h>\n\n" + BRACES.format(head="int"),
    "a.cpp": "namespace n {\n" + BRACES.format(head="int") + "}\n",
    "A.java": "class A {\n" + BRACES.format(head="int") + "}\n",
    "A.cs": "class A {\n" + BRACES.format(head="int") + "}\n",
    "a.php": "<?php\n" + BRACES.format(head="function"),
    "a.rb": "class A\n  def f\n    1\n  end\n\n  def g\n    2\n  end\nend\n",
    "a.sh": "f() {\n  cat <<END\n1\nEND\n}\nf\n",
    "a.txt": "1\n\n1\n\u2028\n1\n",
}
SCRAPS = [
    *(f"{each}\n" for each in NOISE),
    *"\r\n\t\f\0\u2028\ufeff\ud83d\"'({`",
    "@@ -0,0 +99 @@\n",
]


def as_a_diff(old, new, above, below):
    lines = (split_lines(above + each + below) for each in (old, new))
    return fence("\n".join(difflib.unified_diff(*lines, lineterm="")), "diff")


FORMS = [
    lambda old, new, above, below: fence(new),
    lambda old, new, above, below: new,
    lambda old, new, above, below: f"<think>Hm.</think>Here:\n{fence(above + new + below)}\nDone.",
    lambda old, new, above, below: f"Before:\n{fence(old)}\nAfter:\n{fence(new)}",
    lambda old, new, above, below: f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE",
    as_a_diff,
]


@some.composite
def exchanges(draw):
    name = draw(some.sampled_from([*FILES]))
    lines = [f"{each}\n" for each in split_lines(FILES[name])]
    start = draw(some.integers(0, len(lines) - 1))
    end = draw(some.integers(start + 1, len(lines)))
    above, old, below = map("".join, (lines[:start], lines[start:end], lines[end:]))
    new = old.replace("1", "7").replace("2", "8").replace("f(", "h(")
    reply = draw(some.sampled_from(FORMS))(old, new, above, below)
    line_break = draw(some.sampled_from(["\n", "\r\n", "\r"]))
    parts = (each.replace("\n", line_break) for each in (above, old, below))
    return name, *parts, draw(damaged(some.just(reply), SCRAPS))


@cases(150, 10_000)
@given(exchanges(), some.sampled_from(["change it", "remove it"]), some.booleans())
def test_a_damaged_reply_is_refused_or_changes_only_the_target(exchange, words, is_documentation):
    name, above, target, below, reply = exchange
    try:
        source, change = change_for(
            name, f"{above}$0{target}$0{below}", reply, words, documentation_only=is_documentation
        )
    except Refusal:
        return
    after = text_after(source, change)

    if not change.imports:
        assert after.startswith(above)
        assert after.endswith(below)
    assert added_error(source, split_lines(after)) is None
    assert all(split_lines(f"{each}.") == [f"{each}."] for each in change.lines)
