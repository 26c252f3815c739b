"""Finding where a reply starts to repeat the text that follows the cursor."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from tacit_ls.agent.completion.brackets import left_open, left_over
from tacit_ls.agent.completion.extent import block_depth
from tacit_ls.agent.completion.site import Site
from tacit_ls.text.indent import indent_of

# Deeper in, one line such as `return False` may be the same as the next by chance.
_LINES_THAT_CONVINCE = 2


@dataclass(frozen=True)
class Echo:
    new: str
    """The reply up to it."""
    is_certain: bool
    """If not, it holds only should the reply end here."""


def find_echo(site: Site, lines: Sequence[str]) -> Echo | None:
    filled = (line.rstrip() for line in (site.after, *site.below) if line.strip())
    following = list(islice(filled, _LINES_THAT_CONVINCE))
    if not following:
        return None
    for number, line in enumerate(lines):
        new = _up_to(site, lines[: number + 1], following[0])
        if new is None or left_open(site, new) > left_open(site, "\n".join(lines[: number + 1])):
            continue  # Then its last bracket is its own.
        later = [each.rstrip() for each in lines[number + 1 :] if each.strip()]
        pairs = list(zip(later, following[1:], strict=False))
        whole_line = line if number else site.before + line
        is_repeated_whole = whole_line.strip() == following[0].strip()
        is_further_in = not site.before.strip() and new.rpartition("\n")[2] not in ("", site.before)
        if is_repeated_whole and site.after.strip() and is_further_in and not pairs:
            continue  # The same words, in another block.
        if is_repeated_whole and _is_level(site, lines, number, following[0]):
            return Echo(new, is_certain=True)
        if all(one == other for one, other in pairs) and (pairs or not later or is_repeated_whole):
            return Echo(new, is_certain=bool(later))
    return None


def without_overlap(site: Site, text: str) -> str:
    """Without the words at its end with which the rest of the cursor's line starts."""
    for size in range(min(len(text), len(site.after)), 0, -1):
        shared, new = site.after[:size], text[:-size]
        splits_a_word = any(
            re.fullmatch(r"\w\w", edge)
            for edge in (site.after[size - 1 : size + 1], new[-1:] + shared[0])
        )
        is_telling = re.search(r"\w\W*$|^[,;:]", shared) and not splits_a_word
        if (
            text.endswith(shared)
            and is_telling
            and all(count(site, new) <= count(site, text) for count in (left_open, left_over))
        ):
            return new
    return text


def _up_to(site: Site, lines: Sequence[str], following: str) -> str | None:
    """The reply without `following`, if its last line ends in that."""
    *earlier, last = lines
    if site.after.strip():
        is_echo = last.rstrip().endswith(following)
        return "\n".join([*earlier, last.rstrip().removesuffix(following)]) if is_echo else None
    if (last if earlier else site.before + last).rstrip() != following:
        return None
    for blank in site.below:
        if blank.strip() or not earlier or earlier[-1].strip():
            break
        earlier.pop()
    return "\n".join(earlier).removesuffix(site.after)


def _is_level(site: Site, lines: Sequence[str], number: int, following: str) -> bool:
    """Whether the repeated line is the next statement, and not part of one that the reply began."""
    line = lines[number] if number else site.before + lines[0]
    own = site.before + following if site.after.strip() else following
    return line.rstrip() == own and len(indent_of(line)) <= block_depth(site, lines)
