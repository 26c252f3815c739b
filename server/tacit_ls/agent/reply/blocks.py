"""Finding the code in a reply: in fences of any style, or bare between lines of prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.text.document import without_blank_edges
from tacit_ls.text.indent import first_indent, indent_of
from tacit_ls.text.likeness import essence, likeness

_OPENING = re.compile(r"(?P<lead>[ \t]*|.*[\w:.!：。*][ ]?)(?P<fence>`{3,}|~{3,})(?P<info>[^`~]*)")
_FENCE = re.compile(r"(?P<indent>[ \t]*)(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)")
_TAGGED = re.compile(
    r"(?:<(code|answer|updated_code|new_code|replacement|result|output)>|\[(PYTHON|CODE)\])"
    r"(?P<code>.*?)(?:</\1>|\[/\2\])",
    re.DOTALL,
)
_TALK = re.compile(
    r"(?i:sure|certainly|of course|okay|ok|absolutely)[,.!]|(?i:here(?:'s| is| are))\b"
    r"|I(?:'m|’m|'ve|'ll| am| have)? (?:\w+ ){0,2}(?:sorry|can|unable|not|don|changed|updated|made)"
    r"|I (?:apolog|need|could)|(?i:sorry|unfortunately|as an ai|let me know|(?:i )?hope th"
    r"|(?:could|can) you (?:please|clarify|provide|tell)|please (?:provide|clarify|specify)"
    r"|no changes? (?:is |are )?(?:needed|necessary|required))"
)


@dataclass(frozen=True)
class Block:
    lines: list[str]
    label: str = ""
    """The language named after the fence."""
    lead: str = ""
    """The prose since the block before."""
    is_fenced: bool = True
    is_left_open: bool = False
    """Whether the reply ends inside its fence."""


def fenced_blocks(lines: Sequence[str], original: Sequence[str], *, nests: bool) -> list[Block]:
    """`nests` says that the code may well hold fences of its own, as Markdown does."""
    blocks: list[Block] = []
    lead: list[str] = []
    number = 0
    while number < len(lines):
        line = lines[number]
        number += 1
        if single := re.fullmatch(r"\s*```(?:(\w+) (?=\S+ \S))?(.+?)```\s*", line):
            blocks.append(_one_line(single, original, " ".join(lead)))
        elif (opening := _OPENING.fullmatch(line)) and not _is_underline(opening, lines, number):
            body, number = _body(lines, number, opening, original, nests)
            label = re.split(r"[\s:,={}]+", opening["info"].strip("{. \t"))[0].lower()
            if not body and not label and number >= len(lines) and lead and not blocks:
                return []  # A closing fence alone: the template had opened it.
            said = " ".join([*lead, opening["lead"]])
            blocks.append(Block(body, label, said, is_left_open=number > len(lines)))
        else:
            lead.append(line)
            continue
        lead = []
    return blocks


def bare_block(lines: Sequence[str], original: Sequence[str], *, is_prose_file: bool) -> Block:
    """The reply itself, without the talk above and below."""
    text = "\n".join(lines)
    if (tagged := _TAGGED.search(text)) and (tagged[1] or tagged[2]) not in "\n".join(original):
        return Block(without_blank_edges(tagged["code"].split("\n")))

    def is_talk(line: str) -> bool:
        if any(likeness([line], [known]) > 0.6 for known in original):
            return False
        return bool(_TALK.match(line) or (not is_prose_file and _is_sentence(line)))

    code = without_blank_edges(lines)
    fences = [line for line in (*code, *original) if _FENCE.fullmatch(line)]
    if code and fences == code[-1:]:
        code.pop()
    while code and (not code[0].strip() or is_talk(code[0])):
        code.pop(0)
    for number, line in enumerate(code):
        # Below the code an explanation may go on as a list, so all that follows it goes.
        starts_paragraph = number and not code[number - 1].strip()
        if (starts_paragraph or number == len(code) - 1) and is_talk(line):
            rest = code[number:]
            if all(not each.strip() or is_talk(each) or _is_list_item(each) for each in rest):
                code = without_blank_edges(code[:number])
                break
    if len(code) == 1 and (quoted := re.fullmatch(r"\s*`([^`]+)`\s*", code[0])):
        code = code if "`" in "".join(original) else [quoted[1]]
    return Block(code, is_fenced=False)


def _is_sentence(line: str) -> bool:
    plain = re.sub(r"`[^`]+`", "It", line).strip("*").rstrip()
    if not re.match(r"[A-Z][a-z']|I |A [a-z]|OK\b|[^\x00-\x7f]", plain):
        return False
    if re.search(r"[={}\[\]<>|]|\w\(|;$|^\S+\.\w", plain):
        return False
    one_word = re.fullmatch(r"(?i)(?:ok|done|sure|yes|no|none needed)", plain)
    return bool(one_word or plain.endswith(tuple(".!?:。！？：")) or len(plain.split()) > 3)


def _is_list_item(line: str) -> bool:
    return re.match(r"\s*(?:[-*]|\d+\.) \S", line) is not None


def _is_underline(opening: re.Match[str], lines: Sequence[str], after: int) -> bool:
    """A heading in reStructuredText is underlined with tildes."""
    above = lines[after - 2].strip() if after > 1 else ""
    is_tildes = opening["fence"][0] == "~" and not opening["info"].strip()
    return is_tildes and bool(opening["lead"].strip() or 3 < len(above) <= len(opening["fence"]))


def _one_line(match: re.Match[str], original: Sequence[str], lead: str) -> Block:
    first_word_is_code = match[1] and any(line.startswith(match[1]) for line in essence(original))
    is_label = match[1] and not first_word_is_code and match[1] not in ("return", "let", "const")
    return Block([match[2] if is_label else match[0].strip().strip("`")], lead=lead)


def _body(
    lines: Sequence[str], start: int, opening: re.Match[str], original: Sequence[str], nests: bool
) -> tuple[list[str], int]:
    """A block's lines, and the number of the line after its closing fence."""
    margin = opening["lead"] if opening["lead"].isspace() else ""
    ends = _possible_ends(lines, start, opening["fence"], len(margin))
    if not ends:
        body, end = _unclosed(lines, start, opening["fence"])
    else:
        end = ends[0]
        has_own_fences = any(_FENCE.fullmatch(line) for line in original)
        if has_own_fences or nests:
            end = max(ends, key=lambda each: _fit(lines[start:each], original))
        body = list(lines[start:end])
    if first_indent(body).startswith(margin):
        body = [line.removeprefix(margin) for line in body]
    return without_blank_edges(body), end + 1


def _fit(body: Sequence[str], original: Sequence[str]) -> tuple[bool, float]:
    """How well a body serves as the whole block, when a bare fence might open or close."""
    fences = [number for number, line in enumerate(body) if _FENCE.fullmatch(line)]
    # A fence that follows a gap or a colon opens a block within the text; others end the text.
    opens_inside = all(
        number == 0 or body[number - 1].rstrip()[-1:] in ("", ":") or body[number].strip("`~ ")
        for number in fences[::2]
    )
    ends_on_a_gap = not body or body[-1].rstrip()[-1:] in ("", ":")
    return opens_inside and not ends_on_a_gap, likeness(body, original)


def _possible_ends(lines: Sequence[str], start: int, fence: str, margin: int) -> list[int]:
    """Closing fences before which the block's own fences pair up."""
    ends, is_inside = [], False
    for number in range(start, len(lines)):
        found = _FENCE.fullmatch(lines[number])
        if not found or not found["fence"].startswith(fence):
            continue
        is_indented = len(indent_of(lines[number]).expandtabs(4)) > margin + 3
        is_bare = not found["info"].strip()
        if is_inside and not is_bare:
            break
        if is_bare and not is_inside and not is_indented:
            ends.append(number)
        is_inside = not is_inside
    return ends


def _unclosed(lines: Sequence[str], start: int, fence: str) -> tuple[list[str], int]:
    """The closing fence may be indented, short, or share a line with code or with prose."""
    for number in range(start, len(lines)):
        line = lines[number].rstrip()
        if line.lstrip().startswith(fence[:3]) or line.strip() == "``":
            return list(lines[start:number]), number
        if line.endswith(fence):
            return [*lines[start:number], line.removesuffix(fence)], number
    return list(lines[start:]), len(lines)
