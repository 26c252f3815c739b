"""Comments that stand for code."""

import pytest

from tests.support.reading import check, check_refused

STEPS = "def run(job):\n    check(job)\n    data = load(job.path)\n    data = clean(data)\n    notify(job)\n    return data\n"


@pytest.mark.parametrize(
    "marker",
    [
        "# ... existing code ...",
        "# rest of the function",
        "# unchanged",
        "...",
        "# …",
        "# 其余代码不变",
        "# (same as before)",
        "pass  # implementation unchanged",
    ],
)
def test_code_behind_a_marker_comes_back(marker):
    reply = f"def run(job, force):\n    check(job)\n    {marker}\n    return data"
    check("a.py", f"$0{STEPS}$0", reply, STEPS.replace("(job):", "(job, force):"))


@pytest.mark.parametrize(
    "reply",
    [
        "def run(job, force):\n    check(job)\n    # loading and cleaning\n    return data",
        "def run(job, force):\n    check(job)\n    # Daten laden und bereinigen\n    return data",
        "def run(job):\n    check(job)\n    # load, clean and notify\n    return list(data)",
        "def run(job):\n    # ... existing code ...\n    audit()",
        "def run(job, force): ...",
        "def run(job, force):  # body unchanged\n    pass",
        "def run(job, force):\n    # TODO: implement\n    pass",
    ],
)
def test_a_comment_that_may_stand_for_code_is_refused(reply):
    check_refused("a.py", f"$0{STEPS}$0", reply, "code_left_out")


@pytest.mark.parametrize("body", ["return 1", "return 3", "return 4"])
def test_a_new_method_beside_a_marker_does_not_replace_the_others(body):
    methods = (f"    def {name}(self):\n        return {n}\n" for n, name in enumerate("abc", 1))
    old = "class A:\n" + "\n".join(methods)
    reply = f"class A:\n    # ... existing methods ...\n\n    def d(self):\n        {body}"
    check_refused("a.py", f"$0{old}$0", reply, "code_left_out")


def test_a_marker_in_braces():
    old = "function f(a) {\n  const b = a + 1;\n  log(b);\n  return b;\n}\n"
    check("a.js", f"$0{old}$0", "function f(a, c) {\n  /* ... */\n}", old.replace("(a)", "(a, c)"))
    check_refused("a.js", f"$0{old}$0", "function f(a, c) { /* unchanged */ }", "code_left_out")


@pytest.mark.parametrize(
    "new",
    [
        STEPS.replace("    notify", "    # tell the rest of the team\n    notify"),
        STEPS.replace("    notify", "    # leaves the original file unchanged\n    notify"),
        STEPS.replace("    notify", "    # notify"),
        STEPS.replace("    notify(job)\n", ""),
        STEPS.replace("    notify(job)\n", "    # No longer notifies: the caller does.\n"),
        "def run(job):\n    # One pass does it all.\n    return Pipeline(job).finish()\n",
    ],
)
def test_a_real_comment_or_a_real_deletion_is_taken(new):
    check("a.py", f"$0{STEPS}$0", new, new)


def test_the_users_own_marker_is_just_a_comment():
    old = "def f():\n    # ... rest of the code ...\n    return 1\n"
    check("a.py", f"$0{old}$0", old.replace("1", "2"), old.replace("1", "2"))


def test_a_comment_in_place_of_child_elements():
    old = "const a = (\n  <div>\n    <Header />\n    <Body />\n  </div>\n);\n"
    reply = 'const a = (\n  <div id="x">\n    {/* children */}\n  </div>\n);'
    check_refused("a.tsx", f"$0{old}$0", reply, "code_left_out")
