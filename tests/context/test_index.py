"""The index and what is found through it, with no editor."""

import pytest

from tacit_ls.context.attachments import attachments_for, mentioned_files
from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.index.index import Index
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.related import helpful
from tacit_ls.context.search import search
from tacit_ls.context.target import Target
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import Document, Span
from tacit_ls.workspace.workspace import Workspace


@pytest.fixture
async def index(project, home):
    index = Index(Workspace(project, Buffers()), home)
    yield index
    await index.close()


async def test_part_of_a_name_is_not_defined_by_an_open_file(index, write):
    file = write("cart.py", "")
    await index.settle(None)

    catalog = Catalog(index, [Document(file.as_uri(), "class CartItem: ...\n")])

    assert (catalog.defining("CartItem"), catalog.defining("Item")) == (["cart.py"], [])


async def test_nothing_is_kept_of_files_that_have_gone(index, write):
    files = [write("cart.py", "def total(): ...\n"), write("data.py", b"\0\xff\0")]
    await index.settle(None)
    assert (index.defining("total"), [*index._skipped]) == (("cart.py",), ["data.py"])

    for file in files:
        file.unlink()
    await index.settle(None)

    assert (index.records, index._definers, index._skipped) == ({}, {}, {})


async def test_changes_share_a_look_until_it_has_begun(index, write):
    first = index.look()
    assert index.look() is first
    await first
    write("cart.py", "def total(): ...\n")

    await index.catch_up(30)

    assert index.defining("total") == ("cart.py",)


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
async def test_callers_tests_and_matches_are_found_at_their_lines(index, write, line_break):
    for name, text in {
        "cart.py": "def total(items):\n    return 0\n",
        "view.py": "from cart import total\n\ndef show():\n    return total([]) + postage\n",
        "test_cart.py": "from cart import total\n\n\ndef test_it():\n    assert total([]) == 0\n",
    }.items():
        write(name, text.replace("\n", line_break).encode())
    await index.settle(None)
    catalog = Catalog(index, [])

    found = helpful(Resolver(catalog), catalog.file("cart.py"), Target(Span(0, 2)))

    assert [each.place for each in found] == ["view.py:4", "test_cart.py:5"]
    assert [(each.file.name, each.line) for each in search(catalog, "postage")] == [("view.py", 3)]


@pytest.mark.parametrize("mention", ["a" * 300, "a" * 300 + ".b", '"a\0b"'], ids=len)
async def test_a_mention_that_no_file_could_be_called_is_passed_over(index, mention):
    await index.settle(None)

    assert mentioned_files(index.workspace, f"What is @{mention}") == []
    assert attachments_for(Catalog(index, []), f"What is @{mention}", [], "") == ([], [])
