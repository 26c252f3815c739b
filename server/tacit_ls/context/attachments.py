"""What a chat message brings besides the selection: `@path`, `@diff`, and an editor's text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.workspace.workspace import Workspace

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([\w./\\+-]*\w))(?::(\d{1,9})(?:-(\d{1,9}))?)?')
_MOST_DIFFS = 40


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
        if source := workspace.for_context(workspace.root / _resolve(workspace, quoted or bare)):
            start, end = sorted((int(first or 0), int(last or first or 0)))
            found.append(Mentioned(source, Span(max(start - 1, 0), end) if first else None))
    return found


def attachments_for(
    workspace: Workspace, message: str, given: Sequence[Attachment]
) -> tuple[list[Attachment], list[str]]:
    """The attachments that may be sent, and a warning for each mention that gave none."""
    found = [each for each in given if not (each.uri and workspace.is_private(each.uri))]
    warnings = []
    for name in dict.fromkeys(quoted or bare for quoted, bare, *_ in _MENTION.findall(message)):
        if name == "diff":
            found += (changes := _uncommitted(workspace))
            warnings += [] if changes else ["@diff: there are no uncommitted changes to show."]
        elif source := workspace.for_context(workspace.root / _resolve(workspace, name)):
            found.append(Attachment(source.name, source.document.text, source.document.uri))
        # Anything else may be a decorator or a person.
        elif "/" in name or language_of(name) or (workspace.root / name).exists():
            warnings.append(
                f"@{name} was left out: it is private, or not one file of this project."
            )
    return found, warnings


def _resolve(workspace: Workspace, name: str) -> str:
    """A path from the root, or the end of exactly one."""
    name = name.replace("\\", "/")
    if "." not in name or (workspace.root / name).exists():
        return name
    matches = [each for each in workspace.files() if each.endswith(f"/{name}")]
    return matches[0] if len(matches) == 1 else name


def _uncommitted(workspace: Workspace) -> list[Attachment]:
    repository = workspace.repository
    uris = {name: (repository.root / name).as_uri() for name in repository.uncommitted()}
    public = [name for name, uri in uris.items() if not workspace.is_private(uri)]
    return [
        Attachment(f"Uncommitted changes to {name}", repository.uncommitted_diff(name), uris[name])
        for name in public[:_MOST_DIFFS]
    ]
