"""What the model is shown around the cursor.

A server reads again only what follows the first difference from the last prompt. So the front
stays as it is while the user types, and what has to come after the cursor's text is short.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tacit_ls.agent.completion.site import Site, with_newlines
from tacit_ls.context.attachments import Attachment
from tacit_ls.model.families import Family
from tacit_ls.model.filling import Gap
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import is_code
from tacit_ls.text.document import LINE_BREAK
from tacit_ls.text.tokens import clip, count_tokens

_REPLY_TOKENS = 256
_TEMPLATE_TOKENS = 80
# A longer prompt would fit most windows, but the first one in each function would be slow.
_MOST_TOKENS = 3760
_RELATED, _PREFIX, _SUFFIX = 0.35, 0.5, 0.15
_CHARACTERS_A_TOKEN = 3
# A new window takes about this much of its room, and so has the rest to grow into.
_FRESH, _FULLEST_FRESH = 0.7, 0.8
_SUFFIX_SHARE, _LEAST_SUFFIX = 0.06, 200
# Secrets are looked for this far past each edge and at the top of the file, where constants are.
_MARGIN, _TOP, _LONGEST_KEY = 300, 2000, 20_000

_cost = lru_cache(maxsize=64)(count_tokens)


@dataclass(frozen=True)
class Cursor:
    text: str
    """The whole file's, of which only a window is read."""
    offset: int
    site: Site
    path: str


@dataclass(frozen=True)
class Prompt:
    gap: Gap
    start: int
    """Where its window starts in the file, for the next prompt to start there too."""


def build_prompt(
    cursor: Cursor,
    related: Sequence[Attachment],
    family: Family,
    window: int,
    mask: Mask,
    earlier_start: int | None = None,
) -> Prompt | None:
    """None in the middle of a secret, where half of it would be on either side."""
    text, offset, in_code = cursor.text, cursor.offset, is_code(cursor.site.language)
    max_tokens = min(_REPLY_TOKENS, window // 4)
    room = min(window - max_tokens - _TEMPLATE_TOKENS, _MOST_TOKENS)
    prefix_room, suffix_room = int(room * _PREFIX), int(room * _SUFFIX)
    start = _start(text, offset, prefix_room * _CHARACTERS_A_TOKEN, earlier_start)
    # Only the cursor's line changes at a keystroke. What is found in the rest is cached.
    line_start = max(text.rfind(each, start, offset) for each in "\r\n") + 1 or start
    _study(cursor, start, line_start, suffix_room * _CHARACTERS_A_TOKEN, mask)
    if _secret_at(text, offset, mask.known, or_ending=True):
        return None

    def shown(code: str, *, in_code: bool = in_code) -> str:
        return family.as_text(mask.hide(with_newlines(code), is_code=in_code))

    comment = cursor.site.language.comment if cursor.site.language else "#"
    pieces = [
        shown(f"{comment} {each.label}\n{each.text}", in_code=each.is_code) for each in related
    ]
    front = _front(pieces, shown(f"{comment} {cursor.path}\n"), int(room * _RELATED))
    while True:
        if secret := _secret_at(text, start, mask.known):
            start = min(secret.stop, offset)
        above, line = shown(text[start:line_start]), shown(text[max(start, line_start) : offset])
        most = prefix_room if start == earlier_start else int(prefix_room * _FULLEST_FRESH)
        if (cost := _cost(above) + count_tokens(line)) <= most:
            break
        start = _start(text, offset, (offset - start) * prefix_room // cost, None)

    prefix, size = front + above + line, suffix_room * _CHARACTERS_A_TOKEN
    if not family.is_suffix_first:
        size = min(size, max(int(len(prefix) * _SUFFIX_SHARE), _LEAST_SUFFIX))
    end = _end(text, offset, size)
    if secret := _secret_at(text, end, mask.known):
        end = max(secret.start, offset)
    suffix = clip(shown(text[offset:end]), suffix_room)
    return Prompt(Gap(prefix, suffix, max_tokens), start)


def _start(text: str, offset: int, most: int, earlier: int | None) -> int:
    if earlier is not None and most * _FRESH / 2 <= offset - earlier <= most:
        return earlier
    start = offset - int(most * _FRESH)
    if start <= 0:
        return 0
    line_break = LINE_BREAK.search(text, start, offset)
    return line_break.end() if line_break else start


def _end(text: str, offset: int, most: int) -> int:
    """At a line's end, unless that would leave out all the code below."""
    end = offset + most
    if end >= len(text):
        return len(text)
    last = max(text.rfind(each, offset, end) for each in "\r\n") + 1
    return last if text[offset:last].strip() else end


def _front(pieces: Sequence[str], heading: str, room: int) -> str:
    """Other files' code, each whole or not at all, and then this file's name."""
    kept, room = [], room - count_tokens(heading)
    for piece in (f"{each.rstrip()}\n\n" for each in pieces):
        if (cost := _cost(piece)) <= room:
            kept.append(piece)
            room -= cost
    return "".join([*kept, heading]) if kept else ""


def _study(cursor: Cursor, start: int, line_start: int, reach: int, mask: Mask) -> None:
    """A secret is recognised by what stands around it, and any cut may take that away."""
    text, offset, site = cursor.text, cursor.offset, cursor.site
    pieces = [
        text[:_TOP].rpartition("\n")[0] if start else "",
        text[max(start - _MARGIN, 0) : start + _MARGIN] if start else "",
        with_newlines(text[start:line_start]),
        text[max(line_start - _MARGIN, 0) : offset + _MARGIN],
        text[offset : offset + reach + _MARGIN],
        # A string that is still being typed has no closing quote yet.
        site.before + site.scanned.inside,
    ]
    for edge in (start, line_start):
        if (key := text.rfind("-----BEGIN ", max(edge - _LONGEST_KEY, 0), edge)) >= 0:
            pieces.append(text[key : key + _LONGEST_KEY].partition("-----END")[0])
    for each in pieces:
        mask.study(each, is_code=is_code(site.language))


def _secret_at(
    text: str, offset: int, secrets: Iterable[str], *, or_ending: bool = False
) -> range | None:
    """The one that a cut at `offset` would divide. With `or_ending`, also one that ends there."""
    for secret in secrets:
        first = max(offset - len(secret) + (0 if or_ending else 1), 0)
        if (start := text.find(secret, first, offset + len(secret) - 1)) >= 0:
            return range(start, start + len(secret))
    return None
