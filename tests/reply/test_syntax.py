"""An edit may mend a syntax error, and may not add one."""

import pytest

from tests.support.reading import change_for, check, check_refused, fence


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.js", "f(1);", "f(1;"),
        ("a.ts", "let a: number = 1;", "let a: = 1;"),
        ("a.tsx", "const a = <b>x</b>;", "const a = <b>x;"),
        ("a.go", "var a = 1", "var a = = 1"),
        ("a.rs", "const A: u8 = 1;", "const A: u8 = ;"),
        ("a.java", "class A { int a = 1; }", "class A { int a = 1 }"),
        ("a.kt", "val a = f(1)", "val a = f(1"),
        ("a.c", "int a = 1;", "int a = (1;"),
        ("a.cpp", "int a = 1;", "int a = {1;"),
        ("a.cs", "int a = 1;", "int a = (1;"),
        ("a.rb", "a = f(1)", "a = f(1"),
        ("a.php", "<?php $a = 1;", "<?php $a = (1;"),
        ("a.sh", "a=$(ls)", "a=$(ls"),
        ("a.json", '{"a": 1}', '{"a": 1,}'),
        ("a.toml", "a = 1", "a = one"),
    ],
)
def test_a_new_syntax_error_is_refused_or_by_setting_only_warned_of(name, good, bad):
    check_refused(name, f"$0{good}\n$0", bad, "syntax_error")
    _, change = change_for(name, f"$0{good}\n$0", fence(bad), allow_errors=True)
    assert "may not parse" in change.warnings[0]


def test_a_file_that_is_broken_elsewhere_can_be_edited_but_not_broken_further():
    marked = "$0def f():\n    return 1\n$0\n\ndef g(:\n    pass\n"
    check("a.py", marked, "def f():\n    return 2", "def f():\n    return 2\n")
    check_refused("a.py", marked, "def f():\n    return (2", "syntax_error")
    check_refused("a.py", marked, "def f():\nreturn 2", "syntax_error")


def test_a_syntax_error_can_be_fixed():
    check(
        "a.js",
        "class A {\n$0  f() {\n    go();\n$0}\n",
        "  f() {\n    go();\n  }",
        "  f() {\n    go();\n  }\n",
    )


def test_newer_python_than_ours_is_not_an_error():
    check(
        "a.py",
        "$0def f(x):\n    return x\n$0",
        "def f[T](x: T):\n    return x",
        "def f[T](x: T):\n    return x\n",
    )
