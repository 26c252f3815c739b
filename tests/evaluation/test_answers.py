"""Right answers, in the forms that models give them, reach the tests whole."""

from textwrap import dedent

import pytest

from tacit_ls.agent.reply.refusal import Refusal
from tests.evaluation.tasks import BODY, BUGGY, DOCSTRING, HEAD, HELPER, IMPORTS, PROMPT
from tests.support.reading import edited, fence


@pytest.mark.parametrize("reply", [fence(BODY), fence(dedent(BODY)), BODY, BODY.strip()])
def test_a_body_alone_fills_an_unwritten_function(reply):
    assert edited("a.py", PROMPT, reply) == PROMPT + BODY


def test_a_body_takes_the_place_of_pass():
    assert (
        edited("a.py", "def add(x, y):\n    $0pass\n", "return x + y")
        == "def add(x, y):\n    return x + y\n"
    )


@pytest.mark.parametrize(("was", "reply"), [(BUGGY, BODY), ("", "print(remove_odd([1]))")])
def test_other_code_without_a_signature_is_still_refused(was, reply):
    with pytest.raises(Refusal):
        edited("a.py", f"{HEAD}$0{DOCSTRING}{was}", fence(reply))


@pytest.mark.parametrize("above", [IMPORTS, "LIMIT = 3\n\n\n", "# Copyright us.\n\n"])
def test_a_function_alone_leaves_the_top_of_its_file(above):
    after = edited("a.py", above + HEAD + BUGGY, fence(HEAD + BODY), "Fix `remove_odd`.")

    assert after == above + HEAD + BODY


def test_a_go_file_keeps_its_package():
    after = edited(
        "a.go",
        "package main\n\nfunc Two() int {\n\treturn 3\n}\n",
        fence("func Two() int {\n\treturn 2\n}"),
    )

    assert after == "package main\n\nfunc Two() int {\n\treturn 2\n}\n"


def test_an_import_that_is_no_longer_used_may_go():
    assert edited("a.py", f"import os\n\n\n{HELPER}", fence(HELPER)).startswith("def is_even")


def test_a_short_function_without_its_long_docstring_is_whole():
    docstring = '    """\n' + "".join(f"    Line {each}.\n" for each in range(40)) + '    """\n'

    assert edited("a.py", HEAD + docstring + BUGGY, fence(HEAD + BODY)) == HEAD + BODY
