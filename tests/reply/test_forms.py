"""However a model wraps the same answer, the file ends up the same."""

import pytest

from tacit_ls.agent.reply.refusal import Refusal
from tests.support.reading import change_for, edited, fence

OLD = "def area(r):\n    return 3 * r * r\n"
NEW = "def area(r):\n    return math.pi * r * r\n"
DRAFT = "def area(r):\n    return 3.14 * r * r\n"
FILE = "import math\n\n\n{}\n\ndef side(a):\n    return math.sqrt(a)\n"
SELECTED = FILE.format(f"$0{OLD}$0")
MINUS, PLUS = "-    return 3 * r * r", "+    return math.pi * r * r"


def search(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


READABLE = {
    "tildes": f"~~~python\n{NEW}~~~",
    "bare tildes after prose": f"Here is the new version.\n~~~\n{NEW}~~~",
    "four backticks": f"````py\n{NEW}````",
    "its tests after it": f"{fence(NEW)}\nTests:\n{fence('assert area(0) == 0')}",
    "fence with a file name": f"```python:shapes.py\n{NEW}```",
    "fence with attributes": f'``` Python title="shapes.py"\n{NEW}```',
    "fence opened after prose": f"Here you go: ```python\n{NEW}```",
    "fence closed on the code's line": f"```python\n{NEW.rstrip()}```",
    "fence closed before prose": f"```python\n{NEW}``` That is all.",
    "fence never closed": f"```python\n{NEW}",
    "fence only closed": f"{NEW}```",
    "fence in a list": "1. Use pi:\n   ```python\n   def area(r):\n       return math.pi * r * r\n   ```",
    "crlf": fence(NEW).replace("\n", "\r\n"),
    "blank edges": f"\n\n```\n\n{NEW}\n\n```\n\n",
    "tags": f"Done.\n<code>\n{NEW}</code>",
    "codellama tags": f"[PYTHON]\n{NEW}[/PYTHON]",
    "file name comment": fence(f"# shapes.py\n{NEW}"),
    "prose around bare code": f"Sure! Here is the function:\n\n{NEW}\nThis uses `math.pi`.\n- It is exact.",
    "chinese prose around bare code": f"修改后的代码如下：\n\n{NEW}\n这样更精确。",
    "before and after": f"Before:\n{fence(OLD)}\nAfter:\n{fence(NEW)}",
    "after and before": f"{fence(NEW)}\nIt used to be:\n{fence(OLD)}",
    "shell first": f"{fence('pip install numpy', 'bash')}\n{fence(NEW, 'python')}",
    "usage first": f"You will call it so:\n{fence('print(area(2))')}\nThe code:\n{fence(NEW)}",
    "a test after": f"{fence(NEW)}\nAnd:\n{fence('def test_area():' + chr(10) + '    assert area(0) == 0')}",
    "usage in the same block": fence(f"{NEW}\n# Example usage\nprint(area(2))"),
    "second thoughts": f"{fence(DRAFT)}\nWait, that is imprecise:\n{fence(NEW)}",
    "an alternative": f"{fence(NEW)}\nAlternatively:\n{fence(DRAFT)}",
    "said twice": f"{fence(NEW)}\nSo:\n{fence(NEW)}",
    "thinking": f"<thinking>\n{fence(DRAFT)}\n</thinking>\n{NEW}",
    "thinking about its own tag": f'<think>I end with "</think>".\n{fence(DRAFT)}\n</think>{fence(NEW)}',
    "closing tag before bare code": f"The area needs pi.\n</think>\n\n{NEW}",
    "closing tag against the fence": f"Hm.</think>{fence(NEW)}",
    "harmony": f"<|channel|>analysis<|message|>Use pi.<|end|><|channel|>final<|message|>{fence(NEW)}",
    "end token": f"{NEW.rstrip()}<|im_end|>",
    "end token inside the fence": f"```python\n{NEW.rstrip()}<|endoftext|>\n```</s>",
    "start token": f"<|im_start|>assistant\n{NEW}",
    "deepseek token": f"{NEW}<｜end▁of▁sentence｜>",
    "running on": f"{fence(NEW)}<|im_end|>\n<|im_start|>user\nAgain\n{fence(DRAFT)}",
    "running on unfenced": f"{NEW}<|im_end|>\n<|im_start|>user\nthanks()",
    "import repeated": fence(f"import math\n\n{NEW}"),
    "import nobody uses": fence(f"import os\n\n{NEW}"),
    "neighbour repeated": fence(f"{NEW}\n\ndef side(a):\n    return math.sqrt(a)"),
    "neighbour begun": fence(f"{NEW}\n\ndef side(a):"),
    "neighbour elided": fence(f"import math\n\n{NEW}\ndef side(a):\n    # ... unchanged ..."),
    "neighbour first": fence(f"def side(a):\n    return math.sqrt(a)\n\n{NEW}"),
    "the outside elided": fence(f"# ... existing code ...\n{NEW}\n# ... rest of the file ..."),
    "indented whole": fence("    def area(r):\n        return math.pi * r * r"),
    "two spaces": fence("def area(r):\n  return math.pi * r * r"),
    "tabs": fence("def area(r):\n\treturn math.pi * r * r"),
    "bare diff": f"--- a/shapes.py\n+++ b/shapes.py\n@@ -4,2 +4,2 @@\n def area(r):\n{MINUS}\n{PLUS}\n",
    "bare diff between prose": f"Apply this:\n@@ -4 +4 @@\n{MINUS}\n{PLUS}\nThat does it.",
    "git diff": fence(
        f"diff --git a/shapes.py b/shapes.py\nindex 1a..2b\n@@ ... @@\n{MINUS}\n{PLUS}"
    ),
    "diff without a header": fence(f"{MINUS}\n{PLUS}", "diff"),
    "diff labelled python": fence(f" def area(r):\n{MINUS}\n{PLUS}", "python"),
    "diff with far context": fence(
        f"@@\n import math\n\n\n def area(r):\n{MINUS}\n{PLUS}\n\n\n def side(a):"
    ),
    "diff that lost its indentation": fence("-return 3 * r * r\n+return math.pi * r * r", "diff"),
    "diff with spaces after the signs": fence(
        "- return 3 * r * r\n+ return math.pi * r * r", "diff"
    ),
    "search in a fence": "shapes.py\n" + fence(search(OLD.rstrip(), NEW.rstrip()), "python"),
    "search without indentation": search("return 3 * r * r", "return math.pi * r * r"),
    "search for part of a line": search("3 * r", "math.pi * r"),
    "two searches in turn": search("3 * r", "tau * r") + "\n" + search("tau", "math.pi"),
}

UNREADABLE = {
    "one word": ("Sorry", "no_code"),
    "done": ("Done.", "no_code"),
    "a question": ("Which constant do you mean?", "no_code"),
    "chinese apology": ("抱歉，我无法完成这个请求。", "no_code"),
    "empty fence": ("```python\n```", "no_code"),
    "only reasoning": (f"<think>{fence(DRAFT)}</think>", "no_code"),
    "endless reasoning": (f"<think>Maybe\n{fence(NEW)}", "cut_off"),
    "only a token": ("<|im_end|>", "no_code"),
    "unchanged": (fence(OLD), "no_change"),
    "two answers": (f"{fence(NEW)}\n{fence(DRAFT)}", "ambiguous_reply"),
    "only the body": (fence("return math.pi * r * r"), "fragment"),
    "only a call": (fence("print(area(2))"), "fragment"),
    "only the neighbour": (fence("def side(a):\n    return a ** 0.5"), "outside_target"),
    "body not indented": (fence("def area(r):\nreturn math.pi * r * r"), "syntax_error"),
    "ragged indentation": (fence("def area(r):\n    a = 1\n      return a"), "syntax_error"),
    "python 2": (fence('def area(r):\n    print "x"'), "syntax_error"),
    "search for what is not there": (search("return 4 * r", "return 5"), "bad_patch"),
    "search for what is there twice": (search("* r", "* d"), "bad_patch"),
    "one good search and one bad": (
        search("3 * r", "4 * r") + "\n" + search("nope", "x"),
        "bad_patch",
    ),
    "search never finished": (
        "<<<<<<< SEARCH\n    return 3 * r * r\n=======\n    return 4",
        "bad_patch",
    ),
    "search outside": (search("    return math.sqrt(a)", "    return a"), "outside_target"),
    "diff for another file": (
        fence(f"--- a/b.py\n+++ b/b.py\n{MINUS}\n{PLUS}", "diff"),
        "outside_target",
    ),
}


@pytest.mark.parametrize("reply", READABLE.values(), ids=READABLE)
def test_a_reply_is_read(reply):
    assert edited("shapes.py", SELECTED, reply) == FILE.format(NEW)


@pytest.mark.parametrize(("reply", "code"), UNREADABLE.values(), ids=UNREADABLE)
def test_a_reply_is_refused(reply, code):
    with pytest.raises(Refusal) as refusal:
        edited("shapes.py", SELECTED, reply)
    assert refusal.value.code == code


def test_a_change_outside_the_target_is_left_out_and_the_user_is_told():
    reply = fence(FILE.format(NEW).replace("sqrt", "isqrt"))
    assert edited("shapes.py", SELECTED, reply) == FILE.format(NEW)
    assert "outside the selection" in change_for("shapes.py", SELECTED, reply)[1].warnings[0]


def test_a_helper_in_its_own_block_comes_along():
    helper, main = "def square(x):\n    return x * x\n", "def area(r):\n    return 3 * square(r)\n"
    reply = f"A helper:\n{fence(helper)}\nThen:\n{fence(main)}"
    assert edited("shapes.py", SELECTED, reply) == FILE.format(f"{helper}\n\n{main}")


def test_two_selected_functions_may_come_in_two_blocks():
    reply = f"{fence('def a():' + chr(10) + '    return 3')}\n{fence('def b():' + chr(10) + '    return 4')}"
    text = "def a():\n    return 1\n\n\ndef b():\n    return 2\n"
    assert edited("a.py", f"$0{text}$0", reply) == text.replace("1", "3").replace("2", "4")


def test_an_empty_fence_deletes_when_that_was_asked():
    assert (
        edited("a.py", "a = 1\n$0print(a)\n$0b = 2\n", "```\n```", "delete this")
        == "a = 1\nb = 2\n"
    )


@pytest.mark.parametrize("name", ["run.sh", "run.rb", "run.ex", "notes.md"])
@pytest.mark.parametrize("reply", ["I cannot help with that", "Sorry, could you clarify?"])
def test_an_apology_is_not_code_even_where_it_would_parse(name, reply):
    with pytest.raises(Refusal, match="no code"):
        edited(name, "$0echo hello\n$0", reply)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("run.sh", "make all\n", "make clean all\n"),
        ("Dockerfile", "RUN make\n", "RUN make test all docs\n"),
        ("q.sql", "SELECT a FROM t\n", "SELECT a, b FROM t\nWHERE b\n"),
        ("notes.md", "Teh end is near.\n", "The end is near.\n"),
        ("a.yaml", "- one\n- two\n", "- one\n- three\n"),
        ("a.rst", "Title\n~~~~~\n\nOld text.\n", "Title\n~~~~~\n\nNew text.\n"),
        ("a.py", 'END = ["<|im_end|>"]\n', 'END = ["<|im_end|>", "</s>", "<|eot_id|>"]\n'),
        ("a.py", "x = 1  # up to </think>\n", "x = 2  # up to </think>\n"),
        ("a.html", "<p>old</p>\n", "<p><s>old</s> new</p>\n"),
        (
            "a.py",
            'def f():\n    """\n    ```\n    f()\n    ```\n    """\n',
            'def g():\n    """\n    ```\n    g()\n    ```\n    """\n',
        ),
        ("a.py", 'T = """\n```sh\nls\n```\n"""\n', 'T = """\n```sh\nls -l\n```\n"""\n'),
        (
            "a.rs",
            "/// ```\n/// f()\n/// ```\nfn f() {}\n",
            "/// ```\n/// g()\n/// ```\nfn g() {}\n",
        ),
        ("a.md", "# A\n\n```\nmake\n```\n\nEnd.\n", "# B\n\n```\nmake\n```\n\nEnd.\n"),
        ("a.md", "Run make.\n", "Run make:\n\n```\nmake\n```\n"),
        ("a.js", "const a = [...b];\n", "const a = [\n  ...b,\n  ...rest,\n];\n"),
        ("a.diff", "@@ -1 +1 @@\n-a\n+b\n", "@@ -1 +1 @@\n-a\n+c\n"),
    ],
)
@pytest.mark.parametrize("wrap", [str, fence], ids=["bare", "fenced"])
def test_text_that_looks_like_markup_is_the_users(name, old, new, wrap):
    assert edited(name, f"$0{old}$0", wrap(new)) == new
