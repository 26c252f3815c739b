"""From a model's reply to the text that is offered at the cursor."""

import re
from collections.abc import Sequence
from typing import Literal

from tacit_ls.agent.completion.brackets import doubled_at, left_open
from tacit_ls.agent.completion.echo import find_echo, without_overlap
from tacit_ls.agent.completion.extent import endings
from tacit_ls.agent.completion.site import Site, with_newlines

Ending = Literal["streaming", "whole", "cut"]
"""More may come; the model stopped by itself; it was stopped."""

_OPENING_FENCE = re.compile(r"\A\s*```[\w+#-]*\n")
_CLOSING_FENCE = re.compile(r"\n```[ \t]*(?:\n|\Z)")


def trim(site: Site, reply: str, ending: Ending) -> str | None:
    """None if that depends on what is still to come. How a reply was split makes no difference."""
    reply, ending = _bare(site, with_newlines(reply), ending)
    lines = reply.split("\n")
    if ending != "whole":
        lines.pop()
    # A whole reply of one line cannot run past its end, and so needs no judging.
    needs_judging = len(lines) > 1 if ending == "whole" else bool(lines)
    judged = endings(site, lines) if needs_judging else ()
    for count, keep in enumerate(judged, start=1):
        echo = find_echo(site, lines[:count])
        if echo and (echo.is_certain or keep is not None):
            return _fitted(site, echo.new)
        if keep is not None:
            return _fitted(site, _ended(site, lines[:keep]))
    if ending == "streaming":
        return None
    if lines and (echo := find_echo(site, lines)):
        return _fitted(site, echo.new)
    if ending == "cut":
        return _fitted(site, _ended(site, _while_closed(site, lines)))
    return _fitted(site, _as_ended_by_the_model(site, reply))


def _bare(site: Site, reply: str, ending: Ending) -> tuple[str, Ending]:
    """A model that was tuned for chat may add a fence, or start the line again."""
    if site.language and not site.scanned.inside:
        reply = _OPENING_FENCE.sub("", reply)
        if fence := _CLOSING_FENCE.search(reply):
            reply, ending = reply[: fence.start()], "whole"
    typed = site.before.lstrip()
    if re.search(r"\w\W+\w|\w{2} ", typed) and reply.lstrip(" \t").startswith(typed):
        reply = reply.lstrip(" \t").removeprefix(typed)
    return reply, ending


def _ended(site: Site, lines: Sequence[str]) -> str:
    """What was on the cursor's line keeps a line of its own, if it had one."""
    text = "\n".join(lines).rstrip()
    return f"{text}\n" if site.after.strip() and not site.before.strip() else text


def _as_ended_by_the_model(site: Site, reply: str) -> str:
    """It saw what follows, so after whole lines its last line break is meant."""
    text = reply.rstrip()
    if "\n" not in reply[len(text) :]:
        return reply
    if site.after.strip():
        return reply if "\n" in text or not site.before.strip() else text
    is_whole_lines = not site.before or (reply.startswith("\n") and bool(site.tail.strip()))
    if not is_whole_lines:
        return text
    if site.tail and not site.tail.strip() and reply.endswith(site.tail):
        return reply.removesuffix(site.tail)
    return reply[: reply.index("\n", len(text)) + 1]


def _while_closed(site: Site, lines: Sequence[str]) -> Sequence[str]:
    """A reply that was cut short must not leave a bracket of its own open."""
    allowed = left_open(site, "")
    while lines and left_open(site, "\n".join(lines)) > allowed:
        lines = lines[:-1]
    return lines


def _fitted(site: Site, text: str) -> str:
    if (doubled := doubled_at(site, text)) is not None:
        text = text[:doubled] if site.after.strip() else text[:doubled].rstrip()
    text = without_overlap(site, text)
    if text.endswith("\n") and site.after.strip() and not site.before.strip():
        text += site.before
    return text if text.strip() else ""
