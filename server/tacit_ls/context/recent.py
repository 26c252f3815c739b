"""What the user has been working on: their latest edits, open files and uncommitted changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.passages import Passage
from tacit_ls.syntax.languages import language_of
from tacit_ls.text.document import Document, Span
from tacit_ls.text.rough import Difference
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.workspace import Workspace

_MOST_FILES = 3
_MOST_PLACES = 3
_PLACE_LINES = 12
_MOST_HEADS = 12
_HUNK = re.compile(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_LARGEST_OPEN_FILE = 200_000


@dataclass(frozen=True)
class Uncommitted:
    name: str
    stamp: str
    places: Sequence[Span]


def in_the_editor(catalog: Catalog) -> Iterator[Passage]:
    own, buffers = catalog.own, catalog.index.workspace.buffers
    others = {name: each for name, each in catalog.open.items() if not own or name != own.name}
    latest = [*islice(others.items(), _MOST_FILES)]
    for name, document in latest:
        opened = buffers.as_opened(document.uri) or document
        for _, now in Difference.of(opened, document).places[:_MOST_PLACES]:
            yield _changed(name, document, now, "was edited just now")
    for name, document in latest:
        file = catalog.file(name) if len(document.text) < _LARGEST_OPEN_FILE else None
        if file and (not own or file.language.family == own.language.family):
            heads = [each.start for each in file.facts.symbols if each.role != "value"]
            yield Passage(
                name, document, "is open", heads[:1], heads[:_MOST_HEADS], is_essential=False
            )


def in_git(catalog: Catalog, changes: Sequence[Uncommitted]) -> Iterator[Passage]:
    """The lines as they are now. Shown the old ones too, a small model calls what is gone."""
    root, own = catalog.index.workspace.root, catalog.own and catalog.own.name
    for each in changes:
        is_current = catalog.exists(each.name) and stamp_of(root / each.name) == each.stamp
        if is_current and each.name != own and (file := catalog.file(each.name)):
            for span in each.places[:_MOST_PLACES]:
                yield _changed(file.name, file.document, span, "is not committed")


def uncommitted(workspace: Workspace) -> list[Uncommitted]:
    """The source files that were changed last. This blocks."""
    repository, found = workspace.repository, []
    paths = {name: repository.root / name for name in repository.uncommitted() if language_of(name)}
    stamps = {name: stamp for name, path in paths.items() if (stamp := stamp_of(path))}
    for name in sorted(stamps, key=stamps.__getitem__, reverse=True)[: _MOST_FILES + 1]:
        hunks = _HUNK.findall(repository.uncommitted_diff(name, context=0))
        places = [Span(int(at) - 1, int(at) - 1 + int(count or 1)) for at, count in hunks]
        found.append(Uncommitted(workspace.name_of(paths[name].as_uri()), stamps[name], places))
    return found


def _changed(name: str, document: Document, span: Span, why: str) -> Passage:
    lines = [*span][:_PLACE_LINES]
    rest = [*lines, span.start - 1, span.end, span.start - 2]
    return Passage(name, document, why, lines[:3], rest, is_essential=False, line=span.start)
