"""Where a reply lands: repeated neighbours, indentation and fragments."""

import pytest

from tests.support.reading import change_for, check, check_refused, edited, fence

LOOP = "def total(xs):\n    n = 0\n    for x in xs:\n$0        n += x\n$0    log(n)\n    return n\n"
JAVA = "class A {\n    int a() {\n        return 1;\n    }\n\n$0    int b() {\n        return 2;\n    }\n$0}\n"
JAVA_B = "    int b() {\n        return 3;\n    }\n"


@pytest.mark.parametrize(
    "reply",
    [
        "n += x * 2",
        "    for x in xs:\n        n += x * 2\n    log(n)",
        "for x in xs:\n    n += x * 2",
        "        n += x * 2\n    log(n)\n    return n",
        "def total(xs):\n    n = 0\n    for x in xs:\n        n += x * 2\n    log(n)\n    return n",
        "def total(xs):\n    n = 1\n    for x in xs:\n        n += x * 2\n    log(n)\n    return -n",
        "def total(xs):\n    # ... existing code ...\n    for x in xs:\n        n += x * 2\n    # ...",
    ],
)
def test_one_line_is_taken_out_of_its_repeated_surroundings(reply):
    check("a.py", LOOP, reply, "        n += x * 2\n")


def test_a_changed_neighbour_cannot_be_told_from_the_target():
    reply = "def total(xs):\n    n = 0\n    for y in xs:\n        n += y\n    log(n)\n    return n"
    check_refused("a.py", LOOP, reply, "outside_target")


@pytest.mark.parametrize(
    "reply",
    [
        JAVA_B,
        "int b() {\n    return 3;\n}",
        "int b() {\n        return 3;\n    }",
        JAVA_B + "}",
        f"class A {{\n{JAVA_B}}}",
        f"class A {{\n    // ... other methods ...\n\n{JAVA_B}}}",
        f"class A {{\n    int a() {{\n        return 1;\n    }}\n\n{JAVA_B}}}",
    ],
)
def test_a_methods_brace_is_told_from_its_classs(reply):
    check("A.java", JAVA, reply, JAVA_B)


@pytest.mark.parametrize(
    ("name", "shell", "old", "new"),
    [
        (
            "a.js",
            "class A {\n%s}\n",
            "  b() {\n    return 2;\n  }\n",
            "  b() {\n    return 3;\n  }\n",
        ),
        ("a.rb", "class A\n%send\n", "  def b\n    2\n  end\n", "  def b\n    3\n  end\n"),
        (
            "a.rs",
            "impl A {\n%s}\n",
            "    fn b(&self) -> u8 {\n        2\n    }\n",
            "    fn b(&self) -> u8 {\n        3\n    }\n",
        ),
        (
            "a.kt",
            "class A {\n%s}\n",
            "    fun b(): Int {\n        return 2\n    }\n",
            "    fun b(): Int {\n        return 3\n    }\n",
        ),
        (
            "a.cs",
            "class A\n{\n%s}\n",
            "    int B()\n    {\n        return 2;\n    }\n",
            "    int B()\n    {\n        return 3;\n    }\n",
        ),
        (
            "a.cpp",
            "class A {\n%s};\n",
            "  int b() {\n    return 2;\n  }\n",
            "  int b() {\n    return 3;\n  }\n",
        ),
        (
            "a.php",
            "<?php\nclass A {\n%s}\n",
            "    public function b() {\n        return 2;\n    }\n",
            "    public function b() {\n        return 3;\n    }\n",
        ),
        (
            "a.ex",
            "defmodule A do\n%send\n",
            "  def b do\n    2\n  end\n",
            "  def b do\n    3\n  end\n",
        ),
    ],
)
@pytest.mark.parametrize("form", ["as is", "at column 0", "trimmed", "whole file"])
def test_a_member_comes_back_in_any_form(name, shell, old, new, form):
    depth = len(new) - len(new.lstrip())
    reply = {
        "as is": new,
        "at column 0": "\n".join(line[depth:] for line in new.split("\n")),
        "trimmed": new.strip(),
        "whole file": shell % new,
    }[form]
    check(name, shell % f"$0{old}$0", reply, new)


def test_a_new_block_keeps_its_brace_although_the_next_line_has_one():
    marked = "function f(a) {\n$0  go(a);\n$0}\n"
    check("a.js", marked, "if (a) {\n  go(a);\n}", "  if (a) {\n    go(a);\n  }\n")


def test_a_new_early_return_is_not_the_return_below():
    marked = "def f(x):\n$0    x = g(x)\n$0    return x\n"
    expected = "    x = g(x)\n    if x:\n        return x\n"
    check("a.py", marked, "x = g(x)\nif x:\n    return x", expected)


def test_wrapping_in_a_block_at_column_zero():
    expected = "    try:\n        go()\n    except OSError:\n        pass\n"
    check("a.py", "def f():\n$0    go()\n$0", "try:\n    go()\nexcept OSError:\n    pass", expected)


def test_statements_whose_first_line_was_trimmed():
    check(
        "a.py", "def f():\n$0    a = 1\n    b = 2\n$0", "a = 3\n    b = 4", "    a = 3\n    b = 4\n"
    )


def test_a_trimmed_selection_that_starts_deeper_than_it_ends():
    old = "        return 1\n\nA = 1\n"
    check(
        "a.py",
        f"class B:\n    def f(self):\n$0{old}$0",
        "return 2\n\nA = 1",
        old.replace("1", "2", 1),
    )


def test_a_function_in_an_object_literal():
    old = "  handler: function (request) {\n    go(1);\n  },\n"
    check("a.js", f"route({{\n$0{old}$0}});\n", old.replace("1", "2"), old.replace("1", "2"))


def test_an_overload_is_not_a_repeat():
    new = JAVA_B + "\n    int a(int n) {\n        return n;\n    }\n"
    check("A.java", JAVA, new, new)


def test_a_setter_is_not_a_second_definition():
    old = "    @property\n    def x(self):\n        return self._x\n"
    new = old + "\n    @x.setter\n    def x(self, value):\n        self._x = value\n"
    check("a.py", f"class A:\n$0{old}$0", new, new)


def test_the_inside_of_a_string_is_not_indented():
    old = '    def q(self):\n        return """\nSELECT 1\n"""\n'
    check(
        "a.py",
        f"class A:\n$0{old}$0",
        'def q(self, n):\n    return """\nSELECT 1\n"""',
        old.replace("self", "self, n"),
    )


def test_a_string_that_moved_with_the_code_moves_back():
    old = '    def q(self):\n        return """\n        SELECT 1\n        """\n'
    reply = 'def q(self, n):\n    return """\n    SELECT 1\n    """'
    check("a.py", f"class A:\n$0{old}$0", reply, old.replace("self", "self, n"))


def test_a_makefile_keeps_its_tabs():
    check(
        "Makefile",
        "$0all:\n\tcc a.c\n$0",
        "all:\n    cc a.c\n    strip a.out",
        "all:\n\tcc a.c\n\tstrip a.out\n",
    )


def test_indentation_changes_when_that_is_the_request():
    marked = "def f():\n    a = 1\n$0      b = 2\n$0"
    check("a.py", marked, "    b = 2", "    b = 2\n", "unexpected indent")


def test_blank_lines_at_the_selections_edges_stay():
    check("a.py", "a = 1\n$0\nb = 2\n\n$0c = 3\n", "b = 5", "\nb = 5\n\n")


def test_mixed_line_ends_outside_the_change_stay():
    assert (
        edited("a.py", "$0a = 1\r\nb = 2\nc = 3\r\n$0", "a = 1\nb = 2\nc = 4")
        == "a = 1\r\nb = 2\nc = 4\r\n"
    )


@pytest.mark.parametrize(
    ("marked", "reply", "expected"),
    [
        (
            "def f():\n    a = 1\n$0\n    return a\n",
            "a += 1",
            "def f():\n    a = 1\n    a += 1\n\n    return a\n",
        ),
        ("def f():\n    $0\n", "return 1", "def f():\n    return 1\n"),
        (
            "def f():\n    pass\n\n$0",
            "def g():\n    pass",
            "def f():\n    pass\n\ndef g():\n    pass\n",
        ),
        ("# add one\n$0\n", "# add one\nn += 1", "# add one\nn += 1\n\n"),
        ("$0", "import os\n\nprint(os.sep)", "import os\n\nprint(os.sep)\n"),
        (
            "def f():\n    pass\n\n$0",
            "def f():\n    pass\n\ndef g():\n    pass",
            "def f():\n    pass\n\ndef g():\n    pass\n",
        ),
    ],
)
def test_new_code_on_a_blank_line(marked, reply, expected):
    assert edited("a.py", marked, fence(reply)) == expected


def test_a_cursors_definition_keeps_the_comment_and_decorator_that_the_model_left_off():
    marked = "# Slow.\n@cache\ndef f():\n    return $01\n"
    assert (
        edited("a.py", marked, "def f():\n    return 2")
        == "# Slow.\n@cache\ndef f():\n    return 2\n"
    )


def test_with_no_selection_one_function_does_not_replace_the_file():
    text = "RATE = 1\n\n\ndef a():\n    return 1\n\n\ndef b():\n    return 2\n"
    assert edited("a.py", text, fence("def b():\n    return 3")) == text.replace("2", "3")


def test_a_selected_method_that_goes_is_named_in_a_warning():
    old = "class A:\n    def a(self):\n        pass\n\n    def b(self):\n        pass\n"
    _, change = change_for("a.py", f"$0{old}$0", fence("class A:\n    def a(self):\n        pass"))
    assert change.warnings == ("This removes `b`.",)


def test_an_excerpt_does_not_replace_a_long_selection():
    body = "".join(f"    step({n})\n" for n in range(60))
    check_refused(
        "a.py", f"$0def f():\n{body}$0", "def f():\n    step(0)\n    step(-1)", "fragment"
    )


@pytest.mark.parametrize(
    ("name", "marked", "reply"),
    [
        ("a.yml", "name: a\nport: 80\nhost: h\ndebug: no\n", "port: 8080"),
        ("a.js", 'const a = 1;\nstart(a);\nlisten(80);\nlog("up");\n', "listen(8080);"),
        (
            "a.json",
            '{\n "a": 1,\n "b": 2,\n "c": 3,\n "d": {\n  "e": 4\n }\n}\n',
            '{\n "d": {\n  "e": 4,\n  "f": 5\n }\n}',
        ),
        (
            "a.py",
            "def f(a):\n$0    check(a)\n    x = load(a)\n    y = x + 1\n    save(y)\n$0",
            "y = x + 2",
        ),
    ],
)
def test_only_the_line_that_changes_does_not_replace_its_fellows(name, marked, reply):
    check_refused(name, marked, reply, "fragment")


def test_neighbours_are_recognised_although_restyled():
    marked = "function f(a) {\n  charge('usd', a)\n$0  let y = 1\n$0  send('x', y)\n}\n"
    check("a.js", marked, 'charge("usd", a); // pay\nlet y = 2;\nsend("x", y);', "  let y = 2;\n")


@pytest.mark.parametrize(
    ("name", "marked", "reply", "expected"),
    [
        (
            "a.go",
            "package m\n\nfunc A() {}\n\n$0func B() {}\n$0",
            "package main\n\nfunc B() { A() }",
            "func B() { A() }\n",
        ),
        (
            "a.php",
            "<?php\n$0function f() {}\n$0function g() {}\n",
            "<?php\nfunction f() { g(); }\n?>",
            "function f() { g(); }\n",
        ),
        ("a.sh", "#!/bin/sh\n$0f() { a; }\n$0", "#!/bin/bash\nf() { b; }", "f() { b; }\n"),
        ("a.yml", "a: 1\n$0b: 2\nc: 3\n$0", "2 | b: 5\n3 | c: 3", "b: 5\nc: 3\n"),
    ],
)
def test_a_files_frame_does_not_land_in_its_middle(name, marked, reply, expected):
    check(name, marked, reply, expected)


def test_a_line_may_leave_its_loop():
    above = "def f(xs):\n    t = 0\n    for x in xs:\n        t += x\n"
    marked = f"{above}$0        return t\n$0"
    check("a.py", marked, f"{above}    return t", "    return t\n")
    check("a.py", marked, "    return t / 2", "    return t / 2\n", "return half, after the loop")


@pytest.mark.parametrize(
    "reply",
    [
        "LIMIT = 5\n\ndef f(self):\n    return LIMIT",
        "def helper():\n    return 2\n\nclass A:\n    def f(self):\n        return helper()",
    ],
)
def test_code_that_needs_a_new_name_outside_the_selection_is_refused(reply):
    check_refused(
        "a.py", "class A:\n$0    def f(self):\n        return 1\n$0", reply, "outside_target"
    )


def test_a_selected_decorator_that_goes_is_named_in_a_warning():
    _, change = change_for(
        "a.py", "$0@login_required\ndef f():\n    return 1\n$0", "def f():\n    return 2"
    )
    assert change.warnings == ("This removes `@login_required`.",)
