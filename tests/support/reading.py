"""Text in, text out, for the tests of pure code."""

import pytest

from tacit_ls.agent.reply.read import Expectation, read_reply
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.context.target import find_target
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Position, Range, split_lines
from tacit_ls.text.edits import apply_edits, minimal_edits
from tests.support.editor import unmark


def read_fixture(name, marked):
    """The Source, and the selection if there is a `$0`."""
    text, *offsets = unmark(marked)

    def position(offset):
        lines = split_lines(text[:offset] + "$")
        return Position(len(lines) - 1, len(lines[-1]) - 1)

    selection = Range(*map(position, offsets)) if "$0" in marked else None
    return Source(Document(f"file:///{name}", text), name), selection


def text_after(source, change):
    edits = [*change.imports, *change.edits_in(source.lines)]
    return apply_edits(source.document.text, minimal_edits(source.document, edits))


def change_for(name, marked, reply, instruction="change it", **options):
    source, selection = read_fixture(name, marked)
    expected = Expectation(source, find_target(source, selection), instruction, **options)
    return source, read_reply(reply, expected)


def edited(*arguments, **options):
    return text_after(*change_for(*arguments, **options))


def fence(code, label=""):
    return f"```{label}\n{code.rstrip()}\n```"


def check(name, marked, reply, expected, instruction="change it"):
    """`expected` is what stands between the marks afterwards."""
    above, _, below = marked.split("$0")
    assert edited(name, marked, fence(reply), instruction) == above + expected + below


def check_refused(name, marked, reply, code):
    with pytest.raises(Refusal) as refusal:
        edited(name, marked, fence(reply))
    assert refusal.value.code == code
