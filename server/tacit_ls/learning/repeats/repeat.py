"""A Repeat: the rule behind two hand edits, and where else it holds."""

from dataclasses import dataclass, replace

from tacit_ls.learning.repeats.hand import TOKEN, HandEdit
from tacit_ls.learning.repeats.spelling import Spelling, common_spelling
from tacit_ls.learning.rewrites.applying import apply_rewrites
from tacit_ls.learning.rewrites.finding import find_rewrites
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.learning.rewrites.swaps import Swap, find_swaps
from tacit_ls.syntax.imports import bound_by, imports_of
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.trees import Tree
from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit, common_edges, diff_lines

_LONGEST_STATEMENT = 80
_SIMPLE_STATEMENT = 8


@dataclass(frozen=True)
class Repeat:
    rule: Spelling | Rewrite
    language: str
    imports: tuple[str, ...] = ()
    """Those that gave the examples a name which the rule adds."""
    made: tuple[str, ...] = ()
    """The examples' lines. A rule that swaps two things would swap them back."""

    def __str__(self) -> str:
        return " ".join(str(self.rule).split())

    @property
    def clue(self) -> str:
        """A word that each of its places has, if there is one."""
        rule = self.rule
        fixed = (
            (*rule.left, *rule.old, *rule.right)
            if isinstance(rule, Spelling)
            else rule.before.fixed
        )
        telling = rule.old if isinstance(rule, Spelling) else rule.removes
        words = [each for each in telling if each.isidentifier()] or [
            each for each in fixed if each.isidentifier()
        ]
        return max(sorted(words), key=len, default="")

    def edits_in(self, source: Source) -> list[LineEdit]:
        rule, clue = self.rule, self.clue
        needs = [clue] if isinstance(rule, Spelling) or clue else [*rule.before.fixed]
        lines = [at for at, line in enumerate(source.lines) if all(each in line for each in needs)]
        if isinstance(rule, Spelling):
            respelt = ((at, rule.applied_to(source, at)) for at in lines)
            return [
                LineEdit(Span(at, at + 1), (new,)) for at, new in respelt if new != source.lines[at]
            ]
        lines = [at for at in lines if source.lines[at] not in self.made]
        found: dict[Span, LineEdit] = {}
        for edit in (edit for line in lines for edit in _rewritten(rule, source, line)):
            if not any(map(edit.span.overlaps, found)):
                found[edit.span] = edit
        return [found[span] for span in sorted(found)]


def find_repeat(one: HandEdit, other: HandEdit) -> Repeat | None:
    """One word for another goes by tokens. Else the trees decide, and failing those tokens."""
    spelling, language = common_spelling(one, other), family_of(other.source.language_name)
    if family_of(one.source.language_name) != language or any(map(_is_unfinished, (one, other))):
        return None
    rule = (
        spelling
        if spelling and (spelling.is_one_word or spelling.roles & {"comment", "string"})
        else _rewrite(one, other, language) or spelling
    )
    if rule is None:
        return None
    added = {token for token, _ in other.gist[1]}
    imports = (each for edit in (one, other) for each in imports_of(edit.source))
    return Repeat(
        rule,
        language,
        tuple(dict.fromkeys(each for each in imports if bound_by(each) & added))[:1],
        made=(one.new, other.new),
    )


def _rewrite(one: HandEdit, other: HandEdit, language: str) -> Rewrite | None:
    swaps = [
        (str(number), swap) for number, edit in enumerate((one, other)) for swap in _swaps(edit)
    ]
    for rewrite in find_rewrites(language, swaps):
        made = (_rewritten(rewrite, _undone(each), each.line) for each in (one, other))
        results = [[TOKEN.findall(line) for edit in each for line in edit.lines] for each in made]
        if all(
            TOKEN.findall(edit.new) in result
            for edit, result in zip((one, other), results, strict=True)
        ):
            return rewrite
    return None


def _swaps(edit: HandEdit) -> list[Swap]:
    language, span = edit.source.language, _statement(edit.source, edit.line)
    if language is None or span is None:
        return []
    old, new = (Tree.of(span.of(each.lines), language) for each in (_undone(edit), edit.source))
    return find_swaps(old.root, new.root)


def _rewritten(rewrite: Rewrite, source: Source, line: int) -> list[LineEdit]:
    span = _statement(source, line)
    if source.language is None or span is None:
        return []
    old = span.of(source.lines)
    tree, applied = apply_rewrites(Tree.of(old, source.language), [], [rewrite], source.name)
    if not applied or tree.lines == old:
        return []
    if len(span) <= _SIMPLE_STATEMENT and not any(
        source.outline.statements_at(each)[:1] not in ([span], []) for each in span
    ):
        head, tail = common_edges(old, tree.lines)
        new = tree.lines[head : len(tree.lines) - tail]
        return [LineEdit(Span(span.start + head, span.end - tail), tuple(new))]
    # The statements inside this one are places of their own.
    edits = (each.moved(span.start) for each in diff_lines(old, tree.lines))
    return [
        replace(each, span=Span(line, line + 1), lines=each.lines[line - each.span.start :][:1])
        if len(each.span) == len(each.lines)
        else each
        for each in edits
        if line in each.span
    ]


def _statement(source: Source, line: int) -> Span | None:
    span = next(iter(source.outline.statements_at(line)), None)
    return span if span and len(span) <= _LONGEST_STATEMENT else None


def _undone(edit: HandEdit) -> Source:
    """The file without this edit. Its statements are where they were, so no parse is needed."""
    document = edit.source.document
    start = document.start_of(edit.line)
    earlier = document.edited(start, start + len(edit.new), edit.old, None)
    return Source(earlier, edit.source.name).with_outline(edit.source.outline)


def _is_unfinished(edit: HandEdit) -> bool:
    """As when the user has paused between a bracket and its partner."""
    old, new = (
        [each.count(a) - each.count(b) for a, b in ("()", "[]", "{}")]
        for each in (edit.old, edit.new)
    )
    return old != new
