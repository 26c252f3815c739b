"""One line or a block: where a completion should end, though the model may go on."""

import re
from collections.abc import Iterator, Sequence

from tacit_ls.agent.completion.brackets import doubled_at, left_open
from tacit_ls.agent.completion.scanning import scan
from tacit_ls.agent.completion.site import Site, is_definition
from tacit_ls.syntax.outline import Outline
from tacit_ls.text.indent import indent_of, opens_block

_MOST_LINES = 30
_GOES_ON = re.compile(
    r"\s*(?:[)\]}{]|(?:else|elif|elsif|except|finally|catch|rescue|ensure|end|fi|done|esac)\b)"
)


def endings(site: Site, lines: Sequence[str]) -> Iterator[int | None]:
    """For each line of a reply in turn: how many lines to keep, or None if that is not yet known.

    A line that has been begun is finished, with the rest of its statement. On a new line, or
    once a line opens a block, the completion runs to the end of the block that it is in.
    """
    is_one_statement = bool(site.before.strip() and lines[0].strip())
    for count in range(1, len(lines) + 1):
        so_far = lines[:count]
        text = "\n".join(so_far)
        if _leaves_the_block(site, so_far) or _is_looping(so_far):
            yield count - 1
        elif count >= _MOST_LINES or doubled_at(site, text) is not None:
            yield count
        elif is_one_statement and not left_open(site, text):
            is_one_statement = False
            yield count if _is_whole(site, so_far) else None
        else:
            yield None


def block_depth(site: Site, lines: Sequence[str]) -> int:
    """The indentation of the statements that the completion is among."""
    filled = [line for line in (site.before + lines[0], *lines[1:]) if line.strip()]
    # From the end of a line, the model may go on in a block further out.
    candidates = filled[: 2 if site.before.strip() and not lines[0].strip() else 1]
    return min((len(indent_of(line)) for line in candidates), default=0)


def _leaves_the_block(site: Site, lines: Sequence[str]) -> bool:
    *earlier, last = site.before + lines[0], *lines[1:]
    filled = [line for line in earlier if line.strip()]
    if not filled or not last.strip() or _GOES_ON.match(last):
        return False
    if not site.scanned.inside and scan("\n".join([*lines[:-1], ""]), site.language).inside:
        return False  # A string's lines may be indented in any way.
    depth, floor = len(indent_of(last)), block_depth(site, lines)
    if depth != floor:
        return depth < floor
    # Among definitions, one is enough.
    is_among_definitions = floor == 0 or is_definition(filled[0]) or filled[0].lstrip()[0] == "@"
    has_had_a_body = any(len(indent_of(line)) > floor for line in filled)
    is_set_apart = not earlier[-1].strip() and any(line.strip() for line in lines[:-1])
    return is_among_definitions and (has_had_a_body or is_set_apart)


def _is_looping(lines: Sequence[str]) -> bool:
    """Small models can write one line for ever."""
    last = [line.strip() for line in lines[-3:]]
    return len(last[-1]) > 8 and last.count(last[-1]) == 3


def _is_whole(site: Site, lines: Sequence[str]) -> bool:
    """Whether the code needs nothing more, with these lines in it."""
    text, inside = "\n".join(lines), site.scanned.inside
    if site.after.strip() or (inside and scan(text, site.language, inside).left_at is None):
        return True  # The parser has nothing to say about words in a string or comment.
    written = (site.before + text).split("\n")
    following = next((line for line in site.below if line.strip()), "")
    if opens_block(written[-1]) or len(indent_of(following)) > len(indent_of(written[0])):
        return False

    def errors(middle: Sequence[str]) -> int:
        piece = [*site.above, *middle, *site.rest_of_definition]
        return len(Outline.of_fragment(piece, site.language).errors)

    # What is half typed elsewhere is no concern of this line.
    found = errors(written)
    return found == 0 or found <= errors([])
