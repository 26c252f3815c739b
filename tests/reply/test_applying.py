"""A block from chat, placed by the names that it defines."""

import pytest

from tacit_ls.agent.reply.placing import place_code, read_tests
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.context.target import find_target
from tests.support.reading import read_fixture, text_after

CART = """\
import os

RATE = 2


class Cart(Base):
    @cached
    def total(self):
        return 0

    def clear(self):
        self.items = []


def main():
    pass


if __name__ == "__main__":
    main()
"""


def applied(marked, code, name="a.py"):
    source, selection = read_fixture(name, marked)
    near = find_target(source, selection) if selection else None
    return text_after(source, place_code(code, source, near, allow_errors=False))


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("def main():\n    run()", "    pass", "    run()"),
        ("```python\ndef main():\n    run()\n```", "    pass", "    run()"),
        ("def total(self):\n    return 1", "return 0", "return 1"),
        ("class Cart:\n    def total(self):\n        return 1", "return 0", "return 1"),
        (
            "class Cart:\n    # ... the rest ...\n    def total(self):\n        return 1\n    ...",
            "return 0",
            "return 1",
        ),
        ("RATE = 3", "RATE = 2", "RATE = 3"),
        ("import re", "import os\n", "import os\nimport re\n"),
        ("def size(self):\n    return 2", "[]\n", "[]\n\n    def size(self):\n        return 2\n"),
        ("def extra():\n    pass", "\nif __name__", "\ndef extra():\n    pass\n\n\nif __name__"),
        (
            "def go():\n    pass\n\ndef main():\n    go()",
            "def main():\n    pass",
            "def go():\n    pass\n\n\ndef main():\n    go()",
        ),
        (
            "def total(items):\n    return 1",
            "\nif __name__",
            "\ndef total(items):\n    return 1\n\n\nif __name__",
        ),
        ("def main(argv):\n    # ... unchanged ...", "def main():", "def main(argv):"),
    ],
)
def test_a_block_finds_its_place(code, old, new):
    assert applied(CART, code) == CART.replace(old, new)


def test_definitions_far_apart_leave_what_is_between_them():
    expected = CART.replace("RATE = 2", "RATE = 3").replace("    pass", "    run()")
    assert applied(CART, "def main():\n    run()\n\nRATE = 3") == expected


def test_names_outrank_the_selection():
    marked = CART.replace("class Cart", "$0class Cart").replace("[]\n", "[]\n$0")
    assert applied(marked, "def main():\n    run()") == CART.replace("    pass", "    run()")


def test_namesakes_are_told_apart_by_the_cursor():
    text = "class A:\n    def f(self):\n        return 1\n\n\nclass B:\n    def f(self):\n        return 2\n"
    code = "def f(self):\n    return 3"
    assert applied(text.replace("2", "$02"), code) == text.replace("2", "3")
    with pytest.raises(Refusal, match="`A` or `B`"):
        applied(text, code)


def test_statements_replace_selected_statements_or_follow_the_cursor():
    assert applied("def f():\n$0    a()\n$0    b()\n", "c()") == "def f():\n    c()\n    b()\n"
    assert (
        applied("def f():\n    a($0)\n    b()\n", "c()") == "def f():\n    a()\n    c()\n    b()\n"
    )


def test_statements_do_not_replace_a_selected_definition():
    assert applied("$0def f():\n    a()\n$0", "f()") == "def f():\n    a()\nf()\n"


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (
            "a.go",
            "package a\n\nfunc (a A) F() int { return 0 }\n\nfunc (b B) F() int { return 1 }\n",
            "func (b *B) F() int { return 2 }",
        ),
        (
            "A.java",
            "class A {\n    int f() { return 0; }\n    int f(int n) { return 1; }\n}\n",
            "int f(int n) { return 2; }",
        ),
        (
            "a.ts",
            "export const f = () => 0;\nexport const g = () => 1;\n",
            "export const g = () => 2;",
        ),
        ("a.js", "class A {\n  f() { return 0; }\n  g() { return 1; }\n}\n", "g() { return 2; }"),
        (
            "a.rs",
            "struct A;\nimpl A {\n    fn f(&self) -> u8 { 0 }\n    fn g(&self) -> u8 { 1 }\n}\n",
            "impl A {\n    fn g(&self) -> u8 { 2 }\n}",
        ),
        (
            "a.cs",
            "namespace N\n{\n    class A\n    {\n        int F() => 0;\n        int G() => 1;\n    }\n}\n",
            "int G() => 2;",
        ),
        (
            "a.php",
            "<?php\nfunction f() { return 0; }\nfunction g() { return 1; }\n",
            "<?php\nfunction g() { return 2; }",
        ),
        (
            "a.rb",
            "class A\n  def f\n    0\n  end\n\n  def g\n    1\n  end\nend\n",
            "def g\n  2\nend",
        ),
        (
            "a.c",
            "int f(void) { return 0; }\nchar *g(void) { return 1; }\n",
            "char *g(void) { return 2; }",
        ),
        ("a.sh", "f() {\n  echo 0\n}\ng() {\n  echo 1\n}\n", "g() {\n  echo 2\n}"),
    ],
)
def test_in_other_languages(name, text, code):
    assert applied(text, code, name).replace("*B", "B") == text.replace("1", "2")


@pytest.mark.parametrize("code", ["", "def main(:\n    pass", "def main():\n    pass"])
def test_a_block_that_is_empty_broken_or_there_already_is_refused(code):
    with pytest.raises(Refusal):
        applied(CART, code)


def test_an_overload_is_added_and_a_changed_signature_replaces():
    text = "class A {\n    int f(int a) { return 1; }\n}\n"
    overload, changed = "int f(String s) { return 2; }", "int f(int a, int b) { return 2; }"
    assert applied(text, overload, "A.java") == text.replace("}\n}", f"}}\n\n    {overload}\n}}")
    assert applied(text, changed, "A.java") == f"class A {{\n    {changed}\n}}\n"


def test_part_of_a_type_does_not_replace_it():
    with pytest.raises(Refusal, match="only a part of `A`"):
        applied("interface A {\n  x: 1;\n  y: 2;\n}\n", "interface A {\n  z: 3;\n}", "a.ts")


def test_new_tests_import_a_function_that_is_named_like_its_module():
    subject, _ = read_fixture("slug.py", "def slug(text):\n    return text\n")
    file, _ = read_fixture("test_slug.py", "from slug import LIMIT\n\n\ndef test_a():\n    pass\n")
    reply = "```python\ndef test_b():\n    assert slug('a') == 'a'\n```"

    change = read_tests(reply, file, subject, "from slug import slug", allow_errors=False)

    assert text_after(file, change).startswith("from slug import LIMIT\nfrom slug import slug\n")
