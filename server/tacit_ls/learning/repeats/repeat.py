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
        if isinstance(rule, Spelling):
            changed, fixed = {*rule.old}, {*rule.left, *rule.old, *rule.right}
        else:
            changed, fixed = {*rule.removes}, {*rule.before.fixed}
        words = [*filter(str.isidentifier, changed)] or [*filter(str.isidentifier, fixed)]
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
    rule: Spelling | Rewrite | None = spelling
    if not (spelling and (spelling.is_one_word or spelling.roles & {"comment", "string"})):
        rule = _rewrite(one, other, language) or spelling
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
        if _makes(rewrite, one) and _makes(rewrite, other):
            return rewrite
    return None


def _makes(rewrite: Rewrite, edit: HandEdit) -> bool:
    made = (line for each in _rewritten(rewrite, _undone(edit), edit.line) for line in each.lines)
    return TOKEN.findall(edit.new) in map(TOKEN.findall, made)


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
    if _is_simple(source, span):
        head, tail = common_edges(old, tree.lines)
        new = tree.lines[head : len(tree.lines) - tail]
        return [LineEdit(Span(span.start + head, span.end - tail), tuple(new))]
    # The statements inside this one are places of their own.
    edits = (each.moved(span.start) for each in diff_lines(old, tree.lines))
    return [_only_at(line, each) for each in edits if line in each.span]


def _is_simple(source: Source, statement: Span) -> bool:
    """Short, and with no statement inside it."""
    innermost = (source.outline.statements_at(line)[:1] for line in statement)
    return len(statement) <= _SIMPLE_STATEMENT and all(
        each in ([statement], []) for each in innermost
    )


def _only_at(line: int, edit: LineEdit) -> LineEdit:
    """All of the edit, unless it goes line for line."""
    if len(edit.span) != len(edit.lines):
        return edit
    return replace(edit, span=Span(line, line + 1), lines=(edit.lines[line - edit.span.start],))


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
