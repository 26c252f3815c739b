"""Commits as edits: the subject is the request, and the one place that changed is the answer."""

from collections.abc import Callable, Iterator
from itertools import islice

from tacit_ls.errors import TacitError
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import common_edges
from tacit_ls.training.data.rows import Drop
from tacit_ls.training.outcomes import Code, Outcome
from tacit_ls.training.request import Request
from tacit_ls.workspace.git import Repository

_LONGEST_PLACE = 80
_LINES_AROUND = 20


def commit_outcomes(
    repository: Repository, most: int, on_progress: Callable[[str, float | None], None]
) -> Iterator[Outcome | Drop]:
    """Oldest first."""
    commits = repository.commits(most)
    if not commits:
        message = "There is no history here. Leave out --from-git, or run this in a git repository."
        raise TacitError("no_repository", message)
    for number, commit in enumerate(reversed(commits)):
        on_progress("Reading commits", number / len(commits))
        files = [*islice(repository.modified(commit, lambda name: bool(language_of(name))), 2)]
        if files:
            yield _outcome(repository, commit, *files[0]) if len(files) == 1 else Drop.SCATTERED


def _outcome(repository: Repository, commit: str, name: str, *texts: str) -> Outcome | Drop:
    mask = Mask()  # Before anything is cut, since half a secret looks harmless.
    old, new = (Source(Document("", mask.hide(text)), name) for text in texts)
    head, tail = common_edges(old.lines, new.lines)
    changed = Span(head, len(old.lines) - tail)
    # A line added at a function's end is in no definition until the line above is taken in.
    near = changed or Span(max(head - 1, 0), head)
    around = [each.span for each in old.outline.around(near) if len(each.span) <= _LONGEST_PLACE]
    span = around[-1] if around else changed
    kept = new.lines[span.start : span.end + len(new.lines) - len(old.lines)]
    if max(len(span), len(kept)) > _LONGEST_PLACE:
        return Drop.SCATTERED
    time, subject = repository.described(commit)
    request = Request(
        mask.hide(subject),
        name,
        old.language_name,
        tuple(old.lines[max(span.start - _LINES_AROUND, 0) : span.start]),
        tuple(span.of(old.lines)),
        tuple(old.lines[span.end : span.end + _LINES_AROUND]),
    )
    return Outcome(commit, time, request, "committed", kept=Code(tuple(kept)))
