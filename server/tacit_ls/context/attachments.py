"""What a chat message brings besides the selection: `@path`, `@symbol`, `@diff`, and more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.masked import MaskedLines
from tacit_ls.context.names.resolver import FOREIGN, Found, Resolver, Scope
from tacit_ls.context.passages import Cited, Passage, choose
from tacit_ls.context.uses import by_name
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, join_lines
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.workspace import Workspace

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([\w./\\+-]*\w))(?::(\d{1,9})(?:-(\d{1,9}))?)?')
_MOST_DIFFS = 40
_MOST_NAMESAKES = 3
_COMPLETION_TOKENS = 1000


@dataclass(frozen=True)
class Attachment:
    label: str
    text: str
    uri: str | None = None
    """The file that it comes from, so that nothing of a private one is sent."""

    @property
    def is_code(self) -> bool:
        return is_code(language_of(self.uri or ""))


@dataclass(frozen=True)
class Mentioned:
    source: Source
    lines: Span | None
    """From `@path:10-12`."""


def mentioned_files(workspace: Workspace, message: str) -> list[Mentioned]:
    found = []
    for quoted, bare, first, last in _MENTION.findall(message):
        if source := _file_called(workspace, quoted or bare):
            start, end = sorted((int(first or 0), int(last or first or 0)))
            found.append(Mentioned(source, Span(max(start - 1, 0), end) if first else None))
    return found


def attachments_for(
    catalog: Catalog, message: str, given: Sequence[Attachment], near: str
) -> tuple[list[Attachment], list[str]]:
    """The attachments that may be sent, and a warning for each mention that gave none."""
    workspace = catalog.index.workspace
    found = [each for each in given if not (each.uri and workspace.is_private(each.uri))]
    warnings = []
    for name in dict.fromkeys(quoted or bare for quoted, bare, *_ in _MENTION.findall(message)):
        if name == "diff":
            changes = _uncommitted(workspace)
            found += changes
            if not changes:
                warnings.append("@diff: there are no uncommitted changes to show.")
        elif source := _file_called(workspace, name):
            found.append(Attachment(source.name, source.document.text, source.document.uri))
        elif symbols := _symbols(catalog, name, near):
            found += symbols[:_MOST_NAMESAKES]
            if len(symbols) > _MOST_NAMESAKES:
                warnings.append(f"@{name} has many definitions. Say which, as in @module.{name}.")
        # Anything else may be a decorator or a person.
        elif "/" in name or language_of(name) or _is_there(workspace, name):
            warnings.append(
                f"@{name} was left out: it is private, or not one text file of this project."
            )
    return found, warnings


def as_attachments(passages: Sequence[Passage]) -> list[Attachment]:
    """For a completion, which takes whole Attachments. Their secrets are gone for good."""
    mask, uris = Mask(), {each.name: each.document.uri for each in passages}
    shown = choose(
        passages,
        lambda each: MaskedLines(each.document, mask, is_code=each.is_code),
        _COMPLETION_TOKENS,
    )
    return [
        Attachment(
            each.name,
            mask.redact(join_lines([line for run in each.runs for line in run.of(each.lines)])),
            uris[each.name],
        )
        for each in shown
    ]


def _symbols(catalog: Catalog, name: str, near: str) -> list[Attachment]:
    """What the name means in the file that the user is in, or else the nearest so called."""
    resolver, chain, file = Resolver(catalog), tuple(name.split(".")), catalog.file(near)
    meant = resolver.meaning(chain, Scope(file)) if file else None
    if meant is FOREIGN:
        return []
    return [
        Attachment(
            str(Cited(each.file.name, each.symbol.span)), each.text(), each.file.document.uri
        )
        for each in ([meant] if isinstance(meant, Found) else by_name(resolver, chain, near))
        if not catalog.index.workspace.is_private(each.file.document.uri)
    ]


def _file_called(workspace: Workspace, name: str) -> Source | None:
    """By a path from the root, or by the end of exactly one."""
    if "\0" in name:
        return None
    name = name.replace("\\", "/")
    if "." in name and not _is_there(workspace, name):
        matches = [each for each in workspace.files() if each.endswith(f"/{name}")]
        name = matches[0] if len(matches) == 1 else name
    return workspace.for_context(workspace.root / name)


def _is_there(workspace: Workspace, name: str) -> bool:
    # `Path.exists` raises for a name that is too long, and a message may hold any word.
    return stamp_of(workspace.root / name) is not None


def _uncommitted(workspace: Workspace) -> list[Attachment]:
    repository = workspace.repository
    uris = {name: (repository.root / name).as_uri() for name in repository.uncommitted()}
    public = [name for name, uri in uris.items() if not workspace.is_private(uri)]
    return [
        Attachment(f"Uncommitted changes to {name}", repository.uncommitted_diff(name), uris[name])
        for name in public[:_MOST_DIFFS]
    ]
