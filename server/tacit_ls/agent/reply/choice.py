"""Deciding which of a reply's blocks is the answer."""

import re
from collections.abc import Callable, Sequence

from tacit_ls.agent.reply.blocks import Block, bare_block, fenced_blocks
from tacit_ls.agent.reply.layout import blank_lines_between_definitions
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.languages import language_called
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.indent import first_indent
from tacit_ls.text.likeness import essence, likeness, words

_NOT_CODE = {"console", "output", "text", "txt", "plaintext", "json", "yaml", "toml", "powershell"}
_ASIDE = re.compile(
    r"(?i)\b(?:usage|example|try it|output|prints|to (?:run|test|use|call|install)|use it|call it"
    r"|alternative\w*|(?:could|can) also|another (?:way|option)|if you (?:prefer|want))\b|^\W*or\b"
)
_THE_OLD = re.compile(
    r"(?i)\b(?:before|original|old|current|instead of|replace(?: this)?)\b[\w ]{0,12}\W*$"
)
_THE_NEW = re.compile(
    r"(?i)\b(?:wait|actually|oops|sorry|mistake|correct\w*|fixed|final|better|updated|improved"
    r"|after|complete|full|together)\b"
)


def blocks_in(lines: Sequence[str], source: Source, span: Span) -> list[Block]:
    original = span.of(source.lines)
    fenced = fenced_blocks(lines, original, nests=source.is_prose)
    bare = bare_block(lines, original, is_prose_file=source.is_prose)
    if fenced and not _fences_are_content(fenced, bare, source, original):
        return fenced
    if bare.lines and (bare.is_fenced or source.is_prose or _looks_like_code(bare.lines, source)):
        return [bare]
    return []


def choose_code(blocks: Sequence[Block], source: Source, span: Span) -> list[str]:
    """One block's lines, or several blocks' joined where each holds a part of the answer."""
    original = span.of(source.lines)
    blocks = _prefer(blocks, lambda block: bool(block.lines))
    blocks = _prefer(blocks, lambda block: _is_in_the_language(block, source))
    if len(blocks) == 1:
        return _without_file_name(blocks[0].lines, source)
    outlines = {id(block): Outline.of_fragment(block.lines, source.language) for block in blocks}
    imports = [block for block in blocks if _is_only_imports(outlines[id(block)])]
    own = {each.name for each in source.outline.within(span)}

    def names(block: Block) -> set[str]:
        return {each.name for each in outlines[id(block)].definitions}

    rest = _prefer(blocks, lambda block: block not in imports)
    rest = _prefer(rest, lambda block: not _is_quotation(block, source, original))
    if any(map(names, rest)):
        rest = _prefer(rest, lambda block: not _is_only_checks(block))
    rivals = _prefer(rest, lambda block: bool(own & names(block)))
    rivals = _prefer(rivals, lambda block: not _THE_OLD.search(block.lead.strip()))
    rivals = _prefer(rivals, lambda block: not _ASIDE.search(block.lead[-120:]))
    claimed = [name for block in rivals for name in names(block)]
    are_parts = all(map(names, rivals)) and len(claimed) == len(set(claimed))
    chosen = list(rivals) if are_parts else [_best(rivals, original)]
    used = words([line for block in chosen for line in block.lines])
    helpers = [
        block
        for block in rest
        if block not in chosen and not names(block) & (own | {*claimed}) and names(block) & used
    ]
    parts = [block for block in (*imports, *helpers) if block not in chosen] + chosen
    joined = _without_file_name(parts[0].lines, source)
    for block in parts[1:]:
        gap = blank_lines_between_definitions(source, first_indent(original))
        joined = [*joined, *gap, *_without_file_name(block.lines, source)]
    return joined


def _is_only_checks(block: Block) -> bool:
    return all(re.match(r"assert\b|console\.assert|#|//", each) for each in essence(block.lines))


def _prefer(blocks: Sequence[Block], test: Callable[[Block], bool]) -> Sequence[Block]:
    return [block for block in blocks if test(block)] or blocks


def _best(rivals: Sequence[Block], original: Sequence[str]) -> Block:
    if len({tuple(essence(block.lines)) for block in rivals}) == 1:
        return rivals[0]
    if _THE_NEW.search(rivals[-1].lead[-200:]):
        return rivals[-1]
    best, second, *_ = sorted(rivals, key=lambda block: -likeness(block.lines, original))
    if likeness(best.lines, original) - likeness(second.lines, original) > 0.3:
        return best
    raise Refusal("ambiguous_reply", "the reply has several blocks of code, and not one answer")


def _fences_are_content(
    fenced: Sequence[Block], bare: Block, source: Source, original: Sequence[str]
) -> bool:
    """Whether the reply is unfenced text that has fences in it, such as a README or a docstring."""
    if not bare.lines or any(block.label in ("diff", "markdown", "md") for block in fenced):
        return False
    opens_like_the_original = essence(bare.lines)[:1] == essence(original)[:1]
    if bare.lines[0].startswith(("```", "~~~")) and not opens_like_the_original:
        return False
    if source.is_prose or any("```" in line for line in original):
        best = max(likeness(block.lines, original) for block in fenced)
        return best < likeness(bare.lines, original) or _resembles(bare.lines[0], original)
    outline = Outline.of_fragment(bare.lines, source.language)
    fences = [number for number, line in enumerate(bare.lines) if "```" in line or "~~~" in line]
    holders = [*outline.string_lines, *(each.span for each in outline.top_level)]
    inside = {number for span in holders for number in span}
    return bool(fences) and not outline.errors and inside.issuperset(fences)


def _resembles(line: str, original: Sequence[str]) -> bool:
    return any(likeness([line], [each]) > 0.6 for each in original)


def _looks_like_code(lines: Sequence[str], source: Source) -> bool:
    """A shell's grammar, or Ruby's, reads nearly any sentence as a command."""
    text = "\n".join(lines)
    if re.search(r"[={}\[\]<>$#|_]|\w\(|\w\.\w|;$|: \S|//|^\s*return ", text, re.MULTILINE):
        return True
    first = lines[0].split()[0]
    is_known = any(line.split()[:1] == [first] for line in source.lines)
    return is_known or (len(lines[0].split()) <= 3 and not lines[0].endswith("?"))


def _is_in_the_language(block: Block, source: Source) -> bool:
    if block.label in ("", source.extension, source.language_name):
        return True
    named = language_called(block.label)
    relatives = [{"javascript", "typescript", "tsx"}, {"c", "cpp"}, {source.language_name}]
    if named:
        return any({named.name, source.language_name} <= each for each in relatives)
    return block.label not in _NOT_CODE


def _is_only_imports(outline: Outline) -> bool:
    return bool(outline.imports) and outline.imports == outline.statements


def _is_quotation(block: Block, source: Source, original: Sequence[str]) -> bool:
    """Whether a block only repeats lines that the file has, as in "change this ... to this"."""
    quoted, text = "\n".join(essence(block.lines)), "\n".join(essence(source.lines))
    return f"\n{quoted}\n" in f"\n{text}\n" or essence(block.lines) == essence(original)


def _without_file_name(lines: list[str], source: Source) -> list[str]:
    name = re.escape(source.name.rpartition("/")[2])
    label = (
        rf"\s*(?:#|//|--|/\*|<!--)?\s*(?i:file(?:name|path)?:\s*)?(?:\S*/)?{name}:?\s*(?:\*/|-->)?"
    )
    is_label = len(lines) > 1 and re.fullmatch(label, lines[0]) and lines[0] not in source.lines
    return lines[1:] if is_label else lines
