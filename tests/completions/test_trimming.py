import pytest
from hypothesis import given
from hypothesis import strategies as st

from tacit_ls.agent.completion.site import Site
from tacit_ls.agent.completion.trimming import trim
from tacit_ls.syntax.languages import language_called


def site_of(marked, language):
    return Site.at(marked.replace("$0", ""), marked.index("$0"), language_called(language))


def check(marked, reply, offered, language="python", ending="whole"):
    """However early the stream gives its answer, that is the same one."""
    site = site_of(marked, language)
    assert trim(site, reply, ending) == offered
    for size in range(len(reply)):
        assert trim(site, reply[:size], "streaming") in (None, offered)


@pytest.mark.parametrize(
    ("marked", "reply", "offered"),
    [
        ("print($0)\n", "total)", "total"),
        ("print($0)\n", "len(items)", "len(items)"),
        ("print($0)\n", "len(items))\nprint(1)\n", "len(items)"),
        ("print($0)\n", "total) + 1", "total"),
        ("print(len($0))\n", "items)", "items"),
        ("print(len($0)\n", "items))", "items)"),
        ("print($0\n", "total)", "total)"),
        ("x = f($0)\n", "a) + g(b", "a) + g(b"),
        ("print($0)\n", '":)"', '":)"'),
        ('print("$0")\n', 'hello")', "hello"),
        ('print("$0")\n', 'hello", name)', "hello"),
        ('print("$0)\n', 'hello")', 'hello"'),
        ("x = d['$0']\n", "it\\'s'", "it\\'s"),
        ("def add($0):\n    pass\n", "a, b):\n    return a + b\n", "a, b"),
        ("x = [\n    $0\n]\n", "1,\n    2,\n]\nprint(x)\n", "1,\n    2,"),
        ("x = [\n    $0\n]\n", "1, 2]", "1, 2"),
        ("f($0, limit=3)\n", "items, limit", "items"),
        ('def f():\n    """$0"""\n', 'Adds."""\n    return 1', "Adds."),
        ('def f():\n    """$0\n    """\n', 'Adds."""', "Adds."),
        ("# see f($0)\n", "x)", "x"),
    ],
)
def test_nothing_is_closed_twice_and_nothing_is_left_open(marked, reply, offered):
    check(marked, reply, offered)


@pytest.mark.parametrize(
    ("language", "marked", "reply", "offered"),
    [
        ("js", "function f() {\n  $0\n}\n", "return 1;\n}\n\nfunction g() {}", "return 1;"),
        ("js", "function f() {\n  $0\n}\n", "if (a) {\n    b();\n  }", "if (a) {\n    b();\n  }"),
        ("js", "function f() {$0}\n", "\n  return 1;\n}\n", "\n  return 1;\n"),
        ("js", "function f() {\n  if (a) {$0\n}\n", "\n    b();\n  }\n}", "\n    b();\n  }"),
        ("js", "function f() {$0\n", "\n  a();\n}\n\nfunction g() {\n}", "\n  a();\n}"),
        ("js", "s.replace($0);\n", '/\\)/g, "");', '/\\)/g, ""'),
        ("bash", "case $x in\n  $0\nesac\n", "a) echo 1 ;;", "a) echo 1 ;;"),
        ("js", "log($0)\n", "`a (${b}`);", "`a (${b}`"),
        ("js", "run($0);\n", "() => {\n  a();\n});\nb();", "() => {\n  a();\n}"),
        ("js", "if (a) $0\n", "{\n  b();\n}\nc();\n", "{\n  b();\n}"),
        ("js", "a = /[(]/;\nf($0);\n", "b);", "b"),
        ("java", "void f()\n      throws E {\n  g($0\n}\n", "1);\n}\n", "1);"),
        ("go", "func f() {\n\tx := $0\n}\n", "g(1)\n\treturn\n}\n", "g(1)"),
        ("go", "func f() {\n\t$0\n}\n", "a()\n\tb()\n}\n", "a()\n\tb()"),
        ("rust", "fn f<'a>(x: &'a str, $0) {}\n", "y: &'a str) {}", "y: &'a str"),
        ("rust", "fn f() {\n    g($0);\n}\n", "')');", "')'"),
        ("java", "class A {\n  public int f() {\n    return $0\n  }\n}\n", "1;\n    g();", "1;"),
        ("ruby", "def f\n  $0\nend\n", "1\nend\n\ndef g\nend\n", "1"),
        ("ruby", "if re$0\n", "ady\n  go\nend\n\nstop\n", "ady\n  go\nend"),
        ("php", "<?php\nfunction f() {\n  $a = $0\n}\n", "1;\n  $b = 2;\n", "1;"),
        ("text", "It's (a $0)\n", "dog's life)", "dog's life"),
    ],
)
def test_other_languages_are_read_by_their_own_rules(language, marked, reply, offered):
    check(marked, reply, offered, language)


@pytest.mark.parametrize(
    ("marked", "reply", "offered"),
    [
        ("def f(a):\n    b = $0\n    return b\n", "a + 1\n    c = 2\n", "a + 1"),
        ("def f(a):\n    b = $0\n    x = = 1\n", "a + 1\n    c = 2\n", "a + 1"),
        ("x = $0\n", "f(\n    1,\n)\ny = 2\n", "f(\n    1,\n)"),
        ("x = {\n    'a': $0\n}\n", "1,\n    'b': 2,\n", "1,"),
        ("# Adds $0\n", "two numbers.\ndef add(): ...", "two numbers."),
        ("def f():\n    $0\n", "a = 1\n\n    return a\n\n\ndef g():\n", "a = 1\n\n    return a"),
        ("def f():$0\n", "\n    return 1\n\ndef g():\n    pass\n", "\n    return 1"),
        ("def f($0\n", "a):\n    return a\nprint(f(1))\n", "a):\n    return a"),
        ("class A:\n    $0\n", "def f(self):\n        pass\n\n    def g(self):\n", "def f(self):\n        pass"),
        ("$0", "@cache\ndef f():\n    pass\n\n\ndef g():\n", "@cache\ndef f():\n    pass"),
        ("def f():\n    if a:\n        $0\n", "b()\n    c()\n", "b()"),
        ("def f():\n    $0\n", 'x = """\nleft\n"""\n    y = 1\nz = 2', 'x = """\nleft\n"""\n    y = 1'),
        ("def f():\n    $0\n", "print(total)\n" + "    print(total)\n" * 9, "print(total)\n    print(total)"),
    ],
)  # fmt: skip
def test_a_begun_line_is_finished_and_a_block_runs_to_its_end(marked, reply, offered):
    check(marked, reply, offered)


@pytest.mark.parametrize(
    ("marked", "reply", "offered"),
    [
        ("def f():\n    $0\n    return a\n", "a = 1\n    return a\n", "a = 1"),
        ("def f():\n    $0\n\n    return a\n", "a = 1\n    return a\n    b()\n", "a = 1"),
        ("def f():\n    $0\n    return a\n", "return a\n", ""),
        ("def f():\n    a = 1$0\n    return a\n", "\n    return a\n", ""),
        ("def f():\n    $0return a\n", "a = 1\n    return a", "a = 1\n    "),
        ("def f():\n    $0return a\n", "a = 1\n", "a = 1\n    "),
        ("x = $0a + b\n", "a + b", ""),
        ("x = $0\n", " \n\n", ""),
        ("def f():\n    return $0\n", "```python\na + b\n```\nThis adds them.", "a + b"),
        ("def f():\n    return a $0\n", "    return a + b", "+ b"),
    ],
)
def test_what_is_there_already_is_not_offered_again(marked, reply, offered):
    check(marked, reply, offered)


def test_a_reply_that_was_cut_short_ends_at_its_last_sound_line():
    check("def f():\n    $0\n", "a = 1\n    b = g(\n        2,\n   ", "a = 1", ending="cut")
    check("x = $0\n", "compute(first, sec", "", ending="cut")


def test_one_line_is_known_as_soon_as_it_ends():
    assert trim(site_of("x = $0\n", "python"), "1\n", "streaming") == "1"


# From OpenAI's human-eval-infilling (MIT), without the docstrings. benchmarks/infilling.py runs all.
@pytest.mark.parametrize(
    ("before", "answer", "after"),
    [
        ("def unique(l):\n    return ", "sorted(list(", "set(l)))\n"),
        ("def decode_cyclic(s):\n    return ", "encode_cyclic(", "encode_cyclic(s))\n"),
        ("def count(string):\n    return len(", "set(string.lower())", ")\n"),
        ("def f(l):\n    if l == sorted(l):\n", "        return True\n", "    return False\n"),
        ("def f(l, t):\n    for e in l:\n        i", "f e >= t:\n            return False", "\n    return True\n"),
        ("def f(arr, k):\n    if k == 0:\n        return []", "\n    arr.sort()\n    ans = arr[-k:]", "\n    return ans\n"),
        ("def fib(n):\n", "    if n == 0:\n        return 0\n    if n == 1:\n        return 1\n", "    return fib(n - 1) + fib(n - 2)\n"),
        ("def f(lst1):\n    l1 = 0\n    for st in lst1:\n", "        l1 += len(st)\n", "    \n    l2 = 0\n"),
    ],
)  # fmt: skip
def test_a_right_answer_stays_right(before, answer, after):
    check(f"{before}$0{after}", answer, answer)
    check(f"{before}$0{after}", answer + after, answer)


CODE = st.lists(st.sampled_from([*"()[]{}\"'\\#:@\n\n ", "    ", "a", "def f():", '"""', "/*"]))


@given(CODE, CODE, CODE, st.sampled_from(["python", "js", "rust", "text"]))
def test_any_reply_at_any_place_gives_some_answer(before, reply, after, language):
    site = site_of("".join([*before, "$0", *after]), language)

    for ending in ("whole", "cut"):
        assert isinstance(trim(site, "".join(reply), ending), str)
