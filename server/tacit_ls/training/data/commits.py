"""Commits as edits: the subject is the request, and the one place that changed is the answer."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice

from tacit_ls.errors import TacitError
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import common_edges
from tacit_ls.training.data.rows import Drop
from tacit_ls.training.outcomes import Code, Outcome
from tacit_ls.training.request import Request
from tacit_ls.workspace.repository import Repository

_AFTERTHOUGHT = re.compile(r'Revert "(.*)"|(?:fixup|squash|amend)! .*')
_LONGEST_PLACE = 80
_LINES_AROUND = 20


def commit_outcomes(
    repository: Repository, most: int, on_progress: Callable[[str, float | None], None]
) -> Iterator[Outcome | Drop]:
    """Newest first."""
    commits = repository.commits(most)
    if not commits:
        message = "There is no history here. Leave out --from-git, or run this in a git repository."
        raise TacitError("no_repository", message)
    reverted = set()
    for number, commit in enumerate(commits):
        on_progress("Reading commits", number / len(commits))
        time, subject = repository.described(commit)
        if afterthought := _AFTERTHOUGHT.fullmatch(subject):
            reverted.add(afterthought[1])
        files = [*islice(repository.modified(commit, lambda name: bool(language_of(name))), 2)]
        if len(files) > 1:
            yield Drop.SCATTERED
        elif files and (afterthought or subject in reverted):
            yield Drop.UNSOUND
        elif files:
            yield _outcome(commit, time, subject, *files[0])


def _outcome(commit: str, time: datetime, subject: str, name: str, *texts: str) -> Outcome | Drop:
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
    if added_error(old, new.lines):
        return Drop.UNSOUND
    request = Request(
        mask.hide(subject),
        name,
        old.language_name,
        tuple(old.lines[max(span.start - _LINES_AROUND, 0) : span.start]),
        tuple(span.of(old.lines)),
        tuple(old.lines[span.end : span.end + _LINES_AROUND]),
    )
    return Outcome(commit, time, request, "committed", kept=Code(tuple(kept)))
