"""Lessons on their way into a Suggestion: into its prompt, and then over the model's lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit_ls.agent import prompts
from tacit_ls.agent.reply.imports import import_edits, needed
from tacit_ls.learning.book import Book
from tacit_ls.learning.entries import plain
from tacit_ls.learning.examples import Recallable
from tacit_ls.learning.lesson import describe
from tacit_ls.learning.rewrites.applying import Applied, apply_rewrites
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.logs import timed
from tacit_ls.review.suggestion import Influence
from tacit_ls.settings.schema import LessonKind
from tacit_ls.syntax.imports import bound_by, imports_of, is_relative
from tacit_ls.syntax.scope import scope_of
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.trees import Tree
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, join_lines, split_lines
from tacit_ls.text.edits import apply_line_edits, diff_lines
from tacit_ls.text.likeness import words

# A statement that the model wrote only the start of may close this far away.
_REACH = 50
_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|never|without|avoid|instead of|rather than)|n't)(?: \w+)?(?: \S+)?"
)


@dataclass(frozen=True)
class Advice:
    """What memory has to say about one request."""

    book: Book
    kinds: frozenset[LessonKind]
    path: str = ""
    language: str = ""
    recalled: Sequence[Recallable] = ()
    rejected: Sequence[str] = ()
    """Earlier answers to this same request."""
    is_paused: bool = False
    skipped: tuple[str, ...] = ()
    only: frozenset[str] | None = None
    """The rewrites that may apply, if not all."""
    instruction: str = ""
    is_refinement: bool = False

    def for_the_prompt(self) -> list[tuple[str, Influence | None]]:
        """What changes least comes first, for the server's prefix cache."""
        said: list[tuple[str, Influence | None]] = []
        for id, given in self.book.everywhere.items():
            if given.note:
                said.append((prompts.rule(given.note), Influence(id, "note", given.note)))
        for convention in self.book.conventions:
            if convention.language == family_of(self.language):
                influence = Influence(
                    convention.id, "convention", convention.text, len(convention.evidence)
                )
                said.append((prompts.rule(convention.text), influence))
        for each in sorted(self.recalled, key=lambda each: each.kind != "note"):
            text = (
                prompts.rule(each.text, each.request)
                if each.text
                else prompts.example(each.before, each.after)
            )
            said.append((text, Influence(each.id, each.kind, describe(each).text, 1)))
        wanted = [(text, each) for text, each in said if each and self._wants(each.id, each.kind)]
        return [*wanted, *((prompts.rejected(each), None) for each in self.rejected[-1:])]

    def was_rejected(self, text: str) -> bool:
        return plain(text) in self.rejected

    @timed("lessons.rewriting")
    def rewrite(self, source: Source, change: Change) -> tuple[Change, list[Influence]]:
        """`source` is the file before the change."""
        if source.language is None or "rewrites" not in self.kinds or not self.book.rulebook:
            return change, []
        span, scope = change.span, scope_of(source, change.span)
        above, below = source.lines[scope.start : span.start], source.lines[span.end : scope.end]
        near = [*above[-_REACH:], *change.lines, *below[:_REACH]]
        rewrites = self.book.rulebook.candidates(family_of(source.language_name), near)
        if not rewrites:
            return change, []
        tree = Tree.of([*above, *change.lines, *below], source.language)
        tree, applied = apply_rewrites(
            tree, scope.of(source.lines), rewrites, self.path, self._may_apply
        )
        lines = tree.lines[len(above) : len(tree.lines) - len(below)]
        # Where the whole change was to do what a lesson undoes, that is what was asked for.
        if not applied or lines == span.of(source.lines) or tree.lines != [*above, *lines, *below]:
            return change, []
        rewritten = _with_imports(source, replace(change, lines=tuple(lines)), applied, self.path)
        if _breaks(source, change, rewritten):
            return change, []
        return rewritten, _influences(applied, rewritten.lines, change.lines)

    def _wants(self, id: str, kind: str) -> bool:
        return f"{kind}s" in self.kinds and id not in self.skipped and self.book.acts(id, self.path)

    def _may_apply(self, rewrite: Rewrite) -> bool:
        """The user's words outrank their habit."""
        names = {each for each in rewrite.removes if each.isidentifier()}
        said = _NEGATED.sub("", self.instruction)
        if not self.is_refinement:  # "Print the total" says what to do, and "use print" says how.
            said = " ".join(
                re.findall(r"(?i)`[^`]+`|[\w.]+\(|\b(?:use|using|keep|with)(?: \w+)? [\w.]+", said)
            )
        asked = words([said])
        is_asked_for = (
            bool(names)
            and max(sorted(names), key=len) in asked
            and not rewrite.adds & asked - set("().")
        )
        is_allowed = self.only is None or rewrite.id in self.only
        return is_allowed and self._wants(rewrite.id, "rewrite") and not is_asked_for


def _breaks(source: Source, written: Change, rewritten: Change) -> bool:
    """Only Python has errors that its tree does not show."""
    if source.language_name != "python" and written.imports == rewritten.imports:
        return False
    return added_error(source, rewritten.applied_to(source.lines)) is not None and not added_error(
        source, written.applied_to(source.lines)
    )


def _with_imports(source: Source, change: Change, applied: Sequence[Applied], path: str) -> Change:
    rules = {each.rewrite.id: each.rewrite for each in applied if each.rewrite.imports}.values()
    if not rules:
        return change
    lines = change.applied_to(source.lines)
    after = replace(source, document=replace(source.document, text=join_lines(lines)))
    present = imports_of(after)
    bound = {name for each in present for name in bound_by(each)}
    wanted, warnings = [], []
    for rule in rules:
        for statement in rule.imports:
            names = bound_by(statement) & rule.adds
            if statement in present or (
                names and all(name in bound or _defines(after, name) for name in names)
            ):
                continue
            if is_relative(statement) and path.rpartition("/")[0] not in rule.folders:
                warnings.append(f"This needs an import like `{statement}`, from this folder.")
            else:
                wanted.append(split_lines(statement))
    end = len(lines) - (len(source.lines) - change.span.end)
    start = end - len(change.lines)
    last = Span(max(end - 1, start), end)
    edits = import_edits(needed(wanted, change.lines, after), after, last)
    lines = apply_line_edits(lines, edits)
    # An import goes above the Target, unless the Target takes in the top of the file.
    start += sum(len(each.lines) - len(each.span) for each in edits if each.span.end <= start)
    end += sum(len(each.lines) - len(each.span) for each in edits)
    imports = diff_lines(source.lines[: change.span.start], lines[:start])
    return Change(
        change.span, tuple(lines[start:end]), tuple(imports), (*change.warnings, *warnings)
    )


def _defines(source: Source, name: str) -> bool:
    pattern = rf"^(?:(?:export|const|let|var|def|class|func|function) )*{re.escape(name)}\b\s*[=:(]"
    return re.search(pattern, source.document.text, re.MULTILINE) is not None


def _influences(
    applied: Sequence[Applied], lines: Sequence[str], written: Sequence[str]
) -> list[Influence]:
    changed = [number for edit in diff_lines(lines, written) for number in edit.span]
    found = []
    for rule in {each.rewrite.id: each.rewrite for each in applied}.values():
        made = {line for each in applied if each.rewrite is rule for line in each.lines}
        own = [number for number in changed if lines[number] in made]
        # Another rule may have changed the same line afterwards.
        own = own or [
            number for number in changed if all(each in lines[number] for each in rule.adds)
        ]
        found.append(Influence(rule.id, "rewrite", str(rule), len(rule.evidence), tuple(own)))
    return found
