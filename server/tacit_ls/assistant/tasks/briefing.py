"""What comes with the user's words at the start of a turn. This blocks."""

from collections.abc import Sequence

from tacit_ls.agent import prompts
from tacit_ls.assistant.requests import Place
from tacit_ls.context.attachments import Attachment
from tacit_ls.context.target import find_target
from tacit_ls.text.document import Span, join_lines, split_lines
from tacit_ls.text.tokens import count_lines
from tacit_ls.tools.kit import Kit

_LISTING_SHARE = 0.25


def briefing(
    kit: Kit, place: Place | None, attached: Sequence[Attachment], *, is_first: bool
) -> str:
    shown = [
        Attachment(each.label, kit.mask.hide(each.text, is_code=each.is_code)) for each in attached
    ]
    parts = [kit.mask.hide(_listing(kit))] if is_first else []
    if place:
        source = kit.stage.workspace.source(place.snapshot.document)
        name = kit.mask.hide(source.name)
        lines = split_lines(kit.shown(source.name, source.document.text))
        span = find_target(source, place.selection).span if place.selection else Span(0, 0)
        if span:
            label = f"The user is at these lines of {name}, from line {span.start + 1}"
            shown.append(Attachment(label, join_lines(span.of(lines))))
        else:
            parts.append(f"The user is in {name}.")
        parts.append(kit.mask.hide(prompts.problems(place.diagnostics[:20], lines)))
    if pending := ", ".join(kit.stage.changes):
        parts.append(f"Your edits to these files are still waiting for review: {pending}.")
    elif not is_first:
        parts.append(
            "None of your earlier edits is waiting. Read a file again to see what was kept."
        )
    return "\n\n".join(filter(None, [*parts, prompts.attached(shown, kit.room)]))


def _listing(kit: Kit) -> str:
    """Every file if they are few, and otherwise ever fewer levels of folders."""
    names = kit.stage.files()
    for depth in (99, 2, 1):
        entries = sorted({_down_to(each, depth) for each in names})
        if len(entries) < kit.room and count_lines(entries) <= kit.room * _LISTING_SHARE:
            return f"The project has: {', '.join(entries) or 'no files yet'}"
    return f"The project has {len(names)} files."


def _down_to(name: str, depth: int) -> str:
    parts = name.split("/")
    return name if len(parts) <= depth else "/".join([*parts[:depth], ""])
