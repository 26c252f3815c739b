"""Reading types off declarations, by patterns that hold in most languages. Nothing is inferred."""

import re
from collections.abc import Iterator

from tacit_ls.context.names.references import Chain, references
from tacit_ls.syntax.languages import PYTHON, Language

_TYPE = (
    r"[&*'\"(]*(?:(?:mut|dyn|impl|readonly|'\w+) )?[\w.:\\]+"
    r"(?:[\[<][^=;(){}\n]*[\]>])?(?: ?\| ?[\w.]+)*"
)
_AFTER_THE_NAME = re.compile(
    rf"(?:[?!]?: ?(?P<annotated>{_TYPE}))?"
    r"(?:(?:, \w+)* ?(?::?=(?!=)| in| of) ?"
    r"(?:await |new |range |try |[&*])*(?P<value>[\w$][^\n;]*))?"
)
_IN_GO = re.compile(r"(?:, \w+)*[ \t]+(?:\[\w*\]|\*|\.\.\.|map\[[\w.]+\]|chan )*([\w.]+)")
_BEFORE_THE_NAME = re.compile(r"([\w.:\\]+(?:<[^;()]*>)?)(?:\[\])?[ \t*&?]+$")
_MOST_PLACES = 16


def clues_to(name: str, code: str, language: Language) -> Iterator[Chain]:
    """What may tell the type of a variable or field: types named with it, and what it is set to."""
    at, seen = code.find(name), 0
    while at >= 0 and seen < _MOST_PLACES:
        end = at + len(name)
        after = code[end : end + 1]
        if not _is_word(code[at - 1 : at]) and not _is_word(after) and after not in (".", "("):
            seen += 1
            yield from _clues_at(code, at, end, language)
        at = code.find(name, end)


def returned_by(name: str, head: str, language: Language) -> Iterator[Chain]:
    """The types that a function's signature says it returns."""
    found = re.search(rf"{re.escape(name)}\b[^(]*\(", head)
    if found is None:
        return
    if language.types_first:
        yield from _types_in(head[: found.start()])
    depth = 1
    for bracket in re.finditer(r"[()]", head[found.end() :]):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            yield from _types_in(head[found.end() + bracket.end() :].partition("{")[0])
            return


def bases_in(name: str, head: str, language: Language) -> Iterator[Chain]:
    listed = head.partition(name)[2].partition("{")[0]
    # Only Python has its bases in parentheses. Elsewhere those hold a constructor's parameters.
    return _types_in(listed if language is PYTHON else re.sub(r"(?s)\(.*?\)", "", listed))


def mixed_into(body: str) -> Iterator[Chain]:
    """PHP's traits and Ruby's modules."""
    if "use " in body or "include " in body:
        for each in re.findall(r"\n\s+(?:use|include) ([A-Z][\w:\\, ]*)", body):
            yield from _types_in(each)


def embedded_in(body: str) -> Iterator[Chain]:
    """Go's bases."""
    for each in re.findall(r"^\s*\*?([\w.]+)\s*(?:`.*|//.*)?$", body, re.MULTILINE):
        yield tuple(each.split("."))


def _clues_at(code: str, start: int, end: int, language: Language) -> Iterator[Chain]:
    before = code[code.rfind("\n", 0, start) + 1 : start][-120:]
    if language.types_first and (typed := _BEFORE_THE_NAME.search(before.removesuffix("$"))):
        yield from _types_in(typed[1])
    if language.name == "go" and (typed := _IN_GO.match(code, end)):
        yield from _types_in(typed[1])
    if within := re.search(r"with ([\w.]+)\(.*\) as $", before):
        yield tuple(within[1].split("."))
    after = _AFTER_THE_NAME.match(code, end)
    if after and after["annotated"]:
        yield from _types_in(after["annotated"])
    if after and after["value"]:
        if cast := re.search(r"\.\(\*?([\w.]+)\)| as ([A-Z][\w.]*)", after["value"]):
            yield tuple((cast[1] or cast[2]).split("."))
        chains = [each.chain for each in references(after["value"][:200])]
        # `Cart::new().unwrap()` is told by a start of its chain, if not by the whole.
        yield from reversed([each for each in chains if each[0] == chains[0][0]])


def _types_in(text: str) -> Iterator[Chain]:
    """`Optional[shop.Cart]` is a Cart."""
    for each in re.findall(r"[^\W\d]\w*(?:(?:\.|::|\\)\w+)*", text):
        yield tuple(re.split(r"\.|::|\\", each))


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"
