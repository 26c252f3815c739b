import pytest

from tacit_ls.context.orders import find_orders
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Document, join_lines


def check(name, text, instruction, result):
    """`result` is the file once the model has replaced the comment's target with NEW."""
    document = Document(name, text)
    [order] = find_orders(Source(document, name))
    target = order.target_in(Source(order.without_comment(document), name))
    change = order.with_removal(Change(target, ("NEW",)), document)
    assert (order.instruction, join_lines(change.applied_to(document.lines))) == (
        instruction,
        result,
    )


@pytest.mark.parametrize(
    ("name", "comment"),
    [
        ("a.py", "#tacit:do it"),
        ("a.py", "# TACIT :  do it  "),
        ("a.js", "// tacit: do it"),
        ("a.c", "/* tacit: do it */"),
        ("a.rs", "/// Tacit: do it"),
        ("a.sql", "-- tacit: do it"),
        ("a.el", ";; tacit: do it"),
        ("a.erl", "% tacit: do it"),
        ("a.md", "<!-- tacit: do it -->"),
        ("a.yaml", "# tacit: do it"),
        ("a.vim", '" tacit: do it'),
        ("a.lua", "--[[ tacit: do it ]]"),
        ("a.py", "# tacit: do\r\n# tacit: it"),
    ],
)
def test_any_kind_of_comment_will_do(name, comment):
    check(name, f"{comment}\r\nx;\r\n\r\ny;\r\n", "do it", "NEW\n\ny;\n")


def test_the_target_is_the_definition_below():
    body = (
        "class A:\n    # tacit: cache\n    @property\n    def a(self):\n\n        pass\n    b = 1\n"
    )
    check("a.py", body, "cache", "class A:\nNEW\n    b = 1\n")
    go = "package a\n\n// tacit: cache\n\n// F does.\nfunc F() {\n}\n"
    check("a.go", go, "cache", "package a\n\n\nNEW\n")


def test_in_a_body_it_is_the_statements_up_to_a_blank_line():
    text = "def f():\n    a = 1\n    # tacit: join\n    for x in y:\n        b()\n\n        c()\n    d()\n\n    e()\n"
    check("a.py", text, "join", "def f():\n    a = 1\nNEW\n\n    e()\n")


def test_the_target_never_takes_the_end_of_what_holds_it():
    check("a.html", "<body>\n<!-- tacit: x -->\n<p>a</p>\n</body>\n", "x", "<body>\nNEW\n</body>\n")
    go = "func f() {\n\tswitch a {\n\t// tacit: x\n\tcase 1:\n\t\tb()\n\t}\n\treturn\n}\n"
    check("a.go", go, "x", "func f() {\n\tswitch a {\nNEW\n\t}\n\treturn\n}\n")


def test_an_unfinished_sentence_goes_on_in_the_next_comment():
    check(
        "a.py", "# tacit: sort,\n# in place\n# Why.\n\nb = 1\n", "sort, in place", "NEW\n\nb = 1\n"
    )


def test_at_the_end_of_a_line_it_is_that_statement():
    check("a.py", "a = 1\nb = [  # tacit: sort\n    2,\n]\nc = 3\n", "sort", "a = 1\nNEW\nc = 3\n")


def test_new_code_takes_the_comments_place():
    check("a.py", "a = 1\n# tacit: parse dates", "parse dates", "a = 1\nNEW\n")
    check("a.py", "# tacit: write a parser\n\nb = 1\n", "write a parser", "NEW\n\nb = 1\n")
    check("a.js", "function f() {\n  // tacit: log\n}\n", "log", "function f() {\nNEW\n}\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'a = "# tacit: no"\n'),
        ("a.py", '"""\n# tacit: no\n"""\n'),
        ("a.py", "# as tacit: does\n# tacit:\n"),
        ("a.py", "a = b // tacit: no\n"),
        ("a.md", "# Tacit: a heading\n"),
        ("a.yaml", 'tacit: yes\nb: "x # tacit: no"\n'),
    ],
)
def test_other_text_is_no_order(name, text):
    assert find_orders(Source(Document(name, text), name)) == []
