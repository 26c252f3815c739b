"""A large file's focused outline must say what a whole parse would."""

import argparse
import random
from pathlib import Path

import pytest

from tacit_ls.context.target import find_target
from tacit_ls.syntax.focus import Layout, focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Position, Range, Span, join_lines

METHOD = "  /** Does {0}. */\n  @Override\n  int m{0}(int a) {{\n    return a + {0};\n  }}\n\n"
FUNCTION = "/// Does {0}.\n#[inline]\nfn f{0}() -> u8 {{\n    {0}\n}}\n\n"
FILES = {
    "a.py": (Path(argparse.__file__).read_text(), "    return", "    x = 1"),
    "A.java": (
        f"package a;\nimport b.C;\nclass A {{\n{''.join(map(METHOD.format, range(200)))}}}\n",
        "    return",
        "    x();",
    ),
    "a.rs": ("use a::b;\n" + "".join(map(FUNCTION.format, range(200))), "    1", "    x();"),
}


@pytest.mark.parametrize("name", FILES)
def test_after_typing_anywhere_the_target_and_the_symbols_are_the_same(name):
    text, anchor, typed = FILES[name]
    source, chance = Source(Document("", text), name), random.Random(1)
    layout, lines = Layout.of(source), [*source.lines]
    for _ in range(6):
        at = chance.choice(
            [at for at, line in enumerate(lines) if anchor in line and line.strip()[0] in "r1"]
        )
        lines.insert(at, lines[at][: -len(lines[at].lstrip())] + typed.strip())
        now = Source(Document("", join_lines(lines)), name)
        for line in chance.sample(range(len(lines)), 12):
            cursor, whole = Range(*[Position(line)] * 2), now.outline.facts
            for with_changes in (False, True):
                near = focus(layout, now, Span(line, line + 1), with_changes=with_changes)

                assert near.skipped
                assert find_target(near.source, cursor) == find_target(now, cursor)
            assert near.imports == now.outline.imports
            assert all(each in near.facts.named(each.name) for each in whole.symbols)
            assert sorted(each[:3] for each in near.facts.links) == sorted(
                each[:3] for each in whole.links
            )
