"""Finding files and code, as they are on the Stage."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import regex
from pathspec import GitIgnoreSpec

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.search import blend, search
from tacit_ls.context.uses import by_name
from tacit_ls.errors import TacitError
from tacit_ls.text.document import Document, Span, split_lines
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Permission, listed, tool

_GREP_SECONDS = 10
_MOST_MATCHES = 500
_LINE_WIDTH = 200
_HIT_LINES = 12
_MOST_DEFINITIONS = 6


@tool("search", Permission.READ)
def grep(kit: Kit, pattern: str, path: str = ".", ignore_case: bool = False) -> str:
    """Find the lines that match a regular expression. path may be a folder, a file or a glob."""
    flags = regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0)
    names, found = _names(kit, path), []
    # `total(` is no regular expression, and `a[0]` is not the one that was meant.
    for spelling in dict.fromkeys((pattern, regex.escape(pattern))):
        with suppress(regex.error, RecursionError, OverflowError):
            matches = _matches(kit, regex.compile(spelling, flags), names)
            found = [*islice(matches, _MOST_MATCHES + 1)]
        if found:
            break
    is_all = len(found) <= _MOST_MATCHES
    return listed(found[:_MOST_MATCHES], kit.room, "No line matches.", is_all=is_all)


@tool("search", Permission.READ)
def find_files(kit: Kit, pattern: str) -> str:
    """Find files by a glob such as *.py, or by part of their name."""
    names = kit.stage.files()
    found = _globbed(pattern, names) or [each for each in names if pattern.lower() in each.lower()]
    return listed(found, kit.room, "No file matches.")


@tool("search", Permission.READ)
async def search_code(kit: Kit, query: str) -> str:
    """Find a definition by its name, or code by what it does."""
    catalog = await asyncio.to_thread(_as_staged, kit, await kit.knowledge.catalog())
    alike = await kit.knowledge.alike(catalog, kit.mask.hide(query))

    def find() -> str:
        chain = tuple(regex.findall(r"\w+", query)) if " " not in query.strip() else ()
        named = by_name(Resolver(catalog), chain, "")[:_MOST_DEFINITIONS] if chain else []
        places = [(each.file.name, each.symbol.span) for each in named] or [
            (each.file.name, Span(max(each.line - 2, each.span.start), each.span.end))
            for each in blend(search(catalog, query), alike)
        ]
        return listed([*_excerpts(kit, places)], kit.room, "Nothing was found. Try grep.")

    return await asyncio.to_thread(find)


def _names(kit: Kit, path: str) -> list[str]:
    name = kit.stage.name(path)
    if kit.stage.exists(name):
        return [name]
    if kit.stage.is_folder(name):
        return kit.stage.files(name)
    if found := _globbed(path, kit.stage.files()):
        return found
    raise TacitError("no_such_file", f"No file matches {path}.")


def _globbed(pattern: str, names: list[str]) -> list[str]:
    with suppress(ValueError):
        spec = GitIgnoreSpec.from_lines([pattern.strip().removeprefix("./")])
        return [each for each in names if spec.match_file(each)]
    return []


def _matches(kit: Kit, pattern: regex.Pattern[str], names: list[str]) -> Iterator[str]:
    """Lines are matched once masked, or a search could spell a secret out letter by letter."""
    deadline = time.monotonic() + _GREP_SECONDS

    def is_in(text: str) -> bool:
        seconds = max(deadline - time.monotonic(), 1e-6)
        try:
            return pattern.search(text, concurrent=True, timeout=seconds) is not None
        except TimeoutError:
            message = f"That took over {_GREP_SECONDS} seconds. Simplify it, or give a path."
            raise TacitError("too_slow", message) from None

    for name in names:
        try:
            text = kit.stage.peek(name).replace("\r\n", "\n").replace("\r", "\n")
            # Looking at every file's links would take longer than the search.
            lines = split_lines(kit.shown(kit.stage.name(name), text)) if is_in(text) else []
        except TacitError as error:
            if error.code == "too_slow":
                raise
            continue
        for number, line in enumerate(lines, start=1):
            if is_in(line):
                yield f"{name}:{number}: {line.strip()[:_LINE_WIDTH]}"


def _as_staged(kit: Kit, catalog: Catalog) -> Catalog:
    """The index takes a staged file as it takes an unsaved one."""
    root = catalog.index.workspace.root
    staged = {
        name: Document((root / name).as_uri(), each.text or "")
        for name, each in kit.stage.touched.items()
    }
    return Catalog(catalog.index, (catalog.open | staged).values())


def _excerpts(kit: Kit, places: list[tuple[str, Span]]) -> Iterator[str]:
    for name, span in places:
        with suppress(TacitError):
            lines = span.of(split_lines(kit.shown(name, kit.stage.peek(kit.stage.name(name)))))
            shown = (each[:_LINE_WIDTH] for each in lines[:_HIT_LINES])
            yield "\n".join([f"{name}:{span.start + 1}-{span.end}", *shown, ""])
