import pytest

from tacit_ls.agent.reply.refusal import Refusal
from tests.support.reading import edited, fence

PYTHON = "class A:\n$0    def f(self):\n        return 1  # one\n$0"
DOCUMENTED = 'class A:\n    def f(self):\n        """Gives one."""\n        return 1  # one\n'


def documented(name, marked, reply):
    return edited(name, marked, fence(reply), documentation_only=True)


@pytest.mark.parametrize(
    "reply",
    [
        'def f(self):\n    """Gives one."""\n    return 1  # one',
        'def f(self) -> int:\n    """Gives one."""\n    return 2',
        'def f(self):\n    """Gives one."""\n    # ... rest of the code ...',
        '"""Gives one."""',
    ],
    ids=["as asked", "body rewritten", "body elided", "docstring alone"],
)
def test_only_the_docstring_is_taken(reply):
    assert documented("a.py", PYTHON, reply) == DOCUMENTED


def test_a_doc_comment_goes_above_and_replaces_the_old_one():
    marked = "$0// Old.\nfunc F() int {\n\treturn 1\n}\n$0"
    reply = "// F gives one.\nfunc F() int {\n    return 2\n}"
    assert documented("a.go", marked, reply) == "// F gives one.\nfunc F() int {\n\treturn 1\n}\n"


@pytest.mark.parametrize(
    ("name", "marked", "reply"),
    [
        ("a.py", PYTHON, "def f(self):\n    return 2"),
        ("a.py", PYTHON, "def f(\n    self\n):\n    return 1  # one"),
        ("a.py", "$0if a:\n    b()\n    c()\n$0", "# Calls.\nif a:\n    b()\nc()"),
        ("a.js", "$0go('a b');\n$0", "// Goes.\ngo('a  b');"),
        ("a.ex", "$0def f, do: 1\n$0", "# One.\ndef f, do: 2"),
    ],
)
def test_a_change_to_the_code_is_refused(name, marked, reply):
    with pytest.raises(Refusal, match="only documentation"):
        documented(name, marked, reply)
