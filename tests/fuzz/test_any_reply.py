"""Whatever a model says, the file outside the Target is untouched, imports aside."""

from hypothesis import given
from hypothesis import strategies as some

from tacit_ls.agent.reply.placing import place_code
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import split_lines
from tests.support.fuzzing import cases
from tests.support.reading import change_for, read_fixture, text_after

FILES = {
    "a.py": "import os\n\n\nclass A:\n    def f(self):\n        x = 1\n        return x\n\n    def g(self):\n        return 2\n\n\ndef h():\n    return 3\n",
    "a.js": 'import a from "a";\r\n\r\nclass A {\r\n  f() {\r\n    return 1;\r\n  }\r\n}\r\nfunction h() {\r\n  return 3;\r\n}\r\n',
    "a.go": 'package a\n\nimport "os"\n\nfunc F() {\n\tos.Exit(1)\n}\n\nfunc G() {}\n',
    "a.md": "# A\n\n```sh\nmake\n```\n\nThe end.\n",
    "a.ex": "defmodule A do\n  def f do\n    1\n  end\nend\n",
}
IMPORTS = ["import re", 'import b from "b";', 'import "fmt"']
NOISE = [
    *("```", "```python", "```diff", "~~~", "<think>", "</think>", "<|im_end|>", "Here it is:", ""),
    *("<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "@@ -1 +1 @@", "--- a", "+++ b", "...", "}"),
    *(
        "# ... existing code ...",
        "// rest of the code",
        "y = re.I",
        "fmt.Print(b)",
        '"""',
        *IMPORTS,
    ),
]


@some.composite
def exchanges(draw):
    name = draw(some.sampled_from(sorted(FILES)))
    lines = FILES[name].splitlines(keepends=True)
    start = draw(some.integers(0, len(lines) - 1))
    end = draw(some.integers(start + 1, len(lines)))
    plain = [line.rstrip("\r\n") for line in lines]
    edge = some.integers(0, len(lines))
    piece = some.one_of(
        some.builds(lambda first, last: "\n".join(plain[first:last]), edge, edge),
        some.just("\n".join(plain[start:end]).replace("1", "7").replace("return", "return -")),
        some.builds(
            str.__add__, some.sampled_from(["", "+", "-", " ", "\t"]), some.sampled_from(plain)
        ),
        some.sampled_from(NOISE),
        some.text(max_size=8),
    )
    reply = "\n".join(draw(some.lists(piece, max_size=8)))
    reply = draw(some.sampled_from(["{}", "```\n{}\n```"])).format(reply)
    return name, "".join(lines[:start]), "".join(lines[start:end]), "".join(lines[end:]), reply


def without_imports(text):
    return [line for line in split_lines(text) if line.strip() and not line.startswith("import ")]


@cases(250, 10_000)
@given(exchanges(), some.sampled_from(["change it", "remove it"]), some.booleans())
def test_text_outside_the_target_is_untouched(case, instruction, documentation_only):
    name, above, target, below, reply = case
    marked = f"{above}$0{target}$0{below}"
    try:
        source, change = change_for(
            name, marked, reply, instruction, documentation_only=documentation_only
        )
    except Refusal:
        return
    after = text_after(source, change)

    assert after.endswith(below)
    if change.imports:
        assert without_imports(after)[: len(without_imports(above))] == without_imports(above)
    else:
        assert after.startswith(above)
    assert added_error(source, split_lines(after)) is None


@cases(100, 5_000)
@given(exchanges())
def test_applying_a_block_keeps_every_definition(case):
    name, *parts, code = case
    source, _ = read_fixture(name, "".join(parts))
    try:
        change = place_code(code, source, None, allow_errors=False)
    except Refusal:
        return
    after, _ = read_fixture(name, text_after(source, change))

    kept = {each.name for each in after.outline.definitions}
    assert all(each.name in kept or each.name in code for each in source.outline.definitions)
