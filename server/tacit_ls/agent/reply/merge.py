"""Placing a block of code in a file by the names that it defines, deleting nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit_ls.agent.reply.elision import restore_elided
from tacit_ls.agent.reply.imports import Import, import_edits
from tacit_ls.agent.reply.layout import blank_lines_between_definitions, indented, layouts
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.definitions import Definition, Kind
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, filled_span
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.text.indent import first_indent, indent_of, indent_unit
from tacit_ls.text.likeness import essence, likeness, words
from tacit_ls.text.omissions import is_marker

_ASSIGNED = re.compile(r"\s*(?:[\w<>\[\],*&]+ )*?\$?([\w.]+)\s*(?::[^=]+)?=(?!=)")
_STAYS_LAST = re.compile(r"if __name__ ==|\?>|module\.exports|export default \w+;?$|main \"\$@\"")


@dataclass(frozen=True)
class _Item:
    """A definition or another statement, of the block or of the file."""

    span: Span
    definition: Definition | None = None


def names_something(code: Sequence[str], source: Source) -> bool:
    """Whether a block defines anything, or gives one of the file's own names a new value."""
    theirs = Outline.of_fragment(code, source.language)
    ours = {_assigned(each.of(source.lines)) for each in source.outline.statements} - {None}
    assigned = (_assigned(each.of(code)) for each in theirs.statements)
    return bool(theirs.definitions or theirs.imports or ours.intersection(assigned))


def merge(code: list[str], source: Source, near: Span | None, *, only_add: bool = False) -> Change:
    """`near` settles which of two namesakes is meant, and where new code goes."""
    theirs = Outline.of_fragment(code, source.language)
    merger = _Merger(code, theirs, source, near, only_add)
    imports: list[Import] = [each.of(theirs.lines) for each in theirs.imports]
    items = [
        item
        for item in _items(theirs.statements, theirs.top_level)
        if item.span not in theirs.imports
        and (item.definition or item.span.end > theirs.header_end)
    ]
    edits = sorted(merger.edits(items, merger.home_of(items)), key=lambda edit: edit.span)
    end = len(source.lines)
    span = Span(edits[0].span.start, edits[-1].span.end) if edits else Span(end, end)
    lines = apply_line_edits(span.of(source.lines), [edit.moved(-span.start) for edit in edits])
    return Change(span, tuple(lines), import_edits(imports, source, span), tuple(merger.warnings))


def _items(statements: Sequence[Span], definitions: Sequence[Definition]) -> list[_Item]:
    # A function nested in a statement, such as a test's callback, goes wherever that goes.
    whole = [each for each in definitions if any(each.span.covers(s) for s in statements)]
    loose = [s for s in statements if not any(each.span.overlaps(s) for each in whole)]
    items = [_Item(each.span, each) for each in whole] + [_Item(s) for s in dict.fromkeys(loose)]
    return sorted(items, key=lambda item: item.span)


def _assigned(lines: Sequence[str]) -> str | None:
    if lines and lines[0].lstrip().startswith(('"""', "'''")):
        return "__doc__"
    match = _ASSIGNED.match(lines[0][:200]) if lines else None
    return match and match[1]


class _Merger:
    def __init__(
        self, code: list[str], theirs: Outline, source: Source, near: Span | None, only_add: bool
    ) -> None:
        self._code, self._theirs, self._source = code, theirs, source
        self._near, self._only_add = near, only_add
        self.warnings: list[str] = []

    def home_of(self, items: Sequence[_Item]) -> Definition | None:
        """The class that a block of bare methods belongs in."""
        functions = [each.definition for each in items if each.definition]
        outline = self._source.outline
        classes = [each for each in outline.definitions if each.kind is Kind.CONTAINER]
        are_members = any(map(self._is_member, functions))
        keys = {each.key for each in functions}
        if not are_members and any(each.key in keys for each in outline.top_level):
            return None

        def is_a_version_of(new: Definition, old: Definition) -> bool:
            is_surely_a_member = are_members or new.kind is not Kind.FUNCTION
            return old.key == new.key and (is_surely_a_member or old.parameters == new.parameters)

        holders = [
            holder
            for holder in classes
            if any(is_a_version_of(new, old) for old in holder.children for new in functions)
        ]
        are_functions = all(each.kind is Kind.FUNCTION for each in functions)
        if not holders and are_functions and "#[test]" in essence(self._code):
            return next((each for each in classes if each.name == "tests"), None)
        if not holders and not are_members:
            return None
        around = outline.around(self._near) if self._near is not None else []
        holders = holders or [each for each in classes if each in around] or _innermost(classes)
        holders = [each for each in holders if each in around][-1:] or holders
        if len(holders) > 1:
            names = " or ".join(f"`{each.name}`" for each in holders[:4])
            raise Refusal(
                "ambiguous_place", f"the code could belong to {names}", "Put the cursor in one."
            )
        return next(iter(holders), None)

    def edits(self, items: Sequence[_Item], home: Definition | None) -> Iterator[LineEdit]:
        outline = self._source.outline
        if home:
            ours = _items(home.statements, home.children)
        else:
            ours = _items(outline.statements, outline.top_level)
        waiting: list[_Item] = []
        previous: _Item | None = None
        taken: list[_Item] = []
        for item in items:
            if item.definition is None and all(map(is_marker, essence(item.span.of(self._code)))):
                continue
            match = self._match(item, [each for each in ours if each not in taken])
            if match is None:
                waiting.append(item)
                continue
            taken.append(match)
            if waiting and not self._only_add:
                yield self._insertion(waiting, previous or match, before=previous is None)
                waiting = []
            yield from self._update(item, match)
            previous = match
        if waiting:
            follows = previous if previous and previous.definition and not self._only_add else None
            yield self._insertion_at_the_end(waiting, follows, ours, home)

    def _is_member(self, definition: Definition) -> bool:
        return definition.kind is Kind.FUNCTION and bool(
            self._theirs.holds_members
            or first_indent(self._code)
            or re.match(r"\((?:&?(?:mut)?self|cls)\b", definition.parameters)
            or self._source.language_name in ("java", "csharp")
        )

    def _match(self, item: _Item, ours: Sequence[_Item]) -> _Item | None:
        new = item.definition
        if new is None:
            lines = item.span.of(self._code)
            loose = [
                (each, each.span.of(self._source.lines)) for each in ours if not each.definition
            ]
            same = [each for each, text in loose if essence(text) == essence(lines)]
            named = [
                each
                for each, text in loose
                if _assigned(lines) and _assigned(text) == _assigned(lines)
            ]
            return next(iter(same or named), None)
        namesakes = [each for each in ours if each.definition and each.definition.key == new.key]
        if len(namesakes) > 1 and new.kind is Kind.FUNCTION:
            namesakes = [
                e for e in namesakes if e.definition and e.definition.parameters == new.parameters
            ]
        namesakes = [each for each in namesakes if not self._is_overload(item, each)]
        members = {child.key for child in new.children}

        def shared_members(other: _Item) -> int:
            children = other.definition.children if other.definition else ()
            return len(members & {child.key for child in children})

        return max(namesakes, key=shared_members, default=None)

    def _is_overload(self, item: _Item, other: _Item) -> bool:
        """A changed signature keeps some of its parameters, and does not call the old one."""
        new, old, language = item.definition, other.definition, self._source.language
        if not (new and old and language and language.overloads):
            return False
        if new.kind is not Kind.FUNCTION or new.parameters == old.parameters:
            return False
        text = "\n".join(new.code.of(self._code))
        delegates = len(re.findall(rf"\b(?:this|{re.escape(new.name)})\(", text)) > 1
        names = [set(re.findall(r"\w+(?=[,)=:])", each.parameters)) for each in (new, old)]
        return delegates or (all(names) and not names[0] & names[1])

    def _update(self, item: _Item, match: _Item) -> Iterator[LineEdit]:
        new, old, lines = item.definition, match.definition, self._source.lines
        if new and old and new.statements and old.statements and old.head.end < old.span.end:
            heads = Span(new.code.start, new.head.end), Span(old.code.start, old.head.end)
            # `class Cart:` in a block is often short for the file's `class Cart(Base):`.
            if words(heads[0].of(self._code)) > words(heads[1].of(lines)) and not self._only_add:
                yield self._replacement(*heads)
            yield from self.edits(_items(new.statements, new.children), old)
        elif self._only_add:
            if new and likeness(item.span.of(self._code), match.span.of(lines)) < 0.95:
                self.warnings.append(f"`{new.name}` exists already, and was left as it is.")
        elif new and old:
            yield from self._replace_definition(new, old)
        else:
            yield self._replacement(item.span, match.span)

    def _replace_definition(self, new: Definition, old: Definition) -> Iterator[LineEdit]:
        """The old one's comment and decorators stay, unless the new one has its own."""
        lines = self._source.lines
        lost = len(essence(old.code.of(lines))) - len(essence(new.code.of(self._code)))
        if old.kind is Kind.TYPE and lost > 0 and not any(map(is_marker, essence(self._code))):
            reason = f"the block has only a part of `{old.name}`"
            raise Refusal(
                "fragment", reason, "Add to it by hand, or select it and ask for an edit."
            )
        start = old.span.start if new.span.start < new.code.start else old.code.start
        decorators = lines[old.code.start : old.head.start]
        keeps_decorators = new.code.start == new.head.start and decorators
        if keeps_decorators and re.match(r"\s*(?:@|#?\[)", decorators[0]):
            if start < old.code.start:
                yield self._replacement(
                    Span(new.span.start, new.code.start), Span(start, old.code.start)
                )
            yield self._replacement(new.code, Span(old.head.start, old.span.end))
        else:
            yield self._replacement(new.span, Span(start, old.span.end))

    def _replacement(self, new: Span, old: Span) -> LineEdit:
        lines = layouts(new.of(self._code), self._source, old)[0]
        return LineEdit(
            old, tuple(restore_elided(old.of(self._source.lines), lines, may_remove=False))
        )

    def _insertion_at_the_end(
        self, items: list[_Item], follows: _Item | None, ours: list[_Item], home: Definition | None
    ) -> LineEdit:
        lines, near = self._source.lines, self._near
        above = [each for each in ours if not _STAYS_LAST.match(lines[each.span.start])]
        if near is not None and (home is None or home.span.covers(near)):
            above = [each for each in above if each.span.start <= near.start] or above
        if neighbour := follows or next(reversed(above), None):
            return self._insertion(items, neighbour, before=False)
        if home is None:
            end = filled_span(lines).end if not ours else ours[0].span.start
            gap = [""] if end else []
            return LineEdit(Span(end, end), (*gap, *self._lines_of(items, "")))
        if home.head.end >= home.span.end:
            raise Refusal(
                "ambiguous_place", f"`{home.name}` is all on one line", "Open it up first."
            )
        indent = indent_of(lines[home.head.start]) + (indent_unit(lines) or "    ")
        return LineEdit(Span(home.head.end, home.head.end), tuple(self._lines_of(items, indent)))

    def _insertion(self, items: list[_Item], neighbour: _Item, *, before: bool) -> LineEdit:
        indent = first_indent(neighbour.span.of(self._source.lines))
        lines = self._lines_of(items, indent)
        nearest = items[-1] if before else items[0]
        is_apart = nearest.definition or neighbour.definition or len(nearest.span) > 1
        gap = blank_lines_between_definitions(self._source, indent) if is_apart else []
        line = neighbour.span.start if before else neighbour.span.end
        return LineEdit(Span(line, line), (*lines, *gap) if before else (*gap, *lines))

    def _lines_of(self, items: list[_Item], indent: str) -> list[str]:
        lines: list[str] = []
        for item, before in zip(items, [None, *items], strict=False):
            if before and (item.definition or before.span.end < item.span.start):
                lines += blank_lines_between_definitions(self._source, indent)
            text = indented(item.span.of(self._code), self._source, indent)
            lines += restore_elided([], text, may_remove=False)
        return lines


def _innermost(classes: list[Definition]) -> list[Definition]:
    """A namespace holds classes, and methods belong in those."""
    return [
        each for each in classes if any(c.kind is Kind.FUNCTION for c in each.children)
    ] or classes
