import pytest

from tacit_ls.agent.intent import read_message
from tacit_ls.agent.offers import offers
from tacit_ls.context.target import find_target
from tacit_ls.errors import TacitError
from tacit_ls.syntax.languages import LANGUAGES
from tacit_ls.text.document import Position, Range, join_lines
from tests.support.reading import read_fixture

# Above the definition, the definition, and below it.
SAMPLES = {
    "a.py": (
        "import os\nclass A:\n",
        "    @cache\n    def f(self):\n        return $01\n",
        "    x = 1\n",
    ),
    "a.js": (
        'import a from "a";\n',
        "/** Doc. */\nexport const f = () => {\n  go(() => $01);\n};\n",
        "f();\n",
    ),
    "a.ts": (
        'import a from "a";\nclass A {\n',
        "  @log()\n  f(): number {\n    return $01;\n  }\n",
        "}\n",
    ),
    "a.tsx": ('import a from "a";\n', "function f() {\n  return <b>$01</b>;\n}\n", "f();\n"),
    "a.go": (
        'package a\nimport "os"\n',
        "// f gives one.\nfunc (a *A) f() int {\n\treturn $01\n}\n",
        "var b = 1\n",
    ),
    "a.rs": (
        "use a::b;\nimpl A {\n",
        "    /// Doc.\n    #[inline]\n    fn f() -> u8 {\n        $01\n    }\n",
        "}\n",
    ),
    "a.java": (
        "import a.B;\nclass A {\n",
        "    @Override\n    int f() {\n        return $01;\n    }\n",
        "}\n",
    ),
    "a.kt": ("import a.B\nclass A {\n", "    fun f(): Int {\n        return $01\n    }\n", "}\n"),
    "a.c": (
        "#include <a.h>\n",
        "static int *\nf(void)\n{\n    struct b c;\n    return $01;\n}\n",
        "int b;\n",
    ),
    "a.cpp": (
        "#include <a>\nnamespace n {\n",
        "template <class T>\nT &f() {\n  return $01;\n}\n",
        "}\n",
    ),
    "a.cs": (
        "using A;\nclass A\n{\n",
        "    [Pure]\n    int f()\n    {\n        return $01;\n    }\n",
        "}\n",
    ),
    "a.rb": ('require "a"\nclass A\n', "  # Doc.\n  def f\n    $01\n  end\n", "end\n"),
    "a.php": (
        "<?php\nuse A\\B;\nclass A {\n",
        "    public function f() {\n        return $01;\n    }\n",
        "}\n",
    ),
    "a.sh": ("source a.sh\n", "f() {\n  echo $01\n}\n", "f\n"),
}


def check(marked, expected, name="a.py"):
    source, selection = read_fixture(name, marked)
    assert join_lines(find_target(source, selection).span.of(source.lines)) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_a_cursor_targets_the_definition_around_it(name):
    marked = "".join(SAMPLES[name])
    check(marked, SAMPLES[name][1].replace("$0", ""), name)
    outline = read_fixture(name, marked)[0].outline
    assert (outline.definitions[-1].name, len(outline.imports), outline.errors) == ("f", 1, [])


def test_every_language_has_a_sample():
    assert {read_fixture(name, "")[0].language for name in SAMPLES} == set(LANGUAGES)


def test_outside_any_definition_a_cursor_targets_its_statement():
    check("a = 1\nb = [\n    $02,\n]\nc = 3\n", "b = [\n    2,\n]\n")


def test_a_selection_is_widened_to_whole_lines():
    check("low = $01\n$0high = 9\n", "low = 1\n")
    check("low = $01\nh$0igh = 9\n", "low = 1\nhigh = 9\n")


def test_a_blank_line_is_a_place_for_new_code():
    check("def f():\n    a = 1\n$0\n    b = 2\n", "")


def test_other_files_work_by_lines_unless_their_first_line_names_a_language():
    check("f() {\n  ec$0ho\n}\n", "  echo\n", "script")
    check("#!/usr/bin/env bash\nf() {\n  ec$0ho\n}\n", "f() {\n  echo\n}\n", "script")


def test_a_line_far_past_the_end_is_an_error():
    with pytest.raises(TacitError, match="has 1 lines"):
        find_target(read_fixture("a.py", "a = 1\n")[0], Range(Position(7), Position(8)))


def test_a_tree_deeper_than_pythons_stack():
    source, _ = read_fixture("a.js", "x = " + "[\n" * 3000 + "]" * 2999 + ";\n")
    assert source.outline.errors
    assert sum(1 for _ in source.outline.code_tokens()) > 6000


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        ("a.py", "def f(a):\n    $0return a\n", "edit document types simplify test explain"),
        (
            "a.py",
            'def f(a: int) -> int:\n    """Doc."""\n    $0return a\n',
            "edit simplify test explain",
        ),
        ("test_a.py", "def test_f() -> None:\n    $0pass\n", "edit document simplify explain"),
        ("a.go", "package a\n// F.\nfunc F() {$0}\n", "edit simplify test explain"),
        ("a.js", "function f(a) {$0}\n", "edit document simplify test explain"),
        ("a.ts", "function f(a): void {$0}\n", "edit document types simplify test explain"),
        ("a.py", "import $0os\n", "edit explain"),
        ("a.py", "a = 1\n$0\n", "generate"),
        ("a.md", "$0One.\nTwo.\nThree.\n$0", "edit explain"),
    ],
)
def test_an_action_is_offered_only_where_it_fits(name, marked, expected):
    assert [each.intent for each in offers(*read_fixture(name, marked), [])] == expected.split()


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("Why is this slow?", "answer"),
        ("can you explain how to add a cache", "answer"),
        ("Should I rename it?", "answer"),
        ("Could you please rename it?", "edit"),
        ("ok, now make it async", "edit"),
        ("Add a docstring to this function", "document"),
        ("write a short JSDoc comment", "document"),
        ("add a docstring and type hints", "edit"),
        ("add type hints and docstrings", "edit"),
        ("write some unit tests for it", "test"),
        ("add a check for None", "edit"),
        ("/DOC in French", "document"),
        ("/usr/bin/env is missing", "unclear"),
        ("this breaks on empty lists", "unclear"),
    ],
)
def test_the_intent_is_told_from_the_words(message, intent):
    assert read_message(message).intent == intent
