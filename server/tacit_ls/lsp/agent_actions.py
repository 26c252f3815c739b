"""The agent's questions and many-file changes as code actions, for editors with no plugin."""

from collections.abc import Iterator

from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json, command
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.review.batches import Batch
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.text.document import Span
from tacit_ls.text.uris import identity

_TITLE_WIDTH = 70


def answers(session: Session) -> Iterator[Json]:
    """Denying comes first, so that no stray Enter allows anything."""
    if session.abilities.shows_questions:
        return
    for id, asked in session.questions.open.items():
        subject = asked.question.text.strip().rpartition("\n")[2]
        subject = subject if len(subject) <= _TITLE_WIDTH else f"{subject[:_TITLE_WIDTH]}..."
        for choice in reversed(asked.question.choices):
            yield command(
                f"Tacit: {choice}: {subject}", "tacit.answer", {"id": id, "choice": choice}
            )


def decisions(workspaces: Workspaces, uri: str, lines: Span) -> Iterator[Json]:
    """The whole can be decided from anywhere, and one file from its diff or from itself."""
    page = workspaces.display.diffs.get(identity(uri))
    for batch, waiting in _open(workspaces):
        if page is None or any(each.id in page for each in waiting):
            yield from _of_all(batch, waiting)
        if len(waiting) == 1:
            continue
        for each in waiting:
            is_in_its_diff = page and page.get(each.id, Span(0, 0)).overlaps(lines)
            if is_in_its_diff or identity(each.uri) == identity(uri):
                yield from _pair(f"only the change to {each.origin.path}", each.id)


def lenses(workspaces: Workspaces, uri: str) -> Iterator[tuple[int, Json]]:
    page = workspaces.display.diffs.get(identity(uri), {})
    for batch, waiting in _open(workspaces):
        shown = [each.id for each in waiting if each.id in page]
        if shown:
            yield from ((0, each) for each in _of_all(batch, waiting))
        if len(shown) > 1:
            for id in shown:
                yield from ((page[id].start, each) for each in _pair("this file's change", id))


def _open(workspaces: Workspaces) -> Iterator[tuple[Batch, list[Suggestion]]]:
    if workspaces.session.abilities.reviews:
        return
    for assistant in workspaces.assistants:
        yield from ((each, assistant.batches.waiting(each)) for each in assistant.batches.open())


def _of_all(batch: Batch, waiting: list[Suggestion]) -> list[Json]:
    more = f" and {len(waiting) - 1} more" if len(waiting) > 1 else ""
    return _pair(f"the change to {waiting[0].origin.path}{more}", batch.id)


def _pair(what: str, id: str) -> list[Json]:
    return [
        command(f"Tacit: Apply {what}", "tacit.accept", {"id": id}),
        command(f"Tacit: Discard {what}", "tacit.reject", {"id": id}),
    ]
