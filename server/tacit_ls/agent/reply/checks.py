"""The last look at a Change before anyone sees it."""

from collections import Counter
from dataclasses import replace

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.definitions import Definition, Kind
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.change import Change
from tacit_ls.text.indent import indent_of


def checked(change: Change, source: Source, *, allow_errors: bool) -> Change:
    after = change.applied_to(source.lines)
    if after == source.lines:
        raise Refusal(
            "no_change", "the code came back as it was", "Say more exactly what to change."
        )
    if error := added_error(source, after):
        if not allow_errors:
            raise Refusal(
                "syntax_error",
                f"the result would not parse ({error})",
                "Ask again. If the code is right and Tacit's grammar is behind, "
                'set `syntax_errors = "warn"` (TACIT_SYNTAX_ERRORS).',
            )
        return replace(change, warnings=(*change.warnings, f"This may not parse: {error}."))

    was, now = _functions(source.outline), _functions(Outline(after, source.language))
    if doubled := [path for path, parameters in now - was if (path, parameters) in was]:
        raise Refusal("duplicate_definition", f"the reply defines `{doubled[0][-1]}` a second time")
    old_paths, new_paths = {path for path, _ in was}, {path for path, _ in now}
    gone = old_paths - new_paths
    # As many new names as lost ones is a renaming.
    if len(gone) > len(new_paths - old_paths):
        names = ", ".join(sorted(f"`{path[-1]}`" for path in gone if path[:-1] not in gone))
        return replace(change, warnings=(*change.warnings, f"This removes {names}."))
    return change


def _functions(outline: Outline) -> Counter[tuple[tuple[str, ...], str]]:
    """Counted by what must differ between two of them: the path, and an overload's parameters."""
    overloads = outline.language is not None and outline.language.overloads
    return Counter(
        (each.path, each.parameters if overloads else "")
        for each in outline.definitions
        if each.kind is Kind.FUNCTION and each.name != "_" and "overload" not in each.key
        # Callbacks in two object literals, or two branches' helpers, may share a name.
        if _is_a_statement(each, outline)
    )


def _is_a_statement(definition: Definition, outline: Outline) -> bool:
    if definition.parent:
        return definition.parent.kind is Kind.CONTAINER
    return not indent_of(outline.lines[definition.code.start])
